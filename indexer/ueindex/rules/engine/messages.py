"""A rule's message, with `{Name}` for a value, as SQL."""

from collections.abc import Callable, Mapping
from string import Formatter
from typing import Final

from ueindex.errors import QueryError
from ueindex.sql.quoting import literal

UNKNOWN: Final = "unknown"
"""What is shown for NULL."""


def names_in(template: str) -> list[str]:
    return [name for _, name in _pieces(template) if name]


def as_sql(template: str, text_of: Callable[[str], str]) -> str:
    """`text_of` gives SQL for the text of a name."""
    parts = ["''"]
    for text, name in _pieces(template):
        parts += [literal(text), *([text_of(name)] if name else [])]
    return f"concat({', '.join(parts)})"


def shown(value: str, sql_type: object) -> str:
    """Return SQL for a value as people read it. A size is `2048x2048`."""
    if str(sql_type).replace('"', "") == "STRUCT(x BIGINT, y BIGINT, z BIGINT)":
        text = f"nullif(concat_ws('x', ({value}).x, ({value}).y, ({value}).z), '')"
    elif str(sql_type).endswith("[]"):
        text = f"array_to_string({value}, ', ')"
    else:
        text = f"({value})::VARCHAR"
    return f"coalesce({text}, '{UNKNOWN}')"


def listed(texts: Mapping[str, str]) -> str:
    """Return SQL for `A = 1, B = 2`, from SQL for the text of each name. NULL if there are none."""
    pairs = [f"{literal(name + ' = ')} || {text}" for name, text in texts.items()]
    return f"concat_ws(', ', {', '.join(pairs)})" if pairs else "NULL::VARCHAR"


def tested(texts: Mapping[str, str]) -> str:
    """List the values for a baseline, alike however a rule spells and orders them."""
    folded = {name.lower(): text for name, text in texts.items()}
    return listed({name: folded[name] for name in sorted(folded) if name != "datemodified"})


def _pieces(template: str) -> list[tuple[str, str | None]]:
    remedy = "Write {Name} for a value, and {{ or }} for a brace."
    try:
        parsed = list(Formatter().parse(template.strip()))
    except ValueError as error:
        raise QueryError(f"{error}. {remedy}") from None
    if any(spec or conversion or name == "" for _, name, spec, conversion in parsed):
        raise QueryError(f"Only a name can stand between braces. {remedy}")
    return [(text, name and name.strip()) for text, name, _, _ in parsed]
