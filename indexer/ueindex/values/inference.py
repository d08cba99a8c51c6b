"""The type of each key: declared, or inferred from the values."""

from ueindex.classes.known import TypeName
from ueindex.session.base import BaseSession
from ueindex.sql.quoting import literal
from ueindex.values import value_types
from ueindex.values.class_defaults import declared_defaults
from ueindex.values.value_table import Values


def types_of(session: BaseSession, values: Values) -> list[TypeName]:
    """Return each key's type, and give notice of the values that do not fit theirs."""
    each = values.each
    keys = {
        n: key
        for n, (key, *_) in enumerate(each)
        if not key.is_checked and key.type not in value_types.FIT_ANYTHING
    }
    types = [value.key.type or "name" for value in each]
    if not keys:
        return types
    # Keys share each pattern, since compiling one costs more than running it.
    texts = ", ".join("NULL" if key.is_list else each[n].text for n, key in keys.items())
    stored = ", ".join(each[n].stored_as for n in keys)
    defaults = declared_defaults(session)
    declared = "".join(
        f" UNION ALL SELECT {n}, {literal(text)}, NULL"
        for n, key in keys.items()
        for text in defaults.get(key.name.lower(), {}).values()
    )
    declared += "".join(
        f" UNION ALL SELECT {n}, unnest({value_types.elements(each[n].text)}), {each[n].stored_as} "
        f"FROM {values.table}"
        for n, key in keys.items()
        if key.is_list
    )
    is_read_once = all(key.type for key in keys.values())
    pairs = (session.view if is_read_once else session.temporary)(
        f"""SELECT DISTINCT unnest({list(keys)}) AS slot, unnest([{texts}]) AS text,
                            unnest([{stored}]) AS type
            FROM {values.table} {declared}"""
    )
    tests = " OR ".join(
        f"slot IN {[n for n, key in keys.items() if key.type == kind]} "
        f"AND {value_types.misfits(kind, 'text')}"
        for kind in {key.type for key in keys.values() if key.type}
    )
    misfits = f"SELECT slot, min(text) FROM {pairs} WHERE {tests} GROUP BY 1 ORDER BY 1"
    undecided = [n for n, key in keys.items() if not key.type]
    for n, example in session.rows(misfits) if tests else ():
        if keys[n].has_fixed_type:
            session.notice(
                f"{keys[n].name} is of type {keys[n].type}. Values that are not, such as "
                f"{literal(example[:60])}, became NULL. "
                "Give it another type under [tags] in ueindex.toml."
            )
        else:
            undecided.append(n)
    if undecided:
        mask = f"bit_and({value_types.fitting_types('text', 'type')})"
        for n, fitting in session.rows(
            f"SELECT slot, {mask} FROM {pairs} WHERE slot IN {undecided} GROUP BY 1"
        ):
            types[n] = value_types.inferred(fitting)
    return types
