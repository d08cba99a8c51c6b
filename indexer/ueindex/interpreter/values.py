"""The values that flow along wires.

Booleans, numbers and strings are Python's own. An array is a list, and a null reference is None.
An entry of a C++ enum is its name, since no package stores its number.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple, NoReturn

from numpy import float32

from ueparse.graphs import Graph, Unread
from ueparse.properties.values import Collection

Value = Any
LARGEST_VALUE: Final = 1_000_000
"""Elements of a container, nested ones included, or characters of a string."""
UNNUMBERED: Final = (
    "No package stores the numbers of a C++ enum's entries. Give the value by its name, "
    "with --set, --input or --call."
)
_FLOAT: Final = struct.Struct("f")


class Place(NamedTuple):
    blueprint: str
    graph: Graph
    position: int
    title: str

    def __str__(self) -> str:
        node, graph = self.graph.nodes[self.position], self.graph.unique_name
        return f"{self.blueprint}, graph {graph}, node {self.title} at ({node.x}, {node.y})"


class Stop(Exception):
    """The run cannot go on. The machine adds the place."""

    place: Place | None = None


class TooLarge(Stop):
    def __init__(self) -> None:
        super().__init__(
            f"A container or string grew past the limit of {LARGEST_VALUE:,} elements. "
            "Look for a loop that never ends."
        )


class NotKnown(Exception):
    """A function's result cannot be told. The message says why."""


class EngineWarning(Exception):
    """The engine logs this message, gives zero for every output, and goes on."""


class UnknownUsed(TypeError):
    """Its argument is the `why` of that value."""

    def __str__(self) -> str:
        return f"The value is unknown: {self.args[0]}"


class Unknown:
    """A value that the files do not hold. Any use raises TypeError, so none is ever a guess."""

    __slots__ = ("why",)

    def __init__(self, why: str) -> None:
        self.why = why
        """Where it came from, and how to supply it."""

    def _refuse(self, *_: object) -> NoReturn:
        raise UnknownUsed(self.why)

    __bool__ = __eq__ = __ne__ = __hash__ = __str__ = __format__ = _refuse

    def __repr__(self) -> str:
        return f"Unknown({self.why!r})"


class Single(float):
    """A 32-bit float. It is exact while we compute, and given out as the editor would print it."""

    __slots__ = ()


def single(number: float) -> Single:
    try:
        return Single(_FLOAT.unpack(_FLOAT.pack(number + 0.0))[0])
    except OverflowError:
        return Single("inf" if number > 0 else "-inf")


class Enumerator(int):
    """An entry of a Blueprint enum."""

    label: str


class UnnamedEntry(int):
    """An entry of a C++ enum of which we know the number alone, as of a variable left at zero."""


class Struct(dict[str, Value]):
    """Members by the names that the editor shows."""

    def spelling(self, name: str) -> str:
        return name if name in self else next((n for n in self if n.lower() == name.lower()), name)

    def __missing__(self, name: str) -> Value:
        if (spelt := self.spelling(name)) in self:
            return self[spelt]
        return Unknown(
            f"C++ sets the default of the struct member {name}. Give the struct with that member, "
            "by --input, --set or --call."
        )


class PartialStruct(Struct):
    """A C++ struct, of which we know only the members that were stored, given or set."""


@dataclass(frozen=True)
class Untyped:
    """A member of a C++ struct, as stored or as the caller gave it, until a pin tells its type."""

    content: Any
    is_given: bool = False


class Set(dict[object, Value]):
    """Items by their `key_of`."""


class Map(dict[object, tuple[Value, Value]]):
    """Each key and its value, by the `key_of` the key."""


@dataclass(eq=False)
class Object:
    """An instance, an asset or a class."""

    name: str
    class_path: str
    is_exact: bool = False
    """If not, its class may be any child of `class_path`."""
    stored: dict[str, Any] | None = None
    """An asset's own properties, by lower-case name."""
    given: dict[str, Any] = field(default_factory=dict)
    """The caller's values, until the type of each is known."""
    variables: dict[str, Value] = field(default_factory=dict)
    """These are the variables that were used so far, by lower-case name."""
    listeners: dict[str, list["Delegate"]] = field(default_factory=dict)


class Delegate(NamedTuple):
    target: Value
    function: str


COMPOUND: Final = frozenset((list, Struct, PartialStruct, Set, Map))


def key_of(value: Value) -> object:
    """Return what containers compare. Strings and names do so without regard to case."""
    if isinstance(value, str):
        return value.lower()
    if isinstance(value, Struct):
        if type(value) is PartialStruct:
            raise NotKnown("Only C++ knows all the members of a struct that is compared.")
        return frozenset((name.lower(), key_of(member)) for name, member in value.items())
    if isinstance(value, Set | Map):
        return frozenset(map(key_of, value.values()))
    if type(value) in (list, tuple):
        return tuple(map(key_of, value))
    if type(value) is UnnamedEntry:
        raise NotKnown(UNNUMBERED)
    hash(value)  # refuses an unknown
    return value


def copied(value: Value) -> Value:
    """Structs and containers are changed in place, so whatever keeps one takes a copy."""
    kind = type(value)
    if kind is list:
        return [copied(item) if type(item) in COMPOUND else item for item in value]
    if kind is Map:
        return Map({key: (pair[0], copied(pair[1])) for key, pair in value.items()})
    return kind({name: copied(each) for name, each in value.items()}) if kind in COMPOUND else value


def leaves(value: Value) -> Iterator[Value]:
    """It, and all that it holds."""
    pending = [value]
    while pending:
        yield (each := pending.pop())
        if isinstance(each, dict | list | tuple):
            pending += reversed(each.values() if isinstance(each, dict) else each)


def unknown_in(value: Value) -> Unknown | None:
    return next((each for each in leaves(value) if type(each) is Unknown), None)


def plain(value: Value) -> Any:
    """Convert a value for the caller, to what JSON can hold or to `Unknown`."""
    match value:
        case Single():
            return float(str(float32(value)))
        case Enumerator():
            return value.label
        case UnnamedEntry():
            return int(value)
        case Object():
            return value.name
        case Untyped():
            return plain(value.content)
        case Unread():
            return Unknown(f"{value.reason}.")
        case Collection():
            return Unknown("A C++ struct holds a set or a map of unknown type.")
        case Delegate():
            return value.function
        case Set():
            return plain(list(value.values()))
        case Map():
            pairs = [[plain(key), plain(item)] for key, item in value.values()]
            return dict(pairs) if all(isinstance(key, str | int) for key, _ in pairs) else pairs
        case dict():
            return {name: plain(member) for name, member in value.items()}
        case list():
            return [plain(item) for item in value]
    return value
