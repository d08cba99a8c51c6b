"""Outlines of built and real packages, and changes to one stored value at a time."""

import re
from copy import deepcopy

import ueparse
from corpus import SHARED
from ueindex.diff.packages import compare_versions
from ueindex.diff.versions import versions_of
from ueindex.outline import calls, noise
from ueindex.outline.assets import outline_of
from ueindex.outline.objects import OWN, Objects
from ueindex.outline.reading import objects_of
from ueparse.properties import object_trees

OTHER_ENTRIES = {"None": "Set", "Exclusive": "Inclusive", "Property": "Function"}
REPEATED = re.compile("|".join(noise._LIST["repeated"]["properties"].split()))
IN_THE_MODEL = {*calls._IN_THE_MODEL, *calls._REFERENCES, "MacroGraphReference", "Path"}
"""What is read into a graph's nodes, which `of_nodes` changes there."""


def real_file(name):
    return next(
        f
        for top in ("corpus", "samples", "graph-samples")
        for f in sorted((SHARED / top).rglob(f"{name}.u*"))
    )


def compare_files(old, new):
    """Gives the changes between two files of one package, that of the whole package first."""
    return compare_versions(*versions_of([("/Game/A", None, file) for file in (old, new)]))


def _leaves(holder, path):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        if isinstance(holder[key], dict | list):
            yield from _leaves(holder[key], (*path, key))
        else:
            yield holder, (*path, key)


def _another(value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return value + 3 if abs(value) < 1e9 else 3
    if enum := re.fullmatch(r"(\w+::)(\w+)", value or ""):
        return enum[1] + OTHER_ENTRIES.get(enum[2], "Other")
    return "/Game/Other.Other" if value is None or value.startswith("/") else f"{value}Z"


class Mutants:
    """Of a real package. Each is its outline with one value of an object or a pin changed."""

    def __init__(self, file):
        package = ueparse.read(file).package
        self._model = objects_of(package)
        self._rows = list(object_trees(package, OWN, with_samples=True))
        self.outline = deepcopy(self._outline()[1])
        self.objects = self._outline()[0]

    def _outline(self):
        objects = Objects(self._rows)
        objects.blueprints, objects.read_graph = self._model.blueprints, self._model.read_graph
        return objects, outline_of(objects)

    def of_values(self, seen):
        """One for each class and path that is not in `seen` yet, nor listed as noise."""
        for (_, tree), stored in zip(self._rows, self.objects.all, strict=True):
            kinds = stored.kinds
            for holder, path in (
                _leaves(tree, ()) if stored.rank in (None, noise.Rank.MINOR) else ()
            ):
                names = [step for step in path if isinstance(step, str)]
                kind = (stored.class_name, re.sub(r"[0-9A-F]{32}|\d+", "", ".".join(names)))
                ranks = {noise.rank_of(kinds, name) for name in names}
                is_told_otherwise = REPEATED.fullmatch(names[-1]) or names[0] in IN_THE_MODEL
                if kind not in seen and ranks <= {None, noise.Rank.MINOR} and not is_told_otherwise:
                    seen.add(kind)
                    value = holder[path[-1]]
                    holder[path[-1]] = _another(value)
                    yield kind, value, self._outline()[1]
                    holder[path[-1]] = value

    def of_nodes(self, seen):
        for node in (n for b in self._model.blueprints for g in b.graphs for n in g.nodes):
            fields = [
                "comment",
                *(["member", "cast_type"] if "Function" not in node.class_name[:15] else []),
            ]
            places = [(node, field, ()) for field in fields if getattr(node, field)]
            for pin in node.pins:
                if pin.default_value and not (pin.is_exec or "LinkID" in pin.default_value):
                    kind = (
                        pin.type.category,
                        pin.is_output,
                        pin.hidden,
                        pin.is_advanced,
                        bool(pin.links),
                    )
                    places.append((pin, "default_value", kind))
            for holder, field, more in places:
                if (kind := (node.class_name, field, *more)) not in seen:
                    seen.add(kind)
                    value = getattr(holder, field)
                    setattr(holder, field, "77")
                    yield kind, value, self._outline()[1]
                    setattr(holder, field, value)
