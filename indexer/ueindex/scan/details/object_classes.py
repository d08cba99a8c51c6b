"""The classes of each package's objects, which tell what a question has to open."""

from collections.abc import Sequence

from ueindex.scan.details.filling import BatchRows, Wanted
from ueparse import Batch
from ueparse.properties.selection import class_names


def read_batch(batch: Batch, wanted: Sequence[Wanted], choice: None) -> BatchRows:
    return BatchRows({"object_class_rows": class_names(batch.tables)}, batch.problems, len(wanted))
