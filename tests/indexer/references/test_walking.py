import pytest

import ueindex
from corpus import ENGINE_PROJECTS, needs_corpus
from projects import LFS_POINTER, rows
from ueindex import ConfigError, QueryError
from ueindex.references.naming import resolve_asset
from ueindex_cli.refs_tree import tree_lines
from ueparse.builder import PackageBuilder

ACTOR = "/Game/__ExternalActors__/L/0/AB/HASH"


def redirector(project, old, new):
    tags = {"DestinationObject": f"/Script/Engine.Texture2D'{new}.{new.rpartition('/')[2]}'"}
    project.asset(old, "/Script/CoreUObject.ObjectRedirector", tags, hard=[new])


def found(project, *arguments, columns=("package",), **options):
    return rows(project.open().refs(*arguments, **options).rows.select(columns))


def tree(project, asset, reverse=False):
    answer = project.open().refs(asset, reverse=reverse, depth=None, repeats=True)
    return list(tree_lines(*answer, reverse=reverse))


@pytest.fixture
def level(project):
    project.asset("/Game/L", "World")
    project.asset("/Game/Props/SM", "StaticMesh", hard=["/Game/Props/T"])
    project.asset("/Game/Props/T")
    with project.package(ACTOR) as builder:
        builder.add_external_actor("/Game/L", "StaticMeshActor", "Actor_1", label="Crate")
        builder.add_hard_reference("/Game/Props/SM")
    return project


def test_every_way_to_name_an_asset(level, monkeypatch):
    monkeypatch.chdir(level.root / "Content/Props")
    names = [
        *("/Game/Props/SM", "/game/props/sm.SM", "sm", "Props/SM", " SM ", "SM_C"),
        *("/Script/Engine.StaticMesh'/Game/Props/SM.SM'", "StaticMesh'\"/Game/Props/SM.SM\"'"),
        *("StaticMesh /Game/Props/SM.SM", "/All/Game/Props/SM", "/Game/Props/SM.SM:Body"),
        *("SM.uasset", "../Props/SM.uasset", "Content\\Props\\SM.UASSET", "Content/Props/SM"),
        *(f'"{level.file("/Game/Props/SM")}"',),
    ]
    expected = dict.fromkeys(names, "/Game/Props/SM")
    expected |= dict.fromkeys(["Crate", "/Game/L.L:PersistentLevel.Actor_1"], ACTOR)
    assert (
        level.open()._workspace.ask(lambda s: {n: resolve_asset(s, n) for n in expected})
        == expected
    )


def test_an_ambiguous_or_misspelt_name_lists_candidates(project):
    project.asset("/Game/A/T_Rock"), project.asset("/Game/B/T_Rock")
    for name, words in (("T_Rock", "could mean 2"), ("/Game/A/T_Rok", "Did you mean")):
        with pytest.raises(QueryError, match=f"{words}.*\n  /Game/A/T_Rock\n  /Game/B/T_Rock"):
            project.open().refs(name)


@pytest.mark.slow
def test_depth_and_filters(project):
    with project.package("/Game/A") as builder:
        builder.add_asset("Material")
        builder.add_hard_reference("/GAME/b")
        builder.add_soft_reference("/Game/B")
        builder.add_soft_reference("/Game/Gone")
        builder.add_hard_reference("/Engine/Preview", in_game=False)
    project.asset("/Game/B", hard=["/Game/A", "/Game/C"]), project.asset("/Game/C")

    assert found(project, "A", depth=None, columns=("depth", "package", "kind", "status")) == [
        (1, "/Engine/Preview", "hard", "not indexed"),
        (1, "/Game/B", "hard", "ok"),
        (1, "/Game/Gone", "soft", "missing"),
        (2, "/Game/C", "hard", "ok"),
    ]
    assert found(project, "A", hard=False) == [("/Game/B",), ("/Game/Gone",)]
    assert found(project, "A", soft=False, in_game=True) == [("/Game/B",)]
    assert found(project, "C", reverse=True, depth=2) == [("/Game/B",), ("/Game/A",)]
    assert found(project, "Gone", reverse=True) == [("/Game/A",)]
    with pytest.raises(QueryError, match="has no file here"):
        project.open().refs("Gone")
    assert ("/Script/Engine",) in found(project, "C", scripts=True)
    assert "    /Game/A  (Material, hard, expanded elsewhere)" in tree(project, "A")


def test_redirectors_are_followed(project):
    project.asset("/Game/User", soft=["/Game/Oldest"]), project.asset("/Game/New")
    redirector(project, "/Game/Oldest", "/Game/Old"), redirector(project, "/Game/Old", "/Game/New")
    redirector(project, "/Game/X", "/Game/Y"), redirector(project, "/Game/Y", "/Game/X")
    columns = ("package", "kind", "via")
    assert found(project, "User", columns=columns) == [("/Game/New", "soft", "/Game/Oldest")]
    user = [("/Game/User", "soft", "/Game/Oldest")]
    assert found(project, "New", reverse=True, hard=False, columns=columns) == user
    assert found(project, "Old", reverse=True, hard=False, columns=columns) == user
    assert project.open().why("User", "New")["package"].to_pylist() == ["/Game/User", "/Game/New"]
    assert project.rows("FROM redirectors WHERE package LIKE '/game/old%'") == [
        ("/Game/Old", "/Game/New", "/Game/Oldest"),
        ("/Game/Oldest", "/Game/Old", "/Game/User"),
    ]


INI = "Config/DefaultEngine.ini"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (INI, '+PackageRedirects=(OldName="/game/old/T",NewName="/Game/New/T")'),
        (INI, '+PackageRedirects=(OldName="/Old/", NewName="/New/", MatchSubstring=True)'),
        (
            INI,
            '+PackageRedirects=(NewName="/Game/New/",OldName="/Game/Old/...",MatchWildcard=true)',
        ),
        (
            INI,
            "[CoreRedirects]\r\n+PackageRedirects=(OldName=/Game/Old/T,NewName=/Game/New/T)".encode(
                "utf-16"
            ),
        ),
        ("ueindex.toml", '[references.redirects]\n"/Game/Old/" = "/Game/New/"'),
    ],
)
def test_package_redirects_are_followed(project, file, text):
    project.asset("/Game/User", hard=["/Game/Old/T"])
    project.asset("/Game/New/T", hard=["/Game/User"])
    project.write(file, f"[CoreRedirects]\n{text}" if text[:1] == "+" else text)
    assert found(project, "User", columns=("package", "via")) == [("/Game/New/T", "/Game/Old/T")]
    assert found(project, "/Game/Old/T", reverse=True) == [("/Game/User",)]
    assert project.rows("FROM missing_references") == []
    assert project.rows("SELECT DISTINCT size FROM hard_cycles") == [(2,)]


def test_a_redirect_to_nowhere_is_missing(project):
    project.asset("/Game/User", hard=["/Game/Old"])
    project.configure('[references.redirects]\n"/Game/Old" = "/Game/New"')
    assert project.rows("SELECT target, redirected_to FROM missing_references") == [
        ("/Game/Old", "/Game/New")
    ]
    assert found(project, "User", columns=("package", "status")) == [("/Game/New", "missing")]
    project.configure('[references.redirects]\n"Old" = "/Game/New"')
    with pytest.raises(ConfigError, match=r"ueindex\.toml:2: A redirect takes"):
        project.open().refs("User")


def test_external_actors_are_shown_by_label_under_their_map(level):
    level.asset("/Game/Menu", "DataAsset", soft=["/Game/L"])
    assert tree(level, "L") == [
        "/Game/L",
        "  Crate  (StaticMeshActor, external)",
        "    /Game/Props/SM  (StaticMesh, hard)",
        "      /Game/Props/T  (Texture2D, hard)",
    ]
    assert tree(level, "SM", reverse=True) == [
        "/Game/Props/SM",
        "  /Game/L  (map)",
        "    Crate  (StaticMeshActor, hard)",
        "    /Game/Menu  (DataAsset, soft)",
    ]
    assert found(level, "SM", reverse=True) == [("/Game/L",), (ACTOR,)]
    assert found(level, "L", reverse=True) == [("/Game/Menu",)]


def test_users_of_a_tag_or_row(project, notices):
    tag = "/Script/GameplayTags.GameplayTag"
    uses = [(tag, "Move.Jump"), (tag, "Move.Jump.High"), (tag, "Move.Jumper"), (tag, "Hop")]
    uses += [("/Game/DT.DT", "Rifle"), ("/Game/DT_Old.DT_Old", "Rifle"), ("/Game/E.E", "Rifle")]
    for number, (owner, name) in enumerate(uses):
        with project.package(f"/Game/U{number}") as builder:
            builder.add_asset("DataAsset")
            builder.add_searchable_name(owner, name)
    project.asset("/Game/DT", "DataTable"), redirector(project, "/Game/DT_Old", "/Game/DT")
    project.write(
        "Config/DefaultGameplayTags.ini",
        "[/Script/GameplayTags.GameplayTagsSettings]\n"
        '+GameplayTagRedirects=(OldTagName="Hop",NewTagName="Move.Jump")',
    )
    assert found(project, tag="move.jump", columns=("package", "via")) == [
        ("/Game/U0", None),
        ("/Game/U1", "Move.Jump.High"),
        ("/Game/U3", "Hop"),
    ]
    assert found(project, "DT", row="rifle") == [("/Game/U4",), ("/Game/U5",)]
    assert found(project, "DT", row="Rifel") == []
    assert "No package refers to the row Rifel of /Game/DT. Did you mean Rifle" in notices


def test_why_gives_the_shortest_chain_or_admits_that_it_cannot_know(project):
    project.asset("/Game/A", hard=["/Game/B"], soft=["/Game/D"])
    project.asset("/Game/B", hard=["/Game/C"]), project.asset("/Game/C", hard=["/Game/D"])
    project.asset("/Game/D")
    why = project.open().why
    assert rows(why("A", "D").select(["package", "kind"])) == [
        ("/Game/A", None),
        ("/Game/D", "soft"),
    ]
    assert [len(why("A", "D", soft=False)), len(why("D", "A")), len(why("A", "A"))] == [4, 0, 1]
    project.write("Content/C.uasset", LFS_POINTER)
    for ask in (lambda: why("A", "D", soft=False), lambda: project.open().refs("C")):
        with pytest.raises(QueryError, match=r"LFS pointer.*\n +/Game/C"):
            ask()


def test_size_counts_each_package_once_and_says_what_a_cut_saves(project):
    links = {"BP": "AB", "A": "CS", "B": "S", "C": "A", "S": ["BP"], "Soft": ""}
    size = {
        name: project.asset(
            f"/Game/{name}",
            "Blueprint" if name == "BP" else "Texture2D",
            hard=[f"/Game/{t}" for t in targets],
            soft=["/Game/Soft"],
        )
        .stat()
        .st_size
        for name, targets in links.items()
    }
    answer, total = project.open().size("BP"), sum(size.values()) - size["Soft"]
    assert (answer.bytes, answer.packages, answer.unknown) == (total, 5, 0)
    assert rows(answer.classes) == [
        ("Texture2D", 4, total - size["BP"]),
        ("Blueprint", 1, size["BP"]),
    ]
    assert rows(answer.references.select(["package", "bytes", "saves"])) == [
        ("/Game/A", size["A"] + size["C"] + size["S"], size["A"] + size["C"]),
        ("/Game/B", size["B"] + size["S"], size["B"]),
    ]
    assert rows(project.open().heaviest()) == [("/Game/BP", "Blueprint", total, 5, size["BP"], 0)]
    project.write("Content/S.uasset", LFS_POINTER)
    assert project.open().size("BP").unknown == 1
    assert len(project.open().size("Soft").references) == 0


def test_what_is_and_is_not_missing(project, tmp_path):
    targets = ["/Script/Gone", "/Engine/Gone", "/GameX/Gone", "/game/pointer", "/Game/Gone"]
    project.asset("/Game/L", "World", hard=[*targets, "/Game/L_BuiltData"], soft=["/Tools/Gone"])
    project.asset("/Tools/T"), project.write("Content/Pointer.uasset", LFS_POINTER)
    expected = [("/Game/Gone", False), ("/Game/L_BuiltData", True), ("/Tools/Gone", False)]
    project.configure("[mounts]\nGameX = true")

    def locked(session):
        for view in ("missing_references", "hard_cycles", "redirectors"):
            session.require(view)
        session.lock_down()
        assert session.rows("FROM hard_cycles") == session.rows("FROM redirectors") == []
        return session.rows("SELECT target, is_built_data FROM missing_references")

    assert project.open()._workspace.ask(locked) == expected
    assert ueindex.open(project.open().export(tmp_path / "out"))._workspace.ask(locked) == expected


def test_soft_references_and_a_maps_own_actors_make_no_cycle(level):
    level.asset("/Game/L", "World", hard=[ACTOR])
    level.asset("/Game/Props/T", soft=["/Game/Props/SM"])
    assert level.rows("FROM hard_cycles") == []


@pytest.mark.slow
def test_a_chain_fifty_thousand_deep(project):
    count, builder = 50_000, PackageBuilder("/Game/N")
    builder.add_asset("Texture2D")
    builder.add_hard_reference("/Game/NEXT_")
    data = builder.build()
    for number in range(count):
        following = b"%05d" % ((number + 1) % count)
        (project.root / f"Content/{number:05}.uasset").write_bytes(
            data.replace(b"NEXT_", following)
        )
    project.configure('[references]\nroots = ["/Game/00000"]')
    project.open().scan()
    index = project.open(refresh=False)
    assert len(index.why("00000", "49999")) == index.size("00000").packages == count
    lines = list(tree_lines(*index.refs("00000", depth=None, repeats=True), reverse=False))
    assert (len(lines), max(map(len, lines)) < 200) == (count + 1, True)
    assert len(index.unused().assets) == 0
    ((size, members),) = rows(index.sql("SELECT DISTINCT size, members FROM hard_cycles"))
    assert (size, members[-16:]) == (count, "9 and 49980 more")


@needs_corpus
@pytest.mark.parametrize("engine", ENGINE_PROJECTS)
def test_every_engine_has_two_cycles_and_three_references(corpus, engine):
    index = corpus(engine)
    assert rows(index.sql("SELECT DISTINCT cycle, size FROM hard_cycles ORDER BY 1")) == [
        ("/Game/DirectCycle/DirectCycleA", 2),
        ("/Game/IndirectCycle/IndirectCycleA", 3),
    ]
    references = rows(index.refs("SimpleRefsRoot").rows.select(["package", "kind"]))
    assert [row for row in references if row[0].startswith("/Game/")] == [
        ("/Game/SimpleRefs/SimpleRefsDefaultsRef", "hard"),
        ("/Game/SimpleRefs/SimpleRefsGraphRef", "hard"),
        ("/Game/SimpleRefs/SimpleRefsSoftRef", "soft"),
    ]


@needs_corpus
def test_real_missing_textures_and_a_real_redirector(corpus):
    query = "SELECT is_built_data, count(DISTINCT target) FROM missing_references GROUP BY 1"
    assert dict(rows(corpus("gas-documentation").sql(query))) == {False: 10, True: 1}
    folder = "/ALS/ALS/Character/AnimationInstances"
    assert rows(corpus("als-refactored").sql("FROM redirectors")) == [
        (f"{folder}/AB_Als_View", f"{folder}/AB_Als_Head", None)
    ]


def test_a_negative_depth_is_refused_and_not_answered_with_nothing(project):
    project.asset("/Game/A", hard=["/Game/B"])
    with pytest.raises(QueryError, match="negative"):
        project.open().refs("A", depth=-1)


@pytest.mark.parametrize(("engine", "in_game"), [("5.0", True), ("5.1", False)])
def test_an_external_actors_flags_are_believed_from_5_1(project, tmp_path, engine, in_game):
    project.asset("/Game/L", "World")
    project.asset("/Game/T")
    project.asset("/Game/Icon")
    with project.package("/Game/__ExternalActors__/L/0/AA/X", engine) as builder:
        builder.add_external_actor("/Game/L", "Actor", "Thing")
        builder.add_hard_reference("/Game/T", in_game=False)
    with project.package("/Game/M", engine) as builder:
        builder.add_asset("Material")
        builder.add_hard_reference("/Game/Icon", in_game=False)
    index = project.open()
    index.export(tmp_path / "out")
    query = "SELECT target, in_game FROM dependencies WHERE target IN ('/Game/T', '/Game/Icon')"

    for each in (index, ueindex.open(tmp_path / "out")):
        reached = each.refs("/Game/L", in_game=True, depth=3).rows["package"].to_pylist()
        assert dict(rows(each.sql(query))) == {"/Game/T": in_game, "/Game/Icon": False}
        assert ("/Game/T" in reached) == in_game
