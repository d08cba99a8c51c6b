import os
import stat
import sys

import pyarrow as pa
import pytest

import ueindex
from ueindex import files

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes and links")
ROWS = pa.table({"n": [1]})


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (file := tmp_path / "a.txt").write_text("old")

    def fill_the_disk():
        with files.writing_output(file) as out:
            out.write("half")
            raise OSError(28, "")

    with pytest.raises(ueindex.StoreError, match=r"a\.txt: Cannot write it \(No space"):
        fill_the_disk()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a.txt", "old")]


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_a_link_stays_and_its_target_keeps_its_mode(tmp_path, mode):
    (target := tmp_path / "real").write_text("old")
    target.chmod(mode)
    (link := tmp_path / "link").symlink_to("real")

    files.write_bytes(link, b"new")

    assert (link.is_symlink(), target.read_text()) == (True, "new")
    assert stat.S_IMODE(target.stat().st_mode) == mode


def test_a_read_only_file_is_to_be_checked_out(tmp_path, monkeypatch):
    (file := tmp_path / "a").write_text("old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to any file

    with pytest.raises(ueindex.StoreError, match="read-only"):
        files.write_bytes(file, b"new")
    assert file.read_text() == "old"


@posix
@pytest.mark.parametrize(
    "name", ["Content/T.uasset", "ueindex.toml", "Game.uproject", "accepted.csv", "rules/own.json"]
)
def test_no_result_replaces_what_ueindex_reads(project, tmp_path, name):
    project.asset("/Game/T")
    project.configure("[check]\nbaseline = 'accepted.csv'\ninclude = 'rules\\*.json'")
    project.write("accepted.csv", "naming /Game/T\n")
    project.write("rules/own.json", "# rules\n")
    before = (file := project.root / name).read_bytes()
    (link := tmp_path / "out.csv").symlink_to(file)

    with pytest.raises(ueindex.StoreError, match="nothing was written"):
        project.open().save(ROWS, link)
    assert file.read_bytes() == before


def test_a_package_or_a_baseline_is_known_under_any_name(project, tmp_path):
    project.asset("/Game/T", "StaticMesh")
    project.open().check(baseline=tmp_path / "old.json", rewrite_baseline="update")
    project.file("/Game/T").rename(tmp_path / "copy.csv")

    for name in ("old.json", "copy.csv", "NEW.UMAP", "a.uasset.", "Ueindex-Baseline.txt"):
        with pytest.raises(ueindex.StoreError, match="nothing was written"):
            files.check_output(tmp_path / name)
