"""Checking only what changed, and who changed it."""

import os
import shutil
import sys

import pytest

from projects import LFS_POINTER, Project
from repositories import Repo, needs_git, plain_git  # noqa: F401
from ueindex import UeindexError

pytestmark = needs_git
BIG, SMALL = {"Dimensions": "4096x4096"}, {"Dimensions": "64x64"}


@pytest.fixture
def git(project, rule, monkeypatch):
    project.configure(rule("size", class_="Texture2D", require="Dimensions.x <= 2048"))
    project.asset("/Game/T_Old", tags=BIG)
    project.asset("/Game/Art/T_Used", tags=SMALL)
    project.asset("/Tools/T_Tool", tags=SMALL)
    project.asset("/Game/M_User", "Material", hard=["/Game/Art/T_Used", "/Tools/T_Tool"])
    repo = Repo(project.root)
    repo.commit("Founder")
    monkeypatch.chdir(project.root)
    return repo


def told(result):
    return [(each.rule, each.package.rpartition("/")[2]) for each in result.each()]


@pytest.mark.parametrize(
    ("staged", "on_disk", "findings"),
    [(BIG, SMALL, [("size", "T_New")]), (SMALL, BIG, []), (BIG, None, [("size", "T_New")])],
)
@pytest.mark.slow
def test_what_is_staged_is_judged(project, git, staged, on_disk, findings):
    file = project.asset("/Game/T_New", tags=staged)
    git("add", file)
    project.asset("/Game/T_New", tags=on_disk) if on_disk else file.unlink()

    assert told(project.open().check(staged=True)) == findings


@pytest.mark.parametrize("ignored", ["", "T_Local.uasset"])
@pytest.mark.slow
def test_a_reference_to_what_is_not_committed_is_caught(project, git, ignored):
    project.write(".gitignore", ignored)
    project.asset("/Game/T_Local", tags=SMALL)
    git("add", project.asset("/Game/M_New", "Material", hard=["/Game/T_Local"]))

    assert told(project.open().check(staged=True)) == [("missing-reference", "M_New")]


@pytest.mark.parametrize(
    "targets",
    [
        ["/Game/Nested/Deep/T_Local"],
        ["/Game/Ü [1]/T_Local", "/Tools/T_Local"],
        [f"/Game/Many/F{n}/{'Deep/' * (n % 3)}T_Local" for n in range(150)],
    ],
    ids=["another repository", "odd names", "many folders"],
)
@pytest.mark.slow
def test_what_is_not_committed_is_found_wherever_it_lies(project, git, targets):
    for target in targets:
        project.asset(target, tags=SMALL)
    git("init", "Content/Nested")
    git("add", project.asset("/Game/M_New", "Material", hard=[*targets, "/Game/Art/T_Used"]))

    assert [each.key for each in project.open().check(staged=True).each()] == sorted(targets)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("name", [b"Icon\r", b"a\nb", b"a\tb", b'a"b', b"caf\xe9"])
def test_any_name_may_be_tracked_beside_the_assets(project, git, name):
    project.write(f"Content/{os.fsdecode(name)}", "")
    git.commit()
    project.asset("/Game/T_Local", tags=SMALL)
    git("add", project.asset("/Game/M_New", "Material", hard=["/Game/T_Local"]))

    assert told(project.open().check(staged=True)) == [("missing-reference", "M_New")]


def test_a_commit_may_leave_nothing_tracked(project, git):
    git("rm", "-r", "--cached", ".")

    result = project.open().check(staged=True)

    assert (result.passed, result.packages) == (True, 4)


@pytest.mark.parametrize(
    "removal",
    [["--cached", "Content/Art"], ["Content/Art"], ["Plugins"], ["Plugins/Tools/Content"]],
)
def test_deleting_what_is_in_use_is_caught(project, git, removal):
    git("rm", "-r", *removal)

    assert told(project.open().check(staged=True)) == [("missing-reference", "M_User")]


@pytest.mark.slow
def test_a_deletion_cannot_be_cleared_beside_an_unreadable_package(project, git):
    project.write("Content/M_Pointer.uasset", LFS_POINTER)
    git.commit()
    git("add", project.asset("/Game/T_New", tags=SMALL))
    assert project.open().check(staged=True).passed

    git("rm", "Content/T_Old.uasset")

    assert project.open().check(staged=True).exit_code == 2


def test_a_commit_without_assets_needs_no_index(project, git):
    git("add", project.write("notes.txt", "Hello"))
    index = project.open()

    assert index.check(staged=True).passed
    assert not index.path.exists()


def test_a_commit_that_breaks_the_config_is_stopped(project, git, rule):
    git("add", project.configure(rule(requier="true")))

    with pytest.raises(UeindexError, match="Did you mean require"):
        project.open().check(staged=True)


@pytest.mark.slow
def test_a_baseline_counts_as_it_is_staged(project, git):
    project.open().check(rewrite_baseline="update")
    git.commit()
    git("add", project.asset("/Game/T_New", tags=BIG))
    project.open().check(staged=True, rewrite_baseline="update")
    assert told(project.open().check(staged=True)) == [("size", "T_New")]

    git("add", "ueindex-baseline.txt")

    assert project.open().check(staged=True).passed


def test_what_is_staged_needs_no_package_on_disk(project, git):
    git("add", project.asset("/Game/T_New", tags=BIG))
    for file in project.root.rglob("*.uasset"):
        file.unlink()

    assert told(project.open().check(staged=True)) == [("size", "T_New")]


def test_a_stale_index_does_not_hide_the_change(project, git):
    project.open().scan()
    git("add", project.asset("/Game/Art/T_Used", tags=BIG))

    assert told(project.open(refresh=False).check(staged=True)) == [("size", "T_Used")]


def test_since_covers_the_branch_and_the_working_tree(project, git):
    git("switch", "-c", "work")
    project.asset("/Game/T_Branch", tags=BIG)
    git.commit()
    git("switch", "main")
    project.asset("/Game/T_Old", tags=BIG | {"SRGB": "True"})
    git.commit()
    git("switch", "work")
    project.asset("/Game/T_Untracked", tags=BIG)

    assert told(project.open().check(since="main")) == [
        ("size", "T_Branch"),
        ("size", "T_Untracked"),
    ]


@pytest.mark.slow
def test_a_list_names_files_in_many_ways(project, git):
    project.asset("/Game/Décor/T_Big", tags=BIG)
    index = project.open()
    for line in [
        "Content/Décor/T_Big.uasset",
        " .\\content\\décor\\t_big.UASSET ",
        '"Content/D\\303\\251cor/T_Big.uasset"',
        f'"{project.root}/Content/Décor/T_Big.uasset"',
        "Games/Game/Content/Décor/T_Big.uasset",
        "//depot/Game/Content/Décor/T_Big.uasset#3 - edit change 12 (binary+l)",
        "/Game/Décor/T_Big.T_Big",
        "/Script/Engine.Texture2D'/Game/Décor/T_Big.T_Big'",
        "Texture2D'\"/Game/Décor/T_Big.T_Big\"'",
        "/game/décor/t_big",
        "Content/Décor",
    ]:
        result = index.check(listed=["Source/Gone.cpp", "", line], select=["size"])
        assert (line, told(result)) == (line, [("size", "T_Big")])


def test_an_absent_file_is_a_deletion_or_a_slip(project, git):
    project.file("/Game/Art/T_Used").unlink()
    index, in_use = project.open(), [("missing-reference", "M_User")]

    assert told(index.check(["Content/Art/T_Used.uasset"])) == in_use
    shutil.rmtree(project.root / ".git", onerror=lambda *_: None)
    assert told(index.check(listed=["Content/Art/T_Used.uasset"])) == in_use
    for slip in ("Content/T_Odl.uasset", "Contnet", "/Game/T_Odl", "Other/T_Old.uasset"):
        with pytest.raises(UeindexError, match=slip):
            index.check([slip])
    with pytest.raises(UeindexError, match="one path at a time"):
        index.check(listed=["M\tContent/T_Old.uasset"])


def test_findings_can_name_the_last_committer(project, git):
    project.asset("/Game/T_New", tags=BIG)
    git.commit("Newcomer")

    result = project.open().check(committers=True)

    assert [each.committer for each in result.each()] == ["Newcomer", "Founder"]


@pytest.mark.slow
def test_a_rule_restricts_who_may_change_a_folder(project, git, rule, monkeypatch):
    def authors(**options):
        return [each.key for each in project.open().check(select=["r"], **options).each()]

    project.configure(rule(paths="/Game/Art/*", committers=["founder"]))
    start = git.commit("Founder")
    for author, size in [("Intern", BIG), ("Founder", SMALL | {"SRGB": "True"})]:
        project.asset("/Game/Art/T_Used", tags=size)
        project.asset(f"/Game/T_{author}")
        git.commit(author)
    assert (authors(), authors(since=start)) == ([], ["Intern"])
    assert authors(listed=["Content/Art/T_Used.uasset"], author="Visitor") == ["Visitor"]

    git("rm", "Content/Art/T_Used.uasset")
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", "a@example.com")
    for author, expected in [("Intern", ["Intern"]), ("Founder", [])]:
        monkeypatch.setenv("GIT_AUTHOR_NAME", author)
        assert authors(staged=True) == expected


def test_without_git_the_author_is_unknown(project, rule, found):
    project.asset("/Game/T_A")
    project.configure(rule(committers=["Lead"]))

    assert found(project.open().check()) == {"T_A": "unknown"}


@pytest.mark.parametrize(
    "line",
    [
        "Content/T_Old.uasset Content/M_User.uasset",
        "Content/T_Old.uasset,Content/M_User.uasset",
        "R100\tGame/Content/T_Old.uasset\tGame/Content/M_User.uasset",
        "Content/*.uasset",
        "/Game/T_*",
        "//depot/Game/Content/...",
        "//depot/Game/...",
        "//depot/Game/...@12",
        "//depot/Game/Content/....uasset",
    ],
)
def test_a_line_of_several_files_is_not_taken_for_a_deleted_one(project, git, line):
    with pytest.raises(UeindexError, match="stands for several files"):
        project.open().check(listed=[line])


def test_a_package_path_among_other_text_is_not_dropped(project, git):
    with pytest.raises(UeindexError, match="with nothing around it"):
        project.open().check(listed=["Texture2D /Game/T_Old.T_Old"])


def test_a_list_may_hold_dot_files(project, git):
    lines = [".gitattributes", "//depot/Game/.p4ignore#1 - edit", "Content/T_Old.uasset"]

    assert told(project.open().check(listed=lines)) == [("size", "T_Old")]


@pytest.mark.parametrize("top", ["", "//depot/Game/"])
def test_a_deleted_plugins_file_is_not_taken_for_the_games(project, git, top):
    shutil.rmtree(project.root / "Plugins/Tools")
    lines = [f"{top}Plugins/Tools/{name}" for name in ("Tools.uplugin", "Content/T_Tool.uasset")]

    result = project.open().check(listed=lines, select="references")

    assert told(result) == [("missing-reference", "M_User")]


def test_a_total_under_a_label_is_reported_for_any_change(project, git, rule):
    project.configure(rule(query="SELECT 'total' AS package, count(*) AS n FROM packages"))

    assert told(project.open().check(["/Game/T_Old"])) == [("r", "total")]


def test_a_path_under_no_mount_is_pointed_out_among_changes(project, git, rule):
    project.configure(rule(paths=["/Art/**", "/Game/Art/**", "**/Art"], require="false"))

    project.open().check(["/Game/Art"])

    assert [m for m in project.notices.messages if "mount" in m] == [
        "In the rule r, /art/** does not start at a mount, such as /Game."
    ]


@pytest.mark.slow
def test_a_baseline_does_not_let_someone_change_a_file_again(project, git, rule):
    project.configure(rule(paths="/Game/Art", committers=["Lead"]))
    assert project.open().check(rewrite_baseline="update").passed
    git.commit("Founder")
    assert project.open().check().passed

    project.asset("/Game/Art/T_Used", tags=BIG)
    git.commit("Founder")

    assert told(project.open().check(since="HEAD~1")) == [("r", "T_Used")]


def test_a_deleted_folder_in_a_list_is_refused(project, git):
    with pytest.raises(UeindexError, match="list its files"):
        project.open().check(listed=["Content/Gone"])


@pytest.mark.parametrize("edit", [lambda file: file.write_text(""), lambda file: file.unlink()])
def test_an_unstaged_edit_to_the_rules_lets_nothing_through(project, git, edit):
    project.asset("/Game/T_New", tags=BIG)
    git("add", ".")
    edit(project.root / "ueindex.toml")

    assert told(project.open().check(staged=True)) == [("size", "T_New")]
    assert "without the changes on disk" in project.notices
    git("add", "ueindex.toml")
    assert project.open().check(staged=True).passed


def test_a_plugin_is_not_removed_past_those_who_may_change_it(project, git, rule):
    project.configure(rule("owners", paths="/Spare/**", committers="Lead"))
    project.asset("/Spare/T_Spare", tags=SMALL)
    git.commit("Lead")
    git("config", "user.name", "Artist"), git("config", "user.email", "a@example.com")
    git("rm", "-r", "Plugins/Spare")

    assert told(project.open().check(staged=True)) == [("owners", "T_Spare")]


@pytest.mark.parametrize(
    ("attributes", "findings"),
    [("* text", [("unreadable", "T_New")]), ("* text=auto eol=lf", [])],
)
def test_line_ends_that_git_converts_as_it_stages_are_caught(project, git, attributes, findings):
    project.write(".gitattributes", attributes)
    git("add", project.asset("/Game/T_New", tags={**SMALL, "Note": "one\r\ntwo"}))

    assert told(project.open().check(staged=True)) == findings


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
@pytest.mark.parametrize("link", ["Rules", "ueindex.toml"])
def test_rules_behind_a_link_are_watched(project, git, rule, link):
    project.configure('[check]\ninclude = "Rules/*.toml"')
    rules = project.write("Shared/ueindex.toml", "")
    (project.root / link).unlink(missing_ok=True)
    (project.root / link).symlink_to("Shared" if link == "Rules" else "Shared/ueindex.toml")
    git.commit()
    rules.write_text(rule(paths="/Game/M_User", require="false"))
    git("add", rules)

    for change in ({"staged": True}, {"listed": ["Shared/ueindex.toml"]}):
        assert told(project.open().check(**change)) == [("r", "M_User")]


def test_rules_in_a_submodule_are_watched(project, git, rule):
    project.configure('[check]\ninclude = "Studio/Rules/*.toml"')
    rules = project.write("Studio/Rules/all.toml", "")
    module = Repo(rules.parent)
    module.commit(), git.commit()
    rules.write_text(rule(paths="/Game/M_User", require="false"))
    module.commit(), git("add", "-A")

    for change in ({"staged": True}, {"since": "HEAD"}, {"listed": ["Studio/Rules"]}):
        assert told(project.open().check(**change)) == [("r", "M_User")]


def test_a_baseline_line_matches_however_its_accents_are_composed(project, git):
    project.asset("/Game/T_\u00c9", tags=BIG)
    project.write("ueindex-baseline.txt", "size\t/Game/T_E\u0301\nsize\t/Game/T_Old\n")

    assert project.open().check(select="size").passed


def test_a_deletion_in_another_project_needs_no_package_of_this_one(tmp_path):
    ours, other = Project(tmp_path / "Two/Ours"), Project(tmp_path / "Two/Other")
    ours.write("Content/T_Absent.uasset", LFS_POINTER)
    git, file = Repo(tmp_path / "Two"), other.asset("/Game/T")
    git.commit(), git("rm", file)

    assert ours.open().check(staged=True).passed


def test_a_class_cannot_be_removed_beside_an_unreadable_package(project, git):
    project.write("Content/BP_Pointer.uasset", LFS_POINTER)
    text = "UCLASS() class GAME_API ARifle : public AActor {};"
    project.write("Source/Game/Rifle.h", text), git.commit()
    git("add", project.write("Source/Game/Rifle.h", f"{text} // A rifle"))
    assert project.open().check(staged=True).passed

    git("add", project.write("Source/Game/Rifle.h", text.replace("Rifle", "Carbine")))

    assert project.open().check(staged=True).exit_code == 2


@pytest.mark.parametrize("target", ["/Game/T_New", "/Game/Redirected"])
def test_an_added_package_may_bring_about_a_finding_on_its_user(project, git, rule, target):
    query = "SELECT package FROM packages ANTI JOIN missing_references USING (package)"
    redirect = '[references.redirects]\n"/Game/Redirected" = "/Game/T_New"\n'
    project.configure(redirect + rule(paths="/Game/M_*", query=query))
    project.asset("/Game/M_Waiting", "Material", hard=[target]), git.commit()
    git("add", project.asset("/Game/T_New"))

    result = project.open().check(staged=True, select="r")

    assert (told(result), result.old) == ([("r", "M_Waiting")], 1)
