import pytest

import ueindex
from corpus import SHARED, needs_corpus
from projects import rows
from ueparse.builder import Ref, SoftRef

ENEMY = "/Game/BP_Enemy.BP_Enemy_C"


@pytest.fixture
def dungeon():
    return ueindex.open(SHARED / "samples/dungeon")


@needs_corpus
def test_real_rpcs(dungeon):
    assert rows(dungeon.sql("SELECT event, runs_on, reliable FROM blueprint_rpcs")) == [
        ("Server_Interact", "server", False),
        ("Client_OnStateChanged", "client", True),
        ("GenerateDungeon", "server", True),
        ("Server_RestartPlayer", "server", True),
        ("Server_Spectate", "server", True),
        ("UnloadDungeon", "server", True),
    ]


@needs_corpus
def test_real_casts_and_variables_are_those_that_the_whole_graphs_have(dungeon):
    other = "{0} LIKE '/Game/%\\_C' ESCAPE '\\' AND NOT starts_with({0}, package || '.')"
    whole = f"""SELECT package, node_id, node FROM blueprint_nodes
                WHERE kind = 'cast' AND {other.format("owner")} UNION ALL
                SELECT package, NULL, variable FROM blueprint_variables
                WHERE category IN ('object', 'class', 'interface') AND {other.format("type")}"""
    chosen = """SELECT package, node_id, name FROM blueprint_references
                WHERE kind IN ('cast', 'variable')"""

    assert set(rows(dungeon.sql(chosen))) == set(rows(dungeon.sql(whole)))
    query = "SELECT DISTINCT bytes FROM blueprint_references WHERE name = 'Cast to BP_MyCharacter'"
    assert rows(dungeon.sql(query)) == [(dungeon.size("BP_MyCharacter").bytes,)]


def test_only_hard_references_to_other_blueprints_count(project, blueprint):
    with blueprint("BP_Enemy"):
        pass
    with blueprint(defaults={"Spawned": Ref(ENEMY), "Later": SoftRef(ENEMY)}) as built:
        built.variable("Foe", f"object {ENEMY}")
        built.variable("ByName", f"name{{class {ENEMY}}}")
        built.variable("Soft", f"softobject {ENEMY}")
        for target in (ENEMY, "/Game/BP_Gone.BP_Gone_C", "/Script/Engine.Pawn"):
            built.event_graph(f"To{len(target)}").cast(target)
    size = project.file("/Game/BP_Enemy").stat().st_size

    assert project.rows("SELECT kind, name, bytes FROM blueprint_references ORDER BY ALL") == [
        ("cast", "Cast to BP_Enemy", size),
        ("cast", "Cast to BP_Gone", None),
        ("default value", "Spawned", size),
        ("variable", "ByName", size),
        ("variable", "Foe", size),
    ]


def test_reliable_rpcs_under_tick(project, blueprint, found):
    project.write(
        "Source/Game/Base.h",
        """UCLASS() class GAME_API ABase : public AActor {
            UFUNCTION(BlueprintCallable, Server, Reliable, meta=(A="b;")) void Native(int A);
            UFUNCTION(Server, Unreliable, Category="Reliable") void Loose();
        };""",
    )
    with blueprint("BP_Base") as built:
        graph = built.event_graph()
        graph.custom_event("Fire", "server", reliable=True)
        graph.custom_event("Aim", "multicast")
        graph.custom_event("Local", reliable=True)
        graph.event("ReceiveBeginPlay").then(graph.call("Fire"))
    with blueprint(parent="BP_Base") as built:
        graph = built.event_graph()
        graph.event("Fire", "/Game/BP_Base.BP_Base_C")
        last = graph.event()
        for name in ("Fire", "Aim", "Local"):
            last = last.then(graph.call(name))
        for name in ("Native", "Loose"):
            last = last.then(graph.call(name, "/Script/Game.Base"))

    assert found("tick-reliable-rpc") == ["BP_A Fire", "BP_A Native"]
    assert project.rows("SELECT event, runs_on, reliable FROM blueprint_rpcs") == [
        ("Aim", "multicast", False),
        ("Fire", "server", True),
    ]
