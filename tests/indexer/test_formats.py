import io
import json

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ueindex import formats

COLUMNS = {
    'te"xt %s': st.text(),
    "number": st.integers(-(2**63), 2**63 - 1),
    "real": st.floats(allow_nan=False, allow_infinity=False),
    "flag": st.booleans(),
    "list": st.lists(st.text(), max_size=2),
}
ROWS = st.fixed_dictionaries({name: st.none() | values for name, values in COLUMNS.items()})


def written(table, kind):
    formats.WRITERS[kind](table, out := io.StringIO())
    return out.getvalue()


@given(st.lists(ROWS, min_size=1, max_size=5))
@pytest.mark.slow
def test_json_is_what_the_standard_library_would_write(rows):
    table = pa.Table.from_pylist(rows)
    lines = list(map(json.dumps, table.to_pylist()))

    assert written(table, "jsonl") == "\n".join(lines) + "\n"
    assert written(table, "json") == "[\n" + ",\n".join(lines) + "\n]\n"


@pytest.mark.parametrize("kind", formats.WRITERS)
def test_encoded_columns_are_written_as_plain_ones(kind):
    numbers = range(12_345)
    plain = {
        "escaped": pa.array([None if n % 7 else f'="{n % 100}é' for n in numbers]),
        "simple": pa.array([None if n % 5 else f"/Game/{n}" for n in numbers]),
        "none": pa.array([None for _ in numbers], pa.string()),
    }
    lists = {"list": pa.array([["a"] * (n % 3) for n in numbers])}
    encoded = {name: column.dictionary_encode() for name, column in plain.items()}

    text = written(pa.table(encoded | lists), kind)

    assert text == written(pa.table(plain | lists), kind)
    assert kind != "json" or json.loads(text) == pa.table(plain | lists).to_pylist()
