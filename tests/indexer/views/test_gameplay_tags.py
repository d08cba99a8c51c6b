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

    assert project.rows("SELECT * EXCLUDE (problem) FROM gameplay_tags") == [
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
