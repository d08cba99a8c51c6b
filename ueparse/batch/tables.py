"""The name, import and export tables of every file in a batch."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from construct import Struct

from ueparse import layouts, limits
from ueparse.batch.kernel import Kernel, Mask, Table
from ueparse.batch.loading import Loaded
from ueparse.batch.strings import Ints
from ueparse.compiled import fixed_bytes, offsets
from ueparse.summary import Summary
from ueparse.versions import ENGINES, Versions

Layout = Callable[[Versions], Struct]
ABSENT = -1
"""The offset of a field that a file's version lacks."""
_NONE, _LOWER_CASE = int.from_bytes(b"none", "little"), 0x20202020


class Tables:
    def __init__(self, loaded: Loaded) -> None:
        columns = np.frombuffer(loaded.numbers, np.int64).reshape(len(loaded.paths), -1).T.copy()
        self.summary: dict[str, Ints] = dict(zip(Summary._fields, columns, strict=False))
        self.base: Ints = columns[-3]
        self.end: Ints = self.base + columns[-2]
        self.registry_end: Ints = self.end + columns[-1]
        self.files: Ints = np.arange(len(loaded.paths))
        self.kernel = Kernel(loaded.buffer, loaded.paths, self.base, loaded.problems)

        distinct = {versions: number for number, versions in enumerate(set(loaded.versions))}
        self._versions = [versions or ENGINES["5.0"] for versions in distinct]
        self._version_of: Ints = np.array([distinct[v] for v in loaded.versions], np.int64)

        self.imports = self._fixed_table("import", layouts.import_entry, "export_offset")
        self.names = self.kernel.runs(
            self.files,
            self.position("name_offset"),
            self.summary["name_count"],
            self.size_of(layouts.name_entry),
            np.minimum(self.position("import_offset"), self.end),
            "name table",
        )
        self._locate("export", layouts.export_entry, "depends_offset")

    def per_file(self, number: Callable[[Versions], int]) -> Ints:
        """Return a number that depends on the version, for each file."""
        return np.array([number(v) for v in self._versions], np.int64)[self._version_of]

    def size_of(self, layout: Layout) -> Ints:
        return self.per_file(lambda v: fixed_bytes(layout(v)))

    def offset_of(self, layout: Layout, field: str) -> Ints:
        return self.per_file(lambda v: offsets(layout(v)).get(field, ABSENT))

    def position(self, summary_offset: str) -> Ints:
        return self.base + self.summary[summary_offset]

    def exports(self, files: Ints) -> Table:
        at, size = self.position("export_offset"), self.size_of(layouts.export_entry)
        count = self.summary["export_count"][files]
        return self.kernel.rows(files, at[files], count, size[files], self.end[files], "exports")

    def _fixed_table(self, name: str, layout: Layout, next_offset: str) -> Table:
        at, count, size = self._locate(name, layout, next_offset)
        return self.kernel.rows(self.files, at, count, size, self.end, f"{name} table")

    def _locate(self, name: str, layout: Layout, next_offset: str) -> tuple[Ints, Ints, Ints]:
        at, count = self.position(f"{name}_offset"), self.summary[f"{name}_count"]
        size = self.size_of(layout)
        end = at + count * size
        # Verse cell tables, where a package has any, lie between the exports and what follows.
        following = self.position(next_offset)
        cells = (self.summary["cell_export_count"] > 0) | (self.summary["cell_import_count"] > 0)
        misplaced = np.where(cells, end > following, end != following)
        bad = misplaced | (count < 0) | (at < self.base) | (end > self.end)
        problem = "It does not end where the next table starts"
        self.kernel.reject(self.files, bad, f"{name} table", at, problem)
        return at, count, size

    def _name_positions(self, file: Ints, at: Ints, section: str) -> Ints:
        """Return where the text of the FNames at these positions is, or 0 in a failed file."""
        index = self.kernel.int32(at)
        unknown = (index < 0) | (index >= self.names.counts[file])
        self.kernel.reject(file, unknown, section, at, "A name is not in the name table")
        return self.names.at(file, index * ~unknown) * ~unknown

    def name_text(self, file: Ints, at: Ints, section: str) -> pa.StringArray:
        """Spell out the FNames at these positions. Only these names are ever decoded."""
        positions = self._name_positions(file, at, section)
        text = self.kernel.text(file, positions, section, limits.NAME_BYTES)
        number = self.kernel.int32(at + 4)
        numbered = number > 0
        if not numbered.any():
            return text
        suffix = pa.array(number[numbered] - 1).cast(pa.string())
        whole = pc.binary_join_element_wise(text.filter(numbered), suffix, "_")
        return pc.replace_with_mask(text, numbered, whole)

    def _is_none(self, file: Ints, at: Ints, section: str) -> Mask:
        """Whether the FNames at these positions are `None`, without spelling them out."""
        position = self._name_positions(file, at, section)
        letters = self.kernel.int32(position + 4) | _LOWER_CASE
        is_none: Mask = (self.kernel.int32(position) == len(b"none\0")) & (letters == _NONE)
        return is_none

    def import_field(self, field: str, rows: Ints | slice = slice(None)) -> Ints:
        """Return the position of a field in these imports."""
        file = self.imports.file[rows]
        return self.imports.at[rows] + self.offset_of(layouts.import_entry, field)[file]

    @cached_property
    def import_packages(self) -> tuple[Ints, Ints]:
        """Find where the name of each import's package is.

        Returns, for each import, the import that names its package (-1 for an object inside this
        package), and the position of that name if the import is such a one.
        """
        kernel, imports, section = self.kernel, self.imports, "import table"
        file, rows = imports.file, np.arange(len(imports.at))
        outer = kernel.int32(self.import_field("outer"))
        unknown = (-outer > imports.counts[file]) | (outer > self.summary["export_count"][file])
        kernel.reject(file, unknown, section, imports.at, "An outer is not in the tables")
        outer[unknown] = 0

        name_at = self.import_field("name_index")
        names_package = outer == 0
        stated = np.flatnonzero(
            (self.offset_of(layouts.import_entry, "package_name_index") != ABSENT)[file]
        )
        stated_at = self.import_field("package_name_index", stated)
        foreign = ~self._is_none(file[stated], stated_at, section)
        name_at[stated[foreign]] = stated_at[foreign]
        names_package[stated[foreign]] = True

        # Each round doubles the distance that an import has climbed.
        parent = np.where(outer < 0, imports.first[file] - outer - 1, rows)
        top, named_by = parent, np.where(names_package, rows, parent)
        for _ in range(limits.OUTER_DEPTH.bit_length() - 1):
            if (outer[top] >= 0).all():
                break
            top, named_by = top[top], named_by[named_by]
        problem = f"Outers form a loop, or nest deeper than the limit of {limits.OUTER_DEPTH}"
        kernel.reject(file, outer[top] < 0, section, imports.at, problem)
        return np.where(names_package[named_by], named_by, -1), name_at

    def import_package_text(self, rows: Ints) -> pa.StringArray:
        """Return these imports' packages, with null for an object in the file's own package."""
        named_by, name_at = self.import_packages
        source = named_by[rows]
        text = self.name_text(self.imports.file[source], name_at[source], "import table")
        return pc.if_else(source >= 0, text, None)

    def import_name_text(self, rows: Ints) -> pa.StringArray:
        at = self.import_field("name_index", rows)
        return self.name_text(self.imports.file[rows], at, "import table")
