"""The options that commands share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import ueindex
from ueindex_cli.progress import TerminalReporter

if TYPE_CHECKING:
    from ueindex.index import Index


Command = Callable[..., None]


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"


EstimateOption = Annotated[
    bool, typer.Option("--estimate", help="Weigh textures as if cooked, by EstimatedBytes.")
]
FormatOption = Annotated[
    Format, typer.Option("--format", "-f", case_sensitive=False, help="How to print the result.")
]
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write a .parquet, .csv, .json, .jsonl or .collection file.",
    ),
]
KeepUserNamesOption = Annotated[
    bool, typer.Option("--keep-user-names", help="Do not mask names in C:/Users/Name/...")
]
LimitOption = Annotated[
    int | None, typer.Option("--limit", "-n", min=0, metavar="N", help="Show N rows at most.")
]


@dataclass
class ProjectOptions:
    """These options say which project to open, and how."""

    project: Annotated[
        Path | None,
        typer.Option(
            "--project",
            "-p",
            metavar="PATH",
            help="A folder of the project, an export or a cook's registry. Default: here.",
        ),
    ] = None
    at: Annotated[
        str | None,
        typer.Option("--at", metavar="REV", help="Ask the project as this git commit has it."),
    ] = None
    build: Annotated[
        str | None,
        typer.Option(
            "--build",
            metavar="BUILD",
            help="A cook's DevelopmentAssetRegistry.bin, or a platform under Saved/Cooked.",
        ),
    ] = None
    profile: Annotated[
        str | None,
        typer.Option("--profile", metavar="NAME", help="Size textures under this device profile."),
    ] = None
    index: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The index file. Default: in your cache folder."),
    ] = None
    no_refresh: Annotated[
        bool, typer.Option("--no-refresh", help="Answer from the index as it is, without a rescan.")
    ] = False
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, metavar="N", help="Cores to read with. Default: all."),
    ] = None

    def open(self) -> "Index":
        return ueindex.open(
            self.project or ".",
            build=self.build,
            profile=self.profile,
            at=self.at,
            index=self.index,
            refresh=not self.no_refresh,
            jobs=self.jobs,
            reporter=TerminalReporter(),
        )


def project_options(*names: str) -> Callable[[Command], Command]:
    """Give a command --project and the named `ProjectOptions`, as its first argument."""
    shared = [signature(ProjectOptions).parameters[name] for name in ("project", *names)]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(**arguments: Any) -> None:
            options = ProjectOptions(**{each.name: arguments.pop(each.name) for each in shared})
            command(options, **arguments)

        _, *own = signature(command).parameters.values()
        call.__dict__["__signature__"] = Signature([*own, *shared])
        return call

    return decorate


def chosen_format(
    named: str | None, output: Path | None, by_suffix: Mapping[str, str], examples: str
) -> str:
    """Return the format that --format names or, failing that, the suffix of --output."""
    kind = named or (by_suffix.get(output.suffix.lower()) if output else "text")
    if kind is None or (output and kind == "table"):
        raise typer.BadParameter(f"give --output a --format, such as {examples}")
    return kind


def listed(values: list[str] | None) -> list[str]:
    """An option may be repeated, or hold several names with commas between."""
    return [name.strip() for value in values or () for name in value.split(",") if name.strip()]


def selected(select: list[str] | None) -> list[str]:
    """An empty --select, from an unset variable most likely, must not mean every rule."""
    if select and not listed(select):
        raise typer.BadParameter("--select is empty")
    return listed(select)
