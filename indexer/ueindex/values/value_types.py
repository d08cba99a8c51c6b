"""How stored text becomes a typed value. Text that does not fit its type becomes NULL."""

from collections.abc import Callable
from typing import Final, NamedTuple

from ueindex.classes.known import TypeName


class ValueType(NamedTuple):
    convert: str
    """SQL, in which `{v}` is the text."""
    recognise: str | None = None
    """A pattern that all of an undeclared key's values must match for it to get this type."""
    ignores_case: bool = False


_SIZE: Final = r"(\d{1,18})x(\d{1,18})(?:[x*](\d{1,18}))?"
_DATE: Final = r"\d{4}\.\d\d\.\d\d-\d\d\.\d\d\.\d\d"
_PACKAGE: Final = r"""/[^'".:\s,()]+/[^'".:,()]+"""
_OBJECT: Final = r"""\.[^'",()]+"""
_REFERENCE: Final = rf"""(?:[\w./]+'"?)?({_PACKAGE})({_OBJECT})?"?'?"""
_WORD: Final = r"[A-Za-z_][\w:.]*"
_ENUM_VALUE: Final = rf"(?:{_WORD}|[\w-]+::.+)"  # the editor's enums may show any text
_QUOTED: Final = r'"(?:[^"\\]|\\.)*"'
_LOCALISED: Final = rf"(?:NSLOCTEXT|LOCTEXT|INVTEXT)\((?:{_QUOTED},\s*)*({_QUOTED})\)"

IS_NOTHING: Final = "{v} IN ('', 'None')"


def _sql(pattern: str) -> str:
    return "'^" + pattern.replace("'", "''") + "$'"


def _when_matches(pattern: str, result: str) -> str:
    return f"CASE WHEN regexp_matches({{v}}, {_sql(pattern)}) THEN {result} END"


# Patterns only test. Plain string functions take values apart, being many times faster.
_SIDES = {
    side: f"TRY_CAST(split_part(replace({{v}}, '*', 'x'), 'x', {n}) AS BIGINT)"
    for n, side in enumerate("xyz", 1)
}
_FIELDS = ", ".join(f"{side} := {sql}" for side, sql in _SIDES.items())
_PATH = """if(contains({v}, ''''), trim(split_part({v}, '''', 2), '"'), {v})"""
_SOURCE_TEXT = rf"replace(regexp_extract({{v}}, {_sql(_LOCALISED)}, 1), '\''', '''')"

TYPES: Final[dict[TypeName, ValueType]] = {
    "boolean": ValueType(
        "CASE WHEN lower({v}) IN ('true', '1') THEN true "
        "WHEN lower({v}) IN ('false', '0') THEN false END",
        "(?i:true|false)",
    ),
    "integer": ValueType(
        _when_matches(r"[-+]?\d+(?:\.0*)?", "TRY_CAST({v} AS BIGINT)"), r"-?(?:0|[1-9]\d{0,17})"
    ),
    "float": ValueType(
        "if(contains({v}, '_'), NULL, TRY_CAST({v} AS DOUBLE))",  # DuckDB reads 1_0 as 10
        r"-?(?:0|[1-9]\d{0,14}|\d+\.\d+(?:e[-+]\d+)?|\de[-+]\d+|inf|nan)",
    ),
    "size": ValueType(_when_matches(_SIZE, f"struct_pack({_FIELDS})"), _SIZE),
    "date": ValueType("try_strptime({v}, '%Y.%m.%d-%H.%M.%S')", _DATE),
    # A C++ class keeps its name, since its package is only its module. So does an inner object.
    "reference": ValueType(
        _when_matches(
            _REFERENCE,
            f"if(starts_with({_PATH}, '/Script/') OR contains({{v}}, ':'), {_PATH}, "
            f"split_part({_PATH}, '.', 1))",
        ),
        rf"""(?:[\w./]+'"?)?{_PACKAGE}{_OBJECT}"?'?""",
        ignores_case=True,
    ),
    "enum": ValueType("if(contains({v}, '::'), split_part({v}, '::', -1), {v})", _ENUM_VALUE, True),
    "name": ValueType("nullif({v}, 'None')", _WORD, ignores_case=True),
    "text": ValueType(
        f"coalesce(if(contains({{v}}, 'TEXT('), TRY({_SOURCE_TEXT}::JSON ->> '$'), NULL), {{v}})"
    ),
}
FIT_ANYTHING: Final = ("enum", "name", "text")
_INFERRED: Final = [name for name, kind in TYPES.items() if kind.recognise]


def converted(type_name: TypeName, text: str) -> str:
    """Return SQL for the typed value of the SQL expression `text`."""
    return TYPES[type_name].convert.replace("{v}", text)


def elements(text: str) -> str:
    """Return SQL for the texts in the text of a key with `[*]`."""
    return f"""from_json({text}, '["VARCHAR"]')"""


def each(text: str, of_element: Callable[[str], str]) -> str:
    return f"list_transform({elements(text)}, lambda element: {of_element('element')})"


def longest_side(text: str) -> str:
    """Return SQL for the longest side of a size, and NULL for other text."""
    return _when_matches(_SIZE, f"greatest({', '.join(_SIDES.values())})").replace("{v}", text)


def as_column(type_name: TypeName, text: str, edit: Callable[[str], str]) -> str:
    collation = " COLLATE NOCASE" if TYPES[type_name].ignores_case else ""
    return f"({edit(converted(type_name, text))}){collation}"


def with_none(type_name: TypeName, text: str) -> str:
    """Return SQL for a name or a reference that is NULL only if unknown, and not if None."""
    none = f"if({IS_NOTHING.replace('{v}', text)}, 'None', NULL)"
    return f"coalesce({converted(type_name, text)}, {none}) COLLATE NOCASE"


def has_null(text: str) -> str:
    """Return SQL that is true where an element of a key with `[*]` is unknown."""
    return f"ends_with({text}, 'null]')"


def matches(type_name: TypeName, text: str) -> str:
    """Return SQL that is true where a value looks like this type."""
    return f"regexp_matches({text}, {_sql(TYPES[type_name].recognise or '')})"


def misfits(type_name: TypeName, text: str) -> str:
    """Return SQL that is true where there is a value, and it is not of this type."""
    return f"(NOT {IS_NOTHING.replace('{v}', text)} AND ({converted(type_name, text)}) IS NULL)"


def fitting_types(text: str, stored_as: str) -> str:
    """Return SQL for a bit mask of the types that a value looks like, for `bit_and`.

    A property that is `stored_as` words stays words, even where it looks like a number.
    """
    bits = (f"if({matches(name, text)}, {1 << bit}, 0)" for bit, name in enumerate(_INFERRED))
    return f"""CASE WHEN {text} IS NULL OR {IS_NOTHING.replace("{v}", text)} THEN NULL
                    WHEN {stored_as} IN ('name', 'string') THEN {1 << _INFERRED.index("name")}
                    WHEN {stored_as} = 'text' THEN 0 ELSE {" + ".join(bits)} END"""


def inferred(mask: int | None) -> TypeName:
    """Return the first type that every value fits. No mask means that all were empty."""
    if mask is None:
        return "name"
    return next((name for bit, name in enumerate(_INFERRED) if mask >> bit & 1), "text")
