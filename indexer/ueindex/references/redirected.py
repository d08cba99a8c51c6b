"""Where the project's redirects lead a reference to a package, whether or not that has a file."""

import re
from typing import TYPE_CHECKING

from ueindex.project.redirects import Renames
from ueindex.sql.quoting import literal

if TYPE_CHECKING:
    from ueindex.query.session import Session


def redirects_content(session: "Session") -> bool:
    """Tell whether any redirect may lead a reference to an asset elsewhere."""
    return any(
        each.kind in ("package", "object") or "/script/" not in each.old.lower()
        for each in session.redirects.declared
        if each.kind != "property"
    )


def redirected(session: "Session", names: str) -> dict[str, str]:
    """Return the new name of each redirected package that the query `names` gives as `name`.

    It is empty for one that is declared to be gone. It is an object's path if the package's asset
    or Blueprint class has a redirect of its own: the index does not tell which a reference is to.
    """
    redirects = session.redirects
    if not redirects.packages and not redirects_content(session):
        return {}
    # A short name in the redirect of a type may also be that of a texture, say.
    of_assets = Renames(
        each
        for each in redirects.declared
        if each.kind == "object" or (each.kind in ("struct", "enum") and "/" in each.old)
    )
    gone = (re.escape(each.old_text) for each in redirects.packages.redirects if not each.new)
    pattern = literal("|".join(filter(None, (redirects.reference_pattern(), *gone))) or "^$")
    query = f"""SELECT name FROM ({names})
                WHERE regexp_matches(name || '.' || parse_filename(name) || ' ' || name || '.'
                                     || parse_filename(name) || '_C', {pattern}, 'i')"""
    found = {}
    for (name,) in session.rows(query):
        asset = f"{name}.{name.rpartition('/')[2]}"
        moved = redirects.packages.apply(name)
        paths = [asset] * bool(of_assets.apply(asset)) + [f"{asset}_C"]
        for old in () if name.startswith("/Script/") else paths:
            new = redirects.reference(old)
            if new.lower() != ((moved or name) + old[len(name) :]).lower():
                moved = new
                break
        if moved is not None:
            found[name] = moved
    return found
