"""A package's objects, and the account of which of their values an outline has said.

The file for a kind of asset takes the values that it words itself, and hands the rest to a line.
Whatever nobody took is listed plainly at the end, so no value can be lost by being forgotten.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import Any, Final, TypeVar

from ueindex.formats import printable
from ueindex.outline import noise
from ueindex.outline.lines import Code, Elsewhere, Line, Minor, Values, alias, extra
from ueindex.outline.noise import Rank
from ueindex.outline.stored import Malformed, Object, enum_entry, get, stored_key
from ueindex.outline.values import CLASS, Run, components, is_run, localisation, word
from ueparse.graphs import Blueprint, Graph, GraphKind
from ueparse.properties import StoredObject
from ueparse.properties.trees import Text

_T = TypeVar("_T")

OWN: Final = "/<own>"
"""Stands for the package's name, so that a copy or a moved file reads the same."""
_LEVEL_SCRIPT: Final = "LevelScript"
_DEEPEST_INSIDE: Final = 6


_MALFORMED_ERRORS: Final = (
    Malformed,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    RecursionError,
)


def _marks(values: Values, keys: Collection[str]) -> dict[tuple[int, str], Values]:
    """Make the entries by which an account records those of these keys that are stored."""
    folded, number = {each.lower(): each for each in reversed(values)}, id(values)
    found = (key if key in values else folded.get(key.lower()) for key in keys)
    return {(number, key): values for key in found if key is not None}


def _holds_vectors(array: list[Any]) -> bool:
    """An animation has thousands of these, with nothing in them to take or leave out."""
    return bool(array and type(array[0]) is dict and components(array[0]))


class Objects:
    def __init__(
        self, stored: Iterable[tuple[StoredObject, Values]], package: str = "", name: str = ""
    ) -> None:
        """`package` is its real name, if known. `name` is what to call the asset instead."""
        self.package = package
        self.blueprints: list[Blueprint] = []
        self.read_graph: Callable[[Object], Graph] = _no_graph
        self.bulk_data: tuple[str, str] | None = None
        """What it is, such as pixels, and its size and checksum."""
        self.noise = defaultdict[tuple[Rank, str], dict[str, Any]](dict)
        """What was left out, by its name and then by object."""
        self.undecoded: list[tuple[Object, str, Values]] = []
        """Each value that is unread or raw bytes, with its object and its name."""
        self._taken: dict[tuple[int, str], Values] = {}
        self._said: dict[tuple[int, str], Values] = {}
        self._minor: dict[tuple[int, str], Values] = {}
        self._placed: dict[int, tuple[Values, Line | Values | None]] = {}
        self._sources: dict[Line, tuple[Values, ...]] = {}
        rows = [(each, Object(each, values)) for each, values in stored]
        self.all = [each for _, each in rows]
        self._by_path = {self._own(s.object_path): each for s, each in rows if s.object_path}
        self.by_number = {each.number: each for each in self.all}
        by_key = {each.key: each for each in self.all}
        for row, each in rows:
            each.outer, each.actor = by_key.get(row.outer or ""), by_key.get(row.actor or "")
            if each.outer:
                each.outer.inner.append(each)
        self.assets = [each for each in self.all if each.role == "asset"]
        self._name_objects(name)
        self._rank([each for each in self.all if not each.outer])

    def _name_objects(self, name: str) -> None:
        own = next((each.name for each in self.assets if not each.is_actor), "")
        forms = ("{}", "{}_C", "Default__{}_C", "Default__{}")
        renamed = {form.format(own): form.format(name or own) for form in forms}
        for each in self.all:
            if each.is_actor:
                label = each.get("ActorLabel")
                each.title = label if label and isinstance(label, str) else each.name
                if self.at(each.class_path):  # each compilation gives it another name
                    each.title = each.key = _LEVEL_SCRIPT
                    each.kinds += f" {_LEVEL_SCRIPT}"
            elif each.role != "row":
                each.title = renamed.get(each.name, each.name)
        labels = Counter(each.title for each in self.all if each.is_actor)
        for each in self.all:
            if each.is_actor and labels[each.title] > 1:
                each.title = f"{each.title} ({each.name})"

    def _rank(self, pending: list[Object]) -> None:
        for each in pending:
            pending += each.inner
            outer = each.outer
            is_inherited = outer and not outer.class_name.endswith("GeneratedClass")
            if outer and outer.rank and is_inherited:
                each.rank = outer.rank
            elif each.class_path.startswith("/Script/") and each.role != "asset":
                each.rank = noise.rank_of_object(each.class_name, outer.class_name if outer else "")
            if each.rank is Rank.NOISE:
                self.leave_out(each)
            else:
                self.undecoded += [(each, "", each)] * ("$unread" in each)
                self._rank_values(each, each, False)

    def _rank_values(self, owner: Object, value: Any, is_element: bool) -> None:
        if type(value) is list:
            for element in value if not (is_run(value) or _holds_vectors(value)) else ():
                self._rank_values(owner, element, True)
        elif isinstance(value, dict):
            for key, member in value.items():
                rank = noise.rank_of(owner.kinds, key)
                if rank in (Rank.NOISE, Rank.LAYOUT):
                    self._taken[id(value), key] = value
                    self.noise[rank, key].setdefault(owner.key, []).append(member)
                    continue
                if rank or (is_element and noise.is_usual(key, member)):
                    self._minor[id(value), key] = value
                if type(member) is dict and ("$unread" in member or "$bytes" in member):
                    if "$length" not in member:  # a checksum of bare numbers tells every change
                        self.undecoded.append((owner, key, member))
                elif type(member) in (dict, list):
                    self._rank_values(owner, member, is_element)

    def demote_object(self, each: Object) -> None:
        """If it ends up with a line of its own, only `--all` will print that."""
        self._minor[id(each), ""] = each

    def leave_out(self, each: Object, what: str = "", rank: Rank = Rank.NOISE) -> None:
        each.rank = rank
        self._placed[id(each)] = each, None
        top = each
        while top.outer and top.outer.rank is Rank.NOISE:
            top = top.outer
        what = what or ("compiled class" if "Generated" in top.class_name else top.class_name)
        self.noise[rank, what][each.key] = dict(each)

    # Taking values

    def take(self, values: Values, key: str, default: _T) -> _T:
        """The caller will say this value."""
        found = get(values, key, default)
        self.drop(values, key)
        return found

    def drop(self, values: Values, *keys: str) -> None:
        """These follow from what is said."""
        if len(keys) == 1:  # as in `take`, perhaps of each entry of a large map
            self._taken[id(values), stored_key(values, keys[0])] = values
        elif values:
            self._taken.update(_marks(values, keys))

    def demote(self, values: Values, *keys: str) -> None:
        """Only `--all` will print these."""
        self._minor.update({(id(values), stored_key(values, key)): values for key in keys})

    def say(self, values: Values, key: str, default: _T) -> _T:
        """Like `take`, but a comparison still names the value by its key."""
        self._said[id(values), stored_key(values, key)] = values
        return get(values, key, default)

    def demote_if(self, values: Values, **usual: object) -> None:
        for key, value in usual.items():
            found = values.get(stored_key(values, key))
            if (enum_entry(found) if isinstance(found, str) else found) == value:
                self.demote(values, key)

    def _own(self, path: str) -> str:
        is_own = self.package and path.lower().startswith(f"{self.package.lower()}.")
        return OWN + path[len(self.package) :] if is_own else path

    def at(self, path: object) -> Object | None:
        """Return the object of this package that a value refers to."""
        is_path = isinstance(path, str) and path.startswith("/")
        return self._by_path.get(self._own(str(path))) if is_path else None

    def target(self, values: Values, key: str) -> Object | None:
        """Takes a reference, if it is to an object of this package."""
        if found := self.at(values.get(stored_key(values, key))):
            self.drop(values, key)
        return found

    def targets(self, values: Values, key: str) -> list[Object]:
        """Takes an array of references, if they are all to objects of this package."""
        paths = [path for path in get(values, key, list[object]()) if path is not None]
        found = [each for each in map(self.at, paths) if each]
        if len(found) == len(paths):
            self.drop(values, key)
        return found

    def present(self, values: Values, *keys: str) -> list[Object]:
        """Takes each of some references that is to an object of this package."""
        return [found for key in keys if (found := self.target(values, key))]

    def type_name(self, path: str) -> str:
        """Name a class, struct or enum. Only `--all` says where it is."""
        if own := self.at(path):
            return printable(own.title.removesuffix("_C"))
        place, dot, name = printable(path).rpartition(".")
        short = name.removesuffix("_C") if not place.startswith("/Script/") else name
        return extra(place + dot) + short

    # Making lines

    def is_placed(self, values: Values) -> bool:
        return id(values) in self._placed

    def place(self, *sources: Values) -> None:
        """The caller says all that they hold."""
        self._placed.update({id(each): (each, None) for each in sources})

    def place_if_said(self, *holders: Values) -> None:
        """An object that only holds others needs no line, once all its values are taken."""
        self.place(*(each for each in holders if not self.is_placed(each) and not self.rest(each)))

    def line(self, text: str, *sources: Values, **fields: Any) -> Line:
        """Return a line that will have all values of the `sources` which nobody takes."""
        self.add_to(line := Line(text, **fields), *sources)
        return line

    def add_to(self, line: Line, *sources: Values) -> None:
        self._sources[line] = (*self._sources.get(line, ()), *sources)
        self._placed.update({id(each): (each, line) for each in sources})

    def line_of(self, each: Values | None) -> Line | None:
        shown = self._placed.get(id(each), (None, None))[1]
        return shown if isinstance(shown, Line) else None

    def object_line(self, each: Object, *sources: Values, **fields: Any) -> Line:
        kind = self.type_name(each.class_path)
        text = printable(each.title) + (f": {kind}" if kind else "")
        owner = each.actor if each.actor is not each else None
        name = f"{owner.title}.{each.title}" if owner else each.title
        is_component = each.role == "component" or (owner and "Component" in each.class_name)
        usual: Values = {"aspect": "component" if is_component else "object", "name": name}
        usual |= {"about": kind, "id": each.key if each.actor else ""}
        return self.line(text, each, *sources, **(usual | fields))

    def attempt(
        self, make: Callable[[], list[Line]], what: str, instead: Callable[[], list[Line]] = list
    ) -> list[Line]:
        """If a structure is malformed, all that was taken is given back to the plain listing."""
        accounts: list[dict[Any, Any]] = [
            self._taken,
            self._said,
            self._minor,
            self._placed,
            self._sources,
        ]
        sizes = list(map(len, accounts))
        try:
            return make()
        except _MALFORMED_ERRORS:
            for account, size in zip(accounts, sizes, strict=True):
                while len(account) > size:
                    account.popitem()
            return [
                Line(f"({what} is not stored as expected, so it is listed plainly)"),
                *instead(),
            ]

    def rest(self, values: Values, here: Object | None = None, depth: int = 0) -> Values:
        """Return what nobody took. An object with no line of its own is put in its referrer."""
        found: Values = {}
        for key, value in values.items():
            if (id(values), key) in self._taken or id(value) in self._placed:
                continue
            left = self._resolved(value, here, depth)
            parts = left if type(left) is list else [left]
            if value and all(part == {} for part in parts) and parts != value:
                continue
            is_hollow = value and all(type(p) is dict and {*map(type, p)} <= {Minor} for p in parts)
            inside = self.at(value)
            is_minor = (id(values), key) in self._minor or is_hollow or (inside and inside.rank)
            rank = (
                Elsewhere if (id(values), key) in self._said else Minor if is_minor else type(key)
            )
            found[rank(key)] = left
            if (
                type(value) is Text
                and (how := localisation(value.identity))
                and (here and here.class_name)
            ):
                found[Minor(f"{key} (text)")] = Code(how)
        return found

    def _resolved(self, value: Any, here: Object | None, depth: int) -> Any:
        if type(value) is dict:
            return self.rest(value, here, depth)
        if type(value) is list:
            if is_run(value):
                return Run(value)
            if _holds_vectors(value):
                return value
            left = (each for each in value if id(each) not in self._placed)
            return [self._resolved(each, here, depth) for each in left]
        if not (found := self.at(value)):
            return value
        is_loose = not (
            self.is_placed(found) or found.is_actor or {"NodeGuid", "GraphGuid"} & found.keys()
        )
        if is_loose and found.outer and depth < _DEEPEST_INSIDE:
            inside: Values = {CLASS: Code(self.type_name(found.class_path))}
            self._placed[id(found)] = found, inside
            inside |= self.rest(found, here, depth + 1)
            return inside
        if type(shown := self._placed.get(id(found), (None, None))[1]) is dict:
            shown["$name"] = found.title  # so that this second reference can be followed
        return self.reference(found, here)

    def reference(self, to: Object, here: Object | None = None) -> Code:
        actor = to.actor
        if not actor or (here and here.actor is actor and to is not actor):
            return Code(word(to.title))
        part = "" if to is actor else f".{word(to.title)}"
        return Code(alias(word(actor.title), actor.key) + part)

    def finish(self, root: Line) -> None:
        """Give each line its values, and a line to each object that has none."""
        for line in list(self._sources):
            self._fill(line)
        pending = [(each, root, 0) for each in self.all if not each.outer]
        pending.sort(key=lambda each: each[0].key)
        for each, parent, depth in pending:
            if not self.is_placed(each):
                line = self.object_line(each, is_minor=bool(each.rank) or not len(each))
                line.is_minor |= (id(each), "") in self._minor
                if each.outer and not each.actor and parent.aspect == "object":
                    line.name = line.name if parent is root else f"{parent.name}.{each.title}"
                parent.children.append(line)
                self._fill(line)
            if (shown := self.line_of(each)) and shown.aspect and depth < _DEEPEST_INSIDE:
                parent, depth = shown, depth + 1
            pending += ((inner, parent, depth) for inner in sorted(each.inner, key=lambda o: o.key))

    def _fill(self, line: Line) -> None:
        sources = self._sources.pop(line, ())
        here = next((each for each in sources if isinstance(each, Object)), None)
        for source in sources:
            for key, value in self.rest(source, here).items():
                while key in line.values:
                    key = type(key)(f"{key} (stored)")
                line.values[key] = value


def _no_graph(graph: Object) -> Graph:
    problem = "An export holds no wires"
    return Graph(graph.name, graph.name, "", "", "", GraphKind.OTHER, problem=problem)
