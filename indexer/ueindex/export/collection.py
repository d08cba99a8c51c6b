"""A result as a static collection, which the editor's Content Browser opens.

The file has `Key:Value` lines, an empty line, and then an object path on each line.
"""

import re
import uuid
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Final

import pyarrow as pa

from ueindex.errors import QueryError, StoreError
from ueindex.files import read_text, replacing
from ueindex.reporter import count_of

if TYPE_CHECKING:
    from ueindex.query.session import Session

_PLACES: Final = ("package", "object_path", "file", "map")
"""The columns that can tell a row's asset. The first that has a value does."""
_GUID: Final = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){4}[0-9a-f]{8}", re.IGNORECASE)

# An external actor stands for its map, and a generated class for its Blueprint.
_MEMBERS: Final = r"""
    WITH places AS (
        SELECT lower(place) AS place, lower(coalesce(map, package)) AS owner
        FROM (SELECT unnest([package, file]) AS place, map, package FROM package_rows)
    ), held AS (
        SELECT lower(package) AS owner, name, class, is_main, package || '.' || name AS path
        FROM asset_rows JOIN package_rows USING (package_id)
        WHERE NOT regexp_matches(package || name, '[\x00-\x1f]')
    )
    SELECT first(path ORDER BY coalesce(
        lower(held.name) = lower(r.name) AND NOT ends_with(class, 'GeneratedClass'), false
    ) DESC, is_main DESC, path)
    FROM {rows} r LEFT JOIN places ON places.place = lower(r.place) LEFT JOIN held USING (owner)
    GROUP BY r.number"""


def object_paths(session: "Session", table: pa.Table) -> list[str]:
    """Return the assets that the rows stand for, each once."""
    import pyarrow.compute as pc

    columns = {
        name.lower(): column
        for name, column in reversed([*zip(table.column_names, table.columns, strict=True)])
        if not pa.types.is_nested(column.type)
    }
    texts = {name: columns[name].cast("string") for name in (*_PLACES, "name") if name in columns}
    if "object_path" in texts:
        texts["object_path"] = pc.replace_substring_regex(texts["object_path"], r"\..*", "")
    if not (places := [texts[name] for name in _PLACES if name in texts]):
        raise QueryError(
            "A collection lists assets, and these rows do not say which. Give them a column "
            "named package, as in SELECT package, or SELECT target AS package."
        )
    names = texts.get("name", pa.nulls(len(table), pa.string()))
    rows = pa.table({"place": pc.coalesce(*places), "name": names, "number": range(len(table))})
    session.rests_on("false")  # what cannot be read is counted below
    paths = [path for (path,) in session.rows(_MEMBERS.format(rows=session.store(rows)))]
    if lacking := paths.count(None):
        session.notice(
            f"Left out of the collection: {count_of(lacking, 'row')} with no readable asset here."
        )
    return sorted(set(filter(None, paths)), key=str.lower)


def write_collection(file: Path, paths: list[str]) -> None:
    header = (f"{key}:{value}" for key, value in _header(file).items())
    text = "".join(f"{line}\r\n" for line in (*header, "", *paths))
    with replacing(file, make_folder=True) as draft:
        # These are the editor's own two encodings, so that every version of it reads them.
        draft.write_bytes(text.encode() if text.isascii() else f"\ufeff{text}".encode("utf-16-le"))


def _header(file: Path) -> dict[str, str]:
    """A collection that is there keeps its GUID, which its children name, its parent and colour."""
    old = read_text(file, "replace").strip() if file.is_file() else ""
    pairs = (line.partition(":") for line in takewhile(str.strip, old.splitlines()))
    kept = {key.strip().lower(): (key.strip(), value.strip()) for key, _, value in pairs}

    def take(key: str) -> str:
        return kept.pop(key, ("", ""))[1]

    version, kind, guid, parent = map(take, ("fileversion", "type", "guid", "parentguid"))
    if old and not (version and kind.lower() == "static"):
        raise StoreError(
            f"{file}: This is not a static collection, so nothing was written. Choose another file."
        )
    return {
        "FileVersion": "2",
        "Type": "Static",
        "Guid": guid if _GUID.fullmatch(guid) else str(uuid.uuid4()).upper(),
        "ParentGuid": parent or str(uuid.UUID(int=0)),
        **dict(kept.values()),
    }
