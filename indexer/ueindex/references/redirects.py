"""Packages that have a new name: by a redirector asset, or by a line of config."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.project import Project
from ueindex.references.ini import read_settings

if TYPE_CHECKING:
    from ueindex.query.session import Session

_WILDCARD: Final = "..."
LONGEST_REDIRECTION: Final = 32
REDIRECTORS: Final = (
    "SELECT package_id FROM asset_rows WHERE is_main AND class = 'ObjectRedirector'"
)


class Redirect(NamedTuple):
    old: str
    """With `...` at either end where other text may stand."""
    new: str
    """Empty for a package that is declared to be gone."""


class Redirects:
    def __init__(self, redirects: Iterable[Redirect]) -> None:
        self._exact: dict[str, str] = {}
        self._partial: list[tuple[re.Pattern[str], str]] = []
        for old, new in sorted(redirects, key=lambda redirect: -len(redirect.old)):
            text = old.removeprefix(_WILDCARD).removesuffix(_WILDCARD)
            if text == old:
                self._exact.setdefault(old.lower(), new)
            else:
                start = "" if old.startswith(_WILDCARD) else "^"
                end = "" if old.endswith(_WILDCARD) else "$"
                self._partial.append((re.compile(start + re.escape(text) + end, re.I), new))

    def __bool__(self) -> bool:
        return bool(self._exact or self._partial)

    def apply(self, package: str) -> str | None:
        """The new name, which is empty if the package is gone. None if no redirect matches."""
        if (exact := self._exact.get(package.lower())) is not None:
            return exact
        for pattern, new in self._partial:
            if found := pattern.search(package):
                return new and package[: found.start()] + new + package[found.end() :]
        return None

    def chain(self, package: str) -> Iterator[str]:
        """Each later name, where a new name is redirected in its turn."""
        for _ in range(LONGEST_REDIRECTION):
            if not (package := self.apply(package) or ""):
                return
            yield package


def declared_redirects(project: Project) -> Iterator[Redirect]:
    if project.config.file.exists():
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
            yield Redirect(old + _WILDCARD if old.endswith("/") else old, new)
    for setting in read_settings(project):
        if setting.key == "packageredirects" and (old := setting.member("OldName")):
            new = setting.member("NewName")
            if setting.is_set("MatchSubstring"):
                old = f"{_WILDCARD}{old}{_WILDCARD}"
            if new or setting.is_set("Removed"):
                yield Redirect(old, new)


def redirects_of(session: "Session") -> Redirects:
    if project := session.source.project:
        return Redirects(declared_redirects(project))
    exported = session.source.contents.get("redirects", ())
    return Redirects(map(Redirect._make, exported))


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
