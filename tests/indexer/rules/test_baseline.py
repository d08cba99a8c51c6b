"""An old project fails only on what is new."""

import pytest

from projects import LFS_POINTER
from ueindex import ConfigError

LINES = ["missing-reference\t/Game/Old Rock\t/Game/Gone", "size\t/Game/Props/T_Big"]


@pytest.fixture
def old(project, rule):
    project.asset("/Game/Props/T_Big", tags={"Dimensions": "4096x4096"})
    project.asset("/Game/Old Rock", "StaticMesh", hard=["/Game/Gone"])
    project.configure(rule("size", class_="Texture2D", require="Dimensions.x <= 2048"))
    assert project.open().check(rewrite_baseline="update").passed
    return project


def lines(project):
    return (project.root / "ueindex-baseline.txt").read_text().splitlines()[1:]


def test_it_is_sorted_text_that_survives_a_save(old):
    old.asset("/Game/Props/T_Big", tags={"Dimensions": "4096x2048"}, engine="5.3")

    result = old.open().check()

    assert lines(old) == LINES
    assert (result.passed, result.counts.baselined, result.stale) == (True, 2, [])
    assert old.open().check(baseline=False).counts.failed == 2


def test_a_new_finding_in_an_old_package_fails(old):
    old.asset("/Game/Old Rock", "StaticMesh", hard=["/Game/Gone", "/Game/Lost"])

    assert [each.key for each in old.open().check().each()] == ["/Game/Lost"]


def test_stale_entries_are_reported_and_pruned(old):
    old.asset("/Game/Props/T_Big", tags={"Dimensions": "64x64"})
    old.asset("/Game/T_New", tags={"Dimensions": "4096x4096"})
    index = old.open()

    assert index.check().stale == LINES[1:]
    assert index.check(["/Game/T_New"]).stale == index.check(select=["references"]).stale == []
    assert not index.check(rewrite_baseline="prune").passed
    assert lines(old) == LINES[:1]


def test_a_partial_update_keeps_the_other_entries(old):
    old.asset("/Game/T_New", tags={"Dimensions": "4096x4096"})

    old.open().check(["/Game/T_New"], select=["size"], rewrite_baseline="update")

    assert lines(old) == [*LINES, "size\t/Game/T_New"]


def test_an_unreadable_package_is_never_accepted(old):
    old.write("Content/Props/T_Big.uasset", LFS_POINTER)

    result = old.open().check(rewrite_baseline="update")

    assert (result.exit_code, result.stale, lines(old)) == (2, [], LINES)


def test_findings_without_a_key_take_a_line_each(project, rule):
    def budget(folders, size):
        query = f"SELECT NULL AS package, unnest({folders}) AS folder, {size} AS size"
        project.configure(rule(query=query, message="{folder} holds {size}"))

    project.asset("/Game/T_A")
    budget(["Level1", "Props"], 10)
    project.open().check(rewrite_baseline="update")
    budget(["Level1", "Level2", "Maps"], 2000)

    result = project.open().check()

    assert [each.message for each in result.each()] == ["Level2 holds 2000", "Maps holds 2000"]
    assert result.stale == ["r\t-\tProps holds N"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_is_read_however_it_was_saved(old, encoding):
    text = f"\r\n{LINES[0].upper()}  \r\n\r\n  size   \\Game\\Props\\T_Big\r\n"
    old.write("ueindex-baseline.txt", text.encode(encoding))

    assert old.open().check().passed


def test_a_conflict_or_another_file_is_refused_and_kept(old):
    old.write("ueindex-baseline.txt", "<<<<<<< HEAD\n")

    with pytest.raises(ConfigError, match=r"baseline\.txt:1: .*Finish the merge"):
        old.open().check()
    with pytest.raises(ConfigError, match="no line of a baseline"):
        old.open().check(baseline=old.root / "Game.uproject", rewrite_baseline="update")
    with pytest.raises(ConfigError, match="no such baseline"):
        old.open().check(baseline=old.root / "typo.txt")


def test_an_accepted_unknown_does_not_hide_a_failure(old, found):
    old.asset("/Game/T_Bare")
    old.open().check(rewrite_baseline="update")
    assert "size\t/Game/T_Bare\t(unknown)" in lines(old)
    assert old.open().check().passed

    old.asset("/Game/T_Bare", tags={"Dimensions": "8192x8192"})

    assert found(old.open().check()) == {"T_Bare": "failed"}
