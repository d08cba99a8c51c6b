"""The command that looks back: log."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any

import typer

from ueindex import QueryError
from ueindex.reporter import count_of
from ueindex_cli.options import (
    KeepUserNamesOption,
    OutputOption,
    ProjectOptions,
    project_options,
)
from ueindex_cli.output import print_result


class LogFormat(StrEnum):
    TEXT = "text"
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


@project_options("at", "index", "jobs")
def log(
    options: ProjectOptions,
    asset: Annotated[
        str, typer.Argument(metavar="ASSET", help="Its name, path or file, or an actor's label.")
    ],
    key: Annotated[
        str | None,
        typer.Argument(metavar="KEY", help="Only this value, graph, row, component or actor."),
    ] = None,
    revisions: Annotated[
        str | None,
        typer.Argument(metavar="RANGE", help="Only the commits of A..B or A...B, as in git."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=0, metavar="N", help="Show N commits at most."),
    ] = None,
    output_format: Annotated[
        LogFormat, typer.Option("--format", "-f", case_sensitive=False, help="How to print it.")
    ] = LogFormat.TEXT,
    output: OutputOption = None,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """List the git commits that changed an asset or one of its values, the latest first.

    What this clone lacks is listed as not comparable, and the exit code is then 2.

    \b
    Examples:
      ueindex log BP_Turret
      ueindex log BP_Turret Damage --limit 5
      ueindex log L_Main Lamp
      ueindex log BP_Turret v1.0..HEAD
    """
    if key and ".." in key and not (revisions and ".." in revisions):
        key, revisions = revisions, key
    opened, gaps = options.open(), list[str]()

    def commits() -> Iterator[list[dict[str, Any]]]:
        found = opened.log_commits(
            asset, key, revisions=revisions, limit=limit, keep_user_names=keep_user_names
        )
        for rows in found:
            gaps.extend({row["commit"] for row in rows if row["aspect"] == "status"})
            yield rows

    if output:
        opened.check_output(output)
    if output or output_format is LogFormat.TABLE:
        print_result(opened.log_table(commits()), output_format, output, opened, keep_user_names)
    else:
        opened.write_log(commits(), sys.stdout, output_format)
    if gaps:
        raise QueryError(
            f"The log has a gap at {count_of(len(gaps), 'commit')}, such as {gaps[0][:10]}. "
            "The output says why. If LFS objects are absent, use git lfs fetch --all."
        )
