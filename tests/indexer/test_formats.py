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
def test_json_is_what_the_standard_library_would_write(rows):
    table = pa.Table.from_pylist(rows)
    lines = list(map(json.dumps, table.to_pylist()))

    assert written(table, "jsonl") == "\n".join(lines) + "\n"
    assert written(table, "json") == "[\n" + ",\n".join(lines) + "\n]\n"


@pytest.mark.parametrize("kind", formats.WRITERS)
def test_a_long_encoded_column_is_written_as_a_plain_one(kind):
    texts = pa.array([None if n % 7 else f'="{n % 100}é' for n in range(12_345)])

    text = written(pa.table({"a": texts.dictionary_encode()}), kind)

    assert text == written(pa.table({"a": texts}), kind)
    assert kind != "json" or [row["a"] for row in json.loads(text)] == texts.to_pylist()
