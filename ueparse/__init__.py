"""Read Unreal Engine packages: bytes in, facts out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ueparse.batch import Batch, read_batches, read_each
    from ueparse.errors import AssetError, Status
    from ueparse.file import Asset, Dependency, PackageFile, SearchableName, read
    from ueparse.package import Export, Import, Package, Thumbnail

__all__ = [
    "Asset",
    "AssetError",
    "Batch",
    "Dependency",
    "Export",
    "Import",
    "Package",
    "PackageFile",
    "SearchableName",
    "Status",
    "Thumbnail",
    "read",
    "read_batches",
    "read_each",
]


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that `ueparse.limits` need not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module 'ueparse' has no attribute {name!r}")
    modules = (import_module(f"ueparse.{each}") for each in ("errors", "package", "batch", "file"))
    globals()[name] = found = next(vars(each)[name] for each in modules if name in vars(each))
    return found
