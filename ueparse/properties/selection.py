"""Which packages of a batch can hold what is asked for, by their headers alone."""

import re
from collections.abc import Collection
from typing import Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse import layouts, limits
from ueparse.batch.kernel import Mask, Table, mask_of
from ueparse.batch.strings import Ints
from ueparse.batch.tables import Tables
from ueparse.properties.format import native_data
from ueparse.properties.format.words import MEMBER_SUFFIX, SHORTEST_SUFFIX, WORDS

_NUMBER: Final = re.compile(r"_(0|[1-9]\d*)$")


def without_numbers(names: Collection[str]) -> frozenset[str]:
    """Add the forms that a name table has for these names: `Rock_2` is stored as `Rock`."""
    return frozenset((*names, *(_NUMBER.sub("", name) for name in names)))


def select(tables: Tables, classes: Collection[str] | None, names: Collection[str] | None) -> Mask:
    """Mark the files that have one of `classes` and one of `names`. Both are in lower case."""
    chosen: Mask = ~tables.kernel.failed
    if names is not None and WORDS[native_data.INSTANCES].lower() in names:
        names = None  # a component of any class may have them
    if classes is None and names is None:
        return chosen
    table = Table.of(tables.names, tables.files)
    if names is not None:
        implied = [
            WORDS[owner].lower()
            for owner, own in native_data.PROPERTIES.items()
            if WORDS[own].lower() in names
        ]
        implied += ["stringtable"] * ("sourcestring" in names or "metadata" in names)
        chosen &= _any_of(tables, table.file[_matches(tables, table, [*names, *implied])])
    if classes is not None and "class" not in classes:  # which no table names
        is_class = _matches(tables, table, classes)
        files = np.flatnonzero(chosen & _any_of(tables, table.file[is_class]))
        file, name = _class_names(tables, files)
        is_known = (name >= 0) & (name < table.counts[file])
        file, name = file[is_known], name[is_known]
        chosen &= _any_of(tables, file[is_class[table.first[file] + name]])
    return chosen


def class_names(tables: Tables) -> pa.Table:
    """Return a row of `file` and `class` for each short class name among a file's exports."""
    table = Table.of(tables.names, tables.files)
    file, name = _class_names(tables, np.flatnonzero(~tables.kernel.failed))
    is_known = (name >= 0) & (name < table.counts[file])
    is_class = np.zeros(len(table.file), np.bool_)
    is_class[table.first[file[is_known]] + name[is_known]] = True
    file, at = table.file[is_class], table.at[is_class]
    text = tables.kernel.text(file, at, "name table", limits.NAME_BYTES)
    return pa.table({"file": file, "class": text})


def _any_of(tables: Tables, files: Ints) -> Mask:
    found = np.zeros(len(tables.files), np.bool_)
    found[files] = True
    return found


def _matches(tables: Tables, table: Table, names: Collection[str]) -> Mask:
    """Mark the rows of the name tables that hold one of `names`, decoding as few as possible."""
    wanted = without_numbers(names)
    kernel, length = tables.kernel, tables.kernel.int32(table.at)
    is_member = length > SHORTEST_SUFFIX
    is_member[is_member] = kernel.int32((table.at + length - 30)[is_member]) & 0xFF == ord("_")
    fitting = np.isin(length, [len(name) + 1 for name in wanted], kind="sort")
    rows = np.flatnonzero(fitting | is_member | (length < 0))
    text = kernel.text(table.file[rows], table.at[rows], "name table", limits.NAME_BYTES)
    text = pc.utf8_lower(pc.replace_substring_regex(text, MEMBER_SUFFIX.pattern, ""))
    found = np.zeros(len(length), np.bool_)
    found[rows] = mask_of(pc.is_in(text, pa.array(wanted, pa.string())))
    return found


def _class_names(tables: Tables, files: Ints) -> tuple[Ints, Ints]:
    """Return each export's file, and the index of its class's name in that file's name table."""
    kernel, exports, imports = tables.kernel, tables.exports(files), tables.imports
    file, index = exports.file, kernel.int32(exports.at)  # the class is an export's first field
    imported = (index < 0) & (-index <= imports.counts[file])
    import_at = tables.import_field("name_index", (imports.first[file] - index - 1)[imported])
    own = (index > 0) & (index <= tables.summary["export_count"][file])
    export_at = exports.at[(np.repeat(exports.first, exports.counts) + index - 1)[own]]
    export_at += tables.offset_of(layouts.export_entry, "name_index")[file[own]]
    names = kernel.int32(np.concatenate([import_at, export_at]))
    return np.concatenate([file[imported], file[own]]), names
