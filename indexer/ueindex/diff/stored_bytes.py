"""The bytes that we do not decode. Without them, no save can be proven to have changed nothing."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from functools import cached_property
from operator import eq
from typing import Any, Final

import numpy as np

from ueindex.diff.changes import Change
from ueindex.outline import noise
from ueindex.outline.objects import Objects
from ueindex.outline.reading import chunks, content_of
from ueindex.outline.stored import Object
from ueparse import AssetError, Package
from ueparse.graphs import Pin
from ueparse.graphs.other_objects import native_sizes

_DECODED: Final = ("Level", "World", "UserDefinedEnum", "UserDefinedStruct", "Blueprint")
"""What follows their tags is in the outline, as far as it is anybody's work."""
_TABLES: Final = ("name_offset", "soft_object_path_offset", "import_offset", "export_offset")
_HEADER_PARTS: Final = {"metadata_offset": "metadata", "world_tile_info_offset": "world tile"}


class _Bytes(Enum):
    SAME = "proven to mean the same"
    ALIKE = "they differ at most as a new order of the package's tables explains"
    OTHER = "they differ otherwise"


def _header_part(package: Package, field: str) -> bytes:
    summary = package.full_summary
    if (start := summary.get(field, 0)) <= 0:
        return b""
    starts = [value for name, value in summary.items() if name.endswith("_offset")]
    with package.reader() as read:
        return read(start, min(at for at in (*starts, summary.header_size) if at > start) - start)


def has_same_content(old: Package, new: Package) -> bool:
    """Tell, without decoding, whether the tables and all after the header are the same."""

    def parts(package: Package) -> Iterator[object]:
        summary = package.summary
        yield package.versions, summary._replace(saved_by_patch=0), package.stat.st_size
        yield from (_header_part(package, field) for field in (*_TABLES, *_HEADER_PARTS))
        yield from chunks(package, summary.header_size)

    return all(map(eq, parts(old), parts(new)))


class StoredVersion:
    def __init__(self, package: Package, objects: Objects) -> None:
        self.package, self.objects = package, objects
        self.exports = {
            each.key: each
            for each in objects.all
            if each.class_name
            and (each.rank is not noise.Rank.NOISE or each.class_name == "MetaData")
        }
        self._graphs = [graph for blueprint in objects.blueprints for graph in blueprint.graphs]
        self.nodes = {node.export for graph in self._graphs for node in graph.nodes}

    @cached_property
    def pins(self) -> dict[int, list[tuple[Pin, list[tuple[str, str]]]]]:
        """Map each node to its pins without their links, and those links by name."""
        return {
            node.export: [
                (
                    replace(pin, links=[]),
                    [(g.nodes[n].name, g.nodes[n].pins[p].name) for n, p in pin.links],
                )
                for pin in node.pins
            ]
            for g in self._graphs
            for node in g.nodes
        }

    @cached_property
    def data(self) -> dict[str, tuple[bytes, bytes]]:
        """Map each object to the bytes of its tags, and the bytes that follow them."""
        numbers, found = [each.number for each in self.exports.values()], {}
        with self.package.reader() as read:
            for key, number, size in zip(
                self.exports, numbers, native_sizes(self.package, numbers), strict=True
            ):
                export = self.package.export(number)
                try:
                    whole = read(export.serial_offset, export.serial_size)
                except AssetError:  # its outline says that it cannot be read
                    whole = b""
                found[key] = whole[: len(whole) - size], whole[len(whole) - size :]
        return found

    def without_noise(self, each: Object, is_equal: bool) -> object:
        """Return what is decoded of an object and its rows, but for noise or what `is_equal`."""
        rows = [
            (inner.name, _without_noise(inner, "")) for inner in each.inner if not inner.class_name
        ]
        flags = self.package.export(each.number).flags
        return each.class_path, flags, is_equal or _without_noise(each, each.kinds), rows

    def meaning(self, number: int) -> tuple[str | None, str | None]:
        """Return what a number stands for as a name, and as an object."""
        names, summary = self.package.names, self.package.summary
        is_object = -summary.import_count <= number <= summary.export_count
        return names[number] if 0 <= number < len(names) else None, self.package.object_path(
            number
        ) if is_object else None


def _without_noise(value: Any, kinds: str) -> Any:
    """Drop the noise, and add how each text is localised."""
    if isinstance(value, dict):
        ranks = (noise.Rank.NOISE, noise.Rank.LAYOUT)
        return {
            k: _without_noise(v, kinds)
            for k, v in value.items()
            if noise.rank_of(kinds, k) not in ranks
        }
    if type(value) is list:
        return [_without_noise(each, kinds) for each in value]
    return value, getattr(value, "identity", None)


def _paths(old: Any, new: Any, *path: object) -> Iterator[tuple[object, ...]]:
    """An array that changed in length is left to the outline, which matches its elements."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() | new.keys():
            yield from _paths(old.get(key), new.get(key), *path, key)
    elif isinstance(old, list) and isinstance(new, list):
        for at, sides in enumerate(zip(old, new, strict=True) if len(old) == len(new) else ()):
            yield from _paths(*sides, *path, at)
    elif old != new:
        yield path


class StoredBytes:
    def __init__(self, old: StoredVersion, new: StoredVersion) -> None:
        self._old, self._new = old, new
        self._shared = [key for key in old.exports if key in new.exports]

    @cached_property
    def _has_same_tables(self) -> bool:
        old, new = self._old.package, self._new.package
        names = ([(each.name, each.outer) for each in side.exports] for side in (old, new))
        return (old.names, old.imports) == (new.names, new.imports) and next(names) == next(names)

    def _compare(self, old: bytes, new: bytes) -> _Bytes:
        if not (old.strip(b"\0") or new.strip(b"\0")):
            return _Bytes.SAME
        if len(old) != len(new):
            return _Bytes.OTHER
        explained = 0
        for at in map(
            int, np.flatnonzero(np.frombuffer(old, np.uint8) != np.frombuffer(new, np.uint8))
        ):
            if at >= explained:
                starts = range(min(at, len(old) - 4), max(at - 4, -1), -1)
                start = next(
                    (n for n in starts if self._is_renumbered(old[n : n + 4], new[n : n + 4])), None
                )
                if start is None:
                    return _Bytes.OTHER
                explained = start + 4
        return _Bytes.SAME if self._has_same_tables else _Bytes.ALIKE

    def _is_renumbered(self, old: bytes, new: bytes) -> bool:
        """Tell whether both are the index of one name or object, or the offset of one place."""
        a, b = (int.from_bytes(each, "little", signed=True) for each in (old, new))
        before, after = self._old.package.summary, self._new.package.summary
        shifts = (
            after.header_size - before.header_size,
            after.bulk_data_offset - before.bulk_data_offset,
        )
        if before.header_size <= a <= self._old.package.stat.st_size and b - a in shifts:
            return True
        return any(
            x is not None and x == y
            for x, y in zip(self._old.meaning(a), self._new.meaning(b), strict=True)
        )

    def changes(self, listed: list[Change], is_explained: bool) -> list[Change]:
        """Pixels, geometry and the like are always named, and the rest if nothing else differs."""
        if self._old.package.versions != self._new.package.versions:
            return []  # another engine lays out the same data otherwise
        old, new, found = self._old, self._new, dict[tuple[str, str], None]()
        for key in self._shared:
            what = content_of((each := new.exports[key]).class_name)
            is_asked = (what or not is_explained) and not self._is_decoded(each)
            if is_asked and self._compare(old.data[key][1], new.data[key][1]) is _Bytes.OTHER:
                owner = each.actor or (each.outer if what and each.outer else each)
                found[owner.title, what or "undecoded data"] = None
        for field, what in _HEADER_PARTS.items() if not is_explained else ():
            if (
                self._compare(_header_part(old.package, field), _header_part(new.package, field))
                is _Bytes.OTHER
            ):
                found["", what] = None
        known = {(each.object, each.key) for each in listed if each.aspect == "data"}
        return [
            Change("data", name, key, "changed") for name, key in found if (name, key) not in known
        ]

    def _is_decoded(self, each: Object) -> bool:
        """Tell whether what follows its tags is in the outline, or else compiled."""
        made_by = self._new.objects.at(each.class_path)
        is_compiled = bool(made_by and made_by.class_name == "AnimBlueprintGeneratedClass")
        has_rows = any(inner.role == "row" for inner in each.inner)
        is_node = each.number in self._new.nodes
        return is_node or is_compiled or has_rows or each.class_name in _DECODED

    def prove_no_change(self) -> bool:
        """It rests on what is stored, not on what an outline says of it."""
        old, new = self._old, self._new
        if old.exports.keys() != new.exports.keys():
            return False
        parts = (
            (_header_part(old.package, field), _header_part(new.package, field))
            for field in _HEADER_PARTS
        )
        undecoded = {owner.key for side in (old, new) for owner, _, _ in side.objects.undecoded}
        return (
            old.package.summary.flags == new.package.summary.flags
            and all(self._keeps_its_names(*sides) for sides in parts)
            and all(self._is_same(key, key in undecoded) for key in self._shared)
        )

    def unproven(self) -> dict[str, tuple[str, str] | None]:
        """Return the objects and parts that may differ in what no outline has.

        Each comes with its owner's title and what it is, unless it came or went.
        """
        old, new = self._old, self._new
        found: dict[str, tuple[str, str] | None]
        found = dict.fromkeys(old.exports.keys() ^ new.exports.keys())
        for field, what in _HEADER_PARTS.items():
            parts = (_header_part(side.package, field) for side in (old, new))
            found |= {} if self._keeps_its_names(*parts) else {f"/{field}": ("", what)}
        if old.package.summary.flags != new.package.summary.flags:
            found["/flags"] = "", "package flags"
        undecoded = (each for side in (old, new) for each in side.objects.undecoded)
        unread = {owner.key for owner, _, value in undecoded if "$unread" in value}
        for key in self._shared:
            was, now = old.exports[key], new.exports[key]
            (old_tags, old_rest), (new_tags, new_rest) = old.data[key], new.data[key]
            is_judged_by_bytes = key in unread or dict(was) == dict(now)
            if (
                old.package.export(was.number).flags != new.package.export(now.number).flags
                or (is_judged_by_bytes and self._compare(old_tags, new_tags) is _Bytes.OTHER)
                or (key in unread and not self._keeps_its_names(old_tags, new_tags))
                or not (self._is_decoded(now) or self._keeps_its_names(old_rest, new_rest))
            ):
                found[key] = (
                    (now.actor or now).title,
                    content_of(now.class_name) or "undecoded data",
                )
        return found

    def differing_values(self) -> Iterator[tuple[object, ...]]:
        """Yield the path of each stored value and pin that differs, in an outline or not."""
        old, new = self._old, self._new
        for key in self._shared:
            was, now = old.exports[key], new.exports[key]
            if dict(was) != dict(now):
                yield from _paths(
                    _without_noise(was, was.kinds), _without_noise(now, now.kinds), key
                )
            if was.number in old.nodes and now.number in new.nodes:
                pins = (
                    {pin.name: pin for pin, _ in side.pins[n.number]}
                    for side, n in ((old, was), (new, now))
                )
                yield from _paths(next(pins), next(pins), key, "pins")

    def _keeps_its_names(self, old: bytes, new: bytes) -> bool:
        """Compare data that holds no index but those of names and objects, such as metadata."""
        package = self._old.package
        gone = set(package.names).difference(self._new.package.names)
        is_alike = self._compare(old, new) is not _Bytes.OTHER
        return is_alike and not (old and any(package.stored_name(name) in old for name in gone))

    def _is_same(self, key: str, has_undecoded_tags: bool) -> bool:
        old, new = self._old, self._new
        was, now = old.exports[key], new.exports[key]
        is_equal = dict(was) == dict(now)
        if old.without_noise(was, is_equal) != new.without_noise(now, is_equal):
            return False
        tags, rest = map(self._compare, old.data[key], new.data[key])
        if has_undecoded_tags and tags is not _Bytes.SAME:
            return False
        if tags is _Bytes.OTHER and is_equal:  # in something that we read past
            return False
        if now.number in new.nodes:
            return old.pins.get(was.number) == new.pins[now.number]
        if now.class_name == "MetaData":
            return self._keeps_its_names(old.data[key][1], new.data[key][1])
        if self._is_decoded(now):
            return rest is not _Bytes.OTHER or now.role == "defaults"
        return rest is _Bytes.SAME
