"""What labels and Game Features bring in without a reference."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from ueindex.classes.names import CLASS_KEY
from ueindex.project import Project
from ueindex.query.session import Session
from ueindex.references.contents import read_contents
from ueindex.references.features import feature_folders
from ueindex.references.mentions import Catalogue
from ueindex.scan.details import PROPERTIES
from ueindex.sql.quoting import literal

_COLLECTIONS: Final = (
    "Content/Collections/*.collection",
    "Content/Developers/*/Collections/*.collection",
    "Saved/Collections/*.collection",
)
"""A label looks for its collection among the shared, the private and the local ones."""


class Managed(NamedTuple):
    nodes: list[int]
    reason: str
    is_certain: bool = True


def managed_assets(session: Session, project: Project, catalogue: Catalogue) -> Iterator[Managed]:
    for package, bundles in session.rows(
        """SELECT package, value FROM tag_rows JOIN package_rows USING (package_id)
           WHERE key = 'AssetBundleData' AND value <> '' ORDER BY 1"""
    ):
        for _, nodes in catalogue.mentioned(bundles):
            yield Managed(nodes, f"is in an asset bundle of {package}")
    yield from _labelled(session, project, catalogue)
    yield from _in_feature_folders(session, catalogue)


def of_classes(keys: list[str]) -> str:
    """Return SQL for the ids of the packages whose asset has one of these classes."""
    classes = ", ".join(map(literal, keys)) or "NULL"
    return f"SELECT package_id FROM asset_rows WHERE {CLASS_KEY} IN ({classes})"


def _labelled(session: Session, project: Project, catalogue: Catalogue) -> Iterator[Managed]:
    if not (keys := session.ancestry.classes_within("PrimaryAssetLabel")[0]):
        return
    session.fill(PROPERTIES, labels := of_classes(keys))
    for package, path, kind, value in session.rows(
        f"""SELECT package, path, type, value
            FROM property_rows JOIN package_rows USING (package_id)
            WHERE package_id IN ({labels})
              AND path IN ('', 'bLabelAssetsInMyDirectory', 'AssetCollection.CollectionName')
            ORDER BY ALL"""
    ):
        beside = catalogue.under(package.rpartition("/")[0])
        if kind == "unread":
            yield Managed(beside, f"may be labelled by {package}", is_certain=False)
        elif path == "AssetCollection.CollectionName":
            for text in _collections_named(project, value):
                for _, nodes in catalogue.mentioned(text):
                    yield Managed(nodes, f"is in the collection {value} of the label {package}")
        elif value == "True":
            yield Managed(beside, f"is in the folder of the label {package}")


def _collections_named(project: Project, name: str) -> Iterator[str]:
    for pattern in _COLLECTIONS:
        for file in project.files.find(project.root, pattern):
            if file.stem.lower() == name.lower():
                yield project.files.read_text(file, errors="replace")


def _in_feature_folders(session: Session, catalogue: Catalogue) -> Iterator[Managed]:
    certain, possible = session.ancestry.classes_within("GameFeatureData")
    # A feature's data is named after its plugin, which tells it where its class is unknown.
    features = f"""{of_classes(certain)} UNION
        SELECT package_id FROM package_rows WHERE package_id IN ({of_classes(possible)})
           AND lower(split_part(package, '/', 2)) = lower(split_part(package, '/', -1))"""
    for _, package, folders in read_contents(session, features, feature_folders):
        mount = package.split("/")[1]
        for folder in folders:
            if folder is None:
                reason = f"may be in a folder that {package} names and that cannot be read"
                yield Managed(catalogue.under(f"/{mount}"), reason, is_certain=False)
                continue
            inner = folder.replace("\\", "/").strip("/")
            nodes = catalogue.under(f"/{mount}/{inner}")
            nodes += catalogue.under(f"/{inner}") if inner else []
            yield Managed(nodes, f"is in a folder that {package} scans")
