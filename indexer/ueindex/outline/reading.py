"""From a file to its objects."""

import glob
import hashlib
import re
from collections.abc import Iterator
from typing import Final

import ueparse
from ueindex.classes.names import bare_path, package_of
from ueindex.outline.objects import OWN, Objects
from ueindex.project import Project
from ueindex.project.state import is_package
from ueparse.graphs import Blueprint, read_blueprints
from ueparse.graphs.other_objects import read_graph
from ueparse.properties import object_trees

_CONTENT_PACKAGE: Final = re.compile(r"(?!/Script/)/\w+(/[\w()+-]+)+", re.IGNORECASE)
_CONTENTS: Final = {
    "pixels": r"\w*Texture\w*",
    "geometry": r"(Static|Skeletal)Mesh(Description\w*|EditorData)?|Model|Polys|Landscape\w*",
    "audio": "SoundWave",
    "animation data": r"AnimSequence|Skeleton",
}
"""What the data that we do not decode is, by the class of its object."""
_MAGIC_BYTES, _EMPTY_TRAILER_BYTES = 4, 48
_CHUNK_BYTES: Final = 8 << 20


def stated_package(file: ueparse.PackageFile) -> str:
    """Return what a file was saved as, if it says so."""
    names = [file.package.full_summary.package_name]  # "None" in Unreal Engine 4
    classes = (asset.tags.get("GeneratedClass") or "" for asset in file.assets)
    names += (package_of(bare_path(generated)) for generated in classes)
    return next(filter(_CONTENT_PACKAGE.fullmatch, names), "")


def file_named(project: Project, asset: str) -> str | None:
    """Return the file of a package, if its name tells that without the index."""
    package, _, inner = bare_path(asset.strip()).partition(".")
    if ":" in inner or len(places := project.mounts_of(package)) != 1:
        return None
    ((mount, stem),) = places
    found = project.files.find(project.root / mount.prefix, f"{glob.escape(stem)}.u*")
    return next(filter(is_package, map(project.file_of, found)), None)


def content_of(class_name: str) -> str | None:
    found = (name for name, classes in _CONTENTS.items() if re.fullmatch(classes, class_name))
    return next(found, None)


def objects_of(
    package: ueparse.Package,
    name: str = "",
    title: str = "",
    blueprints: list[Blueprint] | None = None,
) -> Objects:
    """`name` is the package's, if known, and `title` another name for its asset.

    Raises `AssetError` if the file as a whole cannot be read.
    """
    objects = Objects(object_trees(package, OWN, with_samples=True), name, title)
    objects.blueprints = blueprints or read_blueprints(package, OWN)
    objects.read_graph = lambda graph: read_graph(package, OWN, graph.number)
    if payload := _payload(package):
        kinds = (content_of(each.class_name) for each in objects.assets)
        objects.bulk_data = next(filter(None, kinds), "bulk data"), payload
    return objects


def chunks(package: ueparse.Package, start: int) -> Iterator[bytes]:
    end = package.stat.st_size
    with package.reader() as read:
        for at in range(start, end, _CHUNK_BYTES):
            yield read(at, min(_CHUNK_BYTES, end - at))


def _payload(package: ueparse.Package) -> str:
    """Return the size and checksum of what follows the objects."""
    start, end = package.summary.bulk_data_offset, package.stat.st_size
    has_trailer = package.summary.payload_table_offset > start
    size = end - start - _MAGIC_BYTES - _EMPTY_TRAILER_BYTES * has_trailer
    if size <= 0:
        return ""
    checksum = hashlib.sha256()
    for chunk in chunks(package, start):
        checksum.update(chunk)
    return f"{size:,} bytes, checksum {checksum.hexdigest()[:16]}"
