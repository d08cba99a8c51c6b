"""Everything that the header of one file says."""

import os
from dataclasses import dataclass
from typing import NamedTuple

from ueparse.batch import read_batches
from ueparse.package import Package


class Asset(NamedTuple):
    name: str
    class_name: str
    class_path: str | None
    object_path: str
    tags: dict[str, str | None]
    """The values are as stored, and None for the opaque editor caches."""


class Dependency(NamedTuple):
    target: str
    hard: bool
    in_game: bool


class SearchableName(NamedTuple):
    """A gameplay tag, or a DataTable row. An owner inside this package is None."""

    owner_package: str | None
    owner: str | None
    name: str


@dataclass(frozen=True)
class PackageFile:
    package: Package
    """The versions, the summary, the name, import and export tables, and the thumbnails."""
    engine: str | None
    assets: list[Asset]
    dependencies: list[Dependency]
    searchable_names: list[SearchableName]

    @property
    def imported_packages(self) -> list[str]:
        return sorted(target for target, hard, _ in self.dependencies if hard)

    @property
    def soft_references(self) -> list[str]:
        return sorted(target for target, hard, _ in self.dependencies if not hard)


def read(file: str | os.PathLike[str]) -> PackageFile:
    """Read a `.uasset` or `.umap`. Raises `AssetError` if that cannot be done."""
    (batch,) = read_batches([os.fspath(file)])
    rows = batch.rows
    package = batch.package(0)
    assets = [
        Asset(row["name"], row["class"], row["class_path"], row["object_path"], {})
        for row in rows.assets.to_pylist()
    ]
    for tag in rows.tags.to_pylist():
        assets[tag["record"]].tags[tag["key"]] = tag["value"]
    return PackageFile(
        package,
        rows.packages["engine"][0].as_py(),
        assets,
        [Dependency(**row) for row in rows.dependencies.drop_columns("file").to_pylist()],
        [SearchableName(**row) for row in rows.searchable_names.drop_columns("file").to_pylist()],
    )
