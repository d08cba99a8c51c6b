"""Branches, switches, loops and gates. The engine's macros are here, since projects lack them."""

from collections.abc import Callable
from operator import itemgetter
from typing import Final

from ueindex.interpreter.inputs import matching_name
from ueindex.interpreter.steps import Frame, Slot, Step, Term
from ueindex.interpreter.stubs import not_run
from ueindex.interpreter.types import INT, NUMBERS, type_of
from ueindex.interpreter.values import (
    UNNUMBERED,
    Enumerator,
    NotKnown,
    Stop,
    Unknown,
    Value,
    unknown_in,
)
from ueindex.interpreter.variables import copy_of, element
from ueindex.interpreter.wiring import Site
from ueparse.graphs import Pin


def known(value: Value) -> Value:
    if type(value) is Unknown:
        raise Stop(f"Which way it goes depends on an unknown value. {value.why}")
    return value


def passing(site: Site, following: Step | None) -> Step:
    return site.step(lambda _: following, ())


def _fork(site: Site, condition: Term, yes: str, no: str) -> Step:
    get, if_so, if_not = condition.get, site.after(yes), site.after(no)
    return site.step(lambda frame: if_so if known(get(frame)) else if_not, [condition])


def branch(site: Site, _: str) -> Step:
    return _fork(site, site.input("Condition"), "then", "else")


def sequence(site: Site, _: str) -> Step:
    backwards = [step for pin in reversed(site.exits) if (step := site.after(pin.name))]
    return site.step(lambda frame: frame.pending.extend(backwards))


def case_of(site: Site, selector: Pin, value: Value, cases: list[str]) -> str | None:
    """Return the case that stands for an enum's entry."""
    entry, type_ = site.machine.schema.entry, type_of(selector)
    if isinstance(value, Enumerator):
        return next((name for name in cases if entry(type_, name) is value), None)
    if not isinstance(value, str):
        if site.machine.schema.enumerators(type_):
            return None
        raise NotKnown(f"{UNNUMBERED} It has: {', '.join(cases)}.")
    current = {str(entry(type_, name)): name for name in cases}
    if (found := matching_name(value, current)) is None:
        raise Stop(f"It has no case named {value}. Give one of: {', '.join(current)}.")
    return current[found]


def switch(site: Site, _: str) -> Step:
    selection, pin = site.input("Selection"), site.pin("Selection")
    assert pin is not None
    names = [each.name for each in site.exits]
    is_exact = type_of(pin).kind == "string" and site.properties.get("biscasesensitive")
    fold: Callable[[str], str] = str if is_exact else str.lower
    cases = {fold(name): at for at, name in reversed(list(enumerate(names))) if name != "Default"}

    def choose(frame: Frame) -> Step | None:
        value = known(selection.get(frame))
        if type_of(pin).kind == "enum":
            case = case_of(site, pin, value, names)
            return None if case is None else site.after(case)
        text = known(value["TagName"]) if isinstance(value, dict) else value
        at = cases.get(fold(f"{text:d}" if isinstance(text, int) else text))
        return site.after("Default" if at is None else site.exits[at])

    return site.step(choose, [selection])


def _loop(
    site: Site,
    entered: str,
    counter: Slot,
    start: tuple[Callable[[Frame], int], list[Term]],
    test: tuple[Callable[[Frame], Value], list[Term]],
    stride: int = 1,
) -> Step:
    """`start` and `test` come with the inputs that they read, `test` on each pass."""
    broken, goes_on = site.slot("$broken", bool), test[0]
    if entered == "break":
        return site.step(lambda frame: frame.__setitem__(broken, True), ())
    body, completed = site.after("LoopBody"), site.after("Completed") or site.after("then")

    def check(frame: Frame) -> Step | None:
        if not goes_on(frame):
            return completed
        frame.pending.append(again)
        return body

    def advance(frame: Frame) -> Step | None:
        if frame[broken]:
            return completed
        frame[counter] += stride
        return checking

    def begin(frame: Frame) -> Step:
        frame[counter], frame[broken] = start[0](frame), False
        return checking

    checking, again = site.step(check, test[1]), site.step(advance, (), is_traced=False)
    return site.step(begin, start[1], is_traced=bool(start[1]))


def _for_loop(site: Site, entered: str) -> Step:
    first, last, index = site.input("FirstIndex"), site.input("LastIndex"), site.slot("Index")
    start = (lambda frame: known(first.get(frame))), [first]
    return _loop(site, entered, index, start, (lambda f: f[index] <= known(last.get(f)), [last]))


def _while_loop(site: Site, entered: str) -> Step:
    condition = site.input("Condition")
    test = (lambda frame: known(condition.get(frame))), [condition]
    return _loop(site, entered, site.slot("$count", int), (lambda _: 0, []), test)


def _array_index(site: Site) -> Slot:
    return site.slot("Array Index" if site.pin("Array Index", True) else "ArrayIndex", int)


def _for_each(site: Site, entered: str) -> Step:
    array, index, count = site.input("Array"), _array_index(site), site.slot("$count", int)

    def has_more(frame: Frame) -> bool:
        if frame[count] >= len(known(array.get(frame))):
            return False
        frame[index] = frame[count]
        return True

    return _loop(site, entered, count, (lambda _: 0, []), (has_more, [array]))


def _reverse_for_each(site: Site, entered: str) -> Step:
    array, index = site.input("Array"), _array_index(site)
    start = (lambda frame: len(known(array.get(frame))) - 1), [array]
    return _loop(site, entered, index, start, (lambda frame: frame[index] >= 0, []), stride=-1)


def loop_element(site: Site) -> Term:
    """It is looked up anew, in the array as it is then, for each node that uses it."""
    index = Term(INT, itemgetter(_array_index(site)))
    return copy_of(site, element(site, site.input("Array"), index))


def for_each_entry(site: Site, entered: str) -> Step:
    entries = site.machine.schema.enumerators(type_of(site.outputs[0]))
    if not entries:
        return not_run(site, "No package lists the entries of a C++ enum.")
    value, count = site.slot(site.outputs[0].name), site.slot("$count", int)

    def has_more(frame: Frame) -> bool:
        frame[value] = entries.get(frame[count], frame[value])
        return frame[count] in entries

    return _loop(site, entered, count, (lambda _: 0, []), (has_more, []))


def _gate(site: Site, entered: str) -> Step:
    """Run a Gate, or a DoOnce, which closes behind each pass."""
    state, following = site.slot("$open", lambda: None), site.after()
    starts_closed, is_once = site.input(0), site.node.member.lower() == "doonce"

    def act(frame: Frame) -> Step | None:
        if entered in ("open", "reset", "close"):
            frame[state] = entered != "close"
            return None
        is_open = not known(starts_closed.get(frame)) if frame[state] is None else frame[state]
        frame[state] = not is_open if entered == "toggle" else is_open and not is_once
        return following if is_open and entered != "toggle" else None

    return site.step(act)


def _do_n(site: Site, entered: str) -> Step:
    counter, limit, following = site.slot("Counter", int), site.input(0), site.after()

    def act(frame: Frame) -> Step | None:
        if frame[counter] >= known(limit.get(frame)):
            return None
        frame[counter] += 1
        return following

    if entered == "reset":
        return site.step(lambda frame: frame.__setitem__(counter, 0), ())
    return site.step(act)


def _flip_flop(site: Site, _: str) -> Step:
    is_a = site.slot("IsA", bool)

    def act(frame: Frame) -> Step | None:
        frame[is_a] = not frame[is_a]
        return site.after("A" if frame[is_a] else "B")

    return site.step(act)


def multi_gate(site: Site, entered: str) -> Step:
    used, count = site.slot("$used", list), len(site.exits)
    is_random, loops, start = (site.input(n).get for n in ("IsRandom", "Loop", "StartIndex"))

    def act(frame: Frame) -> Step | None:
        taken = frame[used]
        if entered == "reset" or (len(taken) >= count and not known(loops(frame))):
            frame[used] = [] if entered == "reset" else taken
            return None
        if not taken and 0 <= known(start(frame)) < count:
            choice = start(frame)
        elif known(is_random(frame)):
            in_round = taken[len(taken) - len(taken) % count :]
            choice = site.machine.random.choice([n for n in range(count) if n not in in_round])
        else:
            choice = (taken[-1] + 1) % count if taken else 0
        taken.append(choice)
        return site.after(site.exits[choice])

    return site.step(act)


def _compare(site: Site, _: str) -> Step:
    def choose(frame: Frame) -> Step | None:
        a, b = known(site.input(0).get(frame)), known(site.input(1).get(frame))
        return site.after(">" if a > b else "==" if a == b else "<")

    return site.step(choose)


def _changing(change: Callable[[Value], Value]) -> Callable[[Site, str], Step]:
    def wire(site: Site, _: str) -> Step:
        place, following = site.input(0), site.after()
        fit = NUMBERS[type_of(site.inputs[0]).kind]

        def act(frame: Frame) -> Step | None:
            value = place.get(frame)
            value = value if unknown_in(value) is not None else fit(change(value))
            place.set(frame, value)
            frame.update((site.slot(pin.name), value) for pin in site.outputs)
            return following

        return site.step(act)

    return wire


STANDARD_MACROS: Final[dict[str, Callable[[Site, str], Step]]] = {
    **dict.fromkeys(("forloop", "forloopwithbreak"), _for_loop),
    **dict.fromkeys(("foreachloop", "foreachloopwithbreak"), _for_each),
    **dict.fromkeys(("gate", "doonce"), _gate),
    **dict.fromkeys(("compareint", "comparefloat"), _compare),
    **dict.fromkeys(("incrementint", "incrementfloat"), _changing(lambda value: value + 1)),
    **dict.fromkeys(("decrementint", "decrementfloat"), _changing(lambda value: value - 1)),
    **dict.fromkeys(("negateint", "negatefloat"), _changing(lambda value: -value)),
    "reverseforeachloop": _reverse_for_each,
    "whileloop": _while_loop,
    "do n": _do_n,
    "flipflop": _flip_flop,
    "isvalid": lambda site, _: _fork(site, site.input(0), "Is Valid", "Is Not Valid"),
}
