"""The command that compares: diff."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ueindex_cli.options import (
    IndexOption,
    NoRefreshOption,
    OutputOption,
    ProjectOption,
    open_index,
)
from ueindex_cli.output import print_result, stderr
from ueindex_cli.progress import TerminalReporter


class DiffFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


def diff(
    old: Annotated[
        str,
        typer.Argument(
            metavar="OLD", help="A package file, an export, a git revision, A..B or A...B."
        ),
    ] = "HEAD",
    new: Annotated[
        str | None,
        typer.Argument(metavar="NEW", help="Another of the same. Default: the working tree."),
    ] = None,
    staged: Annotated[
        bool, typer.Option("--staged", help="Compare with what is staged in git.")
    ] = False,
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit 1 if anything changed.")
    ] = False,
    output_format: Annotated[
        DiffFormat,
        typer.Option("--format", "-f", case_sensitive=False, help="How to print the changes."),
    ] = DiffFormat.TEXT,
    output: OutputOption = None,
    project: ProjectOption = None,
    index: IndexOption = None,
    no_refresh: NoRefreshOption = False,
) -> None:
    """Show what changed between two package files, two exports or two git revisions.

    If a changed package cannot be read, all else is still shown, and the exit code is 2.

    \b
    Examples:
      ueindex diff
      ueindex diff HEAD~1 HEAD
      ueindex diff main...HEAD --format markdown
      ueindex diff old/BP_Door.uasset Content/Blueprints/BP_Door.uasset
      ueindex diff exports/may exports/june
    """
    from ueindex import QueryError
    from ueindex.diff import compare, writing
    from ueindex.diff.comparison import NOT_COMPARABLE
    from ueindex.diff.sides import names_paths
    from ueindex.reporter import count_of

    if output_format == DiffFormat.MARKDOWN and output:
        raise typer.BadParameter("--output writes rows. For Markdown, redirect with >")
    if not names_paths(old, new):
        changes = open_index(project, index, no_refresh).diff(old, new, staged=staged)
    elif new is None or staged:
        raise typer.BadParameter("Give two package files or two exports, and no --staged")
    else:
        changes = compare(Path(old), Path(new), reporter=TerminalReporter())
    assets = writing.assets_of(changes)
    if output or output_format not in (DiffFormat.TEXT, DiffFormat.MARKDOWN):
        print_result(changes, output_format, output)
    else:
        write = writing.as_text if output_format == DiffFormat.TEXT else writing.as_markdown
        sys.stdout.writelines(f"{line}\n" for line in write(assets))
    stderr(writing.summary(assets))
    if unread := [asset for asset in assets if asset.head["change"] == NOT_COMPARABLE]:
        raise QueryError(
            f"{count_of(len(unread), 'package')} could not be compared, such as {unread[0].name}. "
            "The output says why. If a revision's LFS objects are absent, use git lfs fetch."
        )
    if exit_code and assets:
        raise typer.Exit(1)
