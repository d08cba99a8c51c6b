"""How stored text becomes a typed value. Text that does not fit its type becomes NULL."""

from typing import Final, NamedTuple

from ueindex.classes.known import TypeName


class ValueType(NamedTuple):
    convert: str
    """SQL, in which `{v}` is the text."""
    recognise: str | None = None
    """A pattern that all of an undeclared key's values must match for it to get this type."""
    ignores_case: bool = False


_NUMBER: Final = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|inf|nan)"
_SIZE: Final = r"(\d{1,18})x(\d{1,18})(?:[x*](\d{1,18}))?"
_DATE: Final = r"\d{4}\.\d\d\.\d\d-\d\d\.\d\d\.\d\d"
_PACKAGE: Final = r"""/[^'".:\s,()]+/[^'".:,()]+"""
_OBJECT: Final = r"""\.[^'",()]+"""
_REFERENCE: Final = rf"""(?:[\w./]+'"?)?({_PACKAGE})({_OBJECT})?"?'?"""
_QUOTED: Final = r'"(?:[^"\\]|\\.)*"'
_LOCALISED: Final = rf"(?:NSLOCTEXT|LOCTEXT|INVTEXT)\((?:{_QUOTED},\s*)*({_QUOTED})\)"

IS_NOTHING: Final = "{v} IN ('', 'None')"


def _sql(pattern: str) -> str:
    return "'^" + pattern.replace("'", "''") + "$'"


def _when_matches(pattern: str, result: str) -> str:
    return f"CASE WHEN regexp_matches({{v}}, {_sql(pattern)}) THEN {result} END"


def _group(pattern: str, number: int) -> str:
    return f"regexp_extract({{v}}, {_sql(pattern)}, {number})"


_SIDES = ", ".join(f"{s} := TRY_CAST({_group(_SIZE, n)} AS BIGINT)" for n, s in enumerate("xyz", 1))
_TARGET = _group(_REFERENCE, 1)
_SOURCE_TEXT = rf"replace({_group(_LOCALISED, 1)}, '\''', '''')"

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
        _when_matches(_NUMBER, "TRY_CAST({v} AS DOUBLE)"),
        r"-?(?:0|[1-9]\d{0,14}|\d+\.\d+(?:e[-+]\d+)?|\de[-+]\d+|inf|nan)",
    ),
    "size": ValueType(_when_matches(_SIZE, f"struct_pack({_SIDES})"), _SIZE),
    "date": ValueType("try_strptime({v}, '%Y.%m.%d-%H.%M.%S')", _DATE),
    # A C++ class keeps its name, since its package is only its module.
    "reference": ValueType(
        _when_matches(
            _REFERENCE,
            f"{_TARGET} || if({_TARGET} ILIKE '/Script/%', {_group(_REFERENCE, 2)}, '')",
        ),
        rf"""(?:[\w./]+'"?)?{_PACKAGE}{_OBJECT}"?'?""",
        ignores_case=True,
    ),
    "enum": ValueType(r"regexp_replace({v}, '^\w+::', '')", r"[A-Za-z_][\w:.]*", True),
    "name": ValueType("nullif({v}, 'None')", ignores_case=True),
    "text": ValueType(
        f"coalesce({_when_matches(_LOCALISED, f'TRY({_SOURCE_TEXT}::JSON ->> chr(36))')}, {{v}})"
    ),
}
_INFERRED: Final = [name for name, kind in TYPES.items() if kind.recognise]


def converted(type_name: TypeName, text: str) -> str:
    """SQL for the typed value of the SQL expression `text`."""
    return TYPES[type_name].convert.replace("{v}", text)


def as_column(type_name: TypeName, text: str) -> str:
    collation = " COLLATE NOCASE" if TYPES[type_name].ignores_case else ""
    return f"({converted(type_name, text)}){collation}"


def misfits(type_name: TypeName, text: str) -> str:
    """SQL that is true where there is a value, and it is not of this type."""
    return f"(NOT {IS_NOTHING.replace('{v}', text)} AND ({converted(type_name, text)}) IS NULL)"


def fitting_types(text: str) -> str:
    """SQL for a bit mask of the types that a value looks like. Combine values with `bit_and`."""
    bits = (
        f"if(regexp_matches({text}, {_sql(TYPES[name].recognise or '')}), {1 << bit}, 0)"
        for bit, name in enumerate(_INFERRED)
    )
    return f"CASE WHEN NOT {IS_NOTHING.replace('{v}', text)} THEN {' + '.join(bits)} END"


def inferred(mask: int | None) -> TypeName:
    """The first type that every value fits. With no mask, every value was empty or None."""
    if mask is None:
        return "name"
    return next((name for bit, name in enumerate(_INFERRED) if mask >> bit & 1), "text")
