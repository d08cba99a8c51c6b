"""From whatever a user calls an asset to its package."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.classes.names import bare_path
from ueindex.errors import QueryError
from ueindex.project.discovery import PACKAGE_SUFFIXES
from ueindex.sql.quoting import literal

if TYPE_CHECKING:
    from ueindex.query.session import Session

_MOST_LISTED: Final = 20
_NATIVE_PATH: Final = re.compile(r"(?:\w+\s+)?(/Script/\w+\..+)", re.IGNORECASE)
_BEFORE_PACKAGE: Final = re.compile(
    r"""\w+\s+(?=/)              # the class, in a full name from the log
      | /All(?:/Plugins)?(?=/)   # the Content Browser's virtual folders""",
    re.IGNORECASE | re.VERBOSE,
)


class NoSuchAsset(QueryError):
    """No file has it."""


class IndexedFile(NamedTuple):
    package_id: int
    file: str


def indexed_file(session: "Session", package: str) -> IndexedFile:
    """Where files collide on a package's name, the first one stands for it."""
    query = "SELECT package_id, file FROM package_rows WHERE package = ? ORDER BY file"
    return IndexedFile(*session.rows(query, [package])[0])


def native_path(name: str) -> str | None:
    """Return a path such as `/Script/Engine.Actor`, if that is what a user's name stands for."""
    found = _NATIVE_PATH.fullmatch(bare_path(name.strip().strip('"').replace("\\", "/")))
    return found[1] if found else None


def resolve_asset(session: "Session", name: str, *, absent: bool = False) -> str:
    """Find the package meant by a package, object path, reference, file, short name or label.

    With `absent`, it may also be one that is referred to but has no file here.
    """
    text = name.strip().strip('"').replace("\\", "/")
    if not text:
        raise QueryError("The asset's name is empty. Give one such as /Game/Maps/L_Main.")
    is_file = text.lower().endswith(PACKAGE_SUFFIXES)
    queries = _by_file(session, text) if is_file else _by_name(session, text, absent)
    for query in queries:
        rows = session.rows(f"SELECT min(name) FROM ({query}) t(name) GROUP BY lower(name)")
        found: list[str] = sorted(package for (package,) in rows)
        if len(found) == 1:
            return found[0]
        if found:
            raise QueryError(
                f"{name} could mean {len(found):,} assets. Name one:{short_list(found)}"
            )
    if not (absent or is_file) and any(map(session.rows, _by_name(session, text, True))):
        raise NoSuchAsset(
            f"{name} is referred to, but has no file here. To see by what: ueindex refs --reverse"
        )
    raise _unknown(session, name, text.rpartition(".")[0] if is_file else bare_path(text))


def _is(column: str, text: str) -> str:
    return f"lower({column}) = lower({literal(text)})"


def _ends(column: str, text: str) -> str:
    return f"ends_with(lower({column}), lower({literal(text)}))"


def _packages(condition: str) -> str:
    return f"SELECT package FROM package_rows WHERE {condition}"


def _assets(condition: str) -> str:
    return f"SELECT package FROM asset_rows JOIN package_rows USING (package_id) WHERE {condition}"


def _by_file(session: "Session", text: str) -> Iterator[str]:
    if project := session.project:
        for path in (Path(text).absolute(), Path(text).resolve()):
            yield _packages(_is("file", project.file_of(path)))
    yield _packages(_is("file", text.removeprefix("./")))
    yield _packages(_ends("file", f"/{text}"))
    yield _packages(_is("package", text.rpartition(".")[0]))


def _by_name(session: "Session", text: str, absent: bool) -> Iterator[str]:
    path = bare_path(text)
    package, _, inner = path.partition(".")
    if actor := inner.partition(":")[2].partition(".")[2].partition(".")[0]:
        yield _assets(f"{_is('map', package)} AND {_is('name', actor)}")
    if package.startswith("/"):
        yield _packages(_is("package", package))
    if prefix := _BEFORE_PACKAGE.match(path):
        yield from _by_name(session, path[prefix.end() :], absent)
    if package.startswith("/"):
        referred_to = _is("target", package)
    else:
        referred_to = _ends("target", f"/{package}")
        yield _packages(_ends("package", f"/{package}"))
        yield _packages(_ends("'/' || regexp_replace(file, '[.][^.]*$', '')", f"/{package}"))
        yield _assets(_is("name", package))
        yield _packages(_ends("package || '_C'", f"/{package}"))
        yield _assets(_is("label", text))
    if new := session.redirects.packages.apply(package):
        yield _packages(_is("package", new))
    if absent:
        session.require_rows("dependency_rows", "references")
        yield f"SELECT target FROM dependency_rows WHERE {referred_to}"


def _unknown(session: "Session", name: str, path: str) -> QueryError:
    short = path.rpartition("/")[2].partition(".")[0]
    rows = session.rows(
        f"""SELECT package, split_part(package, '/', -1) AS short FROM package_rows
            ORDER BY jaro_winkler_similarity(lower(short), lower({literal(short[:200])})) DESC, 1
            LIMIT 200"""
    )
    near = get_close_matches(short.lower(), {each.lower() for _, each in rows})
    found = [package for word in near for package, each in rows if each.lower() == word]
    hint = f" Did you mean:{short_list(found)}" if found else " Look for it with ueindex find."
    return NoSuchAsset(f"There is no asset named {name}.{hint}")


def short_list(items: list[str]) -> str:
    """Return a line for each of the first few, to end a sentence with."""
    more = len(items) - _MOST_LISTED
    lines = [*items[:_MOST_LISTED], *([f"and {more:,} more"] if more > 0 else [])]
    return "".join(f"\n  {line}" for line in lines)
