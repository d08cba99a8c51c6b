"""How a stored value reads."""

import re
import zlib
from typing import Any, Final

import msgspec

from ueindex.formats import printable
from ueindex.outline.lines import Code, Elsewhere, Minor, Values, extra, listed
from ueindex.user_names import HOME
from ueparse.properties.text import TextIdentity

CLASS: Final = "$class"
"""The key under which an object that is shown inside another has its class."""
_LONG: Final = 32
"""More elements than this make a run, if they hold only numbers."""
_LONGEST_WHOLE: Final = 128
_BARE: Final = re.compile(r"(?!(true|false)$)[^\W\d][\w.:/-]*|/[\w.:/+-]+|[0-9A-F]{32}")
_HOME: Final = re.compile(HOME)
_TABLE_ENTRY: Final = re.compile(r'LOCTABLE\("[^"]*", "[^"]*"\)')
_ENUM: Final = re.compile(r"(\w+::)(?!NewEnumerator)(\w.*)")
_ASSET: Final = re.compile(r"(/.*/([^/.]+))\.\2(_C)?")
_TUPLES: Final = {
    frozenset(names): names for names in ("XY", "XYZ", "XYZW", "RGBA", ("Pitch", "Yaw", "Roll"))
}
_WRAPPERS: Final = frozenset(("TagName", "KeyName", "BoneName", "SelectedKeyName"))


class Run(list[Any]):
    """A long array of numbers."""


def is_run(items: list[Any]) -> bool:
    return len(items) > _LONG and is_numeric(items[0]) and is_numeric(items[-1])


def is_numeric(value: Any) -> bool:
    if type(value) is dict:
        return "InterpMode" in value or (bool(value) and all(map(is_numeric, value.values())))
    return type(value) in (int, float)


def run_text(run: list[Any]) -> str:
    return (
        f"<{len(run):,} values, checksum {zlib.crc32(msgspec.json.encode(run, enc_hook=str)):08x}>"
    )


def quoted(text: str) -> str:
    return '"' + printable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def word(text: str) -> str:
    """Quote a text unless it cannot be mistaken. Quotes also show where a user's name ends."""
    is_bare = _BARE.fullmatch(text) and not ("/" in text and _HOME.search(text))
    return str(text) if is_bare else quoted(text)


def name_text(name: str) -> str:
    """Put an odd name in backticks, since among code quotes would make it a string."""
    return name if re.fullmatch(r"[\w.]*", name) else f"`{printable(name)}`"


def path_text(path: str) -> str:
    """An asset is named like its package, so that name is given once."""
    found = _ASSET.fullmatch(path)
    if found and found[3] and _BARE.fullmatch(path):
        return found[1] + extra(f".{found[2]}") + found[3]
    return word(found[1] if found and not found[3] else path)


def localisation(identity: TextIdentity | None) -> str:
    """Say how a text is localised, unless the editor chose its key, as it does again for a copy."""
    if not identity or identity.string_table or not identity.is_localised:
        return "not localised" if identity and not identity.string_table else ""
    is_generated = not identity.namespace and re.fullmatch("[0-9A-F]{32}|", identity.key or "")
    return (
        ""
        if is_generated
        else f"key {quoted(identity.key or '')} in {quoted(identity.namespace or '')}"
    )


def components(value: Values) -> list[Any] | None:
    """Return the parts of a vector, rotator or colour, which reads as one value."""
    names = _TUPLES.get(frozenset(value)) if 2 <= len(value) <= 4 else None
    parts = [value[name] for name in names or ()]
    return parts if parts and all(type(part) in (int, float) for part in parts) else None


def text_of(value: Any, whole: bool = False) -> str:
    """Word a value on one line, with marks. With `whole`, only the longest runs are summed up."""
    if isinstance(value, str):
        if isinstance(value, Code):
            return value
        if "::" in value and (enum := _ENUM.fullmatch(value)):
            return extra(enum[1]) + word(enum[2])
        return printable(value) if _TABLE_ENTRY.fullmatch(value) else path_text(value)
    if isinstance(value, dict):
        return _struct_text(value, whole)
    if is_summed_up(value, whole):
        return run_text(value)
    if isinstance(value, list):
        return f"[{', '.join(text_of(each, whole) for each in value)}]"
    return str(value).lower() if type(value) is bool else str(value).removesuffix(".0")


def is_summed_up(value: Any, whole: bool) -> bool:
    return type(value) is Run and (not whole or len(value) > _LONGEST_WHOLE)


def _struct_text(value: Values, whole: bool) -> str:
    if "$unread" in value:
        return f"<cannot be read: {printable(str(value['$unread']))}>"
    if "$bytes" in value:
        count = f"{value['$length']} values, " if "$length" in value else ""
        return f"<{printable(count + str(value['$bytes']))}>"
    if parts := components(value):
        return f"({', '.join(map(text_of, parts))})"
    if len(value) == 1 and _WRAPPERS.issuperset(value):
        return text_of(*value.values())
    if is_curve_key(value):
        return _key_text(value)
    members = listed(pairs(value, whole))
    return f"{value[CLASS]}({members})" if CLASS in value else f"({members})"


def is_curve_key(value: Values) -> bool:
    return "Time" in value and "Value" in value and (len(value) == 2 or "InterpMode" in value)


def _key_text(key: Values) -> str:
    """A key reads as `0.5: 1 cubic`. Tangents that the editor works out are left to `--all`."""
    others = {name: each for name, each in key.items() if name not in ("Time", "Value")}
    mode = printable(str(others.pop("InterpMode", "")).rpartition("_")[2].lower())
    more = f" ({listed(pairs(others))})" if others else ""
    is_by_hand = mode == "cubic" and "Auto" not in str(key.get("TangentMode"))
    point = f"{text_of(key['Time'])}: {text_of(key['Value'])} {mode}".rstrip()
    return point + (more if is_by_hand else extra(more))


def pairs(values: Values, whole: bool = False) -> list[str]:
    found = []
    for key, value in values.items():
        if key != CLASS and type(key) is not Elsewhere:
            pair = f"{printable(key)}={text_of(value, whole)}"
            found.append(extra(pair) if type(key) is Minor else pair)
    return found
