"""Commands that ask: find, sql, tags and export."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ueindex_cli.options import (
    Format,
    FormatOption,
    KeepUserNamesOption,
    LimitOption,
    OutputOption,
    ProjectOptions,
    listed,
    project_options,
)
from ueindex_cli.output import print_lines, print_result, stderr

Keys = list[str] | None

if TYPE_CHECKING:
    import pyarrow as pa


@project_options("at", "build", "profile", "index", "no_refresh")
def find(
    options: ProjectOptions,
    query: Annotated[
        Keys, typer.Argument(metavar="QUERY", help="A search, as in the Content Browser.")
    ] = None,
    columns: Annotated[
        Keys, typer.Option("--columns", "-c", metavar="KEYS", help="Show these values too.")
    ] = None,
    sort: Annotated[
        Keys, typer.Option("--sort", "-s", metavar="KEYS", help="Sort; -KEY sorts downwards.")
    ] = None,
    limit: LimitOption = None,
    count_by: Annotated[
        Keys, typer.Option("--count-by", metavar="KEYS", help="Count the matches by group.")
    ] = None,
    sources: Annotated[
        bool, typer.Option("--sources", help="Show where each value came from.")
    ] = False,
    files: Annotated[bool, typer.Option("--files", help="Print only file paths.")] = False,
    output_format: FormatOption = Format.TABLE,
    output: OutputOption = None,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """Search assets by name, class, tag or stored property.

    \b
    Examples:
      ueindex find "Type=StaticMesh Triangles>500 LODs<2"
      ueindex find "Dimensions>2048 SRGB=true" --sort -Dimensions --columns LODGroup
      ueindex find "Type=Texture" --count-by CompressionSettings
      ueindex find "Damage>20" --sources
    """
    if files and (count_by or output):
        raise typer.BadParameter("--files cannot be used with --count-by or --output")
    opened = options.open()
    found = opened.find(
        " ".join(query or ()),
        columns=[*listed(columns), *(["file"] if files else [])],
        sort=listed(sort),
        limit=limit,
        count_by=listed(count_by),
        sources=sources,
    )
    if files:
        folder = opened.project.root if opened.has_project else Path.cwd()
        prefix = "" if folder == Path.cwd().resolve() else f"{folder}{os.sep}"
        paths = dict.fromkeys(found["file"].to_pylist())
        print_lines(os.path.normpath(os.path.join(prefix, path)) for path in paths)
    else:
        if output_format == Format.TABLE and output is None and not count_by:
            found = by_map_and_label(found, listed(columns))
        print_result(found, output_format, output, opened, keep_user_names)


def by_map_and_label(found: "pa.Table", asked: list[str]) -> "pa.Table":
    """A placed actor's own package and name are hashes, which tell a reader nothing."""
    if found.column_names[3:5] != ["map", "label"] or {"map", "label"} <= set(
        map(str.lower, asked)
    ):
        return found
    import pyarrow.compute as pc

    is_placed = found["map"].null_count < len(found)
    place = pc.coalesce(found["map"], found["package"])
    label = pc.coalesce(found["label"], found["name"])
    rest = found.select([2, *range(5, found.num_columns)])
    rest = rest.add_column(0, "label" if is_placed else "name", label)
    return rest.add_column(0, "map" if is_placed else "package", place)


@project_options("at", "build", "profile", "index", "no_refresh")
def sql(
    options: ProjectOptions,
    query: Annotated[str, typer.Argument(metavar="SQL", help="DuckDB SQL, or - to read stdin.")],
    output_format: FormatOption = Format.TABLE,
    output: OutputOption = None,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """Run SQL over the tables and a typed view of each class.

    \b
    Examples:
      ueindex sql "SELECT class, count(*) FROM assets GROUP BY ALL"
      ueindex sql "SELECT name, Dimensions.x FROM Texture2D WHERE SRGB AND Dimensions.x >= 2048"
      ueindex sql "FROM StaticMesh" --output meshes.csv
    """
    from ueindex.files import decode

    # DuckDB may not look for Ctrl-C until a long step is done, and the index survives a kill.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    text = decode(sys.stdin.buffer.read(), "stdin") if query == "-" else query
    opened = options.open()
    print_result(opened.sql(text), output_format, output, opened, keep_user_names)


@project_options("at", "build", "index", "no_refresh")
def tags(
    options: ProjectOptions,
    class_name: Annotated[
        str, typer.Argument(metavar="CLASS", help="A class, with its subclasses.")
    ] = "Object",
    properties: Annotated[
        bool, typer.Option("--properties", help="List stored properties too.")
    ] = False,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Show what can be asked: each key, its type and its values.

    \b
    Examples:
      ueindex tags Texture2D
      ueindex tags Blueprint --properties
    """
    opened = options.open()
    print_result(opened.tags(class_name, properties=properties), output_format)


@project_options("at", "build", "profile", "index", "no_refresh")
def export(
    options: ProjectOptions,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write.")],
    properties: Annotated[
        bool, typer.Option("--properties", help="Include stored properties.")
    ] = False,
    history: Annotated[
        bool, typer.Option("--history", help="Add a snapshot=<time> partition to DIR.")
    ] = False,
    keep_user_names: KeepUserNamesOption = False,
    revision: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The revision to record. Default: the git commit."),
    ] = None,
) -> None:
    """Write the tables and class views as Parquet.

    \b
    Examples:
      ueindex export out --properties
      ueindex export trends --history
    """
    written = options.open().export(
        folder,
        properties=properties,
        history=history,
        keep_user_names=keep_user_names,
        revision=revision,
    )
    stderr(f"Exported to {written}")
