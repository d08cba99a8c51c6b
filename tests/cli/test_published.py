"""What leaves the machine: files, and the formats for CI."""

import io
import json
import shlex
from xml.etree import ElementTree

import pyarrow as pa
import pytest

from ueindex.rules.findings import CheckResult, Counts, Finding, RuleResult
from ueindex.rules.output import ci_formats
from ueindex.rules.output.publishing import write
from ueindex_cli.app import run
from ueindex_cli.git_bash import as_typed

RULE = """[[rule]]
id = "source"
class = "Texture2D"
require = "Source NOT LIKE '%Users%'"
"""


@pytest.fixture
def game(project, monkeypatch):
    project.asset("/Game/Home/Hall/T", tags={"Source": "C:/Users/ann.lee/a.png"})
    project.configure(RULE)
    monkeypatch.chdir(project.root)
    monkeypatch.setattr("signal.signal", lambda *_: None)  # `sql` would take over Ctrl-C
    return project


@pytest.mark.parametrize(
    "command",
    [
        *(f"check -f {kind}" for kind in ("sarif", "junit", "github")),
        *(f"check -o out.{kind}" for kind in ("sarif", "txt", "csv")),
        "find -c Source -o out.json",
        "sql 'FROM tags' -o out.csv",
        "inspect --textconv Content/Home/Hall/T.uasset",
    ],
)
@pytest.mark.slow
def test_a_user_is_named_only_on_request(game, capsys, command):
    def published(*more):
        assert run([*shlex.split(command), *more]) in (0, 1)
        return "".join([*capsys.readouterr(), *(f.read_text() for f in game.root.glob("out.*"))])

    masked, kept = published(), published("--keep-user-names")

    assert ("ann.lee" in masked, "ann.lee" in kept) == (False, True)
    assert ("Users/USER/a.png" in masked, "Home/USER" in masked) == (True, False)


@pytest.mark.parametrize("name", ["ueindex.toml", "given.txt", "Content/Home/Hall/T.uasset"])
def test_check_writes_over_nothing_that_it_reads(game, name):
    game.write("given.txt", "source /Game/Home/Hall/T\n")
    before = (game.root / name).read_bytes()

    assert run(["check", "--baseline", "given.txt", "-f", "json", "-o", name]) == 2
    assert (game.root / name).read_bytes() == before


@pytest.mark.parametrize(
    "command", ["find --files", "find", "find -f csv", "check", "check -f github", "check -f junit"]
)
def test_a_name_cannot_turn_the_text_around_it(game, capsys, command):
    game.asset("/Game/a\u202eb", tags={"Source": "Users"})

    run(command.split())

    out = capsys.readouterr().out
    assert ("\u202e" in out, "a\\u202eb" in out) == (False, True)


def result_of(root, **counts):
    """A result with so many findings of each rule, whose id starts with its severity."""
    rules = [RuleResult(name, name.split("_")[0], "x" * 2000, Counts()) for name in counts]
    rows = [
        dict.fromkeys(Finding.__struct_fields__)
        | {"rule": rule.id, "severity": rule.severity, "outcome": "failed", "message": "Too big"}
        | {"package": "/Game/T", "file": "Content/T.uasset", "key": str(number)}
        for rule in rules
        for number in range(counts[rule.id])
    ]
    return CheckResult(root, rules=rules, table=pa.Table.from_pylist(rows))


def sarif_of(result, **options):
    notice = write(result, "sarif", out := io.StringIO(), **options)
    return json.loads(out.getvalue())["runs"][0], notice


def test_a_finding_keeps_a_fingerprint_of_its_own(tmp_path):
    def fingerprints(**counts):
        results = sarif_of(result_of(tmp_path, **counts))[0]["results"]
        return [each["partialFingerprints"]["primaryLocationLineHash"] for each in results]

    assert len(set(fingerprints(error_a=2, error_b=2))) == 4
    assert fingerprints(error_a=2, error_b=2)[2:] == fingerprints(error_b=2)


def test_sarif_stays_within_what_github_takes(tmp_path, monkeypatch):
    monkeypatch.setattr(ci_formats, "SARIF_RESULTS", 4)
    result = result_of(tmp_path, error_noisy=9, error_rare=1, warning_c=2)

    sarif, notice = sarif_of(result)

    assert [each["ruleId"] for each in sarif["results"]] == [*["error_noisy"] * 3, "error_rare"]
    assert "4 gravest of 12" in notice
    assert sarif["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"] == notice
    assert len(sarif["tool"]["driver"]["rules"][0]["fullDescription"]["text"]) == 1000
    assert len(sarif_of(result, whole=True)[0]["results"]) == 12


def test_the_log_of_a_github_step_names_every_asset_and_rule(tmp_path):
    notice = write(result_of(tmp_path, error_a=11), "github", out := io.StringIO())

    messages = [line.split("::")[2] for line in out.getvalue().splitlines()]
    assert messages == ["/Game/T: Too big [error_a]"] * 11
    assert "has all 11" in notice


@pytest.mark.parametrize(
    ("given", "typed"),
    [
        ("C:/Program Files/Git/Game/Maps", "/Game/Maps"),
        ("Type=World Path=C:/Program Files/Git/Guns", "Type=World Path=/Guns"),
        ("C:/Users/a/AppData/Local/Programs/Git/Game/T", "/Game/T"),
        ("WHERE package = 'C:/msys64/Game/T'", "WHERE package = '/Game/T'"),
        (r"C:\Program Files\Git\Game\L.L;PersistentLevel.A", "/Game/L.L:PersistentLevel.A"),
        ("D:/Git/Game/Content/T.uasset", None),
        (r"D:\Git\out.csv", None),
        ("C:/Program Files/Git", None),
    ],
)
def test_what_git_bash_rewrote_is_undone(given, typed):
    assert as_typed(given) == (typed or given)


def test_git_bash_is_known_in_any_folder_and_its_own_files_stay(monkeypatch):
    present = {"E:/Tools/Shell/usr/bin/msys-2.0.dll", "E:/Tools/Shell/home"}
    for test in ("isfile", "exists"):
        monkeypatch.setattr(f"os.path.{test}", present.__contains__)

    assert as_typed("E:/Tools/Shell/Game/T") == "/Game/T"
    assert as_typed("E:/Tools/Shell/home/a.csv") == "E:/Tools/Shell/home/a.csv"


@pytest.mark.parametrize(
    "command", ["find Path=/Game/Home/Hall", "size /Game/Home/Hall/T", "check /Game/Home"]
)
def test_every_command_gets_the_path_as_typed(game, capsys, command):
    name, path = command.split()

    assert run([name, path.replace("/Game", "C:/Program Files/Git/Game")]) < 2
    assert "/Game/Home/Hall/T" in capsys.readouterr().out


def test_a_drawing_names_no_user(game):
    with game.package("/Game/BP") as builder:
        graph = builder.add_blueprint().event_graph()
        graph.event().then(graph.call("Load").takes("File", "string", "C:/Users/ann/a"))

    assert run(["graph", "BP", "--svg", "a.svg"]) == 0
    text = "".join(ElementTree.parse("a.svg").getroot().itertext())
    assert ("C:/Users/USER/a" in text, "Users/ann" in text) == (True, False)
