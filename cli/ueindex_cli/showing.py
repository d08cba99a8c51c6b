"""The command that prints an asset: show."""

import os
import re
import shutil
import sys
from enum import StrEnum
from typing import Annotated, Final

import typer

from ueindex_cli.options import (
    KeepUserNamesOption,
    ProjectOptions,
    project_options,
)

_PARTS: Final = re.compile(
    r"""(?P<comment>(?<=\ \ )\#\ .*|^\#\ .*)
      | (?P<string>"(?:[^"\\\n]|\\.)*")
      | (?P<problem><cannot\ be\ read.*>)
      | (?P<note>(?<=\ \ )\[[a-z][^]\n]*\])
      | (?P<keyword>(?:^|(?<=\ \ ))(?:event|function|macro|graph|timeline|collapsed
            |state(?:\ machine)?|if|elif|else|for|while|switch|on|sequence|then|return|exit|goto
            |label|end|break|pure|local|unreachable|unused)\b(?!=))
      | (?P<heading>^\w+(?:\ \w+)*)
      | (?P<path>(?<![\w)])/\w[\w./:-]+)
      | (?P<key>\b\w+(?==[^=]))""",
    re.MULTILINE | re.VERBOSE,
)
_ANSI_CODES: Final = {
    "comment": 32,
    "string": 33,
    "problem": 31,
    "note": 2,
    "keyword": 35,
    "heading": 1,
    "path": 36,
    "key": 2,
}


class ShowFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


@project_options("at", "index", "no_refresh")
def show(
    options: ProjectOptions,
    asset: Annotated[
        str,
        typer.Argument(metavar="ASSET", help="Its name, path or file. A file needs no project."),
    ],
    graph: Annotated[
        str | None, typer.Option("--graph", "-g", metavar="NAME", help="Only this graph.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every stored value that is not known to be noise.")
    ] = False,
    output_format: Annotated[
        ShowFormat, typer.Option("--format", "-f", case_sensitive=False, help="How to print it.")
    ] = ShowFormat.TEXT,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """Print an asset as text: Blueprints as pseudocode, and trees, tables and maps as such.

    \b
    Examples:
      ueindex show BP_Turret
      ueindex show BP_Turret --graph Fire
      ueindex show Content/Maps/L_Main.umap --all
    """
    from ueindex import Index

    is_file = not options.project and options.at is None and Index.names_file(asset)
    shown = Index.show_file if is_file else options.open().show
    text = shown(
        asset, graph=graph, all=everything, format=output_format, keep_user_names=keep_user_names
    )
    if output_format is ShowFormat.TEXT and sys.stdout.isatty():
        _page(text)
    else:
        sys.stdout.write(text)


def _page(text: str) -> None:
    import pydoc

    from rich.console import Console

    console = Console()
    if console.color_system and not (console.no_color or console.legacy_windows):
        text = _PARTS.sub(lambda m: f"\x1b[{_ANSI_CODES[m.lastgroup or '']}m{m[0]}\x1b[0m", text)
    # On Windows a pager would get the text in the console's code page, which lacks most letters.
    if sys.platform == "win32" or text.count("\n") < shutil.get_terminal_size().lines:
        sys.stdout.write(text)
    else:
        os.environ.setdefault("LESS", "-FRX")  # as git does, so that less shows the colours
        pydoc.pager(text)
