"""The command that runs a Blueprint function or event."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ueindex import RunError
from ueindex_cli.options import (
    KeepUserNamesOption,
    ProjectOptions,
    project_options,
)
from ueindex_cli.output import save_drawing


class RunFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


def _values(option: str, pairs: list[str] | None) -> dict[str, Any]:
    """A bare word is a string, since Windows shells drop the quotes around one."""
    values = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not equals or not name.strip():
            raise typer.BadParameter(f"{option} takes NAME=JSON, such as Damage=25, not {pair}")
        try:
            value = json.loads({"True": "true", "False": "false"}.get(text.strip(), text))
        except (ValueError, RecursionError) as error:
            if text.lstrip().startswith(("{", "[", '"', "'")):
                raise typer.BadParameter(
                    f"{option} {name}: {text[:200]} is not JSON ({error}). If your shell drops "
                    'double quotes, write each as \\"'
                ) from None
            value = text
        values[name.strip()] = value
    return values


@project_options("index", "no_refresh")
def run(
    options: ProjectOptions,
    asset: Annotated[
        str, typer.Argument(metavar="ASSET", help="A Blueprint or a map: its name, path or file.")
    ],
    entry: Annotated[str, typer.Argument(metavar="ENTRY", help="A function or an event.")],
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", "-i", metavar="NAME=JSON", help="The value of an input."),
    ] = None,
    variables: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="VARIABLE=JSON", help="What a member variable starts as."),
    ] = None,
    calls: Annotated[
        list[str] | None,
        typer.Option("--call", metavar="FUNCTION=JSON", help="The result of a call."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of random nodes.")] = 0,
    trace: Annotated[
        bool, typer.Option("--trace", help="Print each step with its pin values.")
    ] = False,
    svg: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a graph with the path taken.")
    ] = None,
    graph: Annotated[
        str | None,
        typer.Option("--graph", "-g", metavar="NAME", help="The graph to draw. Default: ENTRY's."),
    ] = None,
    max_steps: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after this many. Default: 5000000.")
    ] = None,
    output_format: Annotated[
        RunFormat,
        typer.Option("--format", "-f", case_sensitive=False, help="How to print the result."),
    ] = RunFormat.TEXT,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """Run a Blueprint function or event, without the engine.

    Prints its outputs, the variables that it changed and the calls that it made to C++. Exit 2 if
    it cannot reach its end; the message says what to supply.

    \b
    Examples:
      ueindex run BP_Turret DamageAt --input Distance=1500
      ueindex run BP_Turret Fire --set Ammo=1 --call GetDistanceTo=500 --trace
      ueindex run BP_Turret DamageAt --svg path.svg --format json
    """
    if svg is not None and svg.suffix.lower() != ".svg":
        raise typer.BadParameter("--svg takes a file that ends in .svg. Pick a graph with --graph")
    if graph is not None and svg is None:
        raise typer.BadParameter("--graph picks the graph for --svg")
    arguments, members = _values("--input", inputs), _values("--set", variables)
    results = _values("--call", calls)
    opened = options.open()
    try:
        result = opened.run(
            asset,
            entry,
            arguments,
            variables=members,
            calls=results,
            seed=seed,
            trace=trace,
            max_steps=max_steps,
        )
    except RunError as error:
        result = error.result
    sys.stdout.write(result.to_json() if output_format is RunFormat.JSON else result.to_text())
    if svg is not None:
        save_drawing(opened, result.draw(graph), svg, keep_user_names)
    if result.stopped:
        raise RunError(result.stopped)
