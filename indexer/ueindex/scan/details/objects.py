"""The rows of objects, and of the values that they store."""

from typing import Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueindex.scan.details import OF_CLASS, Choice
from ueindex.scan.details.filling import BatchRows, Work
from ueparse import AssetError
from ueparse.properties.columns import read_objects
from ueparse.properties.selection import class_names, select

_VALUES_AT_ONCE: Final = 600_000
"""This bounds memory, since rows are held several times over on the way to the index."""


def read_batch(work: Work, choice: Choice) -> BatchRows:
    batch = work.batch
    positions = np.flatnonzero(select(batch.tables, choice.classes, choice.names))
    found = read_objects(
        batch,
        [each.package for each in work.files],
        positions,
        classes=choice.classes,
        with_inner=choice.with_inner,
        with_actors=choice.with_actors,
        most_values=_VALUES_AT_ONCE,
        mode=work.mode_for(positions),
    )
    held = [
        np.array(each.held, np.int64) + (n << 32) for n, each in enumerate(work.files) if each.held
    ]
    is_new = ~np.isin(found.keys, np.concatenate(held) if held else ())
    is_inner = found.is_inner
    rows = {
        "object_rows": found.objects(is_new, shortened=True),
        "value_rows": found.properties(is_new & ~is_inner),
        "inner_value_rows": found.properties(is_new & is_inner),
        "property_type_rows": found.types(is_new),
        "property_guid_rows": found.guids(is_new),
    }
    unread = {
        n: error for n, error in found.problems.items() if 0 not in (work.files[n].held or ())
    }
    for name, more in _unread(unread).items() if unread else ():
        rows[name] = pa.concat_tables([rows[name], more], promote_options="permissive")
    if choice.classes is not None:
        rows["filled_rows"] = _classes_read(work, choice.classes)
    return BatchRows(rows, found.problems, found.reached)


def _unread(problems: dict[int, AssetError]) -> dict[str, pa.Table]:
    """Give a package whose objects cannot be listed one nameless object that is unread."""
    nameless = {"object": "", "role": "asset", "name": "", "is_graph_node": False}
    objects = pa.Table.from_pylist([{"file": file, "number": 0, **nameless} for file in problems])
    values = objects.select(["file", "number"])
    for name, text in ("path", ""), ("type", "unread"):
        values = values.append_column(name, pa.repeat(text, len(values)).dictionary_encode())
    reasons = pa.array([error.explanation for error in problems.values()])
    return {"object_rows": objects, "value_rows": values.append_column("value", reasons)}


def _classes_read(work: Work, classes: frozenset[str]) -> pa.Table:
    present = class_names(work.batch.tables)
    names = pc.utf8_lower(present["class"])
    details = pc.binary_join_element_wise(OF_CLASS, names.cast(pa.string()), "")
    is_read = pc.is_in(names, pa.array(list(classes), pa.string()))
    return pa.table({"file": present["file"], "detail": details}).filter(is_read)
