"""Calls that are recorded and not run, and the results that the caller supplies for them."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from ueindex.classes.names import short_name
from ueindex.interpreter.inputs import matching_name, no_such
from ueindex.interpreter.steps import Frame, Step, Term
from ueindex.interpreter.types import type_of
from ueindex.interpreter.values import Stop, Unknown, Value, plain
from ueindex.interpreter.wiring import Site


class CallableError(Exception):
    """Carries what one of the caller's own functions raised past our handlers."""


def _name(site: Site) -> str:
    return site.node.member if site.node.is_call or site.node.is_async else site.place.title


def _bare(name: str) -> str:
    return name.lower().replace(" ", "").removeprefix("k2_")


def _supplied_as(site: Site) -> str | None:
    """Return the name under which the caller supplied this node's results."""
    name, owner = _bare(_name(site)), short_name(site.node.owner).removesuffix("_C").lower()
    matches = [
        key
        for key in site.machine.supplied
        if _bare(key.rpartition(".")[2]) == name
        and key.rpartition(".")[0].removesuffix("_C").lower() in ("", owner)
    ]
    return max(matches, key=len, default=None)


def is_supplied(site: Site) -> bool:
    return _supplied_as(site) is not None


def _option(site: Site, value: str) -> str:
    option = f"{_name(site)}={value}"
    return f'--call "{option}"' if " " in option else f"--call {option}"


def not_run(site: Site, why: str = "ueindex does not know this kind of node.") -> Step:
    """Stop the run at this node, unless the caller says what it does."""
    if is_supplied(site):
        return stub_call(site)
    if len(site.exits) > 1:
        exits = ", ".join(pin.name for pin in site.exits)
        raise Stop(f"{why} Name the output to go on by ({exits}) with {_option(site, 'OUTPUT')}.")
    if site.outputs:
        raise Stop(f"{why} Give its result with {_option(site, 'JSON')}.")
    raise Stop(f"{why} To go straight on, give {_option(site, 'null')}.")


def stub_call(site: Site, _: str = "") -> Step:
    """Record a call without running it."""
    record, target = call_recorder(site), site.pin("self")
    targets = site.sources(target) if target else []
    is_plain = len(site.exits) < 2
    following = site.after()

    def act(frame: Frame) -> Step | None:
        chosen = None
        for each in [term.get(frame) for term in targets] or [None]:
            chosen = record(frame, each)
        if chosen is None and not is_plain:
            raise no_such(_name(site), "output", "null", (pin.name for pin in site.exits))
        return following if chosen is None else site.after(chosen)

    return site.step(act, [*targets, *(site.input(p) for p in site.inputs if p is not target)])


def call_recorder(site: Site) -> Callable[[Frame, Value], str | None]:
    """Return a function that records the call, sets its outputs, and names any way to go on."""
    machine, name, key = site.machine, _name(site), _supplied_as(site)
    pins = [pin for pin in site.inputs if site.is_shown(pin) and pin.name.lower() != "self"]
    arguments: dict[str, Term] = {pin.name: site.input(pin) for pin in pins}
    changed = [pin for pin in pins if pin.by_reference and pin.links and not site.node.is_pure]
    unknown = Unknown(f"{name} is not run. Give its result with {_option(site, 'JSON')}.")

    def record(frame: Frame, target: Value) -> str | None:
        inputs = {} if target is None else {"Target": target}
        inputs |= {pin: term.get(frame) for pin, term in arguments.items()}
        answers: dict[str, Any] = {}
        if key is not None:
            machine.used.add(key)
            try:
                answer = _answer(machine.supplied[key], {n: plain(v) for n, v in inputs.items()})
            except Exception as error:
                raise CallableError(error) from None
            answers = _by_pin(site, answer, [pin.name for pin in (*site.outputs, *changed)])
        results = {
            pin.name: machine.inputs.value(type_of(pin), answers[pin.name], f"{name}.{pin.name}")
            if pin.name in answers
            else unknown
            for pin in (*site.outputs, *changed)
        }
        machine.note_call(site.place, name, inputs, results)
        frame.update((site.slot(pin.name), results[pin.name]) for pin in site.outputs)
        for pin in changed:
            arguments[pin.name].set(frame, results[pin.name])
        return answers.get("")

    return record


def _answer(supplied: Any, inputs: dict[str, Any]) -> Any:
    """A callable gets the inputs that it has parameters for, by name."""
    if not callable(supplied):
        return supplied
    parameters = inspect.signature(supplied).parameters.values()
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return supplied(**inputs)
    pins = {each.name: matching_name(each.name.replace("_", ""), inputs) for each in parameters}
    pins |= {name: name for name in pins if name in inputs}
    return supplied(**{name: inputs[pin] for name, pin in pins.items() if pin})


def _by_pin(site: Site, answer: Any, outputs: list[str]) -> dict[str, Any]:
    """An answer is the result, an execution output, or several by name. "" holds that output."""
    exits = [pin.name for pin in site.exits] if len(site.exits) > 1 else []
    if exits and isinstance(answer, str):
        answer = {answer: True}
    if isinstance(answer, Mapping) and answer:
        names = {
            matching_name(str(name), [*outputs, *exits]): value for name, value in answer.items()
        }
        if None not in names:
            return {"" if n in exits else str(n): n if n in exits else v for n, v in names.items()}
        if exits or not (len(outputs) == 1 or "ReturnValue" in outputs):
            wrong = next(
                name for name in answer if not matching_name(str(name), [*outputs, *exits])
            )
            raise no_such(_name(site), "output", str(wrong), [*outputs, *exits])
    main = matching_name("ReturnValue", outputs) or (outputs[0] if len(outputs) == 1 else None)
    if main is None and answer is not None and outputs:
        raise no_such(_name(site), "output", "ReturnValue", outputs)
    return {} if main is None else {main: answer}
