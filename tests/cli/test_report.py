import pytest

from projects import LFS_POINTER


@pytest.mark.slow
def test_findings_and_unreadable_packages_do_not_stop_a_report(cli, project):
    project.asset("/Game/M_A", "Material", hard=["/Game/Gone"])
    project.write("Content/T_Pointer.uasset", LFS_POINTER)
    result = cli("report", cwd=project.root)
    assert (result.returncode, result.stdout) == (0, "")
    assert "2 packages, 2 new findings, 1 unreadable, 0 thumbnails." in result.stderr
    assert (project.root / "ueindex-report.html").read_bytes().startswith(b"<!doctype html>")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["Type=Texture2D", "Crate", "--no-check"], "2 packages, no rules run, 2 thumbnails."),
        (["--select", "redirector", "--thumbnails", "0"], "1 new finding, 0 thumbnails."),
        (["NothingHasThisName"], "No asset matches the query."),
    ],
)
def test_options(cli, sample, tmp_path, arguments, words):
    result = cli("report", *arguments, "-p", sample, "-o", tmp_path / "new/folder/a.HTML")
    assert result.returncode == 0
    assert words in result.stderr
    assert (tmp_path / "new/folder/a.HTML").is_file()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["out.html"], "--output"),
        (["-o", "Game.uproject"], "ends in .html"),
        (["-o", "Game.uproject/a.html"], "Cannot write it"),
        (["--thumbnails", "nan"], "Give 0 to"),
        (["--no-check", "--select", "textures"], "no use for rules"),
        (["--baseline", "absent.txt"], "no such baseline"),
    ],
)
def test_refusals(cli, project, arguments, words):
    project.asset("/Game/A")
    result = cli("report", *arguments, cwd=project.root)
    assert result.returncode == 2
    assert words in result.stderr
    assert sorted(each.name for each in project.root.iterdir()) == ["Content", "Game.uproject"]
