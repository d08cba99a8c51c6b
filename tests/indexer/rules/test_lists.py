"""Lists of files, as Perforce prints them, and what is assumed without an earlier state."""

import pytest

from ueindex import UeindexError
from ueindex.changes.perforce import Line, entries
from ueparse.builder import Ref

A, B = "//depot/Game/Content/A - add.uasset", "//depot/Game/Content/B.uasset"
DESCRIBE = f"""Change 12 by kim@desk on 2026/01/02 10:00:00 *pending*

\tFix Content/Other.uasset and /Game/Other
\t{B}#1 delete

Affected files ...

... {A}#3 edit

Differences ...

==== {A}#3 (binary+l) ====
> Content/Other.uasset"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{A}#3 - edit change 12 (binary+l)", {A: "modified"}),
        (f"{A}#3 - move/delete default change (binary) *locked*", {A: "deleted"}),
        (f"{A} - delete change 12 by kim@desk", {A: "deleted"}),
        (f"{A} - move/add default change (binary+l)", {A: "added"}),
        (f"info: {A}#1 - add change 12 (binary)\nexit: 0", {A: "added"}),
        (f"info1: {A}#1 branch", {A: "added"}),
        (f"{A}#1 - moved from {B}#4", {A: "added", B: "deleted"}),
        (f"... {A}#1 moved from {B}#4", {A: "added", B: "deleted"}),
        (f"... {A}#1 move/add\n... ... moved from {B}#1,#4", {A: "added", B: "deleted"}),
        (f"... depotFile {A}\n... rev 3\n... action delete\n... desc On {B}\n{B}", {A: "deleted"}),
        (f"... depotFile0 {A}\n... action0 edit\n... depotFile1 {B}", {A: "modified", B: None}),
        (f"Description:\n\tOn {B}\n\nFiles:\n\t{A}\t# delete", {A: "deleted"}),
        (f"{A}#1 - unshelved, opened for delete", {A: "deleted"}),
        (f"{A}#2 - sync/delete from {B}#2", {A: "deleted"}),
        (f"Content/A - add.uasset - reconcile to edit {A}#1", {A: "modified"}),
        (f"Content/B.uasset - submit change 12 to delete {B}#3", {B: "deleted"}),
        (DESCRIBE, {A: "modified"}),
        ("\n".join(f"info: {line}" for line in DESCRIBE.split("\n")), {A: "modified"}),
        (f"{A}\n{B}@12", {A: None, B: None}),
        (f"{B}#none", {B: "deleted"}),
        (f"{B}#1 - branch/sync from {A}#1,#2", {B: "added"}),
        (f"{B}#2 - deleted as C:\\ws\\B.uasset", {B: "deleted"}),
        (f"{B}#1 - edit change 3 (binary+l) by kim@desk *exclusive*", {B: "modified"}),
        (f"{B}#1 - opened for edit\n... {B} - also opened by kim@desk", {B: "modified"}),
        ("//d/v1.0 - old/B.uasset#1 - edit", {"//d/v1.0 - old/B.uasset": "modified"}),
        (f"Change 3 on 2026/01/02 by kim@desk 'Fix'\n{B}#1 - edit", {B: "modified"}),
        (f"Change:\t12\nClient:\tdesk\nJobs:\n\tjob1\t# Fix\nFiles:\n\t{B}\t# add", {B: "added"}),
        (DESCRIBE.replace("\tFix", "\terror: it\n\texit: 1\n\tFiles:\n\tFix"), {A: "modified"}),
        (
            f"... time 1\n... desc Fix\nerror: it\n... depotFile0 {B}\n... status pending\n"
            f"... depotFile0 {A}\n... action0 edit",
            {A: "modified"},
        ),
        (f"... depotFile {B}\n... headAction move/delete\n... haveRev 1", {B: "deleted"}),
        (f"... depotFile {B}\n... headAction delete\n... action add", {B: "added"}),
        (f"info1: depotFile {B}\ninfo1: action edit\ninfo2: otherAction0 delete", {B: "modified"}),
        (f"... depotFile {A}\n... movedFile {B}\n... action move/add", {A: "added", B: "deleted"}),
        (f"... Change 1\n... Description Fix\n{A}\n... Files0 {B}", {B: None}),
        (
            "//depot/a%40b.uasset#2 - updating /home/kim/a@b.uasset",
            {"//depot/a@b.uasset": "modified"},
        ),
    ],
)
def test_each_form_of_p4_gives_its_files_and_actions(text, expected):
    assert list(entries(text.split("\n"))) == [Line(*pair) for pair in expected.items()]


@pytest.fixture
def index(project, monkeypatch):
    project.asset("/Game/T", tags={"Dimensions": "64x64"})
    project.asset("/Game/M", "Material", hard=["/Game/T"])
    project.asset("/Game/M_Old", "Material", hard=["/Game/Gone"])
    monkeypatch.chdir(project.root)
    return project.open()


def failing(result):
    return sorted(each.package.removeprefix("/Game/") for each in result.each())


def test_an_action_outweighs_the_disk(index):
    assert failing(index.check(listed=["//depot/Game/Content/T.uasset#3 - delete"])) == ["M"]
    with pytest.raises(UeindexError, match="no such file"):
        index.check(listed=["//depot/Game/Content/Far/T.uasset#3 - edit change 1 (binary)"])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Nothing",
        "File(s) not opened on this client.",
        "//depot/Game/... - file(s) not opened on this client.",
        "Perforce client error:\n\tConnect to server failed; check $P4PORT.\n"
        "\tTCP connect to perforce:1666 failed.\n\tconnect: 10.0.0.1:1666: Connection refused",
        "error: Your session has expired, please login again.\nexit: 1",
        "You don't have permission for this operation.",
        "User kim doesn't exist.",
    ],
)
def test_a_list_without_files_is_refused_unless_allowed(index, text):
    with pytest.raises(UeindexError, match="--allow-empty"):
        index.check(listed=text.split("\n"))
    assert index.check(listed=text.split("\n"), allow_empty=True).passed


@pytest.mark.parametrize("step", [1, -1])
def test_a_move_that_changes_only_letter_case_deletes_nothing(index, step):
    lines = ["//d/Content/M_Old.uasset#1 - move/add", "//d/Content/m_old.uasset#1 - move/delete"]

    assert failing(index.check(listed=lines[::step])) == ["M_Old"]


@pytest.mark.parametrize(
    "file", ["Config/DefaultEngine.ini", "ueindex.toml", "Plugins/A/A.uplugin", "Source/Game/A.h"]
)
def test_an_edit_of_a_setting_that_is_not_there_is_refused(project, index, file):
    project.write("Source/Game/B.h", "")

    with pytest.raises(UeindexError, match="no such file"):
        index.check(listed=[f"//depot/Game/{file}#2 - edit"])


def test_the_engines_source_in_a_list_need_not_be_there(project, index):
    project.write("Source/Runtime/B.h", "")

    assert index.check(listed=["//depot/Engine/Source/Runtime/A.h#2 - edit"]).passed


@pytest.mark.parametrize(
    "line", ["M\tueindex.toml", "README.md ueindex.toml", "M  Source/A.h", "1,ueindex-baseline.txt"]
)
def test_a_setting_among_other_text_is_not_passed_over(project, index, line):
    for file in ("ueindex.toml", "Source/A.h", "ueindex-baseline.txt"):
        project.write(file, "")

    with pytest.raises(UeindexError, match="with nothing around it"):
        index.check(listed=[line])


@pytest.mark.parametrize("is_in_project", [True, False])
def test_a_deleted_plugin_may_have_enabled_another(project, index, is_in_project):
    project.asset("/Game/M_Gun", "Material", hard=["/Guns/T"])
    if is_in_project:
        project.asset("/Guns/T")
        project.write("Plugins/Guns/Guns.uplugin", '{"CanContainContent":1,"EnabledByDefault":0}')

    assert "M_Gun" in failing(index.check(listed=["//d/Game/Plugins/Kit/Kit.uplugin#1 - delete"]))


@pytest.mark.parametrize(
    "error",
    [
        "exit: 1",
        "Request too large (over 1000); see 'p4 help maxresults'.",
        "//depo/Game/Content/M.uasset - must refer to client 'desk'.",
        "//depot/Game/Content/M.uasset - no permission for operation on file(s).",
    ],
)
def test_a_list_that_p4_broke_off_is_refused(index, error):
    with pytest.raises(UeindexError, match="may lack files"):
        index.check(listed=["info: //depot/Game/Content/T.uasset#1 - edit", error])


def test_a_byte_of_a_code_page_matters_only_in_a_package(project, index, cli):
    line = b"//depot/Game/Content/T.uasset#1 - edit\n//depot/Game/Docs/caf\xe9.txt#1 - add\n"
    assert cli("check", "--files-from", project.write("list", line)).returncode == 0

    done = cli("check", "--files-from", project.write("list", b"Content/caf\xe9.uasset"))

    assert (done.returncode, "UTF-8" in done.stderr) == (2, True)


def test_an_old_fault_is_one_that_is_there_without_the_listed_files(project, index):
    result = index.check(listed=["Content/T.uasset", "Source/Game/Hero.h"])

    assert (result.passed, result.old) == (True, 1)
    assert "elsewhere for old" in project.notices


@pytest.mark.parametrize("file", ["ueindex.toml", "Game.uproject", "Config/DefaultEngine.ini"])
def test_every_fault_is_new_when_settings_were_edited(project, index, file):
    project.configure(""), project.write("Config/DefaultEngine.ini", "")

    assert failing(index.check(listed=[f"//depot/Game/{file}#2 - edit"])) == ["M_Old"]
    assert f"what {file} held before" in project.notices


@pytest.mark.parametrize("test", ["NOT EXISTS ({} < 128)", "EXISTS ({} >= 128)"])
def test_a_rule_that_looks_at_a_listed_package_reports_it(project, index, rule, test):
    require = test.format("FROM Texture2D t WHERE t.Dimensions.x")
    project.configure(rule(paths="/Game/M", require=require))

    assert failing(index.check(listed=["Content/T.uasset"])) == ["M"]


def test_a_value_that_a_listed_parent_no_longer_gives_is_missed(project, index, rule):
    with project.package("/Game/BP_Parent") as builder:
        builder.add_blueprint()
    with project.package("/Game/BP_Child") as builder:
        builder.add_blueprint("/Game/BP_Parent.BP_Parent_C")
    project.asset("/Game/DA", "DataAsset", properties={"Damage": 1.0})
    project.configure(rule(paths="/Game/BP_Child", require="coalesce(Damage, 0) > 0"))

    assert failing(index.check(listed=["Content/BP_Parent.uasset"])) == ["BP_Child"]


@pytest.mark.slow
def test_so_is_one_that_a_listed_material_no_longer_gives(project, index, rule):
    project.asset("/Game/M_Base", "Material")
    project.asset(
        "/Game/MI", "MaterialInstanceConstant", properties={"Parent": Ref("/Game/M_Base.M_Base")}
    )
    require = "coalesce(Parameter.Wet, 0) > 0"
    project.configure(rule(class_="MaterialInstance", require=require))

    assert failing(index.check(listed=["Content/M_Base.uasset"])) == ["MI"]
    assert index.check(listed=["Content/T.uasset"]).passed


@pytest.mark.parametrize(
    "require", ["coalesce(Ammo, 0) > 0", "coalesce(is_a(class, 'DataAsset'), false)"]
)
def test_so_is_one_that_listed_source_no_longer_gives(project, index, rule, require):
    project.write("Source/Game/Gun.h", "UCLASS() class UGun : public UObject {};")
    project.asset("/Game/Gun", "/Script/Game.Gun")
    project.asset("/Game/DA", "DataAsset", properties={"Ammo": 1})
    project.configure(rule(paths="/Game/Gun", require=require))

    assert failing(index.check(listed=["Source/Game/Gun.h"])) == ["Gun"]
    # Any package may have shown what the class derives from.
    assert index.check(listed=["Content/T.uasset"]).passed == ("is_a" not in require)


def test_a_query_of_one_class_keeps_its_old_faults_old(project, index, rule):
    project.configure(rule(query="SELECT package FROM Texture2D WHERE Dimensions.x > 1"))

    result = index.check(listed=["Content/M.uasset"], select="r")

    assert (result.passed, result.old) == (True, 1)


def test_a_table_may_compare_packages_though_the_query_does_not(project, index, rule):
    project.asset("/Game/Moved", "/Script/CoreUObject.ObjectRedirector")
    project.configure(rule(query="SELECT package FROM redirectors WHERE referencer IS NULL"))

    assert failing(index.check(listed=["Content/M.uasset"], select="r")) == ["Moved"]


@pytest.mark.parametrize("file", ["Content/DT_Tags.uasset", "Source/Game/Tags.mm"])
def test_a_tag_that_a_listed_file_no_longer_declares_is_missed(project, index, file):
    project.write("Source/Game/Tags.mm", ""), project.asset("/Game/DT_Tags", "DataTable")
    with project.package("/Game/BP") as builder:
        call = builder.add_blueprint().event_graph().call("AddTag")
        call.takes("Tag", "struct /Script/GameplayTags.GameplayTag", '(TagName="Hurt")')

    assert failing(index.check(listed=[file], select="gameplay")) == ["BP"]
    assert index.check(listed=["//d/Content/T.uasset#1 - add"], select="gameplay").passed


def test_a_finding_that_the_baseline_has_with_other_values_is_new(project, index):
    for name, targets in {"A": "BC", "B": "A", "C": "A"}.items():
        project.asset(f"/Game/{name}", hard=[f"/Game/{target}" for target in targets])
    index.check(select="hard-cycle", rewrite_baseline="update")
    project.asset("/Game/C")

    assert failing(index.check(listed=["Content/C.uasset"], select="hard-cycle")) == ["A", "B"]


def test_a_deleted_file_counts_as_rules_if_the_config_would_include_it(project, index):
    project.configure('[check]\ninclude = "Rules/*"'), project.write("Rules/kept", "")

    assert failing(index.check(listed=["//depot/Game/Rules/let-off.cfg#1 - delete"])) == ["M_Old"]
    assert index.check(listed=["//depot/Game/Tools/pyproject.toml#1 - delete"]).passed


T = "//depot/Game/Content/T.uasset"


@pytest.mark.parametrize(
    "text",
    [
        f"info: {T} - can't delete exclusive file already opened",
        f"{T}#1 - is opened and not being changed",
        f"{T}#1 - edit change 1 (binary) and then some",
        f"... {T} - must resolve {T}@=12 before submitting",
        f"warning: {T} - file(s) not in client view.",
        "//depot/Game/Config/DefaultEngine.ini - can't edit exclusive file already opened",
        "Can't clobber writable file /work/Game/Content/T.uasset",
        "Can't clobber writable file C:\\work\\Game\\Config\\DefaultEngine.ini",
        "D  Game/Content/T.uasset",
        f'{{"depotFile":"{T}","action":"delete"}}',
        f"... depotFile {T}\n... action undo",
        f"... depotFile {T}\n... action edit\n... unresolved",
        f"... depotFile {T}\n... headAction edit\n... headRev 3\n... haveRev 2",
        f"... depotFile {T}\n... rev0 2\n... action0 delete",
        "//depot/Game/Content/T?r.uasset#1 - delete",
        "//depot/Game/Content/T\u00c3\u00bcr.uasset#1 - delete",
        "//depot/Game/Content/T\u251c\u255dr.uasset#1 - delete",
        "//depot/Game/Config/T?r.ini#1 - delete",
        "//Guns/main/Guns.uplugin#1 - delete",
        "//Settings/main/DefaultEngine.ini#1 - delete",
        "//Art/main/Props/T.uasset#1 - delete",
    ],
)
def test_a_line_that_is_not_wholly_understood_is_refused(index, text):
    for others in ([], ["Content/T.uasset"]):
        with pytest.raises(UeindexError):
            index.check(listed=[*others, *text.split("\n")], allow_empty=True)


def test_words_beside_files_are_refused_and_other_files_are_not(index):
    others = ["LICENSE", "Docs/Read me.txt", "//depot/Tools/run it#1 - delete", "Docs/T?r.txt"]
    assert index.check(listed=["Content/T.uasset", *others]).passed

    with pytest.raises(UeindexError, match="Librarian checkout failed"):
        index.check(listed=["Content/T.uasset", "Librarian checkout failed."])


@pytest.mark.parametrize(
    "client", [None, "//ws/Plugins/Guns/Content", "D:\\ws\\Plugins\\Guns\\Content", "{}"]
)
def test_a_delete_in_a_stream_that_is_mapped_to_a_plugin(project, index, client):
    project.asset("/Game/M_Gun", "Material", hard=["/Guns/T_Gun"])
    file = project.asset("/Guns/T_Gun")
    lines = ["... depotFile //Guns/main/Content/T_Gun.uasset", "... action delete"]
    if client:
        lines.insert(1, f"... clientFile {client.format(file.parent)}/T_Gun.uasset")
    else:
        with pytest.raises(UeindexError, match="may also be Plugins/Guns"):
            index.check(listed=lines)
        file.unlink()

    assert failing(index.check(listed=lines)) == ["M_Gun"]


def test_an_edit_that_may_be_of_either_of_two_files_is_of_both(project, index):
    project.asset("/Guns/T", hard=["/Game/Gone"])

    assert failing(index.check(listed=["//Guns/main/Content/T.uasset#1 - edit"])) == ["/Guns/T"]
    assert index.check(listed=[f"{T}#1 - edit"]).passed


@pytest.mark.parametrize("folder", ["Config", "Plugins/Guns/", "Plugins/Gone", "Rules", "."])
def test_a_folder_of_settings_may_have_held_anything(project, index, folder):
    project.configure('[check]\ninclude = "Rules/*.toml"'), project.write("Rules/a.toml", "")
    project.write("Config/DefaultEngine.ini", ""), project.asset("/Guns/T")

    assert failing(index.check(listed=[folder])) == ["M_Old"]


def test_a_folder_of_content_answers_for_the_files_that_it_lost(project, index):
    project.asset("/Game/M_Art", "Material", hard=["/Game/Art/T_Gone"])
    project.asset("/Game/Art/T_Kept")

    assert failing(index.check(["Content/Art"])) == failing(index.check(["/Game/Art"])) == ["M_Art"]


def test_a_map_covers_its_actors(project, index):
    project.asset("/Game/L", "World")
    with project.package("/Game/__ExternalActors__/L/0/AA/X") as builder:
        builder.add_external_actor("/Game/L", "PointLight", "P")
        builder.add_hard_reference("/Game/Gone")

    assert failing(index.check(["/Game/L"])) == ["__ExternalActors__/L/0/AA/X"]


def test_old_faults_of_the_rules_on_one_header_stay_old(project, index):
    project.asset("/Game/T_Newer", engine="5.5", soft=["/Game/Gone"])
    project.asset("/Game/Twin"), project.asset("/Game/Twin", "World")

    result = index.check(listed=["Content/T.uasset"], fail_on="note")

    assert (result.passed, result.old) == (True, 5)


@pytest.mark.parametrize(
    ("query", "is_old"),
    [
        ("SELECT package, count(*) AS n FROM dependencies GROUP BY package", True),
        ("WITH a AS (FROM assets) SELECT package FROM a ANTI JOIN tags USING (package)", True),
        ("SELECT d.package FROM dependencies d JOIN assets a ON a.package = d.package", True),
        ("SELECT package FROM packages WHERE package NOT IN (SELECT package FROM tags)", False),
        ("SELECT target AS package FROM dependencies GROUP BY ALL HAVING count(*) < 2", False),
        ("SELECT package FROM packages QUALIFY count(*) OVER () < 9", False),
        ("SELECT package FROM packages ORDER BY package LIMIT 2", False),
        ("SELECT min(package) AS package FROM packages", False),
        ("SELECT package FROM packages ANTI JOIN tags USING (package), assets a(p)", False),
        ("SELECT package FROM packages ANTI JOIN blueprints USING (package)", False),
    ],
)
def test_only_a_query_of_one_package_at_a_time_has_old_faults(project, index, rule, query, is_old):
    project.configure(rule(query=query))

    result = index.check(listed=["Content/T.uasset"], select="r")

    assert (result.old > 0, set(failing(result)) <= {"T"}) == (is_old, is_old)


def test_a_rule_that_a_listed_file_may_have_switched_off_has_no_old_faults(project, index, rule):
    project.configure(rule(paths="/Game/M", require="false", unless="FROM tags WHERE key = 'Off'"))

    assert failing(index.check(listed=["Content/T.uasset"], select="r")) == ["M"]
