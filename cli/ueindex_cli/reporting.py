"""The command that writes a page: report."""

from pathlib import Path
from typing import Annotated

import typer

from ueindex.reporter import count_of
from ueindex_cli.options import (
    EstimateOption,
    KeepUserNamesOption,
    ProjectOptions,
    project_options,
    selected,
)
from ueindex_cli.output import stderr


@project_options("at", "build", "profile", "index", "no_refresh", "jobs")
def report(
    options: ProjectOptions,
    query: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUERY", help="Only the assets that match, as for find."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: ueindex-report.html."),
    ] = None,
    thumbnails: Annotated[
        float | None, typer.Option(metavar="MB", help="How much the pictures may take. Default: 6.")
    ] = None,
    select: Annotated[
        list[str] | None,
        typer.Option("--select", "-s", metavar="ID", help="Show only these rules or groups."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accepted findings, as for check.")
    ] = None,
    no_baseline: Annotated[
        bool, typer.Option("--no-baseline", help="Show every finding as new.")
    ] = False,
    no_check: Annotated[bool, typer.Option("--no-check", help="Run no rules.")] = False,
    estimate: EstimateOption = False,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """Write one HTML file with sizes, findings and thumbnails.

    \b
    Examples:
      ueindex report
      ueindex report --select textures,references --output out/report.html
      ueindex report "Type=Texture2D Dimensions>=2048" --output textures.html
    """
    words = " ".join(query or ())
    if words.lower().endswith((".html", ".htm")):
        raise typer.BadParameter("QUERY is a search. Name the file with --output")
    if baseline and no_baseline:
        raise typer.BadParameter("--baseline and --no-baseline contradict each other")
    estimate |= options.profile is not None
    opened = options.open()
    written = opened.report(
        output,
        query=words,
        thumbnails=thumbnails,
        check=not no_check,
        select=selected(select),
        baseline=False if no_baseline else baseline,
        keep_user_names=keep_user_names,
        estimate=estimate,
    )
    for sentence in written.left_out:
        stderr(sentence)
    counts = [
        count_of(written.packages, "package"),
        "no rules run" if no_check else count_of(written.findings, "new finding"),
        *([f"{written.unreadable:,} unreadable"] if written.unreadable else []),
        count_of(written.thumbnails, "thumbnail"),
    ]
    stderr(f"Wrote {written.file} ({written.size / 1e6:.1f} MB): {', '.join(counts)}.")
