"""The casts and variables of one package that name another Blueprint. This runs in the workers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from ueindex.blueprints.kinds import Kind, kind_of, title_of
from ueindex.classes.names import package_of
from ueparse.graphs.chosen import Nodes
from ueparse.graphs.definitions import Field, variables_of
from ueparse.package import RF_CLASS_DEFAULT_OBJECT
from ueparse.properties.byte_search import exports_holding, index_bytes
from ueparse.properties.chosen import ChosenObject, read_chosen_objects
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT, reason

Row = tuple[str | None, ...]

COLUMNS: Final = {"class_use_rows": ("kind", "graph", "node_id", "name", "target", "problem")}
_NODES: Final = ("k2node_dynamiccast", "k2node_classdynamiccast", "k2node_functionentry")
_HARD: Final = ("object", "class", "interface")


def read_open(reader: Reader) -> Mapping[str, Sequence[Row]]:
    package, name = reader.package, reader.own_package
    names = package.column("import", "name_index")
    imports = [-n for n, index in enumerate(names, 1) if package.name(index, 0).endswith("_C")]
    classes = {path: n for n in imports if ":" not in (path := package.object_path(n))}
    classes = {path: n for path, n in classes.items() if not _is_ignored(path, name)}
    if not classes:
        return {}
    nodes, flags = Nodes(reader), package.column("export", "flags")
    holders = sorted(exports_holding(reader, list(map(index_bytes, classes.values()))))
    rows = list(_in_graphs(nodes, holders))
    for index in holders:
        if nodes.classes[index].endswith("blueprint"):
            rows += _in_variables(nodes, index, "variable", None)
    defaults = {index for index in holders if flags[index - 1] & RF_CLASS_DEFAULT_OBJECT}
    for each in read_chosen_objects(reader, defaults, ("reference", "unread")):
        rows += _in_defaults(each)
    return {
        "class_use_rows": [
            (*place, target and package_of(target), problem)
            for *place, target, problem in dict.fromkeys(rows)
            if problem or target in classes
        ]
    }


def unread(problem: str) -> Mapping[str, Sequence[Row]]:
    return {"class_use_rows": [(None, None, None, None, None, problem)]}


def _is_ignored(path: str, own_package: str) -> bool:
    """A default object has a class's suffix too, and so may a package."""
    package, _, name = path.lower().partition(".")
    is_class = bool(name) and not name.startswith("default__")
    return not is_class or package.startswith("/script/") or package == own_package.lower()


def _in_graphs(nodes: Nodes, holders: list[int]) -> Iterator[Row]:
    for index, graph, node, _, problem in nodes.read(
        index for index in holders if nodes.classes[index] in _NODES
    ):
        if node is None:
            yield None, graph.unique_name, None, None, None, problem
        elif kind_of(node) is Kind.CAST:
            title = title_of(node, Kind.CAST, graph)
            yield "cast", graph.unique_name, node.guid, title, node.cast_type, None
        else:
            yield from _in_variables(nodes, index, "local variable", graph.unique_name)


def _in_variables(nodes: Nodes, index: int, kind: str, graph: str | None) -> Iterator[Row]:
    try:
        for variable in variables_of(nodes.context, index):
            yield from ((kind, graph, None, variable.name, to, None) for to in _types(variable))
    except BAD_OBJECT as error:
        yield kind, graph, None, None, None, reason(error)


def _types(variable: Field) -> Iterator[str]:
    for each in (variable.type, variable.value_type):
        if each and each.category in _HARD:
            yield each.object


def _in_defaults(defaults: ChosenObject) -> Iterator[Row]:
    for path, type_, value, _, is_hard in defaults.values:
        if type_ == "unread" and not path:
            yield "default value", None, None, None, None, value
        elif is_hard:
            yield "default value", None, None, path, value, None
