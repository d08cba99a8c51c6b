"""The command that shows Blueprint graphs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ueindex_cli.options import (
    Format,
    FormatOption,
    KeepUserNamesOption,
    ProjectOptions,
    project_options,
)
from ueindex_cli.output import print_result, save_drawing


@project_options("index", "no_refresh")
def graph(
    options: ProjectOptions,
    asset: Annotated[str, typer.Argument(metavar="ASSET", help="Its name, path or file.")],
    name: Annotated[
        str | None,
        typer.Option("--graph", "-g", metavar="NAME", help="The graph. Default: the event graph."),
    ] = None,
    svg: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw a graph and its findings; - for stdout."),
    ] = None,
    entry: Annotated[
        str | None,
        typer.Option(
            "--entry",
            "-e",
            metavar="NAME",
            help="Print one event, function or macro as pseudocode.",
        ),
    ] = None,
    output_format: FormatOption = Format.TABLE,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """List a Blueprint's graphs, draw one, or print an event. It also draws materials
    and behaviour trees.

    \b
    Examples:
      ueindex graph BP_Turret
      ueindex graph BP_Turret --svg turret.svg --graph EventGraph
      ueindex graph BP_Turret --entry Tick
    """
    if svg is not None and entry is not None:
        raise typer.BadParameter("--svg and --entry cannot be used together")
    if output_format is not Format.TABLE and (svg is not None or entry is not None):
        raise typer.BadParameter("--format is for the list of graphs, not for --svg or --entry")
    if svg is not None and str(svg) != "-" and svg.suffix.lower() != ".svg":
        raise typer.BadParameter("--svg takes a file that ends in .svg. Pick a graph with --graph")
    opened = options.open()
    if entry is not None:
        sys.stdout.write(opened.show_entry(asset, entry, graph=name))
    elif svg is None:
        print_result(opened.graphs(asset, name), output_format)
    else:
        save_drawing(opened, opened.draw_graph(asset, name), svg, keep_user_names)
