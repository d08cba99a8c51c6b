"""The AssetRegistry data of every file in a batch: assets, tags and used-in-game bits."""

from typing import Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse import layouts, limits
from ueparse.batch.kernel import Mask, Table, mask_of
from ueparse.batch.strings import Ints
from ueparse.batch.tables import ABSENT, Tables
from ueparse.opaque import OPAQUE_TAGS

_SECTION: Final = "asset registry data"


class Registry:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        start, self._limit = tables.end, tables.registry_end
        self._kernel = tables.kernel.with_origin(start - tables.summary["registry_offset"])
        origin = self._limit - tables.summary["header_size"]  # of what follows a search cache
        self._has_bits = tables.offset_of(layouts.registry, "dependency_data_offset") != ABSENT
        end = self._walk_records(start + tables.offset_of(layouts.registry, "records"))

        # A World Composition tile stores its bounds after the registry data.
        tile = tables.summary["world_tile_info_offset"]
        stated = self._kernel.checked_int32(tables.files, start, self._limit, _SECTION)
        expected = np.where(tile > 0, origin + tile, self._limit)
        expected = np.where(self._has_bits, origin + stated, expected)
        problem = "The records do not end where the package says"
        self._kernel.reject(tables.files, end != expected, _SECTION, start, problem)

        self._import_bits = self._bit_array(end, "import_count")
        self._soft_bits = self._bit_array(self._import_bits.end, "soft_reference_count")

    def _walk_records(self, at: Ints) -> Ints:
        """Locate the first record of every file, then every second record, and so on."""
        kernel, files = self._kernel, self._tables.files
        count = kernel.checked_int32(files, at, self._limit, _SECTION)
        problem = f"The number of assets is not between 0 and {limits.REGISTRY_RECORDS}"
        kernel.reject(files, (count < 0) | (count > limits.REGISTRY_RECORDS), _SECTION, at, problem)
        cursor, rounds = at + 4, list[tuple[Table, Table]]()
        while True:
            files = files[(count[files] > len(rounds)) & ~kernel.failed[files]]
            if rounds and not len(files):
                break
            limit = self._limit[files]
            heads = kernel.strings(files, cursor[files], np.full_like(files, 2), 0, limit, _SECTION)
            pairs = kernel.checked_int32(files, heads.end, limit, _SECTION)
            tags = kernel.strings(files, heads.end + 4, 2 * pairs, 0, limit, _SECTION)
            cursor[files] = tags.end
            rounds.append((heads, tags))
        self._rounds = rounds
        return cursor

    def _bit_array(self, at: Ints, counted: str) -> Table:
        kernel, files = self._kernel, self._tables.files
        count = np.where(self._has_bits, self._tables.summary[counted], 0)
        stored = kernel.checked_int32(files, at * self._has_bits, self._limit, _SECTION)
        problem = "The used-in-game bits do not match the references"
        kernel.reject(files, stored != count, _SECTION, at, problem)
        return kernel.rows(files, at + 4, (count + 31) // 32, 4, self._limit, _SECTION)

    def imports_in_game(self, file: Ints, ordinal: Ints) -> Mask:
        return self._bits(self._import_bits, file, ordinal)

    def soft_references_in_game(self, file: Ints, ordinal: Ints) -> Mask:
        return self._bits(self._soft_bits, file, ordinal)

    def _bits(self, words: Table, file: Ints, ordinal: Ints) -> Mask:
        """Files from before the bits existed count every reference as used in game."""
        stored = words.counts[file] > 0
        at = (words.end - 4 * words.counts)[file] + 4 * (ordinal >> 5)
        bits: Mask = (self._kernel.int32(at * stored) >> (ordinal & 31)) & 1 > 0
        return bits | ~stored

    def assets_and_tags(self) -> tuple[pa.Table, pa.Table]:
        """Return both tables in file order. A tag's `record` is its asset's place in the file."""
        kernel = self._kernel
        file, record, path_at, class_at = self._pairs([heads for heads, _ in self._rounds])
        object_path = kernel.text(file, path_at, _SECTION, limits.NAME_BYTES)
        stored_class = kernel.text(file, class_at, _SECTION, limits.NAME_BYTES)
        short_class = _last_part(stored_class)
        assets = {
            "file": file,
            "record": record,
            "name": _last_part(object_path),
            "class": short_class,
            "class_path": self._class_paths(file, stored_class, short_class),
            "object_path": object_path,
        }
        file, record, key_at, value_at = self._pairs([tags for _, tags in self._rounds])
        key = kernel.text(file, key_at, _SECTION, limits.NAME_BYTES)
        opaque = mask_of(pc.is_in(key, pa.array(OPAQUE_TAGS)))
        value = kernel.text(file, value_at * ~opaque, _SECTION)
        validity = pa.array(~opaque).buffers()[1]
        value = pa.Array.from_buffers(pa.string(), len(value), [validity, *value.buffers()[1:]])
        tags = {"file": file, "record": record, "key": key, "value": value}
        return pa.table(assets), pa.table(tags)

    @staticmethod
    def _pairs(rounds: list[Table]) -> tuple[Ints, Ints, Ints, Ints]:
        file = np.concatenate([table.file[::2] for table in rounds])
        record = np.repeat(np.arange(len(rounds)), [len(table.at) // 2 for table in rounds])
        at = np.concatenate([table.at for table in rounds])
        order = np.argsort(file, kind="stable")
        return file[order], record[order], at[::2][order], at[1::2][order]

    def _class_paths(self, file: Ints, stored: pa.Array, short: pa.Array) -> pa.StringArray:
        """Before UE 5.1 a record names its class alone; the import table knows its module."""
        bare = mask_of(pc.equal(stored, short))
        if not bare.any():
            return stored
        tables, kernel = self._tables, self._kernel
        exports = tables.exports(np.flatnonzero(np.bincount(file[bare])))

        outer_at = exports.at + tables.offset_of(layouts.export_entry, "outer")[exports.file]
        roots = np.flatnonzero(kernel.int32(outer_at) <= 0)
        root_file = exports.file[roots]
        class_at = tables.offset_of(layouts.export_entry, "class_index")[root_file]
        ordinal = -kernel.int32(exports.at[roots] + class_at) - 1
        imported = (ordinal >= 0) & (ordinal < tables.imports.counts[root_file])
        rows = np.unique(tables.imports.first[root_file[imported]] + ordinal[imported])
        names = tables.import_name_text(rows)
        paths = pc.binary_join_element_wise(tables.import_package_text(rows), names, ".")
        found = pc.index_in(
            _keyed(file[bare], short.filter(bare)), _keyed(tables.imports.file[rows], names)
        )
        return pc.replace_with_mask(stored, bare, paths.take(found))


def _keyed(file: Ints, names: pa.StringArray) -> pa.StringArray:
    return pc.binary_join_element_wise(pa.array(file).cast(pa.string()), pc.ascii_lower(names), " ")


def _last_part(paths: pa.StringArray) -> pa.StringArray:
    """Return `Floor` for `/Game/L.L:PersistentLevel.Floor`. A bare name is returned as it is."""
    parts = pc.split_pattern(pc.replace_substring(paths, ":", "."), ".", max_splits=1, reverse=True)
    return parts.values.take(parts.offsets.to_numpy()[1:] - 1)
