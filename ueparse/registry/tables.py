"""A cooked registry as tables."""

import os
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ueparse.batch.kernel import mask_of
from ueparse.batch.main_asset import LABEL_TAGS, is_main
from ueparse.errors import AssetError, Status
from ueparse.registry import graph, layouts, names, tags
from ueparse.registry.file import RegistryFile, spread
from ueparse.registry.layouts import DIRECT, HARD, IN_GAME, Version
from ueparse.registry.names import is_none, qualified
from ueparse.registry.packages import number_packages

_ASSET_FIELDS: Final = ("object_path", "class_package", "class_name", "package", "name", "outer")
_FIELDS: Final = frozenset(
    {
        *(*names.FIELDS, *tags.FIELDS, *graph.FIELDS),
        *(f"assets.{field}" for field in (*_ASSET_FIELDS, "chunks")),
        *(f"records.{field}" for field in ("package", "disk_size", "identity", "ue4", "ue5")),
    }
)
_MOST_ASSETS_IN_A_PACKAGE: Final = np.iinfo(np.int16).max


@dataclass(frozen=True)
class CookedRegistry:
    """Arrow tables whose `package_id` (int32) is a row number of `packages`.

    A table that the file does not hold is None, and a value that it does not hold is null. Go by
    that, not by the file's name: a project can keep the graph and sizes in its runtime registry.
    Text that repeats is dictionary-encoded. No registry holds a package's file, its size in the
    editor, the engine that saved it, its properties or its Blueprint graphs.
    """

    version: int
    has_sizes: bool
    """If this is false, every `cooked_size` is null, and the packages are the cooked ones."""
    has_in_game: bool
    """If this is false, as before UE 4.26, `in_game` is true of every reference."""
    packages: pa.Table
    """package_id, package, status ("ok"), ue4_version, ue5_version (both null before UE 5).

    Every package with an asset or a record, but for `/Script` modules. Most packages that the cook
    left out are not listed at all.
    """
    cooked: pa.Table
    """package_id, is_cooked, cooked_size, chunks, managed_by, saved_id: a row for each package.

    `cooked_size` is in bytes before compression, and null unless `is_cooked`. `chunks` and
    `managed_by` (`Type:Name` of primary assets; null without a graph) are sorted lists. `saved_id`
    is the editor package's `guid` at the time of the cook or, from version 20, its `saved_hash`.
    """
    assets: pa.Table
    """package_id, record, name, class, class_path, label, is_main, tag_keys, tag_values and
    object_path.

    `class_path` is null before UE 5.1. `object_path` is whole: `/Game/A.A`. The values of the
    editor's opaque caches are null.
    """
    dependencies: pa.Table | None
    """package_id, target, hard, in_game: a row for each package, target and kind."""
    searchable_names: pa.Table | None
    """Its columns are package_id, owner_package, owner and name."""
    management: pa.Table | None
    """manager, target, package_id, is_direct: what each primary asset manages.

    A target is a package or, with a null `package_id`, mostly another primary asset. `is_direct` is
    false of one that is managed only because something managed refers to it.
    """


def read_registry(file: str | os.PathLike[str], *, self_references: bool = False) -> CookedRegistry:
    """Read a registry of version 5 (UE 4.20) to 24 (UE 5.8). Raises `AssetError` otherwise.

    A package's references to itself are left out unless `self_references` is set.
    """
    path = os.fspath(file)
    try:
        return _Reader(RegistryFile(path, _FIELDS)).read(self_references)
    except (pa.ArrowCapacityError, pa.ArrowInvalid) as error:
        if isinstance(error, pa.ArrowInvalid) and "overflow" not in str(error):
            raise
        problem, remedy = "Its names come to more than 2 GiB of text", "Cook fewer packages at once"
        raise AssetError(path, "", 0, problem, remedy, Status.UNSUPPORTED) from None


class _Reader:
    def __init__(self, file: RegistryFile) -> None:
        self._file, self._names = file, names.Names(file)
        self._packages, self._of_asset, self._of_record, self._of_node = number_packages(
            file, self._names
        )
        self._ids = np.arange(len(self._packages), dtype=np.int32)
        record = np.full(len(self._ids) + 1, -1)  # the last is for the records of modules
        record[self._of_record] = np.arange(len(self._of_record))
        self._record = pa.array(record[:-1], mask=record[:-1] < 0)

    def read(self, self_references: bool) -> CookedRegistry:
        dependencies = searchable_names = management = None
        _release_memory()
        assets = self._assets()
        _release_memory()
        if len(self._of_node):
            packages, objects = self._names.text("graph.package"), self._names.text("graph.object")
            primary_assets = qualified(self._names.text("graph.primary_type"), objects, ":")
            nodes = pc.coalesce(packages, primary_assets, "None")
            dependencies = self._dependencies(nodes, self_references)
            searchable_names = self._searchable_names(packages, objects)
            management = self._management(nodes)
        return CookedRegistry(
            version=self._file.version,
            has_sizes=len(self._of_record) > 0,
            has_in_game=self._file.version >= Version.ADDED_DEPENDENCY_FLAGS,
            packages=self._package_rows(),
            cooked=self._cooked(management),
            assets=assets,
            dependencies=dependencies,
            searchable_names=searchable_names,
            management=management,
        )

    def _package_rows(self) -> pa.Table:
        def version(field: str) -> pa.Array:
            if not self._file.has(field):
                return pa.nulls(len(self._ids), pa.int32())
            unstated = self._file.column("records.ue4", "<i4") <= 0
            return pa.array(self._file.column(field, "<i4"), mask=unstated).take(self._record)

        return pa.table(
            {
                "package_id": self._ids,
                "package": self._packages,
                "status": pa.repeat(Status.OK.value, len(self._ids)),
                "ue4_version": version("records.ue4"),
                "ue5_version": version("records.ue5"),
            }
        )

    def _cooked(self, management: pa.Table | None) -> pa.Table:
        file, count = self._file, len(self._ids)
        size = file.column("records.disk_size", "<i8")
        is_cooked = pa.array(size > 0, mask=size == 0).take(self._record)
        width = layouts.identity_bytes(file.version)
        identity = file.column("records.identity", f"V{width}")
        is_zero = ~identity.view(np.uint8).reshape(-1, width).any(axis=1)
        saved_id = pa.array(identity.view(f"S{width}"), pa.binary(width), mask=is_zero)
        managed_by = pa.nulls(count, pa.list_(pa.string()))
        if management is not None:
            managed = management.filter(management["package_id"].is_valid())
            managers = managed["manager"].combine_chunks()
            managed_by = _sorted_sets(managed["package_id"].to_numpy(), managers, count)
        chunk_counts = file.column("assets.chunks")
        chunks = file.numbers(spread(file.at("assets.chunks") + 4, chunk_counts, 4), "<i4")
        owners = np.repeat(self._of_asset, chunk_counts)
        return pa.table(
            {
                "package_id": self._ids,
                "is_cooked": is_cooked if len(size) else pa.repeat(True, count),
                "cooked_size": pa.array(size, mask=size <= 0).take(self._record),
                "chunks": _sorted_sets(owners, pa.array(chunks).dictionary_encode(), count),
                "managed_by": managed_by,
                "saved_id": saved_id.take(self._record).cast(pa.binary()),
            }
        )

    def _assets(self) -> pa.Table:
        file, owner = self._file, self._of_asset
        name, class_name = self._names.text("assets.name"), self._names.encoded("assets.class_name")
        class_path = pa.nulls(len(name), pa.string())
        if file.has("assets.class_package"):
            class_path = qualified(self._names.encoded("assets.class_package"), class_name)
        counts = np.bincount(owner)
        problem = f"A package has more than {_MOST_ASSETS_IN_A_PACKAGE} assets"
        file.require(counts <= _MOST_ASSETS_IN_A_PACKAGE, "assets", problem)
        record = np.empty(len(owner), np.int16)
        record[np.argsort(owner, kind="stable")] = spread(np.zeros_like(counts), counts, 1)

        found = tags.read_tags(file, self._names)
        offsets = np.append(0, np.cumsum(found.counts)).astype(np.int32)
        labels = np.flatnonzero(found.with_key(LABEL_TAGS))
        labelled = np.searchsorted(offsets, labels, side="right") - 1
        label_at = pa.array(labels).take(pc.index_in(np.arange(len(name)), pa.array(labelled)))
        return pa.table(
            {
                "package_id": owner,
                "record": record,
                "name": name,
                "class": class_name,
                "class_path": class_path.dictionary_encode(),
                "label": found.values.take(label_at),
                "is_main": is_main(owner, name, self._packages),
                "tag_keys": pa.ListArray.from_arrays(offsets, found.keys),
                "tag_values": pa.ListArray.from_arrays(offsets, found.values),
                "object_path": self._object_paths(name),
            }
        )

    def _object_paths(self, name: pa.StringArray) -> pa.StringArray:
        if self._file.has("assets.object_path"):
            return self._names.text("assets.object_path")
        outer = self._packages.take(self._of_asset)
        if self._file.has("assets.outer"):  # an external actor's is its map's level
            stated = self._names.text("assets.outer")
            outer = pc.if_else(is_none(stated), outer, stated)
        return pc.binary_join_element_wise(outer, name, ".")

    def _dependencies(self, nodes: pa.StringArray, self_references: bool) -> pa.Table:
        edges = graph.references(self._file)
        source = self._of_node[edges.source]
        keep = (source >= 0) & (self_references | (source != self._of_node[edges.target]))
        edges = edges.where(keep)
        return pa.table(
            {
                "package_id": source[keep],
                "target": pa.DictionaryArray.from_arrays(edges.target, nodes),
                "hard": edges.flags & HARD > 0,
                "in_game": edges.flags & IN_GAME > 0,
            }
        )

    def _searchable_names(self, packages: pa.StringArray, objects: pa.StringArray) -> pa.Table:
        edges, values = graph.searches(self._file), self._names.text("graph.value")
        named = mask_of(values.is_valid())
        edges = edges.where((self._of_node[edges.source] >= 0) & named[edges.target])
        parts = {"owner_package": packages, "owner": objects, "name": values}
        columns = {key: _encoded(text, edges.target) for key, text in parts.items()}
        return pa.table({"package_id": self._of_node[edges.source], **columns})

    def _management(self, nodes: pa.StringArray) -> pa.Table:
        edges = graph.management(self._file)
        package = self._of_node[edges.target]
        return pa.table(
            {
                "manager": _encoded(nodes, edges.source),
                "target": pa.DictionaryArray.from_arrays(edges.target, nodes),
                "package_id": pa.array(package, mask=package < 0),
                "is_direct": edges.flags & DIRECT > 0,
            }
        )


def _release_memory() -> None:
    """Have Arrow give back the memory that it has freed, which NumPy cannot use otherwise."""
    pa.default_memory_pool().release_unused()


def _encoded(text: pa.StringArray, rows: NDArray[np.int32]) -> pa.DictionaryArray:
    """Take these rows of `text`, few of which differ, as a dictionary array."""
    distinct = pa.array(rows).dictionary_encode()
    used = text.take(distinct.dictionary).dictionary_encode()
    return used.take(distinct.indices)


def _sorted_sets(owners: NDArray[Any], items: pa.DictionaryArray, count: int) -> pa.ListArray:
    """Return a sorted list of distinct items for each of `count` owners."""
    order = pc.sort_indices(items.dictionary).to_numpy()
    rank = np.argsort(order)[items.indices.to_numpy()]
    pairs = np.sort(owners.astype(np.int64) << 32 | rank)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    offsets = np.searchsorted(pairs >> 32, np.arange(count + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, items.dictionary.take(order[pairs & 0xFFFF_FFFF]))
