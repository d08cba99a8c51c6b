import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from crashes import HEEDING_CTRL_C
from projects import LFS_POINTER
from ueindex_cli import showing
from ueindex_cli.app import COMMANDS

AWKWARD = [
    "=1+1",
    "+SUM(A1)",
    "-2+3",
    "@x",
    "\t=x",
    "-1.5",
    "日本 é",
    'a,"b"\nc',
    "\x1b[2J",
    "[bold]x" * 40,
]
VALUES = "SELECT value FROM tags ORDER BY key"


@pytest.fixture
def awkward(project):
    project.asset("/Game/A", tags={f"K{n}": text for n, text in enumerate(AWKWARD)})
    return project.root


def test_scan_sums_up_by_status_on_stderr(project, cli):
    project.asset("/Game/A")
    project.write("Content/B.uasset", LFS_POINTER)

    done = cli("scan", cwd=project.root / "Content")

    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.startswith("2 packages: 1 lfs_pointer, 1 ok. Read 2, removed 0")
    assert json.loads(cli("scan", "-f", "json", cwd=project.root).stdout)[1] == {
        "status": "ok",
        "packages": 1,
    }


@pytest.mark.slow
def test_piped_output_is_whole_and_plain_in_any_code_page(awkward, cli):
    def printed(output_format):
        legacy = {"PYTHONIOENCODING": "cp437", "COLUMNS": "40"}
        return cli("sql", VALUES, "--format", output_format, cwd=awkward, env=legacy).stdout

    assert [row["value"] for row in json.loads(printed("json"))] == AWKWARD
    assert [json.loads(line)["value"] for line in printed("jsonl").splitlines()] == AWKWARD
    assert [row["value"] for row in csv.DictReader(io.StringIO(printed("csv")))] == [
        *(f"'{formula}" for formula in AWKWARD[:5]),
        *(text.replace("\x1b", "\\x1b") for text in AWKWARD[5:]),
    ]
    assert printed("table").splitlines()[7:] == ["日本 é", 'a,"b"\\nc', "\\x1b[2J", AWKWARD[-1]]


@pytest.mark.slow
def test_json_holds_what_json_cannot_say_directly(awkward, cli):
    query = "SELECT 'nan'::DOUBLE a, sum(1) a, 1.5 b, DATE '2025-01-31' c"

    assert json.loads(cli("sql", query, "-f", "json", cwd=awkward).stdout) == [
        {"a": "nan", "a_1": 1, "b": 1.5, "c": "2025-01-31"}
    ]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.slow
def test_tables_fit_a_terminal(sample):
    import pty

    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "ueindex_cli", "find", "Dimensions>2048", "-c", "SRGB"]
    environment = {**os.environ, "COLUMNS": "56", "TERM": "xterm", "PYTHONUTF8": "1"}
    subprocess.run(command, cwd=sample, stdout=theirs, env=environment, check=True)
    lines = re.sub(r"\x1b\[\d*m", "", os.read(ours, 9999).decode()).splitlines()

    assert max(map(len, lines)) <= 56
    assert lines[2].split() == ["…Props/…", "T_Barrel_D", "Texture2D", "4096x4096", "true"]


@pytest.mark.parametrize(("platform", "is_paged"), [("linux", True), ("win32", False)])
def test_show_uses_a_pager_only_where_that_loses_no_letter(platform, is_paged, monkeypatch, capsys):
    text, paged = "剣\n" * 1000, []
    monkeypatch.setattr(showing, "sys", SimpleNamespace(platform=platform, stdout=sys.stdout))
    monkeypatch.setattr("pydoc.pager", paged.append)
    monkeypatch.setenv("LESS", "")
    monkeypatch.setenv("NO_COLOR", "1")
    showing._page(text)

    assert (paged, capsys.readouterr().out) == (([text], "") if is_paged else ([], text))


@pytest.mark.slow
def test_results_go_to_files_and_paths_to_pipes(sample, cli):
    cli("find", "Type=StaticMesh", "Triangles>9000", "-o", "a.parquet", cwd=sample)
    cli("sql", "-", "-o", "a.CSV", cwd=sample, stdin="\ufeffSELECT '=é' AS a\r\n")
    paths = cli("find", "SM_Barrel", "--files", cwd=sample / "Content").stdout.splitlines()

    assert pq.read_table(sample / "a.parquet")["Triangles"].to_pylist() == [24000]
    assert (sample / "a.CSV").read_bytes() == "\ufeffa\r\n'=é\r\n".encode()
    assert [os.path.samefile(p, sample / "Content/Props/SM_Barrel.uasset") for p in paths] == [True]


@pytest.mark.slow
def test_inspect_needs_no_project(sample, tmp_path, cli):
    file = (sample / "Content/Blueprints/BP_Turret.uasset").rename(tmp_path / "loose.uasset")

    def printed(output_format):
        return cli("inspect", file, "--properties", "--tables", "-f", output_format).stdout

    assert "  Default__BP_Turret_C:\n    Damage: 25.0\n" in printed("table")
    assert json.loads(printed("json"))["assets"][0]["tags"]["BlueprintType"] == "BPTYPE_Normal"
    assert "properties,Default__BP_Turret_C,PrimaryActorTick.bCanEverTick,True" in printed("csv")
    assert json.loads(printed("jsonl").splitlines()[1])["value"] == "5.4.0"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sql", "SELEC"], "syntax error"),
        (["sql", "SELECT 1", "-o", "a.xlsx"], "Unknown format"),
        (["sql", "SELECT 1", "-o", "absent/a.csv"], "Cannot write it"),
        (["find", "Trianglez>1"], "Did you mean Triangles"),
        (["tags", "Textur"], "Did you mean Texture"),
        (["inspect", "SampleProject.uproject"], "does not start like an Unreal package"),
        (["inspect", "absent.uasset"], "absent.uasset: Cannot read"),
        (["scan", "--index", "Content"], "This is a folder"),
        (["scan", "--index", "SampleProject.uproject/x"], "Cannot write the index"),
        (["scan", "--project", "absent"], "no such folder"),
        (["export", "SampleProject.uproject"], "This is a file"),
        (["scna"], "No such command"),
    ],
)
def test_what_cannot_be_done_is_exit_2_with_a_reason(sample, cli, arguments, message):
    done = cli(*arguments, cwd=sample)

    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_a_folder_with_no_packages_is_exit_2(project, cli):
    assert cli("scan", cwd=project.root).returncode == 2


@pytest.mark.slow
def test_a_closed_pipe_is_no_traceback(sample):
    command = [sys.executable, "-m", "ueindex_cli", "sql", "FROM range(500000)"]
    with subprocess.Popen(
        command, cwd=sample, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
def test_ctrl_c_ends_a_query_quietly(sample, tmp_path):
    started = tmp_path / "started.csv"
    script = f"COPY (SELECT 1) TO '{started}'; SELECT sum(hash(range)) FROM range(100000000000)"
    command = [sys.executable, "-m", "ueindex_cli", "sql", script]
    process = subprocess.Popen(command, cwd=sample, stderr=subprocess.PIPE, **HEEDING_CTRL_C)
    try:
        while not started.exists() and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=30)[1].strip(), process.returncode) == (
            b"",
            -signal.SIGINT,
        )
    finally:
        process.kill()


@pytest.mark.parametrize("command", [name for names in COMMANDS.values() for name in names])
def test_every_command_has_an_example_in_its_help(cli, command):
    assert re.search(rf"Examples?:\n +ueindex {command}", cli(command, "--help").stdout)


def test_the_shell_can_complete_commands(cli):
    asking = {"_UEINDEX_COMPLETE": "complete_bash", "COMP_WORDS": "ueindex s", "COMP_CWORD": "1"}

    assert cli(env=asking).stdout.split() == ["scan", "sql", "size", "show"]


def test_help_and_an_idle_rescan_load_no_heavy_library(sample, cli):
    cli("scan", cwd=sample)
    for arguments in (["--help"], ["scan"]):
        imports = cli(*arguments, cwd=sample, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "typer" in imports
        assert not re.findall(r"\| +(duckdb|pyarrow|numpy|construct|rich)$", imports, re.MULTILINE)
