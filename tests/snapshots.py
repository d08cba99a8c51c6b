"""Everything that an index holds, in a form that two indexes can be compared in."""

import tempfile
from collections import Counter
from pathlib import Path

import ueindex
from projects import Notices, rows

HEADER_TABLES = ("packages", "assets", "tags", "dependencies", "searchable_names")


def snapshot(index, tables=HEADER_TABLES):
    def read(session):
        return {name: Counter(map(repr, rows(session.arrow(f"FROM {name}")))) for name in tables}

    return index._workspace.ask(read)


def fresh_snapshot(root, tables=HEADER_TABLES):
    with tempfile.TemporaryDirectory() as folder:
        index = ueindex.open(root, index=Path(folder, "fresh.duckdb"), reporter=Notices())
        return snapshot(index, tables)
