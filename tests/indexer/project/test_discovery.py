import os

import pytest

import ueindex
from projects import rows
from ueparse.builder import PackageBuilder

needs_links = pytest.mark.skipif(os.name == "nt", reason="symlinks need a privilege on Windows")


def put(root, *files):
    for file in files:
        path = root / file
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() in (".uasset", ".umap"):
            builder = PackageBuilder("/Game/" + path.stem)
            builder.add_asset("Texture2D")
            builder.write(path)
        else:
            path.write_text("{}")


def packages(folder):
    return dict(rows(ueindex.open(folder).sql("SELECT package, file FROM packages")))


def test_plugins_at_any_depth_mount_under_their_descriptor_and_nothing_else_counts(tmp_path):
    mounted = {
        "/Game/A": "Content/A.uasset",
        "/Game/Maps/Upper": "Content/Maps/Upper.UMAP",
        "/Hook/B": "Plugins/GameFeatures/Abilities/Folder/content/B.uasset",
        "/Inner/C": "Plugins/GameFeatures/Abilities/Folder/Plugins/Inner/Content/C.uasset",
    }
    home = "Plugins/GameFeatures/Abilities/Folder"
    put(tmp_path, "G.uproject", f"{home}/Hook.uplugin", f"{home}/Plugins/Inner/Inner.uplugin")
    put(tmp_path, *mounted.values(), "Saved/Autosaves/Game/A.uasset", "Content/.svn/X.uasset")
    put(tmp_path, "Saved/Cooked/G/Content/A.uasset", "Plugins/Loose/Content/D.uasset")
    put(tmp_path, f"{home}/Saved/Copy/Copy.uplugin", f"{home}/Saved/Copy/Content/E.uasset")

    for start in ("", "G.uproject", "Content/Maps", f"{home}/content", "Saved/Cooked/G/Content"):
        assert packages(tmp_path / start) == mounted


@pytest.mark.parametrize("start", ["", "Content", "Content/Sub"])
@pytest.mark.parametrize(("marker", "mount"), [("Tools.uplugin", "/Tools"), ("notes.txt", "/Game")])
def test_a_lone_plugin_and_a_bare_content_folder(tmp_path, start, marker, mount):
    put(tmp_path, marker, "Content/Sub/A.uasset")

    assert packages(tmp_path / start) == {f"{mount}/Sub/A": "Content/Sub/A.uasset"}


def test_extra_mounts_and_plugin_folders_may_lie_outside(tmp_path):
    put(
        tmp_path,
        "G/Content/A.uasset",
        "UE/Content/B.uasset",
        "Kit/K/K.uplugin",
        "Kit/K/Content/C.uasset",
    )
    (tmp_path / "G/G.uproject").write_text('{"AdditionalPluginDirectories": ["../Kit"]}', "utf-16")
    (tmp_path / "G/ueindex.toml").write_text(
        "[Mounts]\r\n'/Engine' = '..\\UE\\Content'", "utf-8-sig"
    )

    assert packages(tmp_path / "G") == {
        "/Game/A": "Content/A.uasset",
        "/Engine/B": "../UE/Content/B.uasset",
        "/K/C": "../Kit/K/Content/C.uasset",
    }


@needs_links
def test_links_are_followed_but_never_round_a_loop(tmp_path):
    put(tmp_path, "G/G.uproject", "G/Content/A/A.uasset", "One/B.uasset", "Two/C.uasset")
    links = {"G/Content/One": "One", "One/Two": "Two", "Two/One": "One", "G/Content/A/Up": "G"}
    for link, target in {**links, "G/Plugins": "G"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)

    assert set(packages(tmp_path / "G")) == {"/Game/A/A", "/Game/One/B", "/Game/One/Two/C"}


@needs_links
def test_a_broken_link_is_an_unreadable_package(project):
    project.asset("/Game/A")
    project.file("/Game/Gone").symlink_to(project.root / "nowhere")

    assert project.open().scan().statuses == {"ok": 1, "unreadable": 1}


def test_no_project_and_no_packages_are_errors(tmp_path, project):
    with pytest.raises(ueindex.ProjectError, match="no such folder"):
        ueindex.open(tmp_path / "absent")
    with pytest.raises(ueindex.ProjectError, match="no packages"):
        project.open().scan()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[mount]\nA = 'B'", "ueindex.toml:1: Unknown section 'mount'. Did you mean mounts"),
        ("\n[mounts]\nEngine = 'nowhere'", "ueindex.toml:3: The mount 'Engine'"),
        ('[mounts]\nEngine = "C:\\Program Files"', "Write paths with /"),
        ("[mounts]\nEngine = 3", "Expected `bool . str`"),
        ("[mounts]\nFab = false", "ueindex.toml:2: Give the mount 'Fab' a folder"),
        (
            "[tags.Item]\n\nWeight = 'flaot'",
            "ueindex.toml:3: Unknown value 'flaot'. Did you mean float",
        ),
        ("[defaults.Item]\nSlots = [1]", "ueindex.toml:2: The default of 'Slots'"),
        (b"# caf\xe9", "ueindex.toml:1: This is not UTF-8"),
    ],
)
def test_a_bad_config_is_explained_with_its_place(project, text, message):
    project.asset("/Game/A")
    project.configure(text)

    with pytest.raises(ueindex.ConfigError, match=message):
        project.open().sql("SELECT 1")


@needs_links
@pytest.mark.parametrize("link", ["Content", "Content/Shared", "Plugins", "Plugins/Kit"])
def test_a_link_to_a_folder_that_is_offline_is_not_taken_as_empty(tmp_path, link):
    put(tmp_path, "G.uproject", "Mods/M/M.uplugin", "Mods/M/Content/A.uasset")
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(tmp_path / "offline")

    query = "SELECT file FROM packages WHERE status = 'unreadable'"
    assert rows(ueindex.open(tmp_path).sql(query)) == [(f"{link}/",)]


def test_plugin_folders_must_be_a_list(project):
    project.write("Game.uproject", '{"AdditionalPluginDirectories": "../Kit"}')

    with pytest.raises(ueindex.ProjectError, match="a list of paths"):
        project.open()
