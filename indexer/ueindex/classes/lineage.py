"""A class and its ancestors, as a chain that all its subclasses share."""

from collections.abc import Callable, Iterator
from typing import Generic, Literal, NamedTuple, TypeVar

from ueindex.classes.names import ROOT, short_name

T = TypeVar("T")
Origin = Literal["blueprint", "engine", "project"]


class Link(NamedTuple):
    """One class, and the nearest above it that we know."""

    path: str
    """A Blueprint's path, or the short name of a C++ class."""
    origin: Origin
    above: str
    is_direct: bool = True
    """It is false if the parent is not known, as when a Blueprint could not be read."""
    skips_natives: bool = False
    """Unknown C++ classes may lie between the two."""


class Lineage:
    __slots__ = ("above", "depth", "gap_below", "lacks_blueprint", "last_known", "link", "native")

    def __init__(self, link: Link, above: "Lineage | None") -> None:
        self.link, self.above = link, above
        is_blueprint = link.origin == "blueprint"
        self.depth: int = above.depth + 1 if above else 0
        self.native: Lineage = above.native if above and is_blueprint else self
        """This is the lineage from the nearest C++ class on."""
        inherited = above.last_known if above else None
        self.last_known: Link | None = inherited if link.is_direct else link
        """The Blueprint that cannot be read, or the C++ class whose parent nothing tells."""
        self.lacks_blueprint: bool = is_blueprint and (
            not link.is_direct or bool(above and above.lacks_blueprint)
        )
        """The last of `blueprints` could not be read, so there may be more."""
        self.gap_below: str | None = None
        """Unknown C++ classes may lie between this one of `natives` and the one before it."""
        if above:
            self.gap_below = above.link.path if link.skips_natives else above.gap_below

    def __iter__(self) -> Iterator["Lineage"]:
        each: Lineage | None = self
        while each:
            yield each
            each = each.above

    @property
    def name(self) -> str:
        return short_name(self.link.path)

    @property
    def blueprints(self) -> tuple[str, ...]:
        """Return the Blueprint classes, as paths, nearest first."""
        return tuple(each.link.path for each in self if each.link.origin == "blueprint")

    @property
    def natives(self) -> tuple[str, ...]:
        """Return the C++ classes above the Blueprints, as short names."""
        return tuple(each.link.path for each in self.native)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self]

    @property
    def is_resolved(self) -> bool:
        return self.last_known is None


class Lineages:
    """Traces each link once, however deep the classes go."""

    def __init__(self, link_of: Callable[[str], Link]) -> None:
        self._link_of = link_of
        self._root = Lineage(Link(ROOT, "engine", ""), None)
        self._traced: dict[str, Lineage] = {}

    def of(self, path: str) -> Lineage:
        start, links = path, dict[str, Link]()
        while (key := path.lower()) not in self._traced and short_name(key) != ROOT.lower():
            if key in links:
                # A loop. It is cut at the same class wherever it was entered.
                cut = min(list(links)[list(links).index(key) :])
                gap = links[cut]._replace(is_direct=False, skips_natives=True)
                self._traced[cut] = Lineage(gap, self._root)
                return self.of(start)
            links[key] = self._link_of(path)
            path = links[key].above
        lineage = self._traced.get(key, self._root)
        for key, link in reversed(links.items()):
            lineage = self._traced[key] = Lineage(link, lineage)
        return lineage


class Nearest(Generic[T]):
    """The first answer that a class or one of its ancestors gives. Each is asked once."""

    def __init__(self, ask: Callable[[Lineage], T | None]) -> None:
        self._ask = ask
        self._answers: dict[Lineage, T | None] = {}

    def __call__(self, lineage: Lineage | None) -> T | None:
        passed, answer = [], None
        for each in lineage or ():
            if each in self._answers:
                answer = self._answers[each]
                break
            passed.append(each)
            if (answer := self._ask(each)) is not None:
                break
        self._answers.update(dict.fromkeys(passed, answer))
        return answer
