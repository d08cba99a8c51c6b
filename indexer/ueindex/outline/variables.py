"""A Blueprint's variable, or a function's, on one line."""

from typing import Final

from ueindex.formats import printable
from ueindex.outline import pins
from ueindex.outline.lines import Line, Values, extra, notes
from ueindex.outline.objects import Objects
from ueindex.outline.stored import enum_entry, get, items, struct
from ueindex.outline.values import name_text, quoted
from ueparse.graphs import PinType

_FLAGS: Final = {
    0x20: "replicated",
    0x10: "read only",
    0x2000: "transient",
    0x4000: "config",
    0x100_0000: "save game",
    0x2_0000_0000: "interp",
}
_EDITABLE, _NOT_ON_INSTANCES = 0x1, 0x1_0000


def variable_line(objects: Objects, stored: Values, prefix: str = "", default: str = "") -> Line:
    """`default` is the value that the class defaults hold."""
    name, kind = objects.take(stored, "VarName", ""), struct(stored, "VarType")
    category, path = get(kind, "PinCategory", "").lower(), get(kind, "PinSubCategoryObject", "")
    declared = f"{prefix}{name_text(name)}: {pins.take_type(objects, kind)}"
    if text := objects.take(stored, "DefaultValue", ""):
        is_one = enum_entry(get(kind, "ContainerType", "None")) == "None"
        type_ = PinType(category, "", path, "" if is_one else "array")
        value = f" = {pins.literal(objects, type_, text)}"
        declared += extra(value) if default else value

    flags = get(stored, "PropertyFlags", 0)
    words = ["editable" * (not prefix and flags & (_EDITABLE | _NOT_ON_INSTANCES) == _EDITABLE)]
    words += (word for flag, word in _FLAGS.items() if flags & flag)
    if (notify := objects.take(stored, "RepNotifyFunc", "None")) != "None":
        words.append(f"notifies {printable(notify)}")
    for entry in items(stored, "MetaDataArray"):
        key, value = (objects.take(entry, each, "") for each in ("DataKey", "DataValue"))
        word = printable(key) + ("" if value in ("", "true") else f"={quoted(value)}")
        words.append(extra(word) if key == "MultiLine" else word)
    objects.drop(stored, "MetaDataArray")
    objects.demote(stored, "Category")
    line = objects.line(f"{declared}{default}{notes(words)}", stored, name=name)
    line.summary = declared.partition(": ")[2] + notes(words)
    line.about, line.id = declared + notes(words), get(stored, "VarGuid", "")
    return line
