"""What git holds decides a check of changes, whatever the disk holds."""

import json
import os
import shutil

import pytest

from projects import Project
from repositories import Repo, needs_git, plain_git  # noqa: F401
from ueindex import UeindexError

pytestmark = needs_git
REDIRECT = '[CoreRedirects]\n+PackageRedirects=(OldName="/Game/Old",NewName="/Game/A/T_Used")\n'
FLAGS = ["--assume-unchanged", "--skip-worktree"]


@pytest.fixture
def git(project):
    project.asset("/Game/A/T_Used"), project.asset("/Game/A/T_Other")
    project.asset("/Game/B/M_User", "Material", hard=["/Game/A/T_Used", "/Tools/T_Tool"])
    project.asset("/Tools/T_Tool", hard=["/Game/A/T_Other"])
    project.write("Config/DefaultEngine.ini", "[A]\n")
    repo = Repo(project.root)
    repo.commit()
    return repo


def stage_user(project, git, *targets):
    git("add", project.asset("/Game/A/M_New", "Material", hard=targets))


def missing(project, **options):
    """The references that a check of what is staged, or of something else, finds broken."""
    result = project.open().check(**options or {"staged": True})
    assert {each.rule for each in result.each()} <= {"missing-reference"}
    return [each.key for each in result.each()]


def describe(project, **values):
    return project.write("Game.uproject", json.dumps({"EngineAssociation": "5.4"} | values))


def test_the_engine_is_the_staged_one(project, git):
    descriptor = describe(project, EngineAssociation="5.5")
    git("add", project.asset("/Game/T_New", engine="5.5"))
    assert [each.rule for each in project.open().check(staged=True).each()] == ["newer-engine"]

    git("add", descriptor)
    describe(project)

    assert project.open().check(staged=True).passed


def test_plugin_folders_are_the_staged_ones(project, git):
    descriptor = describe(project, AdditionalPluginDirectories=["Extra"])
    project.asset("/Kit/T_Kit")
    (project.root / "Extra").mkdir()
    (project.root / "Plugins/Kit").rename(project.root / "Extra/Kit")
    git("add", "Extra")
    stage_user(project, git, "/Kit/T_Kit")
    assert missing(project) == ["/Kit/T_Kit"]

    git("add", descriptor)
    describe(project)

    assert missing(project) == []


@pytest.mark.parametrize("name", ["DefaultEngine.ini", "DefaultGame.ini"])
def test_redirects_are_the_staged_ones(project, git, name):
    file = project.write(f"Config/{name}", REDIRECT)
    stage_user(project, git, "/Game/Old")
    assert missing(project) == ["/Game/Old"]
    git("add", "--intent-to-add", file)
    assert missing(project) == ["/Game/Old"]

    git("add", file)
    assert missing(project) == []
    file.unlink()
    assert missing(project) == []


def test_included_rules_are_the_staged_ones(project, git, rule):
    project.configure('[check]\ninclude = ["Rules/**/*.toml"]')
    strict = project.write("Rules/Deep/a.toml", rule(require="false"))
    project.write("Rules/b.toml", "")
    git.commit()
    stage_user(project, git)
    strict.unlink()
    project.write("Rules/c.toml", '[[exception]]\nrules = "r"\npaths = "/Game"\nreason = "Mine"')

    assert [each.package for each in project.open().check(staged=True).each()] == ["/Game/A/M_New"]


def test_a_config_that_leaves_git_excuses_nothing(project, git):
    project.configure('[check]\ndisable = ["missing-reference"]')
    git.commit()
    git("rm", "--cached", "ueindex.toml")
    stage_user(project, git, "/Game/Gone")

    assert missing(project) == ["/Game/Gone"]


def test_a_config_that_git_never_had_counts_as_on_disk(project, git, rule):
    (
        project.configure('[check]\ninclude = "mine.toml"'),
        project.write("mine.toml", rule(require="false")),
    )
    stage_user(project, git)

    assert [each.package for each in project.open().check(staged=True).each()] == ["/Game/A/M_New"]


def test_a_baseline_that_leaves_git_excuses_nothing_unless_it_is_ignored(project, git):
    stage_user(project, git, "/Game/Gone")
    project.open().check(rewrite_baseline="update")
    git.commit()
    git("rm", "--cached", "ueindex-baseline.txt")
    stage_user(project, git, "/Game/Gone", "/Game/A/T_Used")
    assert missing(project) == ["/Game/Gone"]

    project.write(".gitignore", "ueindex-baseline.txt")

    assert missing(project) == []


@pytest.mark.parametrize("folder", ["Plugins", "Plugins/Tools/Content"])
def test_a_plugin_removed_from_disk_alone_still_uses_assets(project, git, folder):
    shutil.rmtree(project.root / folder)
    git("rm", "Content/A/T_Other.uasset")

    assert missing(project) == ["/Game/A/T_Other"]


def test_a_descriptor_removed_from_disk_alone_still_mounts(project, git):
    (project.root / "Plugins/Tools/Tools.uplugin").unlink()
    git("rm", "Content/A/T_Other.uasset")

    assert missing(project) == ["/Game/A/T_Other"]


@pytest.mark.parametrize(
    "command",
    [
        "mv {0}/Tools.uplugin {0}/New.uplugin",
        "rm {0}/Tools.uplugin",
        "rm --cached {0}/Tools.uplugin",
    ],
)
def test_a_plugin_cannot_lose_a_name_that_is_in_use(project, git, command):
    git(*command.format("Plugins/Tools").split())

    assert missing(project) == ["/Tools/T_Tool"]


def test_a_plugin_that_stays_enabled_cannot_be_removed_while_in_use(project, git):
    describe(project, Plugins=[{"Name": "Tools", "Enabled": True}])
    git.commit()
    git("rm", "-r", "Plugins")

    assert missing(project) == ["/Tools/T_Tool"]


def test_a_plugin_may_move(project, git):
    git("mv", "Plugins/Tools", "Plugins/Elsewhere")

    assert missing(project) == []


def test_a_commit_of_bad_sql_alone_is_stopped(project, git, rule):
    git("add", project.write("pyproject.toml", ""))
    assert project.open().check(staged=True).passed
    assert not project.open().path.exists()
    git("add", project.configure(rule(require="false")))
    assert project.open().check(staged=True).counts.failed == 4

    git("add", project.configure(rule(require="nonsense (")))

    with pytest.raises(UeindexError, match="Bad SQL"):
        project.open().check(staged=True)


@pytest.mark.parametrize("ignores_case", ["true", "false"])
def test_a_collision_that_the_disk_cannot_show_is_caught(project, git, ignores_case):
    git("config", "core.ignorecase", ignores_case)
    blob = git("rev-parse", "HEAD:Content/A/T_Used.uasset")
    git("update-index", "--add", "--cacheinfo", f"100644,{blob},Content/A/t_used.uasset")

    assert {each.rule for each in project.open().check(staged=True).each()} == {"case-collision"}


@pytest.mark.parametrize("flag", FLAGS)
def test_a_flag_hides_no_edit_of_an_asset(project, git, flag):
    stage_user(project, git, "/Game/Gone")
    git("update-index", flag, project.asset("/Game/A/M_New", "Material"))
    flags = git("ls-files", "-v")
    assert missing(project) == ["/Game/Gone"]

    project.asset("/Game/A/M_New", "Material", hard=["/Game/Another"])

    assert missing(project, since="HEAD") == ["/Game/Another"]
    assert git("ls-files", "-v") == flags


@pytest.mark.parametrize("flag", FLAGS)
def test_a_flag_hides_no_edit_of_the_config(project, git, flag):
    project.configure("")
    git.commit()
    git("update-index", flag, "ueindex.toml")
    stage_user(project, git, "/Game/Gone")
    assert missing(project) == ["/Game/Gone"]

    project.configure('[check]\ndisable = ["missing-reference"]')

    assert missing(project) == ["/Game/Gone"]


def test_a_change_outside_a_sparse_checkout_is_judged(project, git):
    git("switch", "-c", "side")
    project.asset("/Game/B/M_New", "Material", hard=["/Game/Gone", "/Game/B/M_User"])
    git.commit()
    git("switch", "main")
    git("sparse-checkout", "set", "Content/A")
    git("merge", "--no-ff", "--no-commit", "side")

    assert missing(project) == missing(project, since="HEAD") == ["/Game/Gone"]


@pytest.mark.parametrize("name", ["T_Used", "T_Other"], ids=["in the game", "in a plugin"])
def test_a_user_outside_a_sparse_checkout_is_found(project, git, name):
    git("sparse-checkout", "set", "Content/A")
    git("rm", f"Content/A/{name}.uasset")

    assert missing(project) == missing(project, listed=[f"/Game/A/{name}"]) == [f"/Game/A/{name}"]


@pytest.mark.parametrize("rewrite", ["update", "prune"])
def test_a_sparse_checkout_loses_no_entry_of_the_baseline(project, git, rewrite):
    project.asset("/Game/B/M_Old", "Material", hard=["/Game/Gone"])
    project.open().check(rewrite_baseline="update")
    git.commit()
    git("sparse-checkout", "set", "Content/A")

    project.open().check(rewrite_baseline=rewrite)

    assert git("status", "--porcelain") == ""


@pytest.fixture
def module(project, git, tmp_path):
    """A plugin in a submodule, which the game uses."""
    plugin = Project(tmp_path / "Upstream")
    (plugin.root / "Game.uproject").rename(plugin.root / "Kit.uplugin")
    plugin.asset("/Game/T_Kit"), plugin.write(".gitignore", "Local/")
    plugin.write("Kit.uplugin", '{"CanContainContent": true}')
    plugin.write("Config/DefaultKit.ini", REDIRECT)
    Repo(plugin.root).commit()
    git("submodule", "add", plugin.root, "Plugins/Kit")
    project.asset("/Game/M_Kit", "Material", hard=["/Kit/T_Kit"])
    git.commit()
    return Repo(project.root / "Plugins/Kit", create=False)


@pytest.mark.parametrize("target", ["/Kit/Local/T_Ignored", "/Kit/T_Untracked"])
def test_a_clean_submodule_has_only_what_it_tracks(project, git, module, target):
    module("config", "status.showUntrackedFiles", "no")
    project.asset(target)
    module("restore", "Kit.uplugin")
    stage_user(project, git, target, "/Kit/T_Kit", "/Game/Old")

    assert missing(project) == [target]


def test_removing_a_submodule_that_is_in_use_is_caught(project, git, module):
    git("rm", "Plugins/Kit")

    assert missing(project) == missing(project, since="HEAD") == ["/Kit/T_Kit"]


def test_a_deletion_cannot_be_cleared_without_a_submodule(project, git, module):
    git("submodule", "deinit", "Plugins/Kit")
    stage_user(project, git)
    assert missing(project) == []

    git("rm", "Content/M_Kit.uasset")

    with pytest.raises(UeindexError, match="git submodule update --init"):
        missing(project)


@pytest.mark.skipif(os.name == "nt", reason="symlinks need a privilege on Windows")
class TestLinks:
    @pytest.fixture
    def git(self, project, tmp_path):
        (tmp_path / "Shared").mkdir()
        (project.root / "Content/L").symlink_to("../../Shared")
        project.asset("/Game/L/T_Used"), project.asset("/Game/L/T_Other")
        project.asset("/Game/M_User", "Material", hard=["/Game/L/T_Used"])
        repo = Repo(tmp_path)
        repo("add", "Shared", project.root)
        repo("commit", "-m", "Start")
        return repo

    def test_what_is_staged_behind_one_is_checked(self, project, git):
        project.asset("/Game/L/T_Other", hard=["/Game/Gone"])
        git("add", "Shared")
        assert missing(project, since="HEAD") == ["/Game/Gone"]

        project.asset("/Game/L/T_Other")

        assert missing(project) == ["/Game/Gone"]

    @pytest.mark.parametrize("path", ["Shared/T_Used.uasset", "Game/Content/L"])
    def test_a_deletion_is_caught(self, project, git, path):
        git("rm", path)

        assert missing(project) == missing(project, since="HEAD") == ["/Game/L/T_Used"]

    def test_what_is_untracked_behind_one_is_missing(self, project, git):
        project.asset("/Game/L/T_Local")
        stage_user(project, git, "/Game/L/T_Local", "/Game/L/T_Used")

        assert missing(project) == ["/Game/L/T_Local"]

    def test_an_unstaged_removal_is_refused(self, project, git):
        (project.root / "Content/L").unlink()
        stage_user(project, git)

        with pytest.raises(UeindexError, match="this link is not staged"):
            missing(project)

    @pytest.mark.parametrize("is_committed", [True, False])
    def test_outside_content_is_present(self, project, git, tmp_path_factory, is_committed):
        (link := project.root / "Content/Out").symlink_to(tmp_path_factory.mktemp("outside"))
        project.asset("/Game/Out/T_Far")
        git("add", *[link] * is_committed)
        stage_user(project, git, "/Game/Out/T_Far")

        assert missing(project) == []


def test_a_rule_reads_stored_values_of_packages_that_are_as_on_disk(project, git, rule):
    project.configure(rule(class_="StaticMesh", require="LightMapResolution <= 64"))
    project.asset("/Game/SM_Big", "StaticMesh", properties={"LightMapResolution": 512})
    git("add", ".")
    project.asset("/Game/A/T_Other", tags={"Dimensions": "8x8"})

    (finding,) = project.open().check(staged=True).each()

    assert (finding.package, finding.outcome) == ("/Game/SM_Big", "failed")
