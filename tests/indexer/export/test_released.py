"""testdata/released/export is the sample project, as exported by commit 8bcbc59."""

import pyarrow.parquet as pq
import pytest

import ueindex
from corpus import REPOSITORY
from projects import rows
from snapshots import HEADER_TABLES

FOLDER = REPOSITORY / "testdata/released/export"


@pytest.mark.parametrize("table", [*HEADER_TABLES, "properties"])
def test_it_gives_every_row_of_its_files(table):
    stored = pq.read_table(FOLDER / f"{table}.parquet")
    answer = ueindex.open(FOLDER).sql(f"FROM {table}").select(stored.column_names)

    assert sorted(rows(answer), key=str) == sorted(rows(stored), key=str)


def test_its_class_views_and_searches_answer_as_they_did():
    export = ueindex.open(FOLDER)

    damage = "SELECT name, Damage FROM Blueprint WHERE Damage NOTNULL"
    assert rows(export.sql(damage)) == [("BP_Hero", 10), ("BP_Turret", 25)]
    assert rows(export.sql("SELECT label FROM Actor")) == [("Barrel1",), ("Barrel2",), ("Crate3",)]
    assert export.find("Type=Material TwoSided=true")["name"].to_pylist() == ["M_Wall"]


@pytest.mark.parametrize("table", ["objects", "actors", "components", "blueprint_nodes"])
def test_it_refuses_the_tables_that_it_lacks(table):
    with pytest.raises(ueindex.QueryError, match="Export with --properties and this version"):
        ueindex.open(FOLDER).sql(f"FROM {table}")
