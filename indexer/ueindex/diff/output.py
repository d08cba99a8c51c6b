"""A table of changes in any format, and what it comes to."""

from collections.abc import Iterator
from typing import Final, NamedTuple, TextIO

import pyarrow as pa
import pyarrow.compute as pc

from ueindex import formats
from ueindex.diff import builds_writing, conflicts_writing, pull_request, writing
from ueindex.diff.builds import is_of_builds
from ueindex.diff.changes import NOT_COMPARABLE
from ueindex.diff.conflicts import is_of_conflicts
from ueindex.errors import QueryError

_SUMMARISED: Final = b"summarised"


class Verdict(NamedTuple):
    summary: str
    has_changes: bool
    not_comparable: list[str]
    """The packages that changed and could not be read."""
    doubt: str | None
    """Why there may be more changes than those shown."""


def verdict_of(changes: pa.Table) -> Verdict:
    if is_of_builds(changes):
        has_changes = builds_writing.has_changes(changes)
        return Verdict(builds_writing.summary(changes), has_changes, [], None)
    if is_of_conflicts(changes):
        said = conflicts_writing.summary(changes)
        return Verdict(said, bool(len(changes)), conflicts_writing.unread(changes), None)
    outline = changes.filter(pc.is_in(changes["aspect"], pa.array(["package", "size"])))
    assets, doubt = writing.assets_of(outline), writing.doubt_of(changes)
    unread = [asset.name for asset in assets if asset.head["change"] == NOT_COMPARABLE]
    return Verdict(writing.summary(assets, doubt), bool(assets), unread, doubt)


def summarised(changes: pa.Table) -> pa.Table:
    if is_of_builds(changes):
        raise QueryError("--summary is for packages, not for builds. Leave it out.")
    if is_of_conflicts(changes):
        raise QueryError("--summary is for two versions, not for conflicts. Leave it out.")
    heads = changes.filter(pc.is_in(changes["aspect"], pa.array(["package", "export"])))
    return heads.replace_schema_metadata({_SUMMARISED: b""})


def write(changes: pa.Table, kind: str, out: TextIO) -> None:
    if kind == "text" or (kind == "markdown" and not is_of_conflicts(changes)):
        out.writelines(f"{line}\n" for line in _lines(changes, is_text=kind == "text"))
    else:
        formats.writer(kind)(changes, out)


def _lines(changes: pa.Table, is_text: bool) -> Iterator[str]:
    if is_of_conflicts(changes):
        return conflicts_writing.as_text(changes)
    if is_of_builds(changes):
        return (builds_writing.as_text if is_text else builds_writing.as_markdown)(changes)
    if _SUMMARISED in (changes.schema.metadata or ()):
        return (writing.files_as_text if is_text else pull_request.files_as_markdown)(changes)
    lines = writing.as_text if is_text else pull_request.as_markdown
    return lines(writing.assets_of(changes), writing.doubt_of(changes))
