import hashlib
import json
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import ueindex
from corpus import needs_corpus
from projects import rows
from snapshots import HEADER_TABLES, snapshot
from ueindex.index import TABLES


@pytest.fixture
def out(tmp_path):
    return tmp_path / "Bob's [export]"


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_an_export_opens_in_pandas_polars_and_duckdb(sample, tmp_path):
    out = ueindex.open(sample).export(tmp_path / "out", revision="CL 1234")
    textures = out / "classes/Texture2D.parquet"

    assert pd.read_parquet(textures)["Dimensions"].map(lambda size: size["x"]).max() == 4096
    assert pl.read_parquet(textures).filter(~pl.col("SRGB"))["name"].to_list() == ["T_Crate_N"]
    assert len(duckdb.sql(f"FROM '{out}/packages.parquet'")) == len(
        ueindex.open(sample).sql("FROM packages")
    )
    file = pq.read_metadata(textures)
    assert file.row_group(0).column(0).compression == "ZSTD"
    assert {
        key: file.metadata[b"ueindex." + key] for key in (b"format", b"project", b"revision")
    } == {
        b"format": b"1",
        b"project": b"SampleProject",
        b"revision": b"CL 1234",
    }


@needs_corpus
@pytest.mark.slow
def test_an_export_answers_like_its_project_in_a_stable_order(corpus, out, tmp_path):
    index, tables = corpus("als-refactored"), (*HEADER_TABLES, "properties", "Actor", "Blueprint")
    index.export(out, properties=True, keep_user_names=True)
    assert snapshot(ueindex.open(out), tables) == snapshot(index, tables)

    other = ueindex.open(index.project.root, index=tmp_path / "other.db", jobs=1)
    again = other.export(tmp_path / "again", properties=True, keep_user_names=True)
    for file in out.rglob("*.parquet"):
        assert pq.ParquetFile(file).read().equals(pq.read_table(again / file.relative_to(out)))


def test_an_export_needs_no_project_and_refuses_what_it_lacks(sample, out):
    ueindex.open(sample).export(out)
    shutil.rmtree(sample)
    export = ueindex.open(out)

    assert export.find("ChildOf=Character")["name"].to_pylist() == ["BP_Hero"]
    assert len(export.find("Type=Texture Dimensions>2048")) == 2
    assert len(export.sql("FROM Material")) == 3
    for query in (
        "FROM properties",
        "SELECT Damage FROM Blueprint",
        "SELECT TwoSided FROM Material",
    ):
        with pytest.raises(ueindex.QueryError, match="Export with --properties"):
            export.sql(query)
    with pytest.raises(ueindex.ProjectError, match="that is an export"):
        export.scan()


@pytest.mark.slow
def test_a_missing_tag_is_not_passed_off_as_unstored(sample, out, notices):
    ueindex.open(sample).export(out, keep_user_names=True)

    export = ueindex.open(out, reporter=notices)
    with pytest.raises(ueindex.QueryError, match="Export with --properties"):
        export.sql("SELECT * FROM Texture2D WHERE MaxTextureSize > 0")

    assert len(export.sql("FROM Texture2D")) == 10
    assert len(export.find("Type=Texture SRGB=true")) == 9
    assert "leaves out" in notices
    assert "MaxTextureSize" in notices
    for view in ("Texture2D", "Material", "Object"):
        shown, whole = export.sql(f"FROM {view}"), ueindex.open(sample).sql(f"FROM {view}")
        assert shown == whole.select(shown.column_names)
    assert {"Dimensions", "CompressionSettings"} <= set(export.sql("FROM Texture2D").column_names)


MASKED = [
    ("C:/Users/Ann Lee/a.png", "C:/Users/USER/a.png"),
    ("d:\\users\\ann\\a.png", "d:\\users\\USER\\a.png"),
    ('[{"File": "C:\\\\Users\\\\ann\\\\a"}]', '[{"File": "C:\\\\Users\\\\USER\\\\a"}]'),
    ("../../../Users/ann/a.png", "../../../Users/USER/a.png"),
    ("//nas/home/ann/a.png", "//nas/home/USER/a.png"),
    ('["/home/ann/a", "/Users/bo/b"]', '["/home/USER/a", "/Users/USER/b"]'),
    ("D:/Backup/Users/ann/a", "D:/Backup/Users/USER/a"),
    ("file:///Users/ann/a;/var/home/bo,x", "file:///Users/USER/a;/var/home/USER,x"),
    ("(/Game/Home/A, /c/Users/ann)", "(/Game/Home/A, /c/Users/USER)"),
    ("C:/Users/Smith, Jo (Work) PC/a.png", "C:/Users/USER/a.png"),
    ("/home/users/ann/a.png", "/home/users/USER/a.png"),
    ("From Users/ann/a.png", "From Users/USER/a.png"),
    ("(From=/home/ann,To=/Game/A)", "(From=/home/USER,To=/Game/A)"),
    ("/Game/Users/Avatar/Home/Kitchen", "/Game/Users/Avatar/Home/Kitchen"),
]


@pytest.mark.slow
def test_user_names_are_masked_everywhere_unless_kept(project, out):
    stored, exported = map(list, zip(*MASKED, strict=True))
    for n, text in enumerate(stored):
        project.asset(f"/Game/A{n:02}", tags={"SourceFile": text}, properties={"Source": text})

    for keep, wanted in ((False, exported), (True, stored)):
        project.open().export(out, properties=True, keep_user_names=keep)
        columns = {"tags": "value", "properties": "value", "classes/Texture2D": "SourceFile"}
        for file, column in columns.items():
            assert pq.ParquetFile(out / f"{file}.parquet").read()[column].to_pylist() == wanted


@needs_corpus
@pytest.mark.slow
def test_no_home_folder_of_the_corpus_survives_an_export(corpus, out):
    homes = r"""SELECT DISTINCT regexp_extract(value, '(?i)users[\\/]+([^\\/]+)', 1)
                FROM (SELECT value FROM tags UNION ALL SELECT value FROM properties)"""
    index = corpus("gas-documentation")
    assert set(rows(index.sql(homes))) > {("",), (None,)}

    index.export(out, properties=True)

    assert set(rows(ueindex.open(out).sql(homes))) == {("",), (None,), ("USER",)}


@pytest.mark.slow
def test_exporting_again_replaces_our_files_and_keeps_the_rest(project, out):
    file = project.asset("/Game/A", "/Script/Game.Item")
    project.asset("/Game/B")
    project.open().export(out, properties=True)
    mine = [out / "notes.txt", out / "classes/copy.parquet"]
    for path in mine:
        shutil.copy(out / "tags.parquet", path)
    file.unlink()

    project.open().export(out)

    assert all(path.exists() for path in mine)
    assert not (out / "properties.parquet").exists()
    assert not (out / "classes/Item.parquet").exists()


def test_a_file_of_ours_by_name_only_is_left_alone(project, out):
    project.asset("/Game/A")
    out.mkdir()
    pd.DataFrame({"mine": [1]}).to_parquet(out / "tags.parquet")
    before = contents(out)

    with pytest.raises(ueindex.StoreError, match="not from an export"):
        project.open().export(out)
    assert contents(out) == before


def test_an_export_that_fails_half_way_leaves_the_old_one_whole(project, out, monkeypatch):
    project.asset("/Game/A")
    project.open().export(out)
    before, replace = contents(out), Path.replace

    def locked(source, target):
        if source.parent.name == "new" and source.name == "tags.parquet":
            raise PermissionError(13, "In use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(ueindex.StoreError, match="In use"):
        project.open().export(out)
    assert contents(out) == before


@pytest.mark.slow
def test_history_adds_hive_partitions(project, tmp_path):
    for name in "AB":
        project.asset(f"/Game/{name}")
        project.open().export(tmp_path / "trend", history=True)
    files = f"{tmp_path}/trend/*/packages.parquet"

    counts = duckdb.sql(f"SELECT count(*) FROM '{files}' GROUP BY snapshot ORDER BY snapshot")
    assert counts.fetchall() == [(1,), (2,)]
    assert pl.read_parquet(files, hive_partitioning=True)["snapshot"].n_unique() == 2


def test_a_damaged_or_newer_export_is_refused(project, out):
    project.asset("/Game/A")
    project.open().export(out)
    (out / "assets.parquet").write_text("?")
    with pytest.raises(ueindex.ProjectError, match="damaged"):
        ueindex.open(out).sql("SELECT 1")

    (out / "_ueindex.json").write_text(json.dumps({"format": 2, "files": []}))
    with pytest.raises(ueindex.ProjectError, match="Upgrade ueindex"):
        ueindex.open(out).sql("SELECT 1")


@pytest.mark.parametrize("inner", ["", "Content/Out"])
def test_a_project_cannot_be_made_into_an_export(project, inner):
    project.asset("/Game/A")

    with pytest.raises(ueindex.StoreError, match="the project itself"):
        project.open().export(project.root / inner)


def test_folders_of_the_project_keep_their_names(project, out):
    project.asset("/Kit/Home/Kitchen/A", tags={"Room": "/Kit/Home/Kitchen/A.A"})
    export = ueindex.open(project.open().export(out))

    assert rows(export.sql("SELECT file, Room FROM Texture2D")) == [
        ("Plugins/Kit/Content/Home/Kitchen/A.uasset", "/Kit/Home/Kitchen/A")
    ]


@pytest.mark.slow
def test_labels_and_declared_defaults_are_masked_too(project, out):
    project.configure('[defaults.Actor]\nSource = "C:/Users/ann/a.fbx"')
    with project.package("/Game/__ExternalActors__/L/A/BC/D") as builder:
        builder.add_external_actor("/Game/L", "Actor", "A_1", label="C:/Users/ann/a.fbx")

    project.open().export(out, properties=True)

    masked = [("C:/Users/USER/a.fbx",) * 2]
    assert rows(ueindex.open(out).sql("SELECT label, Source FROM Actor")) == masked


def test_a_pinned_property_is_refused_by_an_export_without_properties(project, out):
    project.configure('[tags.Texture2D]\nAmmo = "float"')
    project.asset("/Game/A", properties={"Ammo": 3})
    project.open().export(out)

    with pytest.raises(ueindex.QueryError, match="Export with --properties"):
        ueindex.open(out).find("Ammo>0")


def test_a_history_answers_from_its_newest_snapshot(project):
    history = project.root / "trends"
    for name in "ABC":
        project.asset(f"/Game/{name}")
        if name != "C":
            project.open().export(history, history=True)

    assert ueindex.open(history).find()["name"].to_pylist() == ["A", "B"]


@pytest.mark.slow
def test_an_export_agrees_with_its_project_or_refuses(project, out):
    project.asset("/Game/S_Step", "SoundWave", {"SampleRate": "48000"})
    project.asset("/Game/DA_Sync", "DataAsset", properties={"SampleRate": 120})
    index = project.open()
    tags_only = ueindex.open(index.export(out))
    whole = ueindex.open(index.export(out.with_name("whole"), properties=True))

    for ask in (
        lambda each: each.find("SampleRate=120"),
        lambda each: each.find(columns=["SampleRate"]),
        lambda each: each.sql("SELECT max(SampleRate), min(SampleRate) FROM Object"),
    ):
        assert ask(whole) == ask(index)
        with pytest.raises(ueindex.QueryError, match="Export with --properties"):
            ask(tags_only)
    assert tags_only.find("Type=Sound SampleRate>0") == index.find("Type=Sound SampleRate>0")


@pytest.mark.slow
def test_an_export_with_properties_has_the_checksum_of_each_package(project, out):
    for size in ("64x64", "32x32"):
        file = project.asset("/Game/A", tags={"Dimensions": size})
        project.open().export(out, properties=True)
        checksum = hashlib.sha1(file.read_bytes()).hexdigest()

        assert rows(pq.ParquetFile(out / "checksums.parquet").read()) == [
            ("/Game/A", "Content/A.uasset", checksum)
        ]


def test_an_export_keeps_a_link_and_the_modes_of_its_files(project, out, tmp_path):
    project.asset("/Game/A")
    (link := tmp_path / "link").symlink_to(out, target_is_directory=True)
    project.open().export(link)
    (out / "tags.parquet").chmod(0o640)

    project.open().export(link)

    assert link.is_symlink()
    assert (out / "tags.parquet").stat().st_mode & 0o777 == 0o640


@pytest.mark.slow
def test_every_table_is_answered_as_by_the_project_or_refused(sample, out):
    index = ueindex.open(sample)
    whole = ueindex.open(index.export(out, properties=True, keep_user_names=True))
    bare = ueindex.open(index.export(out.with_name("bare")))
    offered = index.sql("SHOW TABLES")["name"].to_pylist()
    names = [table.name for table in TABLES if table.name in offered]
    assert whole.sql("SHOW TABLES") == index.sql("SHOW TABLES")

    def answers(each):
        return each._workspace.ask(
            lambda session: [sorted(rows(session.arrow(f"FROM {n}")), key=str) for n in names]
        )

    assert answers(whole) == answers(index)
    query = "SELECT count(*) FROM blueprint_nodes WHERE graph = 'eventgraph'"
    assert rows(whole.sql(query)) == rows(index.sql(query)) != [(0,)]
    with pytest.raises(ueindex.QueryError, match=r"no blueprint_nodes.*Export with --properties"):
        bare.sql(query)


@pytest.mark.slow
def test_user_names_are_masked_in_the_blueprint_tables(project, out):
    with project.package("/Game/BP") as builder:
        builder.add_blueprint().event_graph("C:/Users/ann/a").call("PrintString")

    export = ueindex.open(project.open().export(out, properties=True))

    assert rows(export.sql("SELECT graph FROM blueprint_nodes")) == [("C:/Users/USER/a",)]


def test_each_class_file_has_the_columns_and_types_of_its_view(project, out):
    project.configure('[classes]\nGun = "Item"\nItem = "DataAsset"\n[defaults.Key]\nCost = 0.5')
    project.asset("/Game/Gun", "/Script/Game.Gun", {"cost": 1, "Ammo": "None"})
    project.asset("/Game/Item", "/Script/Game.Item", {"Cost": 2.5})
    project.asset("/Game/Key", "/Script/Game.Key", {"Cost": 3, "Triangles": "Many"})
    project.open().export(out)

    for name in ("Gun", "Item", "Key"):
        written = pq.ParquetFile(out / f"classes/{name}.parquet").read()
        view = project.open().sql(f"FROM {name}")
        assert repr(written.to_pylist()) == repr(view.to_pylist())
