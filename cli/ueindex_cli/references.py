"""Commands about references: refs, why, size and unused."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from ueindex.reporter import count_of
from ueindex_cli.options import (
    EstimateOption,
    Format,
    FormatOption,
    KeepUserNamesOption,
    OutputOption,
    ProjectOptions,
    project_options,
)
from ueindex_cli.output import print_lines, print_result, print_table, stderr

if TYPE_CHECKING:
    import pyarrow as pa

_ASSET_HELP = "A package, object path, copied reference, file or short name."
OptionalAsset = Annotated[str | None, typer.Argument(metavar="ASSET", help=_ASSET_HELP)]
HardOption = Annotated[bool, typer.Option("--hard", help="Follow only hard references.")]
SoftOption = Annotated[bool, typer.Option("--soft", help="Follow only soft references.")]
InGameOption = Annotated[
    bool, typer.Option("--in-game", help="Leave out references that only the editor uses.")
]


class RefsFormat(StrEnum):
    TREE = "tree"
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


class Breakdown(StrEnum):
    CLASS = "class"
    REFERENCE = "reference"


@project_options("at", "build", "index", "no_refresh")
def refs(
    options: ProjectOptions,
    asset: OptionalAsset = None,
    reverse: Annotated[
        bool, typer.Option("--reverse", "-r", help="Show what refers to the asset.")
    ] = False,
    depth: Annotated[
        int, typer.Option("--depth", "-d", min=0, metavar="N", help="Levels to follow; 0 for all.")
    ] = 1,
    hard: HardOption = False,
    soft: SoftOption = False,
    in_game: InGameOption = False,
    scripts: Annotated[
        bool, typer.Option("--scripts", help="Show C++ modules (/Script) too.")
    ] = False,
    class_name: Annotated[
        str | None,
        typer.Option("--class", metavar="CLASS", help="Keep only this class and its subclasses."),
    ] = None,
    tag: Annotated[
        str | None,
        typer.Option(
            "--tag", metavar="TAG", help="Show the users of a gameplay tag or its children."
        ),
    ] = None,
    row: Annotated[
        str | None,
        typer.Option(
            "--row", metavar="ROW", help="Show the users of a row of the DataTable ASSET."
        ),
    ] = None,
    output_format: Annotated[
        RefsFormat,
        typer.Option("--format", "-f", case_sensitive=False, help="A tree, or rows in a format."),
    ] = RefsFormat.TREE,
    output: OutputOption = None,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """Show what an asset refers to, or what refers to it.

    \b
    Examples:
      ueindex refs BP_Door --depth 3 --hard
      ueindex refs L_Main --depth 0 --class Texture
      ueindex refs T_Crate_D --reverse --depth 0 --format csv
      ueindex refs /Script/Engine.Character --reverse
      ueindex refs --tag Ability.Jump
      ueindex refs DT_Weapons --row Rifle
    """
    as_tree = output_format == RefsFormat.TREE and not output
    opened = options.open()
    subject, rows = opened.refs(
        asset,
        reverse=reverse,
        depth=depth or None,
        hard=hard or not soft,
        soft=soft or not hard,
        in_game=in_game,
        scripts=scripts,
        tag=tag,
        row=row,
        repeats=as_tree,
        class_name=class_name,
    )
    if as_tree:
        from ueindex_cli.refs_tree import tree_lines

        lines = tree_lines(subject, rows, reverse=reverse or tag is not None or row is not None)
        sys.stdout.writelines(f"{line}\n" for line in lines)
        if not len(rows):
            stderr(f"No references of class {class_name}." if class_name else "No references.")
    else:
        shown = rows if output or output_format != "table" else _tidy(rows)
        print_result(shown, output_format, output, opened, keep_user_names)


@project_options("build", "index", "no_refresh")
def why(
    options: ProjectOptions,
    start: Annotated[str, typer.Argument(metavar="A", help=_ASSET_HELP)],
    goal: Annotated[
        str | None, typer.Argument(metavar="B", help="The asset that A pulls in.")
    ] = None,
    hard: HardOption = False,
    soft: SoftOption = False,
    in_game: InGameOption = False,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Print the shortest chain of references from A to B.

    With a build and no B, tell why A was cooked, and why it is in its chunk.

    \b
    Examples:
      ueindex why L_Main T_Crate_D
      ueindex why L_Main T_Crate_D --hard --in-game
      ueindex why T_Crate_D --build Windows
    """
    opened = options.open()
    if goal is None:
        if hard or soft or in_game or (opened.has_project and options.build is None):
            raise typer.BadParameter("give two assets, or one asset and only --build")
        _print_reasons(opened.why_cooked(start), output_format)
        return
    chain = opened.why(start, goal, hard=hard or not soft, soft=soft or not hard, in_game=in_game)
    if output_format == Format.TABLE:
        _print_steps(chain)
    else:
        print_result(chain, output_format)


@project_options("at", "build", "profile", "index", "no_refresh")
def size(
    options: ProjectOptions,
    asset: OptionalAsset = None,
    by: Annotated[
        Breakdown | None,
        typer.Option(case_sensitive=False, help="Show one table of the two. For CSV: reference."),
    ] = None,
    limit: Annotated[
        int, typer.Option("--limit", "-n", min=0, metavar="N", help="Rows to rank; 0 for all.")
    ] = 20,
    in_game: InGameOption = False,
    estimate: EstimateOption = False,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Show the bytes on disk that loading an asset pulls in through hard references.

    Without an asset, rank the heaviest Blueprints and maps. With a build, sizes are as cooked.

    \b
    Examples:
      ueindex size
      ueindex size BP_Door --estimate
      ueindex size L_Main --by class --format csv
    """
    from ueindex.formats import printable, to_json

    if by and asset is None:
        raise typer.BadParameter("--by needs an ASSET")
    estimate |= options.profile is not None
    opened = options.open()
    if asset is None:
        ranked = opened.heaviest(in_game=in_game, estimate=estimate)
        print_result(ranked.slice(0, limit or None), output_format)
        if 0 < limit < len(ranked):
            stderr(f"These are the first {limit:,} of {len(ranked):,}. For all, use --limit 0.")
        return
    found = opened.size(asset, in_game=in_game, estimate=estimate)
    if by or output_format in (Format.CSV, Format.JSONL):
        print_result(found.classes if by == Breakdown.CLASS else found.references, output_format)
    elif output_format == Format.JSON:
        tables = {name: getattr(found, name).to_pylist() for name in ("classes", "references")}
        print(to_json(found._asdict() | tables, indent=2))
    else:
        total = f"{'at least ' if found.unknown else ''}{_bytes(found.bytes)}"
        print(f"{printable(found.package)}: {total} in {count_of(found.packages, 'package')}")
        for table in filter(len, (found.classes, found.references)):
            print()
            print_table(_tidy(table))


@project_options("build", "index", "no_refresh")
def unused(
    options: ProjectOptions,
    asset: Annotated[
        str | None, typer.Argument(metavar="ASSET", help="Explain the verdict on this asset.")
    ] = None,
    undecided: Annotated[
        bool, typer.Option("--undecided", help="List what may or may not be used, and why.")
    ] = False,
    exit_code: Annotated[
        bool,
        typer.Option("--exit-code", help="Exit 1 if anything is listed, or ASSET is not used."),
    ] = False,
    output_format: FormatOption = Format.TABLE,
    output: OutputOption = None,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """List the assets that no root reaches. Nothing is ever deleted.

    Roots are maps, primary assets and labels, always-cook folders, paths in .ini files, in C++
    source and in the strings of used assets, and those under [references] in ueindex.toml.

    \b
    Examples:
      ueindex unused
      ueindex unused T_Crate_D
      ueindex unused --output unused.csv
      ueindex unused --build Windows
    """
    from ueindex.formats import printable

    if asset is not None and undecided:
        raise typer.BadParameter("--undecided cannot be used with an ASSET")
    opened = options.open()
    if asset is None:
        found = opened.unused(undecided=undecided)
        listed = found.undecided if undecided else found.assets
        is_plain = output_format == Format.TABLE and not output
        print_result(
            listed.drop_columns("file") if is_plain else listed,
            output_format,
            output,
            opened,
            keep_user_names,
        )
        total = _bytes(sum(found.assets["cooked_size" if options.build else "size"].to_pylist()))
        where = " in the build" if options.build else ""
        if undecided:
            stderr(f"{count_of(len(listed), 'package')}{where} may or may not be used.")
        else:
            stderr(f"{count_of(len(listed), 'unused package')}{where}: {total}.")
        if len(found.undecided) and not undecided:
            stderr(
                f"{len(found.undecided):,} more may be primary assets, or be used by one. See "
                "--undecided, and declare the unknown classes under [classes] in ueindex.toml."
            )
        has_findings = len(listed) > 0
    else:
        usage = opened.usage(asset)
        if output_format == Format.TABLE and not output:
            print(printable(f"{usage.package} is {usage.verdict}. {usage.reason}"))
            if len(usage.packages) > (usage.verdict != "unused"):
                _print_steps(usage.packages)
        else:
            print_result(usage.to_arrow(), output_format, output, opened, keep_user_names)
        has_findings = usage.verdict != "used"
    if exit_code and has_findings:
        raise typer.Exit(1)


def _print_reasons(reasons: "pa.Table", output_format: Format) -> None:
    if output_format != Format.TABLE:
        print_result(reasons, output_format)
        return
    for row in reasons.to_pylist():
        chunk = "No chunk" if row["chunk"] is None else f"Chunk {row['chunk']}"
        manager = f" by {row['primary_asset']}" if row["primary_asset"] else ""
        print_lines([f"{chunk}: {row['reason']}{manager}", *(f"  {p}" for p in row["chain"] or ())])


def _print_steps(steps: "pa.Table") -> None:
    if len(steps):
        print_table(_tidy(steps.drop_columns(["parent", "map"])))


def _tidy(table: "pa.Table") -> "pa.Table":
    """Drop the columns that are empty, and the status if all is well."""
    silent = [name for name in table.column_names if 0 < table[name].null_count == len(table)]
    if "status" in table.column_names and set(table["status"].to_pylist()) == {"ok"}:
        silent.append("status")
    return table.drop_columns(silent)


def _bytes(number: int) -> str:
    rounded = f" ({number / 2**20:,.1f} MiB)" if number >= 2**20 else ""
    return count_of(number, "byte") + rounded
