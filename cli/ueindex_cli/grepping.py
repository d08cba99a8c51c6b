"""The command that finds text anywhere."""

from typing import TYPE_CHECKING, Annotated

import typer

from ueindex_cli.options import (
    Format,
    FormatOption,
    KeepUserNamesOption,
    LimitOption,
    OutputOption,
    ProjectOptions,
    project_options,
)
from ueindex_cli.output import print_result, stderr

if TYPE_CHECKING:
    import pyarrow as pa


@project_options("at", "index", "no_refresh")
def grep(
    options: ProjectOptions,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What to find, in any letter case.")],
    regex: Annotated[
        bool, typer.Option("--regex", "-E", help="TEXT is a regular expression.")
    ] = False,
    case_sensitive: Annotated[
        bool, typer.Option("--case-sensitive", help="Match the letter case too.")
    ] = False,
    limit: LimitOption = None,
    output_format: FormatOption = Format.TABLE,
    output: OutputOption = None,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """Find text in names, tags, properties, texts, nodes, comments and pins.

    \b
    Examples:
      ueindex grep TODO
      ueindex grep "Print String"
      ueindex grep --regex "^Ability[.](Jump|Sprint)$"
    """
    opened = options.open()
    found = opened.grep(text, regex=regex, case_sensitive=case_sensitive, limit=limit)
    if output_format is Format.TABLE and not output:
        if not len(found) and limit != 0:
            stderr("Nothing matches.")
            return
        found = without_empty_columns(found)
    print_result(found, output_format, output, opened, keep_user_names)


def without_empty_columns(found: "pa.Table") -> "pa.Table":
    """The id of a node goes too, since it tells a reader nothing."""
    empty = [name for name in ("graph", "path") if found[name].null_count == len(found)]
    return found.drop_columns(["node_id", *empty])
