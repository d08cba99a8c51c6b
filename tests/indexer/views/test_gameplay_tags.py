import io

import pytest

import ueindex
from corpus import SHARED, needs_corpus
from projects import LFS_POINTER, rows
from ueparse.builder import Name

SETTINGS = "[/Script/GameplayTags.GameplayTagsSettings]\n"
INI = "Config/DefaultGameplayTags.ini"


def use(project, *tags):
    with project.package("/Game/BP_User") as package:
        graph = package.add_blueprint().event_graph()
        for tag in tags:
            struct = "struct /Script/GameplayTags.GameplayTag"
            graph.call("AddTag").takes("Tag", struct, f'(TagName="{tag}")')


def findings(project):
    found = project.open().check(select=["undeclared-gameplay-tag"]).each()
    return [(f.key, f.outcome) for f in found if f.rule == "undeclared-gameplay-tag"]


@needs_corpus
def test_real_config_with_tags_that_only_pins_hold(corpus):
    index = corpus("gas-documentation")
    query = "SELECT declared_in, users, is_used FROM gameplay_tags WHERE tag = ?"

    assert rows(index.sql(query, ["ability.sprint"])) == [(f"{INI}:20", 2, True)]
    assert rows(index.sql(query, ["Ability.Jump"])) == [(f"{INI}:13", 0, None)]  # C++ is absent
    assert rows(index.sql(query, ["Activation.Fail.IsDead"])) == [(f"{INI}:23", 1, True)]
    uses = "SELECT package FROM gameplay_tag_uses WHERE tag = 'Cooldown.Skill.Ability5'"
    assert ("/Game/GASDocumentation/UI/UI_HUD",) in rows(index.sql(uses))


@needs_corpus
def test_a_real_tag_table():
    query = "SELECT declared_in FROM gameplay_tags WHERE tag = 'Container.ResourceSource'"

    assert rows(ueindex.open(SHARED / "samples/rts").sql(query)) == [
        ("/RealTimeStrategy/Data/DT_RTSGameplayTags",)
    ]


@needs_corpus
def test_without_the_source_of_a_module_no_tag_is_called_undeclared(corpus):
    query = "SELECT DISTINCT is_declared, problem FROM gameplay_tags"

    assert rows(corpus("als-refactored").sql(query)) == [
        (None, "the C++ source of ALS is not here")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_parents_redirects_and_letter_case(project, encoding):
    config = """+GameplayTagList=(Tag="State.Hurt.Badly",DevComment="Tag=No")
        +GameplayTagList=(Tag="State.Idle")
        ;+GameplayTagList=(Tag="Typo")
        +GameplayTagRedirects=(OldTagName="Old",NewTagName="State.Hurt.Badly")
        +GameplayTagRedirects=(OldTagName="Lost",NewTagName="Gone")"""
    project.write(INI, (SETTINGS + config).replace("\n", "\r\n").encode(encoding))
    use(project, "state.hurt", "Old", "Lost", "Typo")

    assert project.rows("SELECT * EXCLUDE (problem, used_in_code) FROM gameplay_tags") == [
        ("Lost", None, 1, False, True, "Gone"),
        ("Old", f"{INI}:2", 1, True, True, "State.Hurt.Badly"),
        ("State", f"{INI}:2", 0, True, True, None),
        ("State.Hurt", f"{INI}:2", 1, True, True, None),
        ("State.Hurt.Badly", f"{INI}:2", 0, True, True, None),
        ("State.Idle", f"{INI}:3", 0, True, False, None),
        ("Typo", None, 1, False, True, None),
    ]
    assert findings(project) == [("Lost", "failed"), ("Typo", "failed")]


def test_tags_of_cpp(project):
    use(project)
    project.write(
        "Source/Game/Tags.cpp",
        """UE_DEFINE_GAMEPLAY_TAG(Tags::A, "A")
        UE_DEFINE_GAMEPLAY_TAG_COMMENT(B,
            FName{TEXTVIEW("B")}, "Comment");
        // UE_DEFINE_GAMEPLAY_TAG(No, "No")
        C = Manager.AddNativeGameplayTag(FName(TEXT("C")), FString("Comment"));
        AddTag(D, "D", "Comment");
        FGameplayTag::RequestGameplayTag(FName("Asked"));""",
    )
    place = "Source/Game/Tags.cpp"

    assert project.rows("SELECT tag, declared_in, users, is_used FROM gameplay_tags") == [
        ("A", f"{place}:1", 0, None),
        ("Asked", None, 1, True),
        ("B", f"{place}:2", 0, None),
        ("C", f"{place}:5", 0, None),
        ("D", f"{place}:6", 0, None),
    ]


def test_a_table_declares_tags_once_it_is_listed_and_while_it_can_be_read(project):
    with project.package("/Game/DT") as package:
        package.add_data_table(
            "/Script/GameplayTags.GameplayTagTableRow", {"R": {"Tag": Name("A")}}
        )
    use(project, "A")
    assert findings(project) == [("A", "failed")]

    project.write(INI, f"{SETTINGS}+GameplayTagTableList=/Game/DT.DT")
    assert findings(project) == []

    project.file("/Game/DT").write_text(LFS_POINTER)
    assert findings(project) == [("A", "unknown")]


def test_tags_of_the_engines_plugins_and_their_parents_are_not_called_undeclared(project):
    use(project, "Input.Gamepad", "Input.Jump", "InputMode.Menu", "Mover", "Movers")

    assert dict(findings(project)) == {
        **dict.fromkeys(("Input.Gamepad", "InputMode.Menu", "Mover"), "unknown"),
        **dict.fromkeys(("Input.Jump", "Movers"), "failed"),
    }


def test_a_tag_is_unused_only_if_nothing_can_be_using_it(project):
    use(project)
    project.write(INI, SETTINGS + "".join(f'+GameplayTagList=(Tag="A.{n}")\n' for n in "BC"))
    project.write("Source/G/G.cpp", 'const FName B("A.B"); FGameplayTag::RequestGameplayTag(B);')
    query = "SELECT is_used, problem FROM gameplay_tags WHERE tag LIKE 'A.%'"
    assert project.rows(query) == [(True, None), (False, None)]

    project.write("Content/BP_Far.uasset", LFS_POINTER)
    assert project.rows(query) == [(True, None), (None, "the tags of 1 package cannot be read")]


LIST = (
    '[/Script/GameplayTags.GameplayTagsList]\nGameplayTagList=(Tag="A")\nGameplayTagList=(Tag="B")'
)
RESTRICTED = (
    '[/Script/GameplayTags.RestrictedGameplayTagsList]\nRestrictedGameplayTagList=(Tag="A")'
)
ADD = SETTINGS + '+GameplayTagList=(Tag="A")\n'
DEFINE = 'UE_DEFINE_GAMEPLAY_TAG(A, "A")'
CODE, KIT = "Source/Game/Tags.cpp", "Plugins/Kit/Config/Tags/Kit.ini"
SEARCH = "Manager.AddTagIniSearchPath(Folder);"


@pytest.mark.parametrize(
    ("files", "is_declared"),
    [
        ({"Config/Tags/Deep/Any.ini": LIST}, True),
        (
            {
                "Config/Tags/R.ini": RESTRICTED,
                INI: SETTINGS + '+RestrictedConfigFiles=(RestrictedConfigName="R.ini")',
            },
            True,
        ),
        ({KIT: LIST, "Plugins/Kit/Source/Kit.cpp": SEARCH}, True),
        ({KIT: LIST, "Plugins/Kit/Kit.uplugin": '{"BuiltInInitialFeatureState": "Active"}'}, True),
        ({CODE: f"#if 0\n#if A\n#endif\n#else\n{DEFINE}\n#endif"}, True),
        ({CODE: f"/*\n#if 0\n*/\n#if 0 || WITH_EDITOR\n{DEFINE}\n#endif"}, True),
        ({KIT: LIST, CODE: SEARCH}, None),
        ({KIT: LIST}, False),
        ({"Config/Tags/R.ini": RESTRICTED}, False),
        ({"Config/Tags/Any.ini": ADD}, False),
        ({"Config/DefaultGameplayTags - Copy.ini": ADD, "Config/DefaultGame.ini": ADD}, False),
        ({"Plugins/Kit/Config/DefaultGameplayTags.ini": ADD}, False),
        ({INI: LIST}, False),
        ({INI: ADD + '-GameplayTagList=(Tag="A")'}, False),
        ({INI: ADD + "ImportTagsFromConfig=False", "Config/Tags/Any.ini": LIST}, False),
        (
            {CODE: f"# if (false) // old\r\n#ifdef A\r\n#else\r\n{DEFINE}\r\n#endif\r\n#endif"},
            False,
        ),
        ({CODE: f"#if 1\n#elif A\n{DEFINE}\n#endif"}, False),
    ],
)
def test_only_what_the_engine_reads_declares_a_tag(project, files, is_declared):
    use(project, "A")
    for file, text in ({"Plugins/Kit/Kit.uplugin": "{}"} | files).items():
        project.write(file, text)

    assert project.rows("SELECT is_declared FROM gameplay_tags WHERE tag = 'A'") == [(is_declared,)]


@pytest.mark.slow
def test_a_tag_that_only_code_requests_is_a_finding_at_its_line(project):
    use(project)
    request = 'FGameplayTag::RequestGameplayTag(TEXT("Asked"));'
    project.write(CODE, f"#if 0\n{request}\n#endif\n{request}")
    index, out = project.open(), io.StringIO()

    index.write_findings(index.check(select="gameplay"), out, "github")

    assert out.getvalue().startswith(f"::error file={CODE},line=4,title=undeclared-gameplay-tag::")
    index.check(select="gameplay", rewrite_baseline="update")
    project.write(CODE, request)
    assert index.check(select="gameplay").passed


def test_refs_finds_a_tag_that_only_a_pin_holds(project):
    use(project, "Door.Locked")

    assert project.open().refs(tag="Door").rows["package"].to_pylist() == ["/Game/BP_User"]
