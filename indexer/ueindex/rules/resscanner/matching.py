"""ResScanner's filters and match rules as SQL conditions. True means a hit."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Final

from ueindex.classes import engine
from ueindex.classes.known import known_tags
from ueindex.classes.names import bare_path
from ueindex.rules.resscanner.reading import Fields
from ueindex.sql.quoting import identifier, literal
from ueindex.values.keys import Key

_OBJECT_PATH: Final = "package || '.' || name"
_NUMBER: Final = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")


def all_of(conditions: Iterable[str]) -> str:
    return _joined(conditions, "AND", "true", "false")


def any_of(conditions: Iterable[str]) -> str:
    return _joined(conditions, "OR", "false", "true")


def _joined(conditions: Iterable[str], word: str, neutral: str, decisive: str) -> str:
    parts = [part for part in dict.fromkeys(conditions) if part != neutral]
    if decisive in parts or not parts:
        return decisive if parts else neutral
    return parts[0] if len(parts) == 1 else f"({f' {word} '.join(parts)})"


def negated(condition: str, wanted: bool = True) -> str:
    if not wanted:
        return condition
    opposite = {"true": "false", "false": "true"}.get(condition)
    return opposite or (condition[4:] if condition.startswith("NOT ") else f"NOT {condition}")


def folders(fields: Fields, key: str) -> list[str]:
    return [path for each in fields.children(key, bare="path") if (path := each.text("path"))]


def inside(folder: str) -> str:
    return _like("package", _escaped(folder.rstrip("/")) + "/%")


def is_of_class(name: str) -> str:
    return f"(class = {literal(name)})"


def has_prefix(folder: str) -> str:
    """Test the asset's folder, so /Game/UI takes in /Game/UIKit/A, and not /Game/UI_A."""
    return _like("package", _escaped(folder) + "%/%")


def filtered(filters: Iterable[Fields], test: Callable[[str], str]) -> str:
    """Return the assets that filters name: by `test` of their folders, or one by one."""
    tests: list[str] = []
    for each in filters:
        tests += map(test, folders(each, "filters"))
        for asset in each.children("assets", bare="assetPathName"):
            path = bare_path(asset.text("assetPathName"))
            asset.ignore("subPathString")
            tests.append(_exactly(_OBJECT_PATH, path))
    return any_of(tests)


def name_section(section: Fields) -> str | None:
    """Return None if the section is empty."""
    return _text_section(section, "name", {"StartWith": "{}%", "EndWith": "%{}"})


def path_section(section: Fields) -> str | None:
    return _text_section(section, _OBJECT_PATH, {"WithIn": "{}%"})


def _text_section(section: Fields, subject: str, modes: dict[str, str]) -> str | None:
    groups = []
    for group in section.children("rules"):
        mode, items = group.choice("matchMode", "Wildcard", *modes), []
        for item in group.children("rules", bare="ruleText"):
            text = _escaped(item.text("ruleText"))
            if mode == "Wildcard":
                test = _like(subject, text.replace("*", "%").replace("?", "_"))
            else:  # to Unreal, nothing starts or ends with the empty string
                test = _like(subject, modes[mode].format(text)) if text else "false"
            items.append(negated(test, item.get("bReverseCheck", False)))
        groups.append(_group(group, items))
    return _section(section, groups)


def property_section(section: Fields, class_name: str, lose: Callable[[str], None]) -> str | None:
    """`lose` is told of what does not keep its meaning."""
    groups = [
        _group(group, [_property(item, class_name, lose) for item in group.children("rules")])
        for group in [*section.children("matchRules"), *section.children("rules")]
    ]
    return _section(section, groups)


def _section(section: Fields, groups: list[str]) -> str | None:
    is_reversed = section.get("bReverseCheck", False)
    return negated(all_of(groups), is_reversed) if groups else None


def _group(group: Fields, items: list[str]) -> str:
    if group.choice("matchLogic", "Necessary", "Optional") == "Necessary":
        return all_of(items)
    if len(items) < 2:
        return any_of(items)
    return f"({' + '.join(f'({item})::INT' for item in items)} = 1)"


def _property(item: Fields, class_name: str, lose: Callable[[str], None]) -> str:
    """Compares the engine's text of a value. Empty text is false under both operators."""
    name, wanted = item.text("propertyName"), item.text("matchValue")
    is_negated = item.choice("matchRule", "Equal", "NotEqual") == "NotEqual"
    known = next((tag for tag in known_tags() if tag.name.lower() == name.lower()), None)
    if not name or (known and known.name != name):
        return "false"  # the plugin finds no property of that name
    value = identifier(Key.stored(name).column)
    kind, text = known and known.type, f"{value}::VARCHAR"
    if not known and "Blueprint" in engine.lineage(class_name):
        lose(f"{name} of the Blueprint object alone. The rule also sees the class defaults.")
    if wanted.startswith("(") and kind != "text":
        lose(f"{name} as the text {wanted}. Compare its members, as in {name}.X = 1.")
    if kind == "size":
        text = f"concat_ws('x', {value}.x, {value}.y, coalesce({value}.z::VARCHAR, ''))"
        text = f"rtrim({text}, 'x')"
    if kind == "boolean" or (not kind and wanted in ("True", "False")):
        equal = f"(lower({text}) = '{wanted.lower()}')" if wanted in ("True", "False") else "false"
    elif kind in ("float", None) and _NUMBER.fullmatch(wanted) and math.isfinite(float(wanted)):
        equal = f"(TRY_CAST({text} AS FLOAT) = {literal(wanted)}::FLOAT)"
    elif kind in ("reference", None) and (path := bare_path(wanted)).startswith("/"):
        # A reference's column holds its package, or the path of a C++ class.
        equal = _exactly(text, path if path.startswith("/Script/") else path.partition(".")[0])
    else:
        equal = _exactly(text, wanted)
    is_filled = f"({text} <> '')" if kind in ("text", None) else "true"
    owners = known.classes if known and not class_name else ()
    is_owned = any_of(f"is_a(class, '{owner}')" for owner in owners) if owners else "true"
    return all_of([is_owned, is_filled, negated(equal, is_negated)])


def _exactly(subject: str, text: str) -> str:
    return f"(encode({subject}) = encode({literal(text)}))"


def _escaped(text: str) -> str:
    return re.sub(r"[%_^]", r"^\g<0>", text)


def _like(subject: str, pattern: str) -> str:
    escape = " ESCAPE '^'" if "^" in pattern else ""
    return f"({subject} ILIKE {literal(pattern)}{escape})"
