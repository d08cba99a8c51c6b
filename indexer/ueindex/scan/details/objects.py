"""The rows of objects, and of the values that they store."""

from collections.abc import Sequence
from typing import Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ueindex.scan.details import OF_CLASS, Choice
from ueindex.scan.details.filling import BatchRows, Wanted
from ueparse import AssetError, Batch
from ueparse.properties import read_objects
from ueparse.properties.selection import class_names
from ueparse.properties.vector.properties import PROPERTIES

_BYTES_AT_ONCE: Final = 48 << 20
"""Of exports. Their rows are held several times over on the way to the index."""


def read_batch(batch: Batch, wanted: Sequence[Wanted], choice: Choice) -> BatchRows:
    found = read_objects(
        batch,
        [each.package for each in wanted],
        classes=choice.classes,
        names=choice.names,
        with_inner=choice.with_inner,
        with_actors=choice.with_actors,
        most_bytes=_BYTES_AT_ONCE,
    )
    objects, values = found.objects.filter(found.objects["is_read"]), found.properties
    if found.problems:
        damaged, reasons = _unread(found.problems)
        objects = pa.concat_tables([objects, damaged], promote_options="permissive")
        values = pa.concat_tables([values, reasons], promote_options="permissive")
    held = [np.array(w.held, np.int64) + (n << 32) for n, w in enumerate(wanted) if w.held]
    if held:
        objects = objects.filter(~np.isin(_ids(objects), np.concatenate(held)))
        values = values.filter(np.isin(_ids(values), _ids(objects)))
    is_inner = np.isin(_ids(values), _ids(objects.filter(pc.equal(objects["role"], "inner"))))
    rows = {
        "object_rows": objects.drop_columns("is_read"),
        "value_rows": values.filter(~is_inner),
        "inner_value_rows": values.filter(is_inner),
    }
    if choice.classes is not None:
        rows["filled_rows"] = _classes_read(batch, choice.classes)
    return BatchRows(rows, found.problems, found.reached)


def _ids(rows: pa.Table) -> NDArray[np.int64]:
    ids: NDArray[np.int64] = rows["file"].to_numpy().astype(np.int64) << 32
    ids += rows["number"].to_numpy()
    return ids


def _unread(problems: dict[int, AssetError]) -> tuple[pa.Table, pa.Table]:
    """A package whose objects cannot be listed has one, without a name, that is unread."""
    nameless = {"object": "", "role": "asset", "name": "", "is_graph_node": False}
    objects = [{"file": file, "number": 0, **nameless} for file in problems]
    values = [
        {"file": file, "number": 0, "path": "", "type": "unread", "value": error.explanation}
        for file, error in problems.items()
    ]
    return pa.Table.from_pylist(objects), pa.Table.from_pylist(values, PROPERTIES)


def _classes_read(batch: Batch, classes: frozenset[str]) -> pa.Table:
    present = class_names(batch.tables)
    names = pc.utf8_lower(present["class"])
    details = pc.binary_join_element_wise(OF_CLASS, names.cast(pa.string()), "")
    is_read = pc.is_in(names, pa.array(list(classes), pa.string()))
    return pa.table({"file": present["file"], "detail": details}).filter(is_read)
