"""The texts of one package that a player may see. This runs in the workers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Final

from ueparse import Batch, Package
from ueparse.batch.kernel import Mask
from ueparse.graphs import Node, NodeState, Pin
from ueparse.graphs.chosen import ChosenNode, Nodes
from ueparse.graphs.definitions import variables_of
from ueparse.properties.byte_search import exports_holding, name_bytes
from ueparse.properties.chosen import ChosenObject, inner_path, read_chosen_objects
from ueparse.properties.reader import Reader
from ueparse.properties.selection import select
from ueparse.properties.text import TextIdentity, texts_in_literal
from ueparse.properties.values import BAD_OBJECT, reason
from ueparse.versions import Custom

Row = tuple[object, ...]

COLUMNS: Final = {
    "text_rows": (
        *("object", "class", "path", "text", "namespace", "key", "is_localised", "string_table"),
        *("graph", "node", "problem"),
    )
}
_NOTHING: Final = (None,) * 5
_LOOK_UP: Final = "textfromstringtable"
_MACRO_SIGNS: Final = ['("'.encode(encoding) for encoding in ("ascii", "utf-16-le")]
"""What `NSLOCTEXT("`, `INVTEXT("` and `LOCTABLE("` share."""
_EDITOR_CLASS: Final = re.compile(
    r"""/script/ ( \w+ \. \w* (blueprint|generatedclass|editordata|editoronlydata)
                 | (coreuobject|unrealed|blutility|animgraph|\w+editor|\w+editormodule) \. .*
                 | (blueprintgraph|aigraph|\w+uncooked|\w+uncookedonly|\w+developer) \. .*
                 | (niagara|pcg|controlrig|rigvm|metasound|interchange) \w* \. .*
                 | engine \. (scs_node|material.*|.*importdata|edgraph.*|posewatch.*)
                 | \w+ \. moviescene \w* track | moviescene \. moviescene )""",
    re.VERBOSE,
)
_EDITOR_PROPERTY: Final = re.compile(r"EnumDescription|PaletteCategory|EditorStatusText")


def choose(batch: Batch, names: Sequence[str]) -> Mask:
    return select(batch.tables, None, ["textproperty", "stringtable", "edgraph"])


def read_open(reader: Reader) -> Mapping[str, Sequence[Row]]:
    package, nodes = reader.package, Nodes(reader)
    reader.preload()
    holders = exports_holding(reader, name_bytes(package, "textproperty"))
    holders |= {index for index, kind in enumerate(nodes.classes) if kind == "stringtable"}
    objects = read_chosen_objects(reader, _shown(nodes, holders), ("text", "unread"))
    rows = [row for each in objects for row in _in_object(package, each)]
    if "edgraph" in nodes.classes:
        for chosen in nodes.read(exports_holding(reader, _signs_of_pins(package))):
            rows += _in_node(nodes, chosen)
    return {"text_rows": rows}


def unread(problem: str) -> Mapping[str, Sequence[Row]]:
    return {"text_rows": [(None, None, None, *_NOTHING, None, None, problem)]}


def _shown(nodes: Nodes, exports: set[int]) -> set[int]:
    """Leave out what only the editor has: categories, tooltips and the names of tracks."""
    package = nodes.package
    classes = package.column("export", "class_index")
    of_the_game = {
        index
        for index in {classes[export - 1] for export in exports}
        if index > 0 or (index and not _EDITOR_CLASS.fullmatch(package.object_path(index).lower()))
    }
    kept = (index for index in exports if classes[index - 1] in of_the_game)
    return {n for n in kept if not (nodes.node_of(n) or nodes.is_compiled_widget(n))}


def _in_object(package: Package, chosen: ChosenObject) -> Iterator[Row]:
    place = chosen.object, package.class_name(chosen.export)
    for path, type_, value, identity, _ in chosen.values:
        if type_ == "unread":
            yield *place, path or None, *_NOTHING, None, None, value
        elif identity and not _EDITOR_PROPERTY.fullmatch(path):
            yield *place, path, value, *identity, None, None, None


def _signs_of_pins(package: Package) -> list[bytes]:
    """An input of the type text, a text in a struct's or a variable's default, or a look-up."""
    if not package.has(Custom.PINS_INSIDE_NODES):
        kinds = name_bytes(package, "defaulttextvalue")
    elif package.has(Custom.PINS_STORE_FNAME):
        kinds = [b"\0" + kind for kind in name_bytes(package, "text")]
    else:
        kinds = [b"\0\5\0\0\0text\0"]
    return [*_MACRO_SIGNS, *kinds, *name_bytes(package, _LOOK_UP)]


def _in_node(nodes: Nodes, chosen: ChosenNode) -> Iterator[Row]:
    index, graph, node, unlinked, problem = chosen
    package = nodes.package
    place = inner_path(package, index), package.class_name(index)
    if node and node.state is NodeState.ENABLED:  # Print Text is for development only
        title = node.member or node.class_name.removeprefix("K2Node_")
        try:
            for path, text, identity in _texts_of(nodes, node, unlinked):
                yield *place, path, text, *identity, graph.unique_name, title, None
        except BAD_OBJECT as error:
            problem = reason(error)
    if problem:
        yield *place, None, *_NOTHING, graph.unique_name, None, problem


def _texts_of(nodes: Nodes, node: Node, pins: list[Pin]) -> Iterator[tuple[str, str, TextIdentity]]:
    inputs = [pin for pin in pins if not (pin.orphaned or pin.hidden or pin.is_output)]
    for pin in inputs:
        if pin.type.category == "text" and pin.default_text and pin.text_identity:
            yield pin.name, pin.default_text, pin.text_identity
        elif pin.type.category == "struct":
            yield from ((pin.name, *found) for found in texts_in_literal(pin.default_value))
    if node.member.lower() == _LOOK_UP:
        given = {pin.name.lower(): pin.default_value for pin in inputs}
        if (table := given.get("tableid")) and (key := given.get("key")):
            yield "Key", "", TextIdentity(None, key, True, table)
    if node.class_name.lower() == "k2node_functionentry":
        for variable in variables_of(nodes.context, node.export):
            if variable.type.category in ("text", "struct"):
                yield from ((variable.name, *found) for found in texts_in_literal(variable.default))
