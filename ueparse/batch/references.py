"""What the files of a batch refer to: packages, gameplay tags and DataTable rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse import layouts, limits
from ueparse.batch.kernel import Mask, Table
from ueparse.batch.registry import Registry
from ueparse.batch.strings import Ints
from ueparse.batch.tables import ABSENT, Tables
from ueparse.compiled import fixed_bytes
from ueparse.primitives import FName

_NAME_BYTES = fixed_bytes(FName)


def dependencies(tables: Tables, registry: Registry) -> pa.Table:
    """Return a row for each file, target and kind. It is `in_game` if any of its uses is."""
    parts = [_hard(tables, registry), *_soft(tables, registry)]
    file = np.concatenate([file for file, _, _ in parts])
    target = pa.concat_arrays([target for _, target, _ in parts])
    in_game = np.concatenate([in_game for _, _, in_game in parts])
    hard = np.arange(len(file)) < len(parts[0][0])

    lowered = pc.ascii_lower(target).dictionary_encode()
    spelling = lowered.indices.to_numpy()
    key = ((2 * file + ~hard) << 32) | spelling
    _, first, group = np.unique(key, return_index=True, return_inverse=True)
    used = np.bincount(group[in_game], minlength=len(first)) > 0
    names_nothing = pc.is_in(lowered.dictionary, pa.array(["", "none"]))
    real = ~names_nothing.to_numpy(zero_copy_only=False)[spelling[first]]
    rows, used = first[real], used[real]
    order = np.argsort(file[rows] << 32 | rows)  # as stored, whatever else is in the batch
    rows = rows[order]
    columns = {"file": file[rows], "target": target.take(rows), "hard": hard[rows]}
    return pa.table(columns | {"in_game": used[order]})


def _hard(tables: Tables, registry: Registry) -> tuple[Ints, pa.StringArray, Mask]:
    imports = tables.imports
    named_by, name_at = tables.import_packages
    used = registry.imports_in_game(imports.file, imports.ordinal) & (named_by >= 0)
    in_game = np.bincount(named_by[used], minlength=len(named_by)) > 0
    rows = np.flatnonzero(named_by == np.arange(len(named_by)))
    file = imports.file[rows]
    return file, tables.name_text(file, name_at[rows], "import table"), in_game[rows]


def _soft(tables: Tables, registry: Registry) -> list[tuple[Ints, pa.StringArray, Mask]]:
    kernel, files, section = tables.kernel, tables.files, "soft references"
    at, count = tables.position("soft_reference_offset"), tables.summary["soft_reference_count"]
    as_name = tables.offset_of(layouts.soft_reference, "name_index") != ABSENT
    names = kernel.rows(files, at, count * as_name, _NAME_BYTES, tables.end, section)
    paths = kernel.strings(files, at, count * ~as_name, 0, tables.end, section)
    object_paths = kernel.text(paths.file, paths.at, section, limits.NAME_BYTES)
    packages = pc.list_element(pc.split_pattern(object_paths, ".", max_splits=1), 0)
    return [
        (table.file, text, registry.soft_references_in_game(table.file, table.ordinal))
        for table, text in [
            (names, tables.name_text(names.file, names.at, section)),
            (paths, packages),
        ]
    ]


def searchable_names(tables: Tables) -> pa.Table:
    """Each name with its owner: `/Script/GameplayTags` and `GameplayTag`, or a DataTable.

    The owner is null where it is an object of the file itself.
    """
    section = "searchable names"
    rounds = _walk_searchable_names(tables, section)
    file = np.concatenate([names.file for _, names in rounds])
    at = np.concatenate([names.at for _, names in rounds])
    ordinal = -np.concatenate([np.repeat(owner, names.counts) for owner, names in rounds]) - 1
    unknown = ordinal >= tables.imports.counts[file]
    tables.kernel.reject(file, unknown, section, at, "An owner is not in the import table")
    imported = (ordinal >= 0) & ~unknown
    rows = (tables.imports.first[file] + ordinal)[imported]
    spread = pa.array(np.cumsum(imported) - 1, mask=~imported)
    columns = {
        "file": file,
        "owner_package": tables.import_package_text(rows).take(spread),
        "owner": tables.import_name_text(rows).take(spread),
        "name": tables.name_text(file, at, section),
    }
    return pa.table(columns).take(np.argsort(file, kind="stable"))


def _walk_searchable_names(tables: Tables, section: str) -> list[tuple[Ints, Table]]:
    kernel, files = tables.kernel, tables.files
    offset = tables.summary["searchable_names_offset"]
    at = np.where(offset > 0, tables.base + offset, 0)
    count = kernel.checked_int32(files, at, tables.end, section)
    problem = f"The number of owners is not between 0 and {limits.SEARCHABLE_OWNERS}"
    kernel.reject(files, (count < 0) | (count > limits.SEARCHABLE_OWNERS), section, at, problem)
    cursor, rounds = at + 4, list[tuple[Ints, Table]]()
    while True:
        files = files[(count[files] > len(rounds)) & ~kernel.failed[files]]
        if rounds and not len(files):
            return rounds
        here, limit = cursor[files], tables.end[files]
        owner = kernel.checked_int32(files, here, limit, section)
        length = kernel.checked_int32(files, here + 4, limit, section)
        names = kernel.rows(files, here + 8, length, _NAME_BYTES, limit, section)
        cursor[files] = names.end
        rounds.append((owner, names))
