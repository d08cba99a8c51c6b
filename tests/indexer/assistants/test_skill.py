"""The skill is in the Agent Skills format, and all that it says works."""

import re
import shlex

import pytest
import yaml

import ueindex
from corpus import REPOSITORY
from repositories import Repo, needs_git, plain_git  # noqa: F401
from ueindex_cli.app import run

SKILL = ueindex.Index.skill()
SAMPLE = REPOSITORY / "testdata/SampleProject"


@pytest.mark.parametrize(
    ("given", "folder"),
    [
        ("skills/ueindex", "skills/ueindex"),
        ("unreal-assets", "unreal-assets"),
        ("2026", "2026"),
        ("skills", "skills/ueindex"),
        ("My Skills", "My Skills/ueindex"),
    ],
)
def test_it_has_the_name_of_its_folder_and_needs_no_project(given, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    assert run(["init", "--skill", given]) == 0

    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    before, matter, _ = file.read_text(encoding="utf-8").split("---\n", 2)
    fields = yaml.safe_load(matter)
    assert (file, before) == (tmp_path / folder / "SKILL.md", "")
    assert fields.keys() == {"name", "description"}
    assert fields["name"] == file.parent.name
    assert 0 < len(fields["description"]) <= 1024


def test_it_is_short():
    assert len(SKILL.split()) <= 800


def test_an_edited_one_is_kept(tmp_path):
    file = ueindex.Index.write_skill(tmp_path / "ueindex")
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert ueindex.Index.write_skill(file.parent) == file
    file.write_text("Mine")

    with pytest.raises(ueindex.StoreError, match="exists already"):
        ueindex.Index.write_skill(file.parent)

    assert file.read_text() == "Mine"


@needs_git
@pytest.mark.slow
def test_each_command_runs_and_finds_something(sample, monkeypatch, capsys):
    git = Repo(sample)
    git("add", ".", ":!Content/Props/T_Unused_D.uasset")
    git("commit", "-m", "Start")
    git.commit()
    monkeypatch.chdir(sample)
    lines = re.findall(r"`ueindex ([^`]+)`", SKILL)

    assert len(lines) > 15
    for line in lines:
        code, (out, err) = run(shlex.split(line)), capsys.readouterr()
        assert code == 0 or (code == 1 and line.startswith("check")), (line, err)
        assert len(out.splitlines()) > 1 or "T_Unused_D" in out or "--output" in line, line


@pytest.mark.slow
def test_each_query_and_table_answers():
    index = ueindex.open(SAMPLE, confined=True)
    queries = re.findall(r"`((?:SELECT|SHOW|DESCRIBE) [^`]+)`", SKILL)
    listed = "\n".join(re.findall(r"^- .*", SKILL, re.MULTILINE))
    tables = re.findall(r"(\w+)\(([\w, ]+)\)", listed)

    assert len(queries) > 3
    assert len(tables) > 10
    for query in (*queries, *(f"SELECT {columns} FROM {table}" for table, columns in tables)):
        assert len(index.sql(query)), query
