"""A reference is satisfied only by content that the engine would mount."""

import json

import pytest

import ueindex
from corpus import needs_corpus
from projects import rows
from ueparse.builder import PackageBuilder

MISSING = "SELECT package, target, cause FROM missing_references"


def entries(**states):
    return [{"Name": name, "Enabled": state} for name, state in states.items()]


def uproject(project, **states):
    project.write("Game.uproject", json.dumps({"Plugins": entries(**states)}))


def plugin(project, folder, *uses, **descriptor):
    """With one asset, T."""
    name = folder.rpartition("/")[2]
    descriptor = {"FileVersion": 3, "CanContainContent": True} | descriptor
    project.write(f"{folder}/{name}.uplugin", json.dumps(descriptor))
    builder = PackageBuilder(f"/{name}/T")
    builder.add_asset("Texture2D")
    for target in uses:
        builder.add_hard_reference(target)
    builder.write(project.root / folder / "Content/T.uasset")


def causes(project):
    return {target: cause for _, target, cause in project.rows(MISSING)}


@pytest.mark.parametrize(
    "text",
    [
        '{"Plugins": [{"Name": "Guns", "Enabled": false},]}',
        '{"Plugins": [{"Name": "Guns", "Enabled": False,\r\n},\r\n],\r\n}',
        '{"plugins": [{"NAME": "guns", "enabled": "False"}], "Category": Null}',
        '{"Plugins": [{"Name": "Guns"}, {"Name": "Guns", "Enabled": true}]}',
        '{"Description": "a\tb\n\\", True,]", "Plugins": [{"Name": "Guns", "Enabled": FALSE}]}',
        '{"Description": "é", "Plugins": [{"Name": "Guns", "Enabled": 0}]}'.encode("cp1252"),
        '{"Plugins": [{"Name": "Guns", "Enabled": false},]}'.encode("utf-16"),
    ],
)
def test_a_descriptor_is_read_as_leniently_as_the_engine_does(project, text):
    plugin(project, "Plugins/Guns"), project.write("Game.uproject", text)

    assert [(p.name, p.is_enabled) for p in project.open().project.plugins] == [("Guns", False)]


@pytest.mark.parametrize("file", ["Game.uproject", "Plugins/Guns/Guns.uplugin"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"A": 1,\n,}', "not JSON"),
        ('{"A": [1,],\n"B" 2}', "not JSON .*line 2"),
        ('{"Plugins": [,]}', "not JSON"),
        ('{"A": 1 // why\n}', "not JSON"),
        ('{"A": NaN}', "not JSON"),
        ("", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
        ("[]", "one JSON object"),
        ('{"Plugins": ["Guns"]}', "a list of entries"),
        ('{\n<<<<<<< HEAD\n"A": 1\n=======\n>>>>>>> b\n}', "merge conflict"),
    ],
)
def test_a_descriptor_that_does_not_parse_is_refused(project, file, text, message):
    project.write(file, text)

    with pytest.raises(ueindex.ProjectError, match=f"{file.rpartition('/')[2]}: .*{message}"):
        project.open()


def test_plugins_of_platforms_and_restricted_folders_are_the_projects(project):
    homes = ["Platforms/PS5/Plugins/A", "restricted/NoRedist/plugins/Group/B"]
    homes.append("Restricted/NotForLicensees/Platforms/PS5/Plugins/C")
    for home in homes:
        plugin(project, home)
    project.asset("/Game/M", hard=["/A/T", "/B/T", "/C/T", "/C/Gone"])

    assert causes(project) == {"/C/Gone": None}
    assert {ueindex.open(project.root / home).project.name for home in homes} == {"Game"}


def test_only_a_plugin_that_loads_satisfies_a_reference(project):
    plugin(project, "Plugins/On", Plugins=entries(Needed=True, Overruled=True, Idle=False))
    plugin(project, "Plugins/Needed", EnabledByDefault=False, Plugins=entries(Deep=True))
    plugin(project, "Plugins/Off", Plugins=entries(Idle=True))
    for name in ("Deep", "Idle", "Chosen", "ByTarget"):
        plugin(project, f"Plugins/{name}", EnabledByDefault=False)
    plugin(project, "Plugins/Overruled"), plugin(project, "Plugins/On/Extras/Inner")
    plugin(project, "Plugins/Code", CanContainContent=False)
    plugin(project, "Plugins/Silent"), project.write("Plugins/Silent/Silent.uplugin", "{}")
    project.write("Plugins/Emptied/Emptied.uplugin", '{"CanContainContent": true}')
    for name in ("Mode", "OldMode"):
        plugin(project, f"Plugins/GameFeatures/{name}", EnabledByDefault=False, ExplicitlyLoaded=1)
    uproject(project, Off=False, Overruled=False, OldMode=False, Chosen=1, Inner=1, Emptied=1)
    project.configure("[mounts]\nByTarget = true")
    names = [plugin.name for plugin in project.open().project.plugins]
    project.asset("/Game/M", hard=[f"/{name}/T" for name in names])

    assert causes(project) == {
        "/Off/T": "the plugin Off is disabled",
        "/Idle/T": "the plugin Idle is disabled",
        "/OldMode/T": "the plugin OldMode is disabled",
        "/Code/T": "Code.uplugin does not set CanContainContent",
        "/Silent/T": "Silent.uplugin does not set CanContainContent",
        "/Inner/T": "the engine does not find the plugin Inner inside On",
        "/Emptied/T": "the plugin Emptied has no Content folder",
    }
    assert project.rows("SELECT count(*) FROM Texture2D") == [(len(names),)]
    statuses = dict(rows(project.open().refs("M").rows.select(["package", "status"])))
    assert (statuses["/On/T"], statuses["/Off/T"]) == ("ok", "not loaded")
    messages = project.open().check().findings["message"].to_pylist()
    assert "Needs /Off/T, which is missing: the plugin Off is disabled" in messages


def test_content_that_does_not_load_lacks_only_what_has_no_file(project):
    plugin(project, "Plugins/A", "/B/T", "/B/Gone", "/Vendor/T", "/Game/M", EnabledByDefault=False)
    plugin(project, "Plugins/B", EnabledByDefault=False), project.asset("/Game/M")

    assert list(causes(project)) == ["/B/Gone"]


def test_a_folder_inside_a_plugin_is_searched_if_the_project_names_it(project):
    plugin(project, "Plugins/Kit"), plugin(project, "Plugins/Kit/More/Inner")
    plugin(project, "Plugins/Kit/Templates/Kit")
    project.write("Plugins/Kit/Templates/Kit/Kit.uplugin", "{PLACEHOLDER}")
    project.write("Game.uproject", '{"AdditionalPluginDirectories": ["Plugins/Kit/More"]}')
    project.asset("/Game/M", hard=["/Inner/T", "/Kit/T"])

    assert causes(project) == {}


def test_a_mount_that_nothing_accounts_for_is_missing(project):
    plugin(project, "Plugins/Kit", Plugins=entries(Needed=True))
    uproject(project, Bought=True, Paper2D=False)
    project.configure("[mounts]\n'/Studio/' = true")
    known = ["Engine", "Temp", "niagara", "Bought", "Needed", "STUDIO"]
    project.asset("/Game/M", hard=[f"/{name}/T" for name in (*known, "Paper2D")], soft=["/Gone/T"])

    found = causes(project)

    assert list(found) == ["/Gone/T", "/Paper2D/T"]
    assert found["/Gone/T"].startswith("no plugin Gone is in the project")
    statuses = dict(rows(project.open().refs("M").rows.select(["package", "status"])))
    assert (statuses["/Gone/T"], statuses["/Bought/T"]) == ("missing", "not indexed")


def test_a_lone_plugin_cannot_know_game_but_a_project_does(project):
    uses = "/Game/T", "/Needed/T", "/Other/T", "/Kit/Gone"
    plugin(project, "../Kit", *uses, EnabledByDefault=False, Plugins=entries(Needed=True))
    lone = ueindex.open(project.root.parent / "Kit").sql(MISSING)
    assert lone["target"].to_pylist() == ["/Kit/Gone", "/Other/T"]

    plugin(project, "Plugins/Kit", "/Game/T"), (project.root / "Content").rmdir()
    assert causes(project) == {"/Game/T": "the project has no Content folder"}


@needs_corpus
@pytest.mark.parametrize("name", ["gas-documentation", "als-refactored", "elementus"])
def test_real_projects_lack_no_mount(corpus, name):
    assert rows(corpus(name).sql(f"{MISSING} WHERE cause IS NOT NULL")) == []


def test_an_export_lacks_the_same_references_as_its_project(project, tmp_path):
    plugin(project, "Plugins/Off"), uproject(project, Off=False, Bought=True)
    project.asset("/Game/M", hard=["/Off/T", "/Bought/T", "/Gone/T"])

    exported = rows(ueindex.open(project.open().export(tmp_path / "out")).sql(MISSING))

    assert exported == project.rows(MISSING)
    assert [target for _, target, _ in exported] == ["/Gone/T", "/Off/T"]
