"""Whatever breaks the whole check also fails the check of the change, and nothing else does."""

import json
import shutil

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from projects import Project
from repositories import Repo, needs_git, plain_git  # noqa: F401
from ueparse.builder import TableText

pytestmark = needs_git
CONFIG = """
[check]
enable = ["hard-cycle", "missing-string-table-key"]
severity = { hard-cycle = "error" }
fail_on = "error"
exclude = ["/Game/Vendor"]
include = "Rules/*.toml"

[[rule]]
id = "size"
class = "Texture2D"
require = "Dimensions.x <= 2048"

[[rule]]
id = "used-size"
paths = "/Game/M_User"
require = '''NOT EXISTS (FROM dependencies d JOIN Texture2D t ON t.package = d.target
                        WHERE d.package = this.package AND t.Dimensions.x > 1024)'''

[[rule]]
id = "damage"
paths = "/Game/BP_Child"
require = "Damage <= 20"

[[rule]]
id = "weapons"
class = "DataAsset"
require = "name LIKE 'DA%'"

[[rule]]
id = "orphan"
paths = "/Game/T_Used"
query = "SELECT package FROM packages WHERE package NOT IN (SELECT target FROM dependencies)"

[[rule]]
id = "advice"
severity = "warning"
paths = "/Game/M_Old"
require = "false"
"""
REDIRECT = '[CoreRedirects]\n+PackageRedirects=(OldName="/Game/Old",NewName="/Game/T_Used")\n'
HEADER = "UCLASS()\nclass GAME_API UGun : public UObject\n{\n\tGENERATED_BODY()\n};\n"


def texture(package, size):
    return lambda project: project.asset(package, tags={"Dimensions": f"{size}x{size}"})


def blueprint(package, parent, **defaults):
    def write(project):
        with project.package(package) as builder:
            builder.add_blueprint(parent, defaults=defaults)

    return write


def edit(file, old, new):
    def change(project):
        if (path := project.root / file).exists():
            path.write_text(path.read_text().replace(old, new))

    return change


def remove(file):
    def change(project):
        path = project.root / file
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    return change


def string_table(key):
    def write(project):
        with project.package("/Game/ST") as builder:
            builder.add_string_table("N", {key: "Text"})

    return write


def grow_cycle(project):
    project.asset("/Game/C_B", "Material", hard=["/Game/C_C"])


CHANGES = {
    "rule": edit("ueindex.toml", "<= 2048", "<= 32"),
    "fail_on": edit("ueindex.toml", 'fail_on = "error"', 'fail_on = "warning"'),
    "exclude": edit("ueindex.toml", "/Game/Vendor", "/Game/Nothing"),
    "exception": remove("Rules/exceptions.toml"),
    "baseline": edit("ueindex-baseline.txt", "size\t", "# size\t"),
    "baselined worse": texture("/Game/T_Accepted", 8192),
    "engine": edit("Game.uproject", "5.4", "5.0"),
    "plugin disabled": edit("Game.uproject", "true", "false"),
    "plugin without content": edit("Plugins/Tools/Tools.uplugin", "true", "false"),
    "plugin emptied": remove("Plugins/Tools/Content"),
    "redirect": edit("Config/DefaultEngine.ini", "+Package", ";Package"),
    "redirect's section": edit("Config/DefaultEngine.ini", "[CoreRedirects]", "[Other]"),
    "redirects cleared": lambda project: project.write(
        "Config/Windows/WindowsEngine.ini", "[CoreRedirects]\n!PackageRedirects=ClearArray"
    ),
    "parent": blueprint("/Game/BP_Parent", "/Script/Engine.Actor", Damage=50.0),
    "header": edit("Source/Game/Gun.h", "UObject", "UDataAsset"),
    "subquery's target": texture("/Game/T_Used", 2048),
    "last user": lambda project: project.asset("/Game/M_User", "Material"),
    "string": string_table("Other"),
    "cycle": grow_cycle,
    "deletion": remove("Content/T_Used.uasset"),
    "damage": lambda project: project.write("Content/T_Spare.uasset", b"broken"),
    "harmless save": texture("/Game/T_Spare", 128),
    "harmless asset": texture("/Game/T_New", 64),
    "harmless rewording": edit("ueindex.toml", 'id = "advice"', 'id = "advice"\nmessage = "Hm"'),
    "harmless setting": edit("Config/DefaultEngine.ini", "[Core", "[A]\nB=1\n[Core"),
}
BREAKS = {
    "size": ["rule", "exclude", "exception", "baseline", "baselined worse", "damage"],
    "advice": ["fail_on"],
    "newer-engine": ["engine"],
    "missing-reference": [
        name for name in CHANGES if name.startswith(("plugin", "redirect", "del"))
    ],
    "damage": ["parent"],
    "weapons": ["header"],
    "used-size": ["subquery's target"],
    "hard-cycle": ["cycle"],
    "orphan": ["last user"],
    "missing-string-table-key": ["string"],
}
"""The rule that each change breaks on its own. One rule runs in a fraction of the time of all."""


@pytest.fixture(scope="module")
def passing(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("gate") / "Game")
    plugins = [{"Name": "Tools", "Enabled": True}]
    project.write("Game.uproject", json.dumps({"EngineAssociation": "5.4", "Plugins": plugins}))
    project.configure(CONFIG)
    project.write("Rules/none.toml", "")
    project.write(
        "Rules/exceptions.toml",
        '[[exception]]\nrules = "size"\npaths = "/Game/T_Free"\nreason = "x"',
    )
    project.write("Config/DefaultEngine.ini", REDIRECT), project.write("Source/Game/Gun.h", HEADER)
    for name in ("/Game/T_Used", "/Game/T_Spare", "/Tools/T_Tool"):
        texture(name, 64)(project)
    for name in ("/Game/T_Accepted", "/Game/T_Free", "/Game/Vendor/T_Big"):
        texture(name, 4096)(project)
    project.asset("/Game/M_User", "Material", hard=["/Game/T_Used", "/Tools/T_Tool"])
    project.asset("/Game/M_Old", "Material", hard=["/Game/Old"])
    string_table("Key")(project)
    prompt = {"Prompt": TableText("/Game/ST.ST", "Key")}
    project.asset("/Game/DA_Text", "DataAsset", soft=["/Game/ST"], properties=prompt)
    project.asset("/Game/Gun", "/Script/Game.Gun")
    for name, target in ("AB", "BA", "CA"):
        project.asset(f"/Game/C_{name}", "Material", hard=[f"/Game/C_{target}"])
    blueprint("/Game/BP_Parent", "/Script/Engine.Actor", Damage=10.0)(project)
    blueprint("/Game/BP_Child", "/Game/BP_Parent.BP_Parent_C")(project)
    project.open().check(select=["size", "hard-cycle"], rewrite_baseline="update")
    assert project.open().check().passed
    Repo(project.root).commit()
    return project


def each_alone(test):
    for name in CHANGES:
        test = example([name])(test)
    return test


@settings(max_examples=8, phases=[Phase.explicit, Phase.generate])  # shrinking takes minutes
@given(st.lists(st.sampled_from(sorted(CHANGES)), min_size=2, max_size=4, unique=True))
@each_alone
@pytest.mark.slow
def test_the_gates_agree_with_the_whole_check(passing, names):
    git = Repo(passing.root, create=False)
    git("reset", "-q", "--hard")
    for name in names:
        CHANGES[name](passing)
    git("add", "-A")

    select = [rule for rule, causes in BREAKS.items() if len(names) == 1 and names[0] in causes]
    whole = passing.open().check(select=select)
    verdict = whole.passed
    if failing := {each.rule for each in whole.each() if whole.fails(each.severity)}:
        select = select or sorted(failing - {"unreadable"})

    assert len(names) > 1 or verdict == names[0].startswith("harmless")
    for gate in ({"staged": True}, {"since": "HEAD"}):
        assert passing.open().check(select=select, **gate).passed == verdict
    changed = git("diff", "--cached", "--name-status", "--no-renames").split("\n")
    actions = {line[2:]: {"A": "add", "D": "delete", "M": "edit"}[line[0]] for line in changed}
    lists = [
        list(actions),
        [f"//depot/Game/{file}#1 - {action} change 1 (binary)" for file, action in actions.items()],
        [file.partition("/")[0] for file in actions],
    ]
    for listed in lists:
        if not verdict:
            assert not passing.open().check(select=select, listed=listed).passed
