"""The objects that hold an asset's own settings, and the short names that they go by."""

from typing import Final

from ueparse.package import RF_CLASS_DEFAULT_OBJECT, RF_PUBLIC
from ueparse.properties.format import kinds
from ueparse.properties.format.exports import look_up
from ueparse.properties.format.header import export_field
from ueparse.properties.format.rows import after, fail, guarded, meaning, member, push
from ueparse.properties.format.state import OBJECTS, State
from ueparse.properties.format.words import (
    EMPTY,
    GENERATED_CLASS,
    STRUCTURAL,
    TEMPLATE,
    TERM,
    term,
    word,
)

INNER, ASSET, DEFAULTS, COMPONENT, ROW = map(
    word, ("inner", "asset", "defaults", "component", "row")
)
DEFAULT_PREFIX, _CLASS_SUFFIX = word("Default__"), word("_C")
_TEMPLATE_SUFFIX: Final = len("_GEN_VARIABLE")
_METADATA, _WORLD, _COMPONENTS = term("MetaData"), term("World"), word("Components")
_SCRIPT, _HANDLER = term("SimpleConstructionScript"), term("InheritableComponentHandler")
_ROOTS, _ROOT, _CHILDREN = term("RootNodes"), term("RootNode"), term("ChildNodes")
_TEMPLATE, _TEMPLATES = term("ComponentTemplate"), term("ComponentTemplates")
_VARIABLE, _OLD_VARIABLE = term("InternalVariableName"), term("VariableName")
_RECORDS, _KEY, _KEY_VARIABLE = term("Records"), term("ComponentKey"), term("SCSVariableName")
_UNEXPECTED: Final = word("Property {text} is unread, or has an unexpected type")
_VISITED: Final = 0x100
"""This flag in `object_marks` is set on a construction script's node once it has been read."""


def find_main_objects(r: State) -> None:
    """Give roles to assets, defaults and components. An external actor counts as an asset."""
    has_defaults, root = False, r.object_first_child[0]
    while root:
        flags, traits = export_field(r, root, r.export_flags_at), r.object_class[root]
        if flags & RF_CLASS_DEFAULT_OBJECT:
            has_defaults = True
        elif r.object_outer[root]:
            _add_with_children(r, root, ASSET, root)
        elif flags & RF_PUBLIC and traits & TERM != _METADATA and not traits & GENERATED_CLASS:
            _add(r, root, ASSET, root, r.object_name[root])
        root = r.object_sibling[root]
    if has_defaults:
        _find_defaults(r)


def _find_defaults(r: State) -> None:
    for place in range(r.main_count):
        asset = r.mains[place]
        if not r.object_outer[asset] and r.object_class[asset] & TERM != _WORLD:
            r.remember(r.join(DEFAULT_PREFIX, r.object_name[asset], _CLASS_SUFFIX), 1, asset)
    root = r.object_first_child[0]
    while root:
        is_defaults = export_field(r, root, r.export_flags_at) & RF_CLASS_DEFAULT_OBJECT
        asset = r.recall(r.object_name[root], 1) if is_defaults else 0
        if asset:
            _add_with_children(r, root, DEFAULTS, asset)
            generated = export_field(r, root, 0)
            if generated > 0 and r.object_first_child[generated]:
                if guarded(_find_templates, r, generated, asset) < 0:
                    part = add_part(r, COMPONENT, asset, _COMPONENTS)
                    r.object_problem[part] = r.explain()
                r.last_row = 0
        root = r.object_sibling[root]


def _add(r: State, index: int, role: int, asset: int, label: int) -> None:
    if r.object_role[index] == INNER:
        r.object_role[index], r.object_asset[index], r.object_label[index] = role, asset, label
        r.mains[r.main_count] = index
        r.main_count += 1


def _add_with_children(r: State, index: int, role: int, asset: int) -> None:
    _add(r, index, role, asset, r.object_name[index])
    child = r.object_first_child[index]
    while child:
        _add(r, child, COMPONENT, asset, r.object_name[child])
        child = r.object_sibling[child]


def add_part(r: State, role: int, asset: int, label: int) -> int:
    """Add an object that is not an export, such as a table's row, and return its number."""
    part = r.last_object = r.last_object + 1
    if part == len(r.object_role):
        r.grow(OBJECTS)
    r.object_role[part], r.object_asset[part], r.object_label[part] = role, asset, label
    r.object_marks[part] = r.object_problem[part] = r.object_actor[part] = 0
    return part


def _find_templates(r: State, generated_class: int, asset: int) -> int:
    """Find the components that a Blueprint adds, and its changes to those of its parents."""
    class_, bottom = look_up(r, generated_class, STRUCTURAL), r.top
    script = _object_in(r, class_, _SCRIPT)
    if script:
        roots = look_up(r, script, STRUCTURAL)
        _push_objects(r, roots, _ROOTS)
        _push_objects(r, roots, _ROOT)
    place = bottom
    while place < r.top:
        index, place = r.stack[place], place + 1
        if index < 0 or not r.object_marks[index] & _VISITED:
            node = look_up(r, index, STRUCTURAL)
            r.object_marks[index] |= _VISITED
            variable = name_in(r, node, _VARIABLE) or name_in(r, node, _OLD_VARIABLE)
            _add_template(r, _object_in(r, node, _TEMPLATE), variable, asset)
            _push_objects(r, node, _CHILDREN)
            r.last_row = node - 1
    handler = _object_in(r, class_, _HANDLER)
    if handler:
        records = typed_member(r, look_up(r, handler, STRUCTURAL), _RECORDS, kinds.ARRAY)
        record = records + 1
        while records and record < r.row_detail[records]:
            variable = name_in(r, typed_member(r, record, _KEY, kinds.STRUCT), _KEY_VARIABLE)
            _add_template(r, _object_in(r, record, _TEMPLATE), variable, asset)
            record = after(r, record)
    r.top = bottom
    _push_objects(r, class_, _TEMPLATES)
    for place in range(bottom, r.top):
        _add_template(r, r.stack[place], EMPTY, asset)
    r.top = bottom
    return 0


def _add_template(r: State, index: int, variable: int, asset: int) -> None:
    if index:
        export_field(r, index, 0)  # it must be one
        name = r.object_name[index]
        if not variable and meaning(r, name) & TEMPLATE:
            name = r.shorten(name, -_TEMPLATE_SUFFIX)
        _add(r, index, COMPONENT, asset, variable or name)


def typed_member(r: State, struct: int, name: int, kind: int) -> int:
    """Return a member's row, or 0 if it is absent. Fail if it is unread or of another kind."""
    row = member(r, struct, name)
    if row and r.row_kind[row] != kind:
        fail(r, _UNEXPECTED, name)
    return row


def name_in(r: State, struct: int, name: int) -> int:
    row = typed_member(r, struct, name, kinds.NAME)
    return r.row_value[row] if row else EMPTY


def _object_in(r: State, struct: int, name: int) -> int:
    row = typed_member(r, struct, name, kinds.OBJECT)
    return r.row_value[row] if row else 0


def _push_objects(r: State, struct: int, name: int) -> None:
    """Push the objects that a member refers to. It is a reference, or an array of them."""
    row = member(r, struct, name)
    if row:
        for item in range(row + (r.row_kind[row] == kinds.ARRAY), after(r, row)):
            if r.row_kind[item] != kinds.OBJECT:
                fail(r, _UNEXPECTED, name)
            if r.row_value[item]:
                push(r, r.row_value[item])
