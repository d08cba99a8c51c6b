"""The command that compares: diff."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

import typer

from ueindex import QueryError, formats
from ueindex.reporter import count_of
from ueindex_cli.options import (
    KeepUserNamesOption,
    ProjectOptions,
    chosen_format,
    project_options,
)
from ueindex_cli.output import print_result, stderr
from ueindex_cli.progress import TerminalReporter

if TYPE_CHECKING:
    from ueindex.index import Verdict


class DiffFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


_BY_SUFFIX: Final = {".md": "markdown", ".txt": "text"} | {
    f".{name}": name for name in ("parquet", *formats.WRITERS)
}


@project_options()
def diff(
    options: ProjectOptions,
    old: Annotated[
        str,
        typer.Argument(
            metavar="OLD", help="A package file, an export, a registry, a revision, A..B or A...B."
        ),
    ] = "HEAD",
    new: Annotated[
        str | None,
        typer.Argument(metavar="NEW", help="Another of the same. Default: the working tree."),
    ] = None,
    staged: Annotated[
        bool, typer.Option("--staged", help="Compare with what is staged in git.")
    ] = False,
    paths: Annotated[
        list[str] | None,
        typer.Option(
            "--path", metavar="PATH", help="Only this file, folder or package; also after --."
        ),
    ] = None,
    summary: Annotated[bool, typer.Option("--summary", help="One line for each file.")] = False,
    conflicts: Annotated[
        bool, typer.Option("--conflicts", help="What each side of git's conflicts changed.")
    ] = False,
    base: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The same for files: OLD is ours, and NEW theirs."),
    ] = None,
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit 1 if anything changed, 2 if it cannot tell.")
    ] = False,
    output_format: Annotated[
        DiffFormat | None,
        typer.Option("--format", "-f", case_sensitive=False, help="Default: text."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write a .md, .txt, .parquet, .csv, .json or .jsonl file.",
        ),
    ] = None,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """Show what changed between two package files, exports, builds or git revisions.

    If a changed package cannot be read, all else is still shown, and the exit code is 2.

    \b
    Examples:
      ueindex diff
      ueindex diff HEAD~1 HEAD
      ueindex diff --summary
      ueindex diff HEAD~1 HEAD --path Content/Maps
      ueindex diff main...HEAD --output changes.md
      ueindex diff old/BP_Door.uasset Content/Blueprints/BP_Door.uasset
      ueindex diff --conflicts
      ueindex diff --base base.uasset ours.uasset theirs.uasset
      ueindex diff exports/may exports/june
      ueindex diff builds/41.bin builds/42.bin --output growth.md
    """
    from ueindex import Index

    kind = chosen_format(output_format, output, _BY_SUFFIX, "markdown, csv or json")
    if conflicts:
        if base or staged or new or old != "HEAD":
            raise typer.BadParameter("--conflicts takes only paths, after --")
        opened = options.open()
        if output:
            opened.check_output(output)
        changes = opened.conflicts(paths or (), keep_user_names=keep_user_names)
    elif base:
        if new is None or staged or options.project or paths:
            raise typer.BadParameter("Give three files, as in --base BASE OURS THEIRS")
        changes = Index.compare_sides(base, old, new, keep_user_names=keep_user_names)
    elif not Index.can_compare(old, new):
        opened = options.open()
        if output:
            opened.check_output(output)
        changes = opened.diff(
            old, new, staged=staged, paths=paths or (), keep_user_names=keep_user_names
        )
    elif new is None or staged or options.project or paths:
        raise typer.BadParameter(
            "Give two package files, exports or registries, and no paths, --staged or --project"
        )
    else:
        reporter = TerminalReporter()
        changes = Index.compare(old, new, keep_user_names=keep_user_names, reporter=reporter)
    shown = Index.summarise(changes) if summary else changes
    if kind in ("table", "parquet"):
        print_result(shown, kind, output)
    else:
        Index.write_changes(shown, output or sys.stdout, kind)
        if output:
            stderr(f"Wrote {output}")
    sys.stdout.flush()
    _conclude(Index.verdict(changes), exit_code)


def _conclude(verdict: "Verdict", exit_code: bool) -> None:
    stderr(verdict.summary)
    if unread := verdict.not_comparable:
        raise QueryError(
            f"{count_of(len(unread), 'package')} could not be compared, such as {unread[0]}. "
            "The output says why. If a revision's LFS objects are absent, use git lfs fetch."
        )
    if exit_code and verdict.has_changes:
        raise typer.Exit(1)
    if exit_code and verdict.doubt:
        raise QueryError(verdict.doubt)
