"""The variables that Blueprints declare, and what each holds until something sets it."""

import re
from collections.abc import Collection
from typing import Final, NamedTuple

from ueindex.classes.names import is_generated, package_of, short_name
from ueindex.session import objects
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import is_one_of, literal
from ueindex.values.display_names import enum_name
from ueindex.values.keys import ANY_ELEMENT

_ZEROS: Final = {
    "bool": "False",
    **dict.fromkeys(("int", "int64", "byte"), "0"),
    **dict.fromkeys(("float", "double", "real"), "0.0"),
    **dict.fromkeys(("string", "text"), ""),
    **dict.fromkeys(("name", "object", "class", "softobject", "softclass", "interface"), "None"),
}
_MEMBERS: Final = {
    **{name: {r"\w+": "0.0"} for name in ("Vector", "Vector2D", "Rotator", "LinearColor")},
    "Transform": {r"scale3d\.[xyz]|rotation\.w": "1.0", r"(translation|rotation)\.[xyz]": "0.0"},
    "GameplayTag": {"tagname": "None"},
    "Key": {"keyname": "None"},
}
"""These are the defaults of the engine's structs, by a pattern of the member's path."""


class Variable(NamedTuple):
    package: str
    """It is in lower case."""
    name: str
    guid: str | None
    category: str | None
    type: str | None
    """The path of its enum, struct or class."""
    is_container: bool
    literal: str | None
    """A first value that the editor has yet to compile into the class."""


def variables_in(session: BaseSession, packages: str, names: Collection[str]) -> list[Variable]:
    """Return the variables of these lower-case names, in Blueprints that have been read."""
    query = f"FROM ({variables_sql(packages)}) WHERE {is_one_of('lower(name)', names)}"
    return list(map(Variable._make, session.rows(query)))


def variables_sql(packages: str) -> str:
    """Return a SELECT of the fields of each `Variable`."""

    def member(path: str) -> str:
        return f"any_value(value) FILTER (ends_with(path, '].{path}'))"

    is_container = """bool_or(ends_with(path, '.ContainerType') AND NOT ends_with(value, 'None')
                              OR ends_with(path, '.bIsArray') AND value = 'True')"""
    return f"""
        SELECT lower(package) AS package, v.* EXCLUDE (package_id) FROM (
            SELECT package_id, {member("VarName")} AS name, {member("VarGuid")} AS guid,
                   lower({member("VarType.PinCategory")}), {member("VarType.PinSubCategoryObject")},
                   {is_container}, {member("DefaultValue")}
            FROM value_rows WHERE package_id IN ({packages}) AND type <> 'unread'
              AND starts_with(path, 'NewVariables[')
            GROUP BY package_id, number, split_part(path, ']', 1)
        ) v JOIN package_rows USING (package_id) WHERE name NOTNULL"""


def first_value(session: BaseSession, variable: Variable, key: str) -> str | None:
    """Return the first value of the variable, or of the part that the key names, if known."""
    rest, type_ = key[len(variable.name) :].lower(), variable.type or "None"
    if variable.literal:
        is_plain = not (rest or variable.is_container) and type_ == "None"
        return variable.literal if is_plain and variable.category != "text" else None
    if variable.is_container:
        return "[]" if rest.startswith(ANY_ELEMENT) else None if rest else "0"
    if variable.category == "struct":
        return member_default(session, type_, rest[1:]) if rest.startswith(".") else None
    if variable.category in ("byte", "enum") and type_ != "None":
        return None if rest else _first_entry(session, type_)
    return None if rest else _ZEROS.get(variable.category or "")


def _stored_in(session: BaseSession, asset: str, wanted: str, condition: str) -> str | None:
    package = literal(session.redirects.package(package_of(asset)).lower())
    ids = f"SELECT package_id FROM package_rows WHERE lower(package) = {package}"
    objects.read_assets(session, ids)
    query = f"SELECT {wanted} FROM property_rows WHERE package_id IN ({ids}) AND {condition}"
    return next((str(text) for (text,) in session.rows(query)), None)


def member_default(session: BaseSession, struct: str, path: str) -> str | None:
    if is_generated(struct):
        is_it = f"role = 'defaults' AND type <> 'unread' AND lower(path) = {literal(path)}"
        return _stored_in(session, struct, "value", is_it)
    zeros = _MEMBERS.get(short_name(struct), {})
    return next((zero for names, zero in zeros.items() if re.fullmatch(names, path)), None)


def _first_entry(session: BaseSession, enum: str) -> str | None:
    if is_generated(enum):
        is_first = "starts_with(path, 'Names[') AND value = '0'"
        name = _stored_in(session, enum, "split_part(path[:-2], '::', -1)", is_first)
        return name and f"{enum_name(session, enum)}::{name}"
    found = session.declarations.code().find_enum(short_name(enum))
    return found.zero if found else None
