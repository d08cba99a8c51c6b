"""What a graph is turned into: steps that act on a frame, and terms that give values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from ueindex.interpreter.types import Type
from ueindex.interpreter.values import Place, Value


class Slot:
    """A place in a frame: an output pin, a local variable, or the state of a loop or a gate."""

    def __init__(self, initial: Callable[[], Value]) -> None:
        self.initial = initial


class Frame(dict[Slot, Value]):
    """One call of a function, or all the events of one object."""

    def __init__(self, target: Value) -> None:
        self.target = target
        self.pending: list[Step] = []
        """Where sequences and loops go on when a chain of nodes ends."""
        self.returned: dict[str, Value] | None = None

    def __missing__(self, slot: Slot) -> Value:
        value = self[slot] = slot.initial()
        return value


Getter = Callable[[Frame], Value]
Setter = Callable[[Frame, Value], None]
Action = Callable[[Frame], "Step | None"]


def _discard(frame: Frame, value: Value) -> None:
    """What is not a variable cannot be set."""


class Term(NamedTuple):
    """What a data pin stands for."""

    type: Type
    get: Getter
    set: Setter = _discard
    needs: tuple["Step", ...] = ()
    """The pure nodes to evaluate first, each after those that it needs."""

    @property
    def is_place(self) -> bool:
        return self.set is not _discard


@dataclass(eq=False, slots=True)
class Step:
    place: Place
    action: Action
    order: tuple["Step", ...] = ()
    """The pure nodes that it needs, and then itself."""


class Alias:
    """An argument that is passed by reference: the caller's own variable."""

    def __init__(self, term: Term, frame: Frame) -> None:
        self._term, self._frame = term, frame

    def get(self) -> Value:
        return self._term.get(self._frame)

    def set(self, value: Value) -> None:
        self._term.set(self._frame, value)


def needs_of(terms: Iterable[Term]) -> tuple[Step, ...]:
    return tuple(dict.fromkeys(step for term in terms for step in term.needs))


def stored_in(slot: Slot, type_: Type, needs: tuple[Step, ...] = ()) -> Term:
    return Term(type_, itemgetter(slot), lambda frame, value: frame.__setitem__(slot, value), needs)
