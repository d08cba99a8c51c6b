"""An object's rows of `properties` as a tree, and how a value of it reads."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Final

from ueindex.diff import noise

_STEP: Final = re.compile(r"\[.*?\](?=$|[.\[])|\.?[^.\[]+|.", re.DOTALL)
_TUPLES: Final = tuple(
    [f".{name}" for name in names]
    for names in ("XY", "XYZ", "XYZW", "RGBA", ("Pitch", "Yaw", "Roll"))
)
_BLANKS: Final = frozenset(("", "0", "0.0", "none", "false"))
_FOLLOWS_FROM_A_WIRE: Final = re.compile(r"\.(Mask[RGBA]?|ExpressionName)")


@dataclass(slots=True)
class Value:
    """A struct has only `members`, and a container has its length as `text` too."""

    type: str = ""
    text: str | None = None
    identity: str | None = None
    """What is compared. Unlike `text`, it outlasts the renaming of what a reference points to."""
    members: dict[str, "Value"] = field(default_factory=dict)
    """By step: `.Name` or `[0]`."""

    @property
    def elements(self) -> list["Value"] | None:
        """Those of an array or a set. Anything else has None."""
        count = sum(step.startswith("[") for step in self.members)
        if self.type not in ("length", "entries") or str(count) != self.text:
            return None
        found = [self.members.get(f"[{place}]") for place in range(count)]
        return None if None in found else [each for each in found if each]

    @property
    def fingerprint(self) -> int:
        members = self.members.items()
        parts = ((step, value.fingerprint) for step, value in members if not noise.is_state(step))
        return hash((self.identity, frozenset(parts)))

    def leaves(self, path: str = "") -> Iterator[tuple[str, "Value"]]:
        if not self.members:
            yield path.removeprefix("."), self
        for step in sorted(self.members, key=lambda step: (step[0] == "[" and len(step), step)):
            if not noise.is_state(step):
                yield from self.members[step].leaves(path + step)

    def __str__(self) -> str:
        """On one line, without the members that are blank."""
        if not self.members:
            return self.text or ""
        told = (
            f"{path}={leaf.text}"
            for path, leaf in self.leaves()
            if (leaf.text or "").lower() not in _BLANKS and leaf.type != "bytes"
        )
        return f"({', '.join(told)})"


def tree_of(leaves: Iterable[tuple[str, Value]]) -> Value:
    """Given each row's path and value."""
    root = Value()
    for path, leaf in leaves:
        node = root
        for step in _STEP.findall(f".{path}"):
            node = node.members.get(step) or node.members.setdefault(step, Value())
        node.type, node.text, node.identity = leaf.type, leaf.text, leaf.identity
    for member in root.members.values():
        _simplify(member)
    return root


def _simplify(value: Value) -> None:
    """Make a vector, rotator or colour one value, and a material's wire its source and output."""
    members = value.members
    for steps in _TUPLES if 2 <= len(members) <= 4 else ():
        parts = [members[step] for step in steps if step in members]
        if len(parts) == len(steps) == len(members) and not any(p.members for p in parts):
            numbers = ", ".join((part.text or "").removesuffix(".0") for part in parts)
            value.text = value.identity = f"({numbers})"
            members.clear()
    if ".Expression" in members and ".OutputIndex" in members:
        for step, member in list(members.items()):
            is_blank = not member.members and (member.text or "").lower() in _BLANKS
            is_blank |= (step, member.text) == (".OutputIndex", "-1")
            if is_blank or _FOLLOWS_FROM_A_WIRE.fullmatch(step):
                del members[step]
    for member in members.values():
        _simplify(member)
