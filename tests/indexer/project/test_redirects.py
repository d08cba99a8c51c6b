"""Which lines of which files are redirects, by the engine's rules."""

import pytest

from ueindex.project import find_project
from ueindex.project.redirects import Redirect, Renames, redirects_in_ini

ENGINE = "Config/DefaultEngine.ini"
A, B = (f'PackageRedirects=(OldName="/Game/{name}",NewName="/Game/New")' for name in "AB")


def declared(project, files):
    project.write("Plugins/Kit/Kit.uplugin", "{}")
    for file, text in files.items():
        project.write(file, text)
    return list(redirects_in_ini(find_project(project.root)))


def old_names(project, files):
    return "".join(redirect.old.removeprefix("/Game/") for redirect in declared(project, files))


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        (ENGINE, True),
        ("config/defaultgame.INI", True),
        ("Config/Windows/WindowsEngine.ini", True),
        ("Config/DefaultKit.ini", True),
        ("Plugins/Kit/Config/DefaultKit.ini", True),
        ("Plugins/Kit/Config/BaseKit.ini", True),
        ("Plugins/Kit/Config/Engine.ini", True),
        ("Config/DefaultEngine - Copy.ini", False),
        ("Config/Backup/DefaultEngine.ini", False),
        ("Config/Redirects.ini", False),
        ("Config/Android/AndroidEngine.ini", False),
        ("Plugins/Kit/Config/DefaultOther.ini", False),
    ],
)
def test_only_files_that_the_editor_loads_count(project, file, counts):
    assert old_names(project, {file: f"[CoreRedirects]\n+{A}"}) == "A" * counts


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        (f"+{A}\n.{B}\n+{A}", "AB"),
        (f"+{A}\n+{A}\n+{B}\n-{A}", "B"),
        (f".{A}\n.{A}\n-{A}", "A"),
        (f"-{A}\n+{A}", "A"),
        (f"+{A}\n!PackageRedirects=ClearArray\n+{B}", "B"),
        (f"+{A}\n!ClassRedirects=ClearArray", "A"),
        (f"{A}\n{B}", "B"),
        (f";+{A}\n  +{B}  \n[Other]\n+{A}", "B"),
        (f"+{A}\n[Other]\n-{A}\n[coreredirects]\n+{B}", "AB"),
        ("+" + A.replace(",", ", \\\n  "), "A"),
        ("+" + A.replace("(", "{(\n").replace(")", "\n)}"), "A"),
        ("+" + A.replace("/A", "/A..."), ""),
    ],
)
def test_lines_add_remove_and_replace(project, lines, left):
    assert old_names(project, {ENGINE: f"[CoreRedirects]\n{lines}"}) == left


def test_a_line_removes_only_from_its_own_config(project):
    files = {
        ENGINE: f"[CoreRedirects]\n+{A}\n+{B}",
        "Config/DefaultGame.ini": f"[CoreRedirects]\n-{A}",
        "Plugins/Kit/Config/Engine.ini": f"[CoreRedirects]\n-{B}",
    }
    assert old_names(project, files) == "A"


def test_a_disabled_plugin_redirects_nothing(project):
    files = {
        "Game.uproject": '{"Plugins": [{"Name": "Kit", "Enabled": false}]}',
        "Plugins/Kit/Config/DefaultKit.ini": f"[CoreRedirects]\n+{A}",
    }
    assert declared(project, files) == []


def test_the_old_forms_are_read_in_their_own_section(project):
    lines = """
        +ActiveGameNameRedirects=(OldGameName="TP_Blank",NewGameName="/Script/Game")
        +ActiveClassRedirects=(OldClassName="Gun",NewClassName="Weapon",InstanceOnly="true")
        +ActivePluginRedirects=(OldPluginName="Old",NewPluginName="Kit")
        +TaggedPropertyRedirects=(ClassName="Weapon",OldPropertyName="A",NewPropertyName="B")
        +EnumRedirects=(EnumName="EKind",OldEnumEntry="X",NewEnumEntry="Y")"""

    assert declared(project, {ENGINE: f"[Other]{lines}"}) == []
    assert declared(project, {ENGINE: f"[/Script/Engine.Engine]{lines}"}) == [
        Redirect("/Script/TP_Blank", "/Script/Game"),
        Redirect("Gun", "Weapon", "class", is_instance_only=True),
        Redirect(".../Old/...", "/Kit/"),
        Redirect("Weapon.A", "B", "property"),
        Redirect("EKind", "EKind", "enum", (("X", "Y"),)),
    ]


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("gun", "Weapon", "/Script/Game.Weapon"),
        ("Gun", "/Script/Arms.Weapon", "/Script/Arms.Weapon"),
        ("/Script/Other.Gun", "Weapon", None),
        ("...un", "ear", "/Script/Game.Gear"),
        ("/Script/Game....", "/Script/Arms.", "/Script/Arms.Gun"),
        ("un...", "ear", None),
        ("Gun", "", ""),
    ],
)
def test_a_name_matches_by_the_parts_that_the_redirect_gives(old, new, result):
    assert Renames([Redirect(old, new, "class")]).apply("/Script/Game.Gun") == result
