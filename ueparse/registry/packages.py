"""Numbers a registry's packages, which its assets, records and nodes each name for themselves."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ueparse.batch.kernel import mask_of
from ueparse.registry.file import RegistryFile
from ueparse.registry.layouts import IDENTIFIER_PARTS
from ueparse.registry.names import Names


class Packages(NamedTuple):
    """The listed packages, and the id of each asset's, record's and node's: -1 if it has none."""

    names: pa.StringArray
    of_asset: NDArray[np.int32]
    of_record: NDArray[np.int32]
    of_node: NDArray[np.int32]


def number_packages(file: RegistryFile, names: Names) -> Packages:
    """Ids count up as packages are first met. Names compare without regard to case."""
    is_package = file.column("graph.kind", "u1") == IDENTIFIER_PARTS["package"]
    asset_at, record_at = file.at("assets.package"), file.at("records.package")
    at = np.concatenate([asset_at, record_at, file.at("graph.package")[is_package]])
    spellings = names.encoded("assets.package", at)
    distinct = pc.ascii_lower(spellings.dictionary).dictionary_encode()
    spelling = spellings.indices.to_numpy()
    key, splits = (
        distinct.indices.to_numpy()[spelling],
        [len(asset_at), len(asset_at) + len(record_at)],
    )

    of_asset, of_record, _ = np.split(key, splits)
    is_listed = np.zeros(len(distinct.dictionary), np.bool_)
    is_listed[of_record] = ~mask_of(pc.starts_with(distinct.dictionary, "/script/"))[of_record]
    is_listed[of_asset] = True
    is_first = np.diff(np.maximum.accumulate(key), prepend=-1) > 0
    listed = spellings.dictionary.take(spelling[is_first][is_listed])

    ids = np.where(is_listed, np.cumsum(is_listed) - 1, -1).astype(np.int32)
    of_asset, of_record, of_package_node = np.split(ids[key], splits)
    of_node = np.full(len(is_package), -1, np.int32)
    of_node[is_package] = of_package_node
    return Packages(listed, of_asset, of_record, of_node)
