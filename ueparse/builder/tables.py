"""Writes the header of a package, from the layouts that the reader uses."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from construct import Array, Bytes, Construct, Struct

from ueparse import layouts
from ueparse.primitives import FString, TArray
from ueparse.versions import ENGINES, GATE_RELEASES, UE4, UE5, Gate


@dataclass
class _Export:
    row: dict[str, Any]
    data: bytes


def split_name(text: str) -> tuple[str, int]:
    """As in the engine, `Rock_2` is stored as `Rock` and a number."""
    stem, _, suffix = text.rpartition("_")
    numbered = stem and suffix.isascii() and suffix.isdigit() and str(int(suffix)) == suffix
    return (stem, int(suffix) + 1) if numbered and len(suffix) < 10 else (text, 0)


class TableBuilder:
    """Collects the rows of the header's tables, then lays them out as `engine` would."""

    def __init__(self, package: str, engine: str = "5.4") -> None:
        self.package, self.engine, self.versions = package, engine, ENGINES[engine]
        self.flags = 0
        self.custom_versions: dict[bytes, int] = {}
        self.saved_id = b""
        """The summary's GUID or hash, which a cook records."""
        self._names: dict[str, int] = {"None": 0}
        self._imports: dict[str, dict[str, Any]] = {}
        self._exports: list[_Export] = []
        self._soft_references: dict[str, bool] = {}
        self._searchable: dict[int, list[dict[str, int]]] = {}
        self._records: list[dict[str, Any]] = []
        self._thumbnails: list[tuple[dict[str, str], dict[str, Any]]] = []

    def name(self, text: str) -> dict[str, int]:
        """Return the fields of an FName, adding its text to the name table."""
        stem, number = split_name(text)
        return {"index": self._names.setdefault(stem, len(self._names)), "number": number}

    def add_import(self, path: str, class_path: str = "", *, in_game: bool = True) -> int:
        """Import `/Game/A`, `/Game/A.A` or `/Game/A.A:Part`, outers too. Returns its index."""
        if path not in self._imports:
            cut = max(path.rfind("."), path.rfind(":"))
            outer = self.add_import(path[:cut], in_game=in_game) if cut > 0 else 0
            class_path = class_path or f"/Script/CoreUObject.{'Class' if outer else 'Package'}"
            class_package, class_name = class_path.split(".")
            self._imports[path] = {
                "index": -len(self._imports) - 1,
                "class_package": self.name(class_package),
                "class_name": self.name(class_name),
                "outer": outer,
                "name": self.name(path[cut + 1 :]),
                "in_game": False,
            }
        self._imports[path]["in_game"] |= in_game
        return int(self._imports[path]["index"])

    def add_export(self, name: str, class_index: int, data: bytes = b"", **fields: int) -> int:
        """Add an object with any fields of `layouts.export_entry`. Returns its index."""
        row = {"name": self.name(name), "class_index": class_index, **fields}
        self._exports.append(_Export(row, data))
        return len(self._exports)

    @property
    def tags_hold_paths(self) -> bool:
        """Whether the registry names classes by path."""
        return self.versions.ue5 >= UE5.ADD_SOFTOBJECTPATH_LIST  # both arrived in 5.1

    def add_record(self, object_path: str, class_path: str, tags: Mapping[str, object]) -> None:
        """Add an asset to the registry data only."""
        self._records.append(
            {
                "object_path": object_path,
                "class_name": class_path if self.tags_hold_paths else class_path.rpartition(".")[2],
                "tags": [{"key": key, "value": str(value)} for key, value in tags.items()],
            }
        )

    def has(self, gate: Gate) -> bool:
        """Whether the engine is past a gate. Asking adds its custom version to the summary."""
        releases = list(ENGINES)[: list(ENGINES).index(self.engine) + 1]
        passed = [
            g.version
            for g, since in GATE_RELEASES.items()
            if g.key == gate.key and since in releases
        ]
        if passed:
            self.custom_versions.setdefault(gate.key, max(passed))
        return self.custom_versions.get(gate.key, -1) >= gate.version

    def add_hard_reference(self, package: str, *, in_game: bool = True) -> int:
        path = f"{package}.{package.rpartition('/')[2]}"
        return self.add_import(path, "/Script/CoreUObject.Object", in_game=in_game)

    def add_soft_reference(self, package: str, *, in_game: bool = True) -> None:
        self.name(package)
        self._soft_references[package] = in_game

    def add_searchable_name(self, owner_path: str, name: str) -> None:
        self._searchable.setdefault(self.add_import(owner_path), []).append(self.name(name))

    def add_thumbnail(self, image: bytes, width: int, height: int) -> None:
        """Give the last asset a PNG or, with a negative height, a JPEG."""
        entry = {key: self._records[-1][key] for key in ("class_name", "object_path")}
        self._thumbnails.append((entry, {"width": width, "height": height, "image": image}))

    def write(self, file: str | os.PathLike[str]) -> Path:
        path = Path(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.build())
        return path

    def build(self) -> bytes:
        # No size depends on an offset, so a first pass with every offset at 0 finds them all.
        _, summary = self._lay_out(_Zeroes())
        header, _ = self._lay_out(summary)
        return header + b"".join(export.data for export in self._exports) + layouts.MAGIC

    def _lay_out(self, known: dict[str, Any]) -> tuple[bytes, dict[str, Any]]:
        v, summary = self.versions, self._summary()
        out = bytearray(_build(layouts.summary(v), {**summary, **known}))

        def table(name: str, entry: Struct, rows: list[dict[str, Any]]) -> None:
            summary[f"{name}_offset"], summary[f"{name}_count"] = len(out), len(rows)
            out.extend(b"".join(_build(entry, row) for row in rows))

        soft_rows = [self._soft_reference_row(package) for package in self._soft_references]
        table("name", layouts.name_entry(v), [{"text": text} for text in self._names])
        table("import", layouts.import_entry(v), list(self._imports.values()))
        table("export", layouts.export_entry(v), self._export_rows(known["header_size"]))
        summary["depends_offset"] = len(out)
        out.extend(bytes(4 * len(self._exports)))
        if v.ue4 >= UE4.ADD_STRING_ASSET_REFERENCES_MAP:
            table("soft_reference", layouts.soft_reference(v), soft_rows)
        if v.ue4 >= UE4.ADDED_SEARCHABLE_NAMES:
            summary["searchable_names_offset"] = len(out)
            owners = [{"owner": owner, "names": names} for owner, names in self._searchable.items()]
            out.extend(layouts.SearchableNames.build(owners))
        if self._thumbnails:
            entries = []
            for entry, thumbnail in self._thumbnails:
                entries.append({**entry, "offset": len(out)})
                out.extend(layouts.Thumbnail.build(thumbnail))
            summary["thumbnail_table_offset"] = len(out)
            out.extend(layouts.ThumbnailTable.build(entries))
        summary["registry_offset"] = len(out)
        out.extend(self._registry(len(out)))
        summary["header_size"] = len(out)
        summary["bulk_data_offset"] = len(out) + sum(len(export.data) for export in self._exports)
        return bytes(out), summary

    def _summary(self) -> dict[str, Any]:
        major, minor = map(int, self.engine.split("."))
        engine = {"major": major, "minor": minor, "branch": f"++UE{major}+Release-{self.engine}"}
        return {
            **self.versions._asdict(),
            "magic": layouts.MAGIC,
            "custom_versions": [{"key": k, "version": n} for k, n in self.custom_versions.items()],
            "package_name": self.package,
            "flags": self.flags,
            "guid": self.saved_id.ljust(16, b"\0")[:16],
            "saved_hash": self.saved_id.ljust(20, b"\0"),
            "saved_by": engine,
            "compatible_with": engine,
        }

    def _soft_reference_row(self, package: str) -> dict[str, Any]:
        whole = self.versions.ue4 < UE4.KEEP_ONLY_PACKAGE_NAMES_IN_STRING_ASSET_REFERENCES_MAP
        path = f"{package}.{package.rpartition('/')[2]}" if whole else package
        return {"name": self.name(package), "path": path}

    def _export_rows(self, offset: int) -> list[dict[str, Any]]:
        rows = []
        for export in self._exports:
            rows.append({**export.row, "serial_offset": offset, "serial_size": len(export.data)})
            offset += len(export.data)
        return rows

    def _registry(self, offset: int) -> bytes:
        layout = layouts.registry(self.versions)
        records_size = len(TArray(layouts.RegistryRecord).build(self._records))
        values = {
            "dependency_data_offset": offset + 8 + records_size,
            "records": self._records,
            "import_in_game": _bits([row["in_game"] for row in self._imports.values()]),
            "soft_reference_in_game": _bits(list(self._soft_references.values())),
        }
        return _build(layout, values)


class _Zeroes(dict[str, Any]):
    def __missing__(self, key: str) -> int:
        return 0


def _bits(flags: list[bool]) -> dict[str, Any]:
    words = [
        sum(flag << bit for bit, flag in enumerate(flags[start : start + 32]))
        for start in range(0, len(flags), 32)
    ]
    return {"count": len(flags), "words": words}


def _build(layout: Construct, values: Any) -> bytes:
    return bytes(layout.build(_filled(layout, values)))


def _filled(layout: Construct, value: Any) -> Any:
    """Return `value`, with zero or nothing for each field that it leaves out."""
    if isinstance(layout, Struct):
        given = value or {}
        return {f.name: _filled(f.subcon, given.get(f.name)) for f in layout.subcons}
    if isinstance(layout, TArray):
        return [_filled(layout.item, item) for item in value or []]
    if value is not None:
        return value
    if isinstance(layout, Bytes):
        return bytes(layout.length)
    return "" if layout is FString else [] if isinstance(layout, Array) else 0
