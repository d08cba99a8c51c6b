"""`gameplay_tags` and `gameplay_tag_uses`: the tags that are declared, against those in use."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Final

from ueindex.project import Project
from ueindex.query.session import Session
from ueindex.references.modules import absent_source
from ueindex.references.searchable import TAGS
from ueindex.reporter import count_of
from ueindex.scan.details import Detail
from ueindex.sql.quoting import is_one_of
from ueindex.views.tag_declarations import TagDeclarations
from ueparse.versions import UE4

TAG_PINS: Final = Detail("gameplay tags", "tag_pin_rows", "ueindex.views.tag_pin_rows")

_OF_THE_ENGINE: Final = (
    *("mover.", "enhancedinput.", "inputusersettings.", "platform.trait.", "ui.action."),
    *("inputmode.game.", "inputmode.menu."),
    *("input.gamepad.", "input.mouseandkeyboard.", "input.touch."),
)
"""The engine's plugins declare these, or tags under them, in source that no project holds."""
_COLUMNS: Final = {
    **dict.fromkeys(("tag", "declared_in"), "VARCHAR"),
    "users": "BIGINT",
    **dict.fromkeys(("is_declared", "is_used"), "BOOLEAN"),
    **dict.fromkeys(("redirected_to", "problem"), "VARCHAR"),
    "used_in_code": "VARCHAR[]",
}


def make_gameplay_tag_uses(session: Session) -> None:
    # A pin imports its struct, which is a tag's own or one of a module that builds on tags.
    session.fill(
        TAG_PINS,
        f"""SELECT package_id FROM asset_rows
            WHERE ({session.ancestry.is_blueprint_sql} OR class = 'World') AND package_id IN
                (SELECT package_id FROM dependency_rows
                 WHERE target IN ('/Script/GameplayTags', '/Script/GameplayAbilities')
                 UNION ALL SELECT package_id FROM searchable_name_rows WHERE {TAGS})""",
    )
    too_old = f"""SELECT package_id, NULL, 'It was saved by an engine too old to list its tags'
                  FROM package_rows JOIN dependency_rows USING (package_id)
                  WHERE ue4_version < {UE4.ADDED_SEARCHABLE_NAMES}
                    AND target = '/Script/GameplayTags'"""
    session.publish(
        "gameplay_tag_uses",
        f"""SELECT package, min(tag) AS tag, r.problem
            FROM (SELECT package_id, name AS tag, NULL AS problem
                  FROM searchable_name_rows WHERE {TAGS}
                  UNION ALL FROM tag_pin_rows UNION ALL {too_old}) r
            JOIN package_rows USING (package_id)
            WHERE lower(tag) IS DISTINCT FROM 'none' GROUP BY package, lower(tag), r.problem""",
    )


def make_gameplay_tags(session: Session) -> None:
    session.require("gameplay_tag_uses")
    assert session.project is not None
    tags = _Tags(session, session.project)
    session.publish("gameplay_tags", f"FROM {session.load(_COLUMNS, tags.rows())}")


def _with_parents(tag: str) -> Iterator[str]:
    while tag:
        yield tag
        tag = tag.rpartition(".")[0]


def _may_be_the_engines(tag: str) -> bool:
    """A tag declares its parents too."""
    return tag.startswith(_OF_THE_ENGINE) or any(e.startswith(f"{tag}.") for e in _OF_THE_ENGINE)


def _unread_users(session: Session) -> str | None:
    ((count,),) = session.rows(
        """SELECT count(DISTINCT package) FROM (
               SELECT package FROM gameplay_tag_uses WHERE tag IS NULL
               UNION ALL SELECT package FROM package_rows WHERE status <> 'ok')"""
    )
    return f"the tags of {count_of(count, 'package')} cannot be read" if count else None


class _Tags:
    """Keys are in lower case."""

    def __init__(self, session: Session, project: Project) -> None:
        stated = TagDeclarations(project)
        self._doubt = absent_source(project)
        """This says why a tag may be declared though we do not see it."""
        self._unseen_use = self._doubt or _unread_users(session)
        """This says why a tag may be used though we do not see it."""
        self._spellings: dict[str, str] = {}
        self._places: dict[str, str] = {}
        declared = [*stated.in_config, *self._in_tables(session, stated), *stated.in_code]
        parents = [(parent, place) for tag, place in declared for parent in _with_parents(tag)]
        for tag, place in (*declared, *parents):
            if tag and tag.lower() != "none":
                self._places.setdefault(self._key(tag), place)
        self._redirects = {self._key(old): new for old, new in stated.redirects.items() if old}
        self._users: defaultdict[str, int] = defaultdict(int)
        for tag, count in session.rows(
            """SELECT tag COLLATE "binary", count(*) FROM gameplay_tag_uses
               WHERE tag IS NOT NULL GROUP BY 1 ORDER BY 1"""
        ):
            self._users[self._key(tag)] += count
        for tag, _ in (*stated.uses, *stated.requests):
            self._users[self._key(tag)] += tag.lower() != "none"
        self._requests: defaultdict[str, list[str]] = defaultdict(list)
        for tag, place in stated.requests:
            self._requests[tag.lower()].append(place)
        self._doubts = {
            parent: f"{place} declares it, if the C++ has the engine read that file"
            for tag, place in stated.in_doubt
            for parent in _with_parents(tag.lower())
        }
        for text in stated.possible_uses:
            if text in self._places or text in self._redirects:
                self._users[text] += 1
        used = {name for tag, n in self._users.items() if n for name in (tag, self._current(tag))}
        self._used = {parent for tag in used for parent in _with_parents(tag)}
        self._native = {name for tag, _ in stated.in_code for name in _with_parents(tag.lower())}

    def _key(self, tag: str) -> str:
        self._spellings.setdefault(tag.lower(), tag)
        return tag.lower()

    def _in_tables(self, session: Session, stated: TagDeclarations) -> list[tuple[str, str]]:
        """The engine reads only the tables that the config lists."""
        tables = [session.redirects.package(path) for path, _ in stated.tables]
        if not tables:
            return []
        listed = is_one_of("package", tables)
        found = session.arrow(
            f"""SELECT value, package FROM properties
                WHERE {listed} AND (type = 'unread' OR (role = 'row' AND path = 'Tag'))
                UNION ALL SELECT NULL, package FROM packages WHERE {listed} AND status <> 'ok'
                ORDER BY 2, 1"""
        )
        rows = list(zip(*found.to_pydict().values(), strict=True))
        for package in (package for tag, package in rows if tag is None):
            self._doubt = f"the tag table {package} cannot be read"
        return [row for row in rows if row[0]]

    def _current(self, key: str) -> str:
        seen = set()
        while key in self._redirects and key not in seen and key not in self._places:
            seen.add(key)
            key = self._redirects[key].lower()
        return key

    def rows(self) -> Iterator[tuple[object, ...]]:
        for key in sorted({*self._places, *(key for key, n in self._users.items() if n)}):
            current, doubt = self._current(key), None
            place = self._places.get(current)
            if place is None:
                is_engines = _may_be_the_engines(current)
                doubt = "a plugin of the engine may declare it" if is_engines else self._doubt
                doubt = self._doubts.get(current, doubt)
            # C++ uses its own tags through variables, which are not followed.
            is_used = key in self._used or (
                None if self._unseen_use or key in self._native else False
            )
            new = self._spellings.get(current, self._redirects.get(key)) if current != key else None
            is_declared = None if doubt else place is not None
            doubt = doubt or (None if is_used else self._unseen_use)
            facts = place, self._users[key], is_declared, is_used, new, doubt, self._requests[key]
            yield self._spellings[key], *facts
