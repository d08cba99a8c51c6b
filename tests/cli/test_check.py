"""`check`, `rules` and `init` as commands."""

import csv
import io
import json
import re
import shlex
import sys
from xml.etree import ElementTree

import jsonschema
import pytest

from corpus import REPOSITORY, SHARED, needs
from projects import LFS_POINTER, Project

SARIF_SCHEMA = SHARED / "reference/sarif-schema-2.1.0.json"
MESSAGE = "=T_A, <b>100%</b> [x]\n::error::y"
CONFIG = """
[[rule]]
id = "size"
class = "Texture2D"
require = "Dimensions.x <= 2048"
message = "={name}, <b>100%</b> [x]\\n::error::y"

[[rule]]
id = "budget"
severity = "note"
query = "SELECT NULL AS package, 'EventGraph' AS graph, 'Delay' AS node, ['Tick', 'Spin'] AS chain"
"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    top = tmp_path_factory.mktemp("repository")
    (top / ".git").mkdir()
    project = Project(top / "My Game")
    project.asset("/Game/T_A", tags={"Dimensions": "4096x4096"})
    project.asset("/Game/T_B")
    project.configure(CONFIG)
    return project.root


def test_text_is_grouped_and_shows_the_values(cli, game):
    done = cli("check", "--select", "size,budget", cwd=game)

    assert done.returncode == 1
    assert done.stdout.splitlines()[:2] == [
        "error: size (1 failed, 1 unknown)",
        "  /Game/T_A: =T_A, <b>100%</b> [x]\\n::error::y (Dimensions.x = 4096)",
    ]
    assert "(in EventGraph, Delay) (through Tick > Spin)" in done.stdout
    assert done.stderr == "2 rules on 2 packages: 4 checked, 2 failed, 1 unknown, 0 skipped.\n"


@pytest.mark.slow
def test_the_data_formats_have_the_same_rows(cli, game):
    out = {
        kind: cli("check", "-f", kind, cwd=game).stdout
        for kind in ("json", "jsonl", "csv", "table")
    }
    first = {"rule": "size", "severity": "error", "outcome": "failed", "package": "/Game/T_A"}
    first |= {"file": "Content/T_A.uasset", "message": MESSAGE}

    rows = json.loads(out["json"])

    assert first.items() <= rows[0].items()
    assert rows == list(map(json.loads, out["jsonl"].splitlines()))
    assert next(csv.DictReader(io.StringIO(out["csv"])))["message"] == f"'{MESSAGE}"
    assert out["table"].split()[:6] == list(first)


@needs(SARIF_SCHEMA.exists(), "the SARIF schema in ../shared/reference")
def test_sarif_is_valid(cli, game, tmp_path):
    done = cli("check", "--output", tmp_path / "out.sarif", cwd=game)
    log = json.loads((tmp_path / "out.sarif").read_text(encoding="utf-8"))

    jsonschema.validate(log, json.loads(SARIF_SCHEMA.read_text(encoding="utf-8")))
    (run,) = log["runs"]
    failed, unknown, budget = run["results"]
    place = failed["locations"][0]["physicalLocation"]["artifactLocation"]
    assert place["uri"] == "My%20Game/Content/T_A.uasset"
    assert run["tool"]["driver"]["rules"][failed["ruleIndex"]]["id"] == "size"
    assert "without Dimensions. The engine works it out" in unknown["message"]["text"]
    assert budget["properties"]["chain"] == ["Tick", "Spin"]
    assert (done.returncode, done.stdout.split()[:2]) == (1, ["error:", "size"])


def test_junit_fails_what_fails_the_check(cli, game):
    root = ElementTree.fromstring(cli("check", "-f", "junit", cwd=game).stdout)

    assert [root.get(name) for name in ("tests", "failures", "skipped")] == ["9", "2", "1"]
    assert "<b>100%</b>" in root.find("testsuite[@name='size']/testcase/failure").get("message")


def test_a_github_annotation_is_one_line(cli, game):
    lines = cli("check", "-f", "github", cwd=game).stdout.splitlines()

    assert lines[0].startswith(
        "::error file=My Game/Content/T_A.uasset,title=size::/Game/T_A: =T_A, <b>100%25"
    )
    assert [line.split()[0] for line in lines] == ["::error", "::error", "::notice"]


def test_a_list_comes_from_stdin(cli, game):
    def check(text):
        return cli("check", "--files-from", "-", "-s", "size", "-f", "json", cwd=game, stdin=text)

    assert [row["package"] for row in json.loads(check("Content/T_B.uasset\0").stdout)] == [
        "/Game/T_B"
    ]
    assert (check("").returncode, check("notes.txt").stdout) == (2, "[]\n")


def test_what_cannot_be_checked_is_exit_2(cli, project):
    project.write("Content/T_Pointer.uasset", LFS_POINTER)
    unreadable = cli("check", "-f", "junit", cwd=project.root)
    project.configure("[check]\nfail_in = 'note'")
    misspelt = cli("check", cwd=project.root)

    assert (unreadable.returncode, misspelt.returncode) == (2, 2)
    assert ElementTree.fromstring(unreadable.stdout).get("errors") == "1"
    assert "ueindex.toml:2: Unknown option 'fail_in'. Did you mean fail_on?" in misspelt.stderr


@pytest.mark.slow
def test_init_writes_a_config_whose_examples_work(cli, project):
    project.asset(
        "/Game/Props/T_A", tags={"Dimensions": "4096x64", "LODGroup": "TEXTUREGROUP_World"}
    )
    assert cli("init", cwd=project.root).returncode == 0
    assert project.open().check().passed
    text = (project.root / "ueindex.toml").read_text()
    uncommented = re.sub(r"^# (?=\[|\w+ = )", "", text, flags=re.MULTILINE)
    project.configure(uncommented)

    assert "Kept" in cli("init", cwd=project.root).stderr
    assert (project.root / "ueindex.toml").read_text() == uncommented
    assert [each.rule for each in project.open().check().each()] == ["prop-texture-size"]


@pytest.mark.slow
def test_an_explained_rule_can_be_pasted_into_the_config(cli, project):
    project.asset("/Game/T_A", tags={"Dimensions": "4096x64"})
    listing = cli("rules", cwd=project.root).stdout
    explained = cli("rules", "explain", "textures", cwd=project.root).stdout
    project.configure(explained.replace("8192", "2048"))

    assert re.search(r"texture-size +textures +error +false +Many GPUs", listing)
    assert [each.rule for each in project.open().check().each()] == ["texture-size"]


def test_an_import_names_its_losses_and_overwrites_nothing(cli, tmp_path):
    (tmp_path / "scan.json").write_text('{"scannerRules": [{"customRules": ["MyOperator"]}]}')

    first, second = (
        cli("rules", "import", "scan.json", "-o", "r.toml", cwd=tmp_path) for _ in "12"
    )

    assert (first.returncode, second.returncode) == (1, 2)
    assert "MyOperator" in first.stderr
    assert "enabled = false" in (tmp_path / "r.toml").read_text()


def test_the_folder_of_the_output_is_made(cli, game, tmp_path):
    cli("check", "--output", tmp_path / "reports/out.xml", cwd=game)

    assert ElementTree.parse(tmp_path / "reports/out.xml").getroot().get("failures") == "2"


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and /dev/stdout")
@pytest.mark.slow
def test_the_output_may_be_a_link_or_a_device(cli, game, tmp_path):
    (tmp_path / "link.xml").symlink_to(tmp_path / "real.xml")

    cli("check", "--output", tmp_path / "link.xml", cwd=game)
    piped = cli("check", "--output", "/dev/stdout", "--format", "junit", cwd=game)

    assert (tmp_path / "link.xml").is_symlink()
    assert piped.stdout.startswith((tmp_path / "real.xml").read_text(encoding="utf-8"))


def test_the_page_on_redirects_starts_with_what_works(cli, sample):
    text = (REPOSITORY / "docs/redirects.md").read_text(encoding="utf-8")
    (sample / "Config/DefaultEngine.ini").write_text(re.findall(r"(?s)```ini\n(.*?)```", text)[0])

    found = cli(*shlex.split(re.findall(r"`(find .*?)`", text)[0]), "--format", "csv", cwd=sample)

    assert "BP_Turret" in found.stdout
