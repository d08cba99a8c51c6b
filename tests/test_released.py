"""What each release wrote for the sample project opens whole.

testdata/released has a folder for 0.1.0 (commit 8bcbc59) and one for 0.2.0 (commit 52e254d). Each
`ueindex.toml` has the examples of that release's manual, and `pasted.toml` has every built-in rule,
as its `rules GROUP` printed it. The exports have properties, and that of 0.2.0 a build too.
"""

import shutil

import pyarrow.parquet as pq
import pytest

import ueindex
from corpus import REPOSITORY
from projects import rows

RELEASED = REPOSITORY / "testdata/released"
RULES_AND_LINES = {"0.1.0": (35, 19), "0.2.0": (49, 25)}
each_release = pytest.mark.parametrize("release", RULES_AND_LINES)


def export_of(release):
    return ueindex.open(RELEASED / release / "export")


@each_release
def test_an_export_gives_every_row_of_its_files(release):
    export = export_of(release)
    files = sorted((RELEASED / release).glob("export/*.parquet"))

    assert len(files) >= 6
    for file in (file for file in files if file.stem != "checksums"):  # which only diff reads
        stored = pq.read_table(file)
        answer = export.sql(f"FROM {file.stem}").select(stored.column_names)
        assert sorted(rows(answer), key=str) == sorted(rows(stored), key=str), file.name


@each_release
def test_an_export_gives_every_value_of_its_class_files(release):
    """Where it has none, today's defaults of the engine may give one."""
    export = export_of(release)
    files = sorted((RELEASED / release).glob("export/classes/*"))

    assert len(files) >= 13
    for file in files:
        stored = pq.read_table(file)
        columns = ", ".join(f'"{name}"' for name in stored.column_names)
        answer = export.sql(f"SELECT {columns} FROM {file.stem}")
        order = [("package", "ascending"), ("name", "ascending")]
        pairs = zip(*(table.sort_by(order).to_pylist() for table in (stored, answer)), strict=True)
        for was, now in pairs:
            known = {key: value for key, value in was.items() if value is not None}
            assert known.items() <= now.items(), file.name


@each_release
def test_an_exports_class_views_and_searches_answer_as_they_did(release):
    export = export_of(release)
    actors = ["Barrel1", "Barrel2", "Crate3"]
    if release != "0.1.0":  # which held no actors of classic maps
        actors += ["Lamp", "Torch", "Turret1", "Turret2", "Wall1", "Wall2"]

    damage = "SELECT name, Damage FROM Blueprint WHERE Damage NOTNULL"
    assert rows(export.sql(damage)) == [("BP_Hero", 10), ("BP_Turret", 25)]
    assert sorted(export.sql("SELECT label FROM Actor")["label"].to_pylist()) == actors
    assert export.find("Type=Material TwoSided=true")["name"].to_pylist() == ["M_Wall"]


@pytest.mark.parametrize("table", ["objects", "actors", "components", "blueprint_nodes"])
def test_an_export_refuses_the_tables_that_it_lacks(table):
    with pytest.raises(ueindex.QueryError, match="Export with --properties and this version"):
        export_of("0.1.0").sql(f"FROM {table}")


def test_an_export_of_the_last_release_compares_with_one_of_today(sample, tmp_path):
    (sample / "Content/Props/T_Unused_D.uasset").unlink()
    ueindex.open(sample).export(tmp_path / "today", properties=True)

    changes = ueindex.Index.compare(RELEASED / "0.2.0/export", tmp_path / "today").to_pylist()

    assert {(row["name"], row["change"]) for row in changes} == {("T_Unused_D", "removed")}


@pytest.fixture
def upgraded(release, sample, notices):
    for name in ("ueindex.toml", "pasted.toml", "ueindex-baseline.txt"):
        shutil.copy(RELEASED / release / name, sample)
    return ueindex.open(sample, reporter=notices)


@each_release
@pytest.mark.slow
def test_every_line_of_a_baseline_accepts_its_finding(upgraded, sample, release):
    _, *lines = (sample / "ueindex-baseline.txt").read_text(encoding="utf-8").splitlines()

    as_pasted = upgraded.check()
    ids = [rule.id for rule in as_pasted.rules]
    (sample / "pasted.toml").write_text("")
    as_built_in_today = upgraded.check(select=ids)

    assert (len(ids), len(lines)) == RULES_AND_LINES[release]
    for result in (as_pasted, as_built_in_today):
        assert (list(result.each()), result.stale, result.counts.baselined) == ([], [], len(lines))


@each_release
def test_a_configs_defaults_classes_and_roots_apply(upgraded, release):
    limit = "SELECT MaxTextureSize, MaxTextureSize_source FROM Texture2D WHERE name = 'moss'"
    root = "/Game/*/BP_Turret*" if release == "0.1.0" else "/Game/**/BP_Turret*"

    assert rows(upgraded.sql(limit)) == [(0, "default")]
    assert rows(upgraded.sql("SELECT is_a('WeaponData', 'DataAsset')")) == [(True,)]
    assert f"matches the root '{root}'" in upgraded.usage("BP_Turret").reason
    assert upgraded.unused().assets["package"].to_pylist() == ["/Game/Props/T_Unused_D"]
