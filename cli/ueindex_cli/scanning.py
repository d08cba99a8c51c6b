"""Commands that read files: scan, watch and inspect."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ueindex_cli.options import (
    Format,
    FormatOption,
    KeepUserNamesOption,
    ProjectOptions,
    project_options,
)
from ueindex_cli.output import print_lines, print_result, stderr

if TYPE_CHECKING:
    from ueindex.index import ScanSummary


@project_options("index", "jobs")
def scan(
    options: ProjectOptions,
    full: Annotated[bool, typer.Option("--full", help="Read every file, changed or not.")] = False,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Bring the index up to date.

    Other commands do this themselves. With --format, the counts by status also go to stdout.

    \b
    Examples:
      ueindex scan
      ueindex scan --full
    """
    summary = options.open().scan(full=full)
    stderr(_summary_line(summary))
    if output_format != Format.TABLE:
        print_result(summary.to_arrow(), output_format)


@project_options("index", "jobs")
def watch(options: ProjectOptions) -> None:
    """Keep the index up to date until you press Ctrl-C.

    \b
    Example:
      ueindex watch
    """
    for summary in options.open().watch():
        stderr(_summary_line(summary))


def _summary_line(summary: "ScanSummary") -> str:
    from ueindex.reporter import count_of

    statuses = ", ".join(f"{count:,} {status}" for status, count in summary.statuses.items())
    return (
        f"{count_of(summary.packages, 'package')}: {statuses}. "
        f"Read {summary.read:,}, removed {summary.removed:,}, in {summary.seconds:.2f} s."
    )


def inspect(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .uasset or .umap.")],
    properties: Annotated[
        bool, typer.Option("--properties", help="Show the stored properties too.")
    ] = False,
    tables: Annotated[
        bool, typer.Option("--tables", help="Show the names, imports and exports too.")
    ] = False,
    textconv: Annotated[
        bool,
        typer.Option("--textconv", help="For git diff: describe a bad file instead of failing."),
    ] = False,
    keep_user_names: KeepUserNamesOption = False,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Show one package, with no project or index.

    \b
    Examples:
      ueindex inspect Content/Props/T_Crate_D.uasset
      ueindex inspect Content/Blueprints/BP_Door.uasset --properties
    """
    from ueindex import Index, formats

    description = Index.inspect(
        file,
        properties=properties,
        tables=tables,
        textconv=textconv,
        keep_user_names=keep_user_names,
    )
    if output_format == Format.TABLE:
        text = description.pop("outline", [])
        print_lines([*_outline(description, ""), *[""] * bool(text), *text])
    elif output_format == Format.JSON:
        print(formats.to_json(description, indent=2))
    else:
        print_result(Index.inspection_table(description), output_format)


def _outline(tree: dict[str, Any], indent: str) -> Iterator[str]:
    for key, value in tree.items():
        if not isinstance(value, dict | list):
            yield f"{indent}{key}: {'' if value is None else value}".rstrip()
        elif not value:
            yield from [f"{indent}{key}: (empty)"] if indent else []
        else:
            yield f"{indent}{key}:"
            yield from _children(value, f"{indent}  ", is_section=not indent)


def _children(value: dict[str, Any] | list[Any], indent: str, is_section: bool) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _outline(value, indent)
    elif not is_section:
        yield from _outline({f"[{n}]": item for n, item in enumerate(value)}, indent)
    else:
        for item in value:
            fields = item if isinstance(item, dict) else {"name": item}
            tags = fields.get("tags", {})
            words = (
                ("" if field else "editor only") if name == "in_game" else field
                for name, field in fields.items()
                if name != "tags"
            )
            yield indent + "  ".join(filter(None, words))
            yield from _outline(tags, f"{indent}  ")
