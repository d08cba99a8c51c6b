"""Seeded damage to the part of a package that lies beyond a scan."""

import random
import struct
from collections import namedtuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import ueparse
from ueparse.properties.columns import read_objects
from ueparse.properties.selection import select

Contents = namedtuple("Contents", "objects properties types guids problems")
_NUMBERS = (0, 1, 2, -1, -2, 255, 1 << 16, (1 << 31) - 1, -(1 << 31))


def mutants(original, folder, count, seed=5, in_tables=0.02):
    """Damaged copies of a file whose headers still read. Each replaces the one before it."""
    data, summary = original.read_bytes(), ueparse.read(original).package.summary
    chance, copy = random.Random(seed), folder / original.name
    tables = range(summary.import_offset, summary.depends_offset)
    exports = range(summary.header_size, summary.bulk_data_offset - 4)
    for _ in range(count):
        damaged = bytearray(data)
        for _ in range(chance.choice((1, 4, 32))):
            at = chance.choice(tables if chance.random() < in_tables else exports)
            number = chance.choice((*_NUMBERS, chance.randrange(summary.name_count)))
            patch = struct.pack("<i", number) if chance.random() < 0.5 else chance.randbytes(1)
            damaged[at : at + len(patch)] = patch
        copy.write_bytes(damaged)
        (batch,) = ueparse.read_batches([str(copy)])
        try:
            yield batch.package(0)
        except ueparse.AssetError:
            continue


def read_files(files, packages, classes=None, names=None, **options):
    """`read_objects` for any number of files, with plain columns."""
    classes, names = (each and [name.lower() for name in each] for each in (classes, names))
    parts, problems, first = [], {}, 0
    for batch in ueparse.read_batches(files):
        chosen = np.flatnonzero(select(batch.tables, classes, names))
        found = read_objects(batch, packages[first:], chosen, classes=classes, **options)
        every = np.ones(len(found.keys), bool)
        tables = [
            rows(every) for rows in (found.objects, found.properties, found.types, found.guids)
        ]
        parts.append([_plain(table, first) for table in tables])
        problems |= {first + position: error for position, error in found.problems.items()}
        first += len(batch.paths)
    return Contents(*map(pa.concat_tables, zip(*parts, strict=True)), problems)


def _plain(table, first):
    file, *others = table.columns
    others = [c.cast(pa.large_string()) if pa.types.is_dictionary(c.type) else c for c in others]
    return pa.table([pc.add(file, first), *others], table.column_names)


def rows_of(contents):
    """Of each table, and the problems."""
    tables = zip(Contents._fields, contents[:4], strict=False)
    rows = {name: list(zip(*table.to_pydict().values(), strict=True)) for name, table in tables}
    return rows | {"problems": {n: error.explanation for n, error in contents.problems.items()}}


def property_rows(contents):
    """Each with the name of its object. Raises if a row has none."""
    names = {(o["file"], o["number"]): o["object"] for o in contents.objects.to_pylist()}
    return [{**p, "object": names[p["file"], p["number"]]} for p in contents.properties.to_pylist()]


def stored_values(package, name):
    """(object, role, path, type, value) for all but the inner objects."""
    return stored_values_of([package.path], [name])[0]


def stored_values_of(files, names):
    """The same for each file, and much sooner than one by one."""
    contents, found = read_files(files, names, with_inner=False), [[] for _ in files]
    assert not contents.problems
    roles = {
        (o["file"], o["number"]): (o["object"], o["role"]) for o in contents.objects.to_pylist()
    }
    for file, number, *row in zip(*contents.properties.to_pydict().values(), strict=True):
        found[file].append((*roles[file, number], *row))
    return found


def check_objects(contents):
    """What holds of one file's objects, however damaged it is."""
    objects = {row["object"]: row for row in contents.objects.to_pylist()}
    assert len({name.lower() for name in objects}) == len(contents.objects)
    assert {row["object"] for row in property_rows(contents)} <= set(objects)
    for row in objects.values():
        assert row["actor"] is None or row["actor"] in objects
        seen = set()
        while row["outer"] in objects:  # one that was not asked for has no row
            assert row["outer"] not in seen
            seen.add(row["outer"])
            row = objects[row["outer"]]


def check_mutants(original, folder, count):
    """Damage the inner objects of a file, and its tables often enough to make loops."""
    unread = 0
    for package in mutants(original, folder, count, in_tables=0.1):
        contents = read_files([package.path], ["/Game/A"])
        check_objects(contents)
        check_objects(read_files([package.path], ["/Game/A"], classes=["Level"], names=["None"]))
        unread += "unread" in contents.properties["type"].to_pylist()
    assert unread
