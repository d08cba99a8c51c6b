"""The matches in one package. This runs in the workers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Final

from ueindex.blueprints.kinds import Kind, kind_of, title_of, value_of
from ueindex.classes.names import package_of, short_name
from ueindex.grep.pattern import Pattern, Search
from ueindex.grep.prefilter import Prefilter
from ueparse.graphs import Node
from ueparse.graphs.chosen import ChosenNode, Nodes
from ueparse.properties.chosen import Value, read_chosen_objects
from ueparse.properties.lookup import indexes
from ueparse.properties.reader import Reader
from ueparse.properties.values import BAD_OBJECT

Match = tuple[str, str | None, str]
"""Its kind, a property's path or a pin's name, and the text."""
Row = tuple[str | None, ...]

COLUMNS: Final = {
    "match_rows": ("argument", "number", "object", "graph", "node_id", "kind", "path", "value")
}
CANDIDATE: Final = "candidate"
"""The kind of a row which says only that the package's bytes have the words."""
UNREAD: Final = "unread"
_SPELT_OUT: Final = ("string", "name", "enum", "text", "reference")
_COUNTS: Final = ("length", "entries", "bytes")
_STORED_AS_NUMBER: Final = re.compile(r"[\dA-F]{32}|None|(RC(IM|TM|TWM|CE)_|ERangeBoundTypes::)\w+")
_MAP_KEY: Final = re.compile(r"\[(?!\d+\]|\*\])([^]]+)\]")
_DECLARING: Final = (Kind.ENTRY, Kind.RETURN, Kind.TUNNEL, Kind.EVENT)
_EVENT_PREFIX: Final = re.compile(r"^(Receive|K2_|BP_)")
_TEMPLATE: Final = "componenttemplate"
_NOT_THE_AUTHORS: Final = ("ShowPinForProperties", "NodeComment", "ErrorMsg")


class Matcher:
    reads_tags = True
    """So its batches need their registry data."""

    def __init__(self, argument: str) -> None:
        search = Search.of(argument)
        self._argument, self._pattern = argument, Pattern(search)
        self._enum_values, self._shown = search.enum_values, dict[str, str]()
        self._prefilter = Prefilter(self._pattern)
        self.choose = self._prefilter.files

    def read_open(self, reader: Reader) -> Mapping[str, Sequence[Sequence[object]]]:
        reader.preload()
        # One of several enums of a name goes by its path, and is meant if the package imports it.
        self._shown = {
            short_name(stored): shown
            for stored, shown in self._enum_values
            if "/" not in stored or package_of(stored) in reader.package.names
        }
        (objects, in_nodes), rows = self._prefilter.exports(reader), list[Row]()
        nodes, name, of_nodes = Nodes(reader), reader.own_package, dict[int, list[Value]]()
        others = {n for n in objects if not (nodes.node_of(n) or nodes.is_compiled_widget(n))}
        others |= _templates(nodes, others)
        chosen_nodes = list(nodes.read(in_nodes))
        may_match = {each.export for each in chosen_nodes if each.node} & objects
        for each in read_chosen_objects(reader, others | may_match):
            if each.export in may_match:
                of_nodes[each.export] = each.values
                continue
            found = list(self._in_values(each.values, name))
            is_generated = each.role == "defaults" or nodes.classes[each.export].endswith(
                ("generatedclass", "function")
            )
            if each.role != "asset" and not is_generated:
                found = [*self._in("name", None, each.name), *found]
            rows += ((each.object, None, None, *match) for match in found)
        for node in chosen_nodes:
            rows += self._in_node(node, of_nodes.get(node.export, []), name)
        return self._table(rows)

    def unread(self, problem: str) -> Mapping[str, Sequence[Sequence[object]]]:
        return self._table([(None, None, None, UNREAD, None, problem)])

    def _table(self, rows: list[Row]) -> Mapping[str, Sequence[Sequence[object]]]:
        rows = [(None, None, None, CANDIDATE, None, None), *dict.fromkeys(rows)]
        return {"match_rows": [(self._argument, n, *row) for n, row in enumerate(rows)]}

    def _in(self, kind: str, path: str | None, text: str) -> Iterator[Match]:
        if text in self._shown:
            yield kind, path, self._shown[text]
        elif text and (excerpt := self._pattern.excerpt(text)) is not None:
            yield kind, path, excerpt

    def _in_values(self, values: Iterable[Value], own_package: str) -> Iterator[Match]:
        """A reference to an object of the same package is left out: that is found by its name."""
        search, own, keys = self._pattern.regex.search, f"{own_package}.", set[str]()
        for path, type_, value, identity, _ in values:
            if type_ == "unread":
                yield UNREAD, path, value
            elif value in self._shown:
                yield "value", path, self._shown[value]
            elif search(value) and not (type_ == "reference" and value.startswith(own)):
                is_spelt_out = type_ in _SPELT_OUT and not _STORED_AS_NUMBER.fullmatch(value)
                if identity and identity.string_table and not self._pattern.takes_numbers:
                    value = f"{identity.string_table} {identity.key}"
                if is_spelt_out or (self._pattern.takes_numbers and type_ not in _COUNTS):
                    yield from self._in("text" if type_ == "text" else "value", path, value)
            for key in _MAP_KEY.finditer(path) if "[" in path else ():
                if (entry := path[: key.end()]) not in keys and not key[1].startswith(own):
                    keys.add(entry)
                    yield from self._in("value", entry, key[1])

    def _in_node(self, chosen: ChosenNode, stored: list[Value], own_package: str) -> Iterator[Row]:
        _, graph, node, unlinked, problem = chosen
        if node is None:
            yield None, graph.unique_name, None, UNREAD, None, problem
            return
        kind = kind_of(node)
        title = title_of(node, kind, graph)
        found = list(self._in("comment", None, node.comment))
        is_found = any(map(self._pattern.in_titles.search, (title, *_in_editor(node, kind))))
        if is_found and not (found and kind is Kind.COMMENT):
            found.insert(0, ("node", None, title))
        for pin in unlinked:
            entry = f"{short_name(pin.type.object)}::{value_of(pin)}"
            found += self._in("pin", pin.name, entry if entry in self._shown else value_of(pin))
        for pin in node.pins if kind in _DECLARING else ():
            if not (pin.is_exec or pin.hidden):
                found += self._in("name", pin.name, pin.name)
        others = (value for value in stored if not value.path.startswith(_NOT_THE_AUTHORS))
        is_titled = bool(found) and found[0][0] == "node"
        found += (
            match
            for match in self._in_values(others, own_package)
            if not (is_titled and (match[2] in (node.member, node.scope, node.cast_type)))
        )
        title = "Comment" if kind is Kind.COMMENT else title
        yield from ((title, graph.unique_name, node.guid, *match) for match in found)


def _templates(nodes: Nodes, exports: set[int]) -> set[int]:
    """In old saves a component has its name from the construction script alone."""
    found = set[int]()
    for index in (index for index in exports if nodes.classes[index] == "scs_node"):
        with suppress(*BAD_OBJECT):  # it is reported with its other values
            found.update(indexes(nodes.context.reader.look_up(index, (_TEMPLATE,)), _TEMPLATE))
    return {index for index in found if index > 0}


def _in_editor(node: Node, kind: Kind) -> list[str]:
    """Return the editor's title, where it has words that ours lacks."""
    if node.class_name.lower() == "k2node_event":
        return [f"Event {_EVENT_PREFIX.sub('', node.member)}"]
    return ["Return Node"] if kind is Kind.RETURN else []


reader_for: Final = Matcher
