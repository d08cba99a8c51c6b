"""The objects and properties of many files, as Arrow tables."""

import math
from collections.abc import Collection, Sequence
from typing import Final, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse.batch import Batch, read_batches
from ueparse.batch.kernel import Mask
from ueparse.batch.strings import Ints
from ueparse.errors import AssetError
from ueparse.properties.objects import SCHEMA, Objects
from ueparse.properties.outline import Outline
from ueparse.properties.selection import select
from ueparse.properties.vector.group import Group
from ueparse.properties.vector.properties import PROPERTIES, read_properties

_HEADER_BYTES_AT_ONCE: Final = 16 << 20


class Contents(NamedTuple):
    """`file` is a position in the list of files, ascending. With `number` it keys an object."""

    objects: pa.Table
    """file, then the fields of `StoredObject`, with `class_name` as `class`. It has every object
    of each chosen file, whether or not its properties are read."""
    properties: pa.Table
    """file, number, path, type, value: each stored leaf, and each container's length.

    Types: boolean, integer, float, enum, name, string, text, reference, length, entries, bytes,
    unread. `entries` counts what a set or a map adds to the inherited one or changes in it. A long
    array of numbers is its length and one bytes row at `Path[*]`. The value of an unread row is
    the reason, and its path is empty if the whole object is unread. `path` and `type` are
    dictionary-encoded.
    """
    chosen: list[int]
    """The files that were read. The others have a problem, or nothing that was asked for."""
    problems: dict[int, AssetError]
    """The files that could not be read. They have no rows."""
    reached: int
    """How many of the files this covers. It is all of them, but for `most_bytes`."""


def read_objects(
    files: Sequence[str] | Batch,
    packages: Sequence[str],
    *,
    classes: Collection[str] | None = None,
    names: Collection[str] | None = None,
    with_inner: bool = True,
    with_actors: bool = False,
    most_bytes: float = math.inf,
) -> Contents:
    """Read the objects of `files`, whose package names are `packages`. A bad file fails alone.

    A caller that has read the headers already gives their batch in place of the paths.

    `classes` chooses the files with an export of one of these short class names, and only those
    exports' properties are read. With them come the actor that one lies in, and an asset's
    defaults, components and rows. Subclasses have to be listed.

    `names` chooses the files whose name table has one of them, as it must to store a property of
    that name: give the first step of a path. `PersistentLevel` chooses those that may hold actors.

    Both ignore case, and a file that is not chosen costs no more than its header. Blueprint graph
    nodes are read only if `classes` names them. Without `with_inner`, the objects of every other
    role are read. `with_actors` adds the placed actors themselves, without their components.

    It stops after the file with which the chosen ones' exports pass `most_bytes`.
    """
    classes, names = _lowered(classes), _lowered(names)
    objects, properties = [SCHEMA.empty_table()], [PROPERTIES.empty_table()]
    chosen, problems, first = list[int](), dict[int, AssetError](), 0
    for batch in [files] if isinstance(files, Batch) else read_batches(files):
        is_chosen, summary = select(batch.tables, classes, names), batch.tables.summary
        taken = np.cumsum(is_chosen * (summary["bulk_data_offset"] - summary["header_size"]))
        count = min(int(np.searchsorted(taken, most_bytes)) + 1, len(taken))
        for positions in _groups(batch, is_chosen[:count]):
            found = batch.packages(positions)
            if not found:
                continue
            numbers = np.array(list(found), np.int64) + first
            group = Group([Outline(each, packages[first + at]) for at, each in found.items()])
            listed = Objects(group, classes, with_inner=with_inner, with_actors=with_actors)
            objects.append(listed.table(numbers))
            properties += read_properties(listed, numbers)
            chosen += numbers.tolist()
            problems |= {int(numbers[file]): error for file, error in group.problems.items()}
        problems |= {first + at: error for at, error in batch.problems.items() if at < count}
        first, most_bytes = first + count, most_bytes - taken[-1]
        if most_bytes <= 0:
            break
    return Contents(
        _without(problems, objects),
        _without(problems, properties),
        [file for file in chosen if file not in problems],
        problems,
        first,
    )


def _lowered(names: Collection[str] | None) -> set[str] | None:
    return None if names is None else {name.lower() for name in names}


def _groups(batch: Batch, chosen: Mask) -> list[Ints]:
    positions = np.flatnonzero(chosen)
    sizes = (batch.tables.end - batch.tables.base)[positions]
    starts = np.flatnonzero(np.diff(np.cumsum(sizes) // _HEADER_BYTES_AT_ONCE)) + 1
    return np.split(positions, starts) if len(positions) else []


def _without(files: Collection[int], parts: list[pa.Table]) -> pa.Table:
    table = pa.concat_tables(parts[1:] or parts)
    if not files:
        return table
    return table.filter(pc.invert(pc.is_in(table["file"], pa.array(list(files), pa.int32()))))
