"""Commands that gate a commit or a build: init, check and rules."""

import re
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Final, cast

import typer

import ueindex
from ueindex.reporter import count_of
from ueindex_cli.options import (
    Format,
    FormatOption,
    KeepUserNamesOption,
    ProjectOptions,
    chosen_format,
    project_options,
    selected,
)
from ueindex_cli.output import is_collection, print_result, stderr


class CheckFormat(StrEnum):
    TEXT = "text"
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"
    SARIF = "sarif"
    JUNIT = "junit"
    GITHUB = "github"


class FailOn(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"
    NEVER = "never"


_BY_SUFFIX: Final = {f".{each}": each.value for each in CheckFormat} | {
    ".xml": "junit",
    ".txt": "text",
}
_FOR_CI: Final = (CheckFormat.SARIF, CheckFormat.JUNIT, CheckFormat.GITHUB)
_TABLE_COLUMNS: Final = ["rule", "severity", "outcome", "package", "file", "message"]


@project_options()
def init(
    options: ProjectOptions,
    hook: Annotated[
        bool, typer.Option("--hook", help="Also have git run `check --staged` before each commit.")
    ] = False,
    skill: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write a SKILL.md for coding assistants instead."),
    ] = None,
) -> None:
    """Write a commented ueindex.toml if there is none. --hook also installs the git hook.

    \b
    Examples:
      ueindex init
      ueindex init --hook
      ueindex init --skill .claude/skills/ueindex
    """
    if skill:
        stderr(f"The skill is in {ueindex.Index.write_skill(skill)}")
        if not hook:
            return
    opened = options.open()
    written = opened.init()
    stderr(f"Wrote {written}" if written else f"Kept {opened.project.config.file} as it is.")
    if hook:
        stderr(f"Each commit is now checked by {opened.install_hook()}")


@project_options("at", "build", "index", "no_refresh")
def check(
    options: ProjectOptions,
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="Check only these files, folders or packages."),
    ] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Check what git would commit.")] = False,
    since: Annotated[
        str | None, typer.Option(metavar="REV", help="Check what changed since branching from REV.")
    ] = None,
    files_from: Annotated[
        str | None, typer.Option(metavar="FILE", help="Check the files listed here; - is stdin.")
    ] = None,
    allow_empty: Annotated[
        bool, typer.Option("--allow-empty", help="Pass if the list names no file.")
    ] = False,
    pre_commit: Annotated[
        bool, typer.Option("--pre-commit", help="Check what the pre-commit tool names.")
    ] = False,
    select: Annotated[
        list[str] | None,
        typer.Option("--select", "-s", metavar="ID", help="Run only these rules or groups."),
    ] = None,
    fail_on: Annotated[
        FailOn | None,
        typer.Option(case_sensitive=False, help="The lowest severity that fails. Default: error."),
    ] = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Accepted findings. Default: ueindex-baseline.txt."),
    ] = None,
    no_baseline: Annotated[
        bool, typer.Option("--no-baseline", help="Report the accepted findings too.")
    ] = False,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Accept every present finding.")
    ] = False,
    prune_baseline: Annotated[
        bool, typer.Option("--prune-baseline", help="Drop stale entries, and accept nothing new.")
    ] = False,
    committers: Annotated[
        bool, typer.Option("--committers", help="Name each file's last committer.")
    ] = False,
    author: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Who made the change, for rules with committers."),
    ] = None,
    whole: Annotated[bool, typer.Option("--all", help="Do not shorten long lists.")] = False,
    output_format: Annotated[
        CheckFormat | None,
        typer.Option("--format", "-f", case_sensitive=False, help="Default: text."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write the format or a .collection here; print text.",
        ),
    ] = None,
    keep_user_names: KeepUserNamesOption = False,
) -> None:
    """Run the rules. Exit 1 for errors, and 2 if a package or the config cannot be read.

    \b
    Examples:
      ueindex check
      ueindex check --staged
      ueindex check --since origin/main --format github
      ueindex check --select textures --fail-on warning
      ueindex check --output findings.sarif
    """
    if (update_baseline and prune_baseline) or (baseline and no_baseline):
        raise typer.BadParameter("these baseline options contradict each other")
    collection, output = (output, None) if is_collection(output) else (None, output)
    kind = chosen_format(output_format, output, _BY_SUFFIX, "sarif, junit or json")
    opened = options.open()
    if file := output or collection:
        opened.check_output(file, baseline)
    result = opened.check(
        files or None,
        listed=None if files_from is None else _read_list(files_from),
        staged=staged,
        since=since,
        pre_commit=pre_commit,
        allow_empty=allow_empty,
        select=selected(select),
        fail_on=cast(Any, fail_on and fail_on.value),
        baseline=False if no_baseline else baseline,
        rewrite_baseline="update" if update_baseline else "prune" if prune_baseline else None,
        committers=committers,
        author=author,
    )
    keeps = keep_user_names or not (output or kind in _FOR_CI)
    if output:
        is_whole = whole or kind == "text"
        opened.write_findings(result, output, kind, whole=is_whole, keep_user_names=keeps)
    if kind == "table":
        named = result.findings["committer"].null_count < len(result.findings)
        print_result(result.findings.select(_TABLE_COLUMNS + ["committer"] * named), kind)
    else:
        shown = "text" if output else kind
        opened.write_findings(result, sys.stdout, shown, whole=whole, keep_user_names=keeps)
    if collection:
        print_result(result.findings, kind, collection, opened)
    stderr(opened.summary(result, whole=whole))
    if result.unreadable:
        stderr(
            f"error: {count_of(result.unreadable, 'package')} could not be read, so the check is "
            "incomplete. Fetch or restore them, or list them under [check] exclude in ueindex.toml."
        )
    raise typer.Exit(result.exit_code)


def _read_list(source: str) -> list[str]:
    from ueindex.files import decode, read_text

    # p4 writes names in the system's code page. One that matters is refused later.
    if source == "-":
        text = decode(sys.stdin.buffer.read(), "stdin", "replace")
    else:
        text = read_text(Path(source), "replace")
    return re.split(r"[\r\n\0]+", text)


@project_options()
def rules(
    options: ProjectOptions,
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID | import FILE]", help="A rule or a group to explain."),
    ] = None,
    output_format: FormatOption = Format.TABLE,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write imported rules to a new file."),
    ] = None,
) -> None:
    """List the rules, explain one, or import a ResScannerUE config.

    An import exits 1 if something could not be converted.

    \b
    Examples:
      ueindex rules
      ueindex rules missing-reference
      ueindex rules explain textures
      ueindex rules import ResScanner.json --output imported.toml
    """
    match words or []:
        case ["import", file]:
            _import(Path(file), output)
        case _ if output:
            raise typer.BadParameter("--output goes with: rules import FILE")
        case [] | ["list"]:
            table = options.open().rules()
            brief = ["id", "group", "severity", "enabled", "reason"]
            print_result(table.select(brief) if output_format == "table" else table, output_format)
        case ["explain", name] | [name] if name not in ("import", "explain"):
            table = options.open().rules(name)
            if output_format == "table":
                print("\n".join(map(_explanation, table.to_pylist())), end="")
            else:
                print_result(table, output_format)
        case _:
            raise typer.BadParameter("use: rules, rules ID, rules explain ID or rules import FILE")


def _explanation(rule: dict[str, Any]) -> str:
    from ueindex.formats import printable

    state = "on" if rule["enabled"] else f'off; to turn it on, add "{rule["id"]}" to [check] enable'
    notes = [f"{rule['id']} ({rule['source']}): {rule['severity']}, {state}"]
    notes += (f"Except {exception}" for exception in rule["exceptions"])
    if rule["source"] == "built in":
        notes.append("To change it, paste this into ueindex.toml and edit it.")
    lines = [*(f"# {note}" for note in notes), *rule["definition"].split("\n")]
    return "\n".join(map(printable, lines))


def _import(source: Path, output: Path | None) -> None:
    toml, problems = ueindex.Index.import_rules(source, output)
    if output:
        stderr(f"Wrote {output}. To use it, add it to include under [check] in ueindex.toml.")
    else:
        sys.stdout.write(toml)
    for problem in problems:
        stderr(f"Not converted: {problem}")
    raise typer.Exit(1 if problems else 0)
