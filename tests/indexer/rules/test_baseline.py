"""An old project fails only on what is new."""

import pytest

from projects import LFS_POINTER
from ueindex import ConfigError

LINES = [
    "missing-reference\t/Game/Old Rock\t/Game/Gone",
    "size\t/Game/Props/T_Big\ttested: dimensions.x = 4096",
]


@pytest.fixture
def old(project, rule):
    project.asset("/Game/Props/T_Big", tags={"Dimensions": "4096x4096"})
    project.asset("/Game/Old Rock", "StaticMesh", hard=["/Game/Gone"])
    project.configure(rule("size", class_="Texture2D", require="Dimensions.x <= 2048"))
    assert project.open().check(rewrite_baseline="update").passed
    return project


def lines(project):
    return (project.root / "ueindex-baseline.txt").read_text().splitlines()[1:]


@pytest.mark.slow
def test_it_is_sorted_text_that_survives_a_save(old):
    old.asset("/Game/Props/T_Big", tags={"Dimensions": "4096x2048"}, engine="5.3")

    result = old.open().check()

    assert lines(old) == LINES
    assert (result.passed, result.counts.baselined, result.stale) == (True, 2, [])
    assert old.open().check(baseline=False).counts.failed == 2


def test_a_new_finding_in_an_old_package_fails(old):
    old.asset("/Game/Old Rock", "StaticMesh", hard=["/Game/Gone", "/Game/Lost"])

    assert [each.key for each in old.open().check().each()] == ["/Game/Lost"]


@pytest.mark.slow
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

    assert lines(old) == [*LINES, "size\t/Game/T_New\ttested: dimensions.x = 4096"]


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
    budget(["Level1", "Level2", "Maps"], 10)

    result = project.open().check()

    assert [each.message for each in result.each()] == ["Level2 holds 10", "Maps holds 10"]
    assert result.stale == ["r\t-\tProps holds N\ttested: folder = Props, size = 10"]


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


@pytest.mark.slow
def test_an_accepted_unknown_does_not_hide_a_failure(old, found):
    old.asset("/Game/T_Bare")
    old.open().check(rewrite_baseline="update")
    assert "size\t/Game/T_Bare\t(unknown)" in lines(old)
    assert old.open().check().passed

    old.asset("/Game/T_Bare", tags={"Dimensions": "8192x8192"})

    assert found(old.open().check()) == {"T_Bare": "failed"}


@pytest.mark.parametrize(
    "options",
    [
        {"class_": "Texture2D", "require": "Dimensions.x <= 64", "message": "Too large"},
        {"class_": "Texture2D", "when": "Dimensions.x > 64", "require": "false"},
        {"require": "(SELECT max(Dimensions.x) FROM Texture2D t WHERE t.name = this.name) <= 64"},
        {"query": "SELECT package, Dimensions FROM Texture2D"},
        {"query": "SELECT package FROM Texture2D WHERE Dimensions.x > 64"},
    ],
)
@pytest.mark.slow
def test_a_finding_whose_values_change_is_new(project, rule, options):
    project.asset("/Game/T", tags={"Dimensions": "4096x4096"})
    project.configure(rule(**options))
    project.open().check(rewrite_baseline="update")
    project.asset("/Game/T", tags={"Dimensions": "4096x4096", "Other": "1"}, engine="5.3")
    project.configure(rule(**options | {"message": "Reworded"}))
    assert project.open().check().passed

    project.asset("/Game/T", tags={"Dimensions": "8192x8192"})

    assert not project.open().check().passed


def test_lines_of_the_first_format_hold_and_gain_their_values(old):
    header = "# Findings that `ueindex check` accepts: rule, package and key, between tabs."
    old.write("ueindex-baseline.txt", f"{header}\n{LINES[0]}\nsize\t/Game/Props/T_Big\n")
    assert old.open().check().passed
    assert "--prune-baseline" in old.notices

    old.open().check(rewrite_baseline="prune")

    assert lines(old) == LINES


def test_a_rewrite_keeps_comments_order_and_line_ends(old):
    mine = ["# Until the beta", LINES[1], "", "# Ask Art", LINES[0], "size\t/Game/Gone", "# End"]
    file = old.write("ueindex-baseline.txt", "\r\n".join(mine))
    old.asset("/Game/Props/T_Big", tags={"Dimensions": "8192x8192"})
    old.asset("/Game/A", tags={"Dimensions": "4096x4096"})

    old.open().check(rewrite_baseline="update")

    assert file.read_bytes().decode().split("\r\n")[1:] == [
        "size\t/Game/A\ttested: dimensions.x = 4096",
        "# Until the beta",
        LINES[1].replace("4096", "8192"),
        *mine[2:5],
        "# End",
        "",
    ]


def test_a_tested_path_is_not_written_out(project, rule):
    project.asset("/Game/T", tags={"Source": "C:/Users/someone/T.png"})
    project.configure(rule(require="Source = ''"))

    project.open().check(rewrite_baseline="update")

    assert "someone" not in lines(project)[0]
    assert project.open().check().passed


@pytest.mark.parametrize(
    "ending",
    [
        "HAVING sum(Dimensions.x) > 2 * 1024",
        "GROUP BY ALL HAVING count(*) > 0 AND max(Dimensions.x) NOT BETWEEN 1 AND 9 ORDER BY 1;",
    ],
)
@pytest.mark.slow
def test_a_total_that_grows_is_new_though_its_row_does_not_show_it(old, rule, ending):
    old.configure(rule(query=f"SELECT '/Game/Props' AS package FROM Texture2D {ending}"))
    old.open().check(rewrite_baseline="update")
    assert old.open().check().passed

    old.asset("/Game/Props/T_More", tags={"Dimensions": "64x64"})

    assert [each.message for each in old.open().check().each()] == ["Fails r"]


@pytest.mark.parametrize(
    "columns",
    [
        "package, value AS key",
        "package, value AS graph, 'unknown' AS outcome",
        "value AS package",
        "NULL AS package, value AS message",
        "package, value AS source",
    ],
)
@pytest.mark.parametrize("path", ["C:/Users/ann/x.png", "/home/ann/x", "D:\\Work\\ann\\x.png"])
def test_no_user_name_reaches_a_baseline(project, rule, columns, path):
    project.asset("/Game/Home/T", tags={"Source": path})
    project.configure(rule(query=f"SELECT {columns} FROM tags WHERE key = 'Source'"))

    project.open().check(select="r", rewrite_baseline="update")

    assert "ann" not in (project.root / "ueindex-baseline.txt").read_text()
    assert project.open().check(select="r").passed


def test_a_line_that_holds_a_user_name_matches_and_loses_it(project, rule):
    project.asset("/Game/Home/T", tags={"Source": "C:/Users/ann/x.png"})
    project.configure(rule(query="SELECT package, value AS key FROM tags WHERE key = 'Source'"))
    file = project.write("ueindex-baseline.txt", "r\t/Game/Home/T\tc:/users/Ann/x.png\n")
    assert project.open().check().passed
    project.open().check(rewrite_baseline="prune")
    assert file.read_text().splitlines()[1].startswith("r\t/Game/Home/T\t#")

    project.asset("/Game/Home/T", tags={"Source": "C:/Users/bob/x.png"})

    assert not project.open().check().passed


@pytest.mark.parametrize("key", ["value", "path", "object || value"])
def test_a_column_of_any_collation_may_be_the_key(project, rule, key):
    project.asset("/Game/DA", "DataAsset", properties={"Source": "C:/Users/ann/x.png"})
    query = f"SELECT package, {key} AS key FROM properties WHERE value LIKE 'C:/%'"
    project.configure(rule(query=query))

    assert project.open().check(rewrite_baseline="update").counts.baselined == 1
