"""A project can be loaded from a state other than the disk."""

import pytest

from ueindex.errors import ConfigError
from ueindex.project import Overlay, load_project


def mounts(project):
    return {mount.name: mount.prefix for mount in project.mounts}


def texts(project, folder, suffix):
    files = project.files_under(folder, (suffix,))
    return {project.file_of(file): project.files.read_text(file) for file in files}


def unread():
    raise AssertionError("a package's content is not needed to find its mount")


def test_a_project_over_nothing(tmp_path):
    (tmp_path / "Config").mkdir()
    (tmp_path / "Config/OnDisk.ini").write_text("x")
    contents = {
        "Game.uproject": b'{"EngineAssociation": "5.3"}',
        "ueindex.toml": b'[mounts]\nArt = "Shared/Art"',
        "Shared/Art/T.uasset": unread,
        "Content/Deep/T.uasset": unread,
        "Plugins/Group/Guns/Guns.uplugin": lambda: b'{"CanContainContent": true}',
        "Plugins/Group/Guns/Content/T.uasset": unread,
        "Plugins/Group/Guns/config/Guns.INI": tmp_path / "Config/OnDisk.ini",
        "Platforms/PS5/Config/Sub/PS5Game.ini": "é".encode("utf-16"),
    }
    files = Overlay({tmp_path / file: content for file, content in contents.items()}, None)

    project = load_project(tmp_path, files)

    assert project.descriptor == {"EngineAssociation": "5.3"}
    assert mounts(project) == {
        "/Game": "Content/",
        "/Guns": "Plugins/Group/Guns/Content/",
        "/Art": "Shared/Art/",
    }
    assert texts(project, "Config", ".ini") == {
        "Platforms/PS5/Config/Sub/PS5Game.ini": "é",
        "Plugins/Group/Guns/config/Guns.INI": "x",
    }


def test_files_are_replaced_added_and_removed_over_the_disk(tmp_path):
    (source := tmp_path / "Source").mkdir()
    for name in ("Kept.h", "Edited.h", "Gone.h"):
        (source / name).write_text("disk")
    changes = {source / "Edited.h": b"new", source / "Gone.h": None, source / "A/New.h": b"added"}

    project = load_project(tmp_path, Overlay(changes))

    assert texts(project, "Source", ".h") == {
        "Source/Edited.h": "new",
        "Source/Kept.h": "disk",
        "Source/A/New.h": "added",
    }
    with pytest.raises(ConfigError, match=r"Gone\.h: Cannot read it"):
        project.files.read_text(source / "Gone.h")
