"""The words for a node and its pins, in text and in drawings."""

import re
from typing import Final

from ueindex.blueprints.kinds import default_of, kind_of, title_of
from ueindex.classes.names import short_name
from ueindex.formats import printable
from ueindex.outline.lines import Values, extra
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Object, enum_entry, get, struct
from ueindex.outline.values import localisation, quoted, text_of, word
from ueparse.graphs import Graph, Node, Pin, PinType

_ZEROS: Final = {
    **dict.fromkeys(("int", "int64", "float", "real", "double", "byte"), "0"),
    **dict.fromkeys(("vector", "rotator"), "0, 0, 0"),
    "vector2d": "0, 0",
    "bool": "false",
}
"""These are by category or struct. The editor stores nothing for a zero that was never edited."""
_MEMBER_GUID: Final = re.compile(r"_\d+_[0-9A-F]{32}|^__CustomProperty_|_[0-9A-F]{32}$", re.I)
_TRAILING_ZEROS: Final = re.compile(
    r'("(?:[^"\\]|\\.)*")|(?<![\w./])(\d+)(?:\.0*|(\.\d*[1-9])0*)(?![\w.])'
)
_TAGS: Final = re.compile(
    r'\(TagName="([\w.]+)"\)|\(GameplayTags=\(((?:\(TagName="[\w.]+"\),?)+)\)\)'
)
_OPERATORS: Final = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "percent": "%",
    "equalequal": "==",
    "notequal": "!=",
    "less": "<",
    "lessequal": "<=",
    "greater": ">",
    "greaterequal": ">=",
    "not": "not",
    "booleanand": "and",
    "booleanor": "or",
    "booleanxor": "xor",
    "k2node_enumequality": "==",
    "k2node_enuminequality": "!=",
}
_WRAPPED: Final = {"class": "Class", "softobject": "Soft", "softclass": "SoftClass"}
_RENAMED: Final = {
    "AnimStateEntryNode": "Entry",
    "AnimStateAliasNode": "Alias",
    "AnimStateTransitionNode": "Transition",
    "TransitionResult": "Result",
    **dict.fromkeys(("Root", "StateResult"), "Output pose"),
}
_SUBJECT_NAMES: Final = ("CacheName", "StateAliasName", "SlotName", "ModelNodePath", "Layer")
_SUBJECT_OBJECTS: Final = (
    "EditorStateMachineGraph",
    "Sequence",
    "BlendSpace",
    "StructType",
    "Enum",
)


def name_of(pin: Pin) -> str:
    return printable(_MEMBER_GUID.sub("", pin.name))


def node_title(node: Node, graph: Graph) -> str:
    title = title_of(node, kind_of(node), graph)
    return _MEMBER_GUID.sub("", _RENAMED.get(title, title))


def subject_of(objects: Objects, node: Node) -> str:
    """Return what the editor adds to a title: a state machine, cached pose, animation or struct."""
    stored: Values = objects.by_number.get(node.export, {}) if not node.member else {}
    stored = objects.at(stored.get("SaveCachedPoseNode")) or stored
    for values in (stored, settings if type(settings := stored.get("Node")) is dict else {}):
        names = [values.get(key) for key in (*_SUBJECT_NAMES, "NameOfCache")]
        names += (short_name(str(values.get(key) or "")) for key in _SUBJECT_OBJECTS)
        names += (
            each.get("BoneName") for each in [values.get("BoneToModify")] if type(each) is dict
        )
        if name := next((n for n in names if isinstance(n, str) and n not in ("", "None")), ""):
            return name
    return ""


def operator_of(node: Node) -> str:
    is_engines = node.is_call and node.owner.lower().startswith("/script/")
    name = node.member.partition("_")[0] if is_engines else node.class_name
    is_operator = not is_engines or ("library" in node.owner.lower() and node.is_pure)
    is_bitwise = node.member.lower().startswith("not_int")
    return _OPERATORS.get(name.lower(), "") if is_operator and not is_bitwise else ""


def trimmed(text: str) -> str:
    return _TRAILING_ZEROS.sub(lambda found: found[1] or found[2] + (found[3] or ""), text)


def _zero(type_: PinType) -> str:
    name = short_name(type_.object).lower() if type_.object else type_.category
    return "" if type_.container else _ZEROS.get(name, "")


def literal(objects: Objects, type_: PinType, stored: str) -> str:
    """Word a value that is stored as text."""
    stored, category = stored or _zero(type_), type_.category
    if category in ("string", "text", "name") and not type_.container:
        return "None" if category == "name" and stored in ("", "None") else quoted(stored)
    if stored in ("", "None", "()"):
        return "[]" if type_.container else "None" if category != "struct" else "()"
    if inside := objects.at(stored):
        return objects.reference(inside)
    if stored.startswith("/"):
        return objects.type_name(stored) if stored.startswith("/Script/") else text_of(stored)
    if stored.startswith("NewEnumerator"):
        return printable(f"{short_name(type_.object)}::{stored}")
    if tags := _TAGS.fullmatch(stored):
        return tags[1] or f"[{', '.join(tags[2].split(chr(34))[1::2])}]"
    if category == "bool":
        return printable(stored.lower())
    stored = trimmed(_MEMBER_GUID.sub("", stored))
    is_bare_tuple = "," in stored and not stored.startswith("(")
    return printable(
        f"({', '.join(map(str.strip, stored.split(',')))})" if is_bare_tuple else stored
    )


def value_of(objects: Objects, pin: Pin) -> str:
    """Return what an input holds when nothing is linked to it."""
    others = dict.fromkeys(filter(None, (pin.default_object, pin.default_text, pin.default_value)))
    text = literal(objects, pin.type, default_of(pin))
    how = localisation(pin.text_identity) if pin.default_text else ""
    return (
        text
        + extra(f" [{how}]" * bool(how))
        + extra("".join(f" [also {quoted(each)}]" for each in list(others)[1:]))
    )


def was_set(pin: Pin) -> bool:
    """Tell whether its value is another than it was made with."""

    def comparable(value: str) -> object:
        value = value or _zero(pin.type)
        try:
            return [float(part.rpartition("=")[2]) for part in value.strip("()").split(",")]
        except ValueError:
            return (
                "" if value == "None" else value.lower() if pin.type.category == "bool" else value
            )

    return comparable(default_of(pin)) != comparable(pin.initial_value)


def is_shown(pin: Pin) -> bool:
    """Tell whether the editor shows it, or somebody has set it."""
    if pin.links:
        return True
    if pin.hidden or pin.name.lower() == "outputdelegate":
        return False
    if pin.name.lower() == "self":
        return bool(pin.default_object) and "Default__" not in pin.default_object
    return not pin.is_advanced or (not pin.is_output and was_set(pin))


def type_text(objects: Objects, type_: PinType, value: PinType | None = None) -> str:
    category, name = printable(type_.category), objects.type_name(type_.object)
    if category == "real":
        name = "float" + extra("64" * (type_.subcategory.lower() != "float"))
    elif category in _WRAPPED:
        name = f"{_WRAPPED[category]}<{name}>"
    else:
        detail = (category if name else "", printable(type_.subcategory))
        name = (name or category) + extra("".join(f" {each}" for each in detail if each))
    if value:
        return f"Map<{name}, {type_text(objects, value)}>"
    return {"array": f"{name}[]", "set": f"Set<{name}>"}.get(type_.container, name)


def take_type(objects: Objects, stored: Values, prefix: str = "Pin") -> str:

    def terminal(values: Values, prefix: str) -> PinType:
        keys = (f"{prefix}Category", f"{prefix}SubCategory", f"{prefix}SubCategoryObject")
        category, detail, path = (objects.take(values, key, "") for key in keys)
        return PinType(category.lower(), "" if detail == "None" else detail, path, "")

    container = enum_entry(objects.take(stored, "ContainerType", "")).lower()
    container = "array" if objects.take(stored, "bIsArray", False) else container
    value = terminal(struct(stored, "PinValueType"), "Terminal") if container == "map" else None
    objects.demote(stored, "PinValueType")
    text = type_text(objects, terminal(stored, prefix)._replace(container=container), value)
    return text + "&" * objects.take(stored, "bIsReference", False)


def bindings_of(objects: Objects, stored: Object) -> dict[str, str]:
    """Return the paths that drive an animation node's pins and settings, by their names."""
    found = {}
    for holder in filter(None, (stored, objects.at(stored.get("Binding")))):
        for name, binding in struct(holder, "PropertyBindings").items():
            if get(binding, "bIsBound", True):
                steps = objects.take(binding, "PropertyPath", list[str]())
                is_call = enum_entry(get(binding, "Type", "")) == "Function"
                steps = [word(_MEMBER_GUID.sub("", step)) for step in steps]
                found[name] = ".".join(steps) + "()" * (is_call and len(steps) == 1)
                objects.drop(binding, "PropertyName", "PathAsText", "bIsBound")
                objects.demote(binding, *binding)
    return found
