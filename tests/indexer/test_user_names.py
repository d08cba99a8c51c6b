import io

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ueindex
from ueindex import formats
from ueindex.export.masking import masked
from ueindex.user_names import Mask

PIECES = [*"/\\\"' ,;()=:<>é", "Users", "home", "ann", "/Game", "/Guns", "C:"]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=20, max_size=20))
def test_python_and_sql_mask_alike(texts):
    query = f"SELECT {masked('text', ['/Guns'])} FROM (SELECT unnest(?) AS text)"

    in_sql = [text for (text,) in duckdb.execute(query, [texts]).fetchall()]

    assert in_sql == list(map(Mask(["/Guns"]).text, texts))


def test_names_are_masked_at_any_depth_of_a_table():
    def table(name):
        path = f"C:/Users/{name}/a.png"
        query = f"""SELECT $1 AS "{path}", [$1, NULL] AS l, {{'s': $1, 'n': 1}} AS s, 2 AS n,
                    MAP {{$1: $1}} AS m, encode($1) AS b"""
        return duckdb.sql(query, params=[path]).to_arrow_table()

    assert Mask().table(table("ann")) == table("USER")


@pytest.mark.parametrize("value", ["union_value(a := {0})", "{0}::ENUM({0})", "[{0}]::TEXT[1]"])
def test_rare_types_are_masked_too(value):
    table = duckdb.sql(f"SELECT {value.format(repr('/home/ann/a'))} AS v").to_arrow_table()

    assert "/home/USER/a" in str(Mask().table(table)["v"].to_pylist())


@pytest.mark.parametrize("gap", [":", r"\n"])
def test_a_home_right_after_a_path_of_content_is_masked(gap):
    assert Mask().text(f"/Game/T{gap}C:/Users/ann/a.png") == f"/Game/T{gap}C:/Users/USER/a.png"


@pytest.mark.parametrize("from_export", [False, True])
def test_a_saved_result_is_masked_but_for_the_folders_of_content(project, tmp_path, from_export):
    project.write("Plugins/Guns/Guns.uplugin", "{}")
    source = project.asset("/Game/Home/Hall/T", tags={"Source": "C:/Users/ann/a.png"})
    project.write("Plugins/Guns/Content/Users/Bot/T.uasset", source.read_bytes())
    index = project.open()
    if from_export:
        index = ueindex.open(index.export(tmp_path / "export", keep_user_names=True))
    found = index.sql("SELECT package, file, value FROM packages JOIN tags USING (package)")

    index.save(found, tmp_path / "kept.parquet", keep_user_names=True)
    index.save(found, tmp_path / "masked.parquet")

    assert pq.read_table(tmp_path / "kept.parquet") == found
    assert pq.read_table(tmp_path / "masked.parquet").to_pylist() == [
        row | {"value": "C:/Users/USER/a.png"} for row in found.to_pylist()
    ]
    assert len(found) == 2


@pytest.mark.parametrize("letter", "\x1b\x7f\x9b\r\u061c\u200f\u2028\u202e\u2066")
@pytest.mark.parametrize("kind", formats.WRITERS)
def test_no_data_format_lets_a_control_character_through(kind, letter):
    out = io.StringIO()

    formats.WRITERS[kind](pa.table({f"a{letter}b": [f"c{letter}d"], "l": [[letter]]}), out)

    assert letter not in out.getvalue().replace("\r\n", "")
    assert formats.printable(letter).isprintable()
