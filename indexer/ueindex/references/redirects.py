"""Packages that have a new name: by a redirector asset, or by a line of config."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Final

from ueindex.project import Project
from ueindex.project.config import CONFIG_NAME
from ueindex.project.redirects import LONGEST_REDIRECTION as LONGEST_REDIRECTION
from ueindex.project.redirects import WILDCARD, Redirect, Renames, redirects_in_ini

if TYPE_CHECKING:
    from ueindex.query.session import Session

REDIRECTORS: Final = (
    "SELECT package_id FROM asset_rows WHERE is_main AND class = 'ObjectRedirector'"
)


def declared_redirects(project: Project) -> Iterator[tuple[str, str]]:
    """The old and new names of packages, from the config and then from the `.ini` files."""
    if project.files.find(project.root, CONFIG_NAME):
        from ueindex.references.settings import settings_of

        for pair in settings_of(project.config).redirects.items():
            old, new = (name.replace("\\", "/") for name in pair)
            if not (old.startswith("/") and new.startswith("/")) or (old[-1] == "/") != (
                new[-1] == "/"
            ):
                raise project.config.error(
                    ("references", "redirects", pair[0]),
                    "A redirect takes two packages such as /Game/A, or two folders ending in /.",
                )
            yield old + WILDCARD if old.endswith("/") else old, new
    yield from ((r.old, r.new) for r in redirects_in_ini(project) if r.kind == "package")


def redirects_of(session: "Session") -> Renames:
    project = session.project
    pairs = declared_redirects(project) if project else session.recorded.get("redirects", ())
    return Renames(Redirect(old, new) for old, new in pairs)


def current_packages(session: "Session", packages: Iterable[str]) -> dict[str, str]:
    """For each name: where redirectors and the config's redirects lead, or else the name itself."""
    redirects, destinations = redirects_of(session), dict(redirector_destinations(session))
    query = f"SELECT package_id, lower(package) FROM package_rows SEMI JOIN ({REDIRECTORS})"
    query += " USING (package_id)"
    moved = {name: destinations[n] for n, name in (session.rows(query) if destinations else ())}

    def current(package: str) -> str:
        for _ in range(LONGEST_REDIRECTION):
            if not (new := moved.get(package.lower()) or redirects.apply(package)):
                break
            package = new
        return package

    return {package: current(package) for package in packages}


def redirector_destinations(session: "Session") -> list[tuple[int, str | None]]:
    """The id of each redirector's package, and the package that it points to."""
    if not session.rows(f"{REDIRECTORS} LIMIT 1"):
        return []
    # Old engines wrote no tag, but a redirector imports nothing else.
    return session.rows(
        f"""SELECT package_id, coalesce(stated, imported) FROM ({REDIRECTORS})
            LEFT JOIN (SELECT package_id,
                              nullif(regexp_extract(min(value), '(/[^.'']+)\\.[^'']*''?$', 1), '')
                                  AS stated
                       FROM tag_rows JOIN asset_rows USING (package_id, record)
                       WHERE key = 'DestinationObject' AND is_main
                         AND package_id IN ({REDIRECTORS}) GROUP BY 1) USING (package_id)
            LEFT JOIN (SELECT package_id, min(target) AS imported FROM dependency_rows
                       WHERE hard AND NOT starts_with(target, '/Script/')
                         AND package_id IN ({REDIRECTORS}) GROUP BY 1) USING (package_id)"""
    )
