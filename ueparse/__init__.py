"""Read Unreal Engine packages: bytes in, facts out."""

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
