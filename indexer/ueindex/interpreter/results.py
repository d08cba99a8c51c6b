"""What a run gives back. Values are what JSON can hold, or `Unknown`."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ueindex.formats import printable
from ueindex.interpreter.values import Unknown


@dataclass(slots=True)
class Call:
    """A call that was not run, since it leaves the project's Blueprints or was supplied."""

    function: str
    owner: str
    """The class that has it."""
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    place: str


@dataclass(slots=True)
class TraceStep:
    blueprint: str
    graph: str
    node: str
    depth: int
    """How many calls deep it is."""
    is_pure: bool
    inputs: dict[str, Any]
    outputs: dict[str, Any] = field(default_factory=dict)


@dataclass
class RunResult:
    outputs: dict[str, Any]
    changed: dict[str, Any]
    """The member variables that differ from what they started as."""
    calls: list[Call]
    warnings: list[str]
    """What the engine would log and survive, such as a division by zero."""
    trace: list[TraceStep]
    stopped: str | None
    """Why it did not reach its end."""
    draw: Callable[..., str] = field(repr=False, compare=False)
    """`draw(graph=None)` gives SVG with the path taken. Default: the graph that it started in."""

    def to_json(self) -> str:
        shown = {name: value for name, value in vars(self).items() if name != "draw"}
        return json.dumps(_for_json(shown), indent=2, ensure_ascii=False) + "\n"

    def to_text(self) -> str:
        sections = {
            "Trace": [
                f"{'  ' * min(step.depth - 1, 20)}{'~ ' * step.is_pure}"
                + _invocation(step.node, step.inputs, step.outputs)
                for step in self.trace
            ],
            "Outputs": [f"{name} = {_shown(v, True)}" for name, v in self.outputs.items()],
            "Changed": [f"{name} = {_shown(v, True)}" for name, v in self.changed.items()],
            "Calls": [_invocation(call.function, call.inputs, call.outputs) for call in self.calls],
            "Warnings": self.warnings,
        }
        text = "".join(
            f"{heading}\n" + "".join(f"  {printable(line)}\n" for line in lines)
            for heading, lines in sections.items()
            if lines
        )
        return text if text or self.stopped else "No outputs, changes or outside calls.\n"


def _invocation(name: str, inputs: dict[str, Any], outputs: dict[str, Any]) -> str:
    def listed(pins: dict[str, Any]) -> str:
        return ", ".join(f"{pin}: {_shown(value)}" for pin, value in pins.items())

    return name + f"({listed(inputs)})" * bool(inputs) + f" -> {listed(outputs)}" * bool(outputs)


def _shown(value: Any, explains: bool = False) -> str:
    if isinstance(value, Unknown):
        return f"unknown ({value.why})" if explains else "unknown"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_shown(k)}: {_shown(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _for_json(value: Any) -> Any:
    if isinstance(value, Unknown):
        return {"$unknown": value.why}
    if isinstance(value, Call | TraceStep):
        value = {name: getattr(value, name) for name in value.__slots__}
    if isinstance(value, dict):
        return {name: _for_json(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_for_json(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
