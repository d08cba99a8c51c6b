"""The tags of a registry's assets."""

from collections.abc import Callable
from typing import Any, Final, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ueparse.batch.kernel import mask_of
from ueparse.opaque import OPAQUE_TAGS
from ueparse.registry import layouts
from ueparse.registry.file import RegistryFile, spread
from ueparse.registry.names import Names, decode, is_none, qualified

_PATH_PARTS: Final = ("class_package", "class_name", "object", "package")
FIELDS: Final = (
    *("assets.tags", "assets.tags.key", "assets.tags.value", "assets.tag_handle"),
    *("texts.item", "late_texts.item", "names.item", "pairs.key", "pairs.value"),
    *(f"paths.{part}" for part in _PATH_PARTS),
)


class Tags(NamedTuple):
    """Every asset's tags, asset after asset."""

    counts: NDArray[Any]
    keys: pa.DictionaryArray
    values: pa.DictionaryArray

    def with_key(self, keys: tuple[str, ...]) -> NDArray[np.bool_]:
        matches = mask_of(pc.is_in(self.keys.dictionary, pa.array(keys)))
        found: NDArray[np.bool_] = matches[self.keys.indices.to_numpy()]
        return found


def read_tags(file: RegistryFile, names: Names) -> Tags:
    tags = _from_store(file, names) if file.has("store_start") else _inline(file, names)
    indices = pa.array(tags.values.indices.to_numpy(), mask=tags.with_key(OPAQUE_TAGS))
    return tags._replace(values=pa.DictionaryArray.from_arrays(indices, tags.values.dictionary))


def _inline(file: RegistryFile, names: Names) -> Tags:
    values = file.strings("assets.tags.value").dictionary_encode().combine_chunks()
    return Tags(file.column("assets.tags"), names.encoded("assets.tags.key"), values)


def _from_store(file: RegistryFile, names: Names) -> Tags:
    plain = _section(file, "plain_pairs", 2)
    plain_keys, other_keys = names.plain(plain[:, 0], "plain_pairs"), names.encoded("pairs.key")
    other_indices = other_keys.indices.to_numpy() + len(plain_keys.dictionary)
    keys = np.concatenate([plain_keys.indices.to_numpy(), other_indices])
    values = np.concatenate([plain[:, 1], file.column("pairs.value")])

    handle = file.column("assets.tag_handle", "<u8")
    is_plain = handle >= layouts.PLAIN_KEYS
    counts = (handle >> 32 & 0xFFFF).astype(np.int64)
    first = (handle & 0xFFFF_FFFF).astype(np.int64) + len(plain) * ~is_plain
    inside = (first + counts <= np.where(is_plain, len(plain), len(keys))) | (counts == 0)
    problem = "An asset's tags are not in the tag store"
    file.require(inside & (counts.sum() <= len(keys)), "assets", problem)
    pairs = spread(first.astype(np.int32), counts, 1)
    keys, values = keys[pairs], values[pairs]

    key_text = pa.concat_arrays([plain_keys.dictionary, other_keys.dictionary])
    return Tags(
        counts, pa.DictionaryArray.from_arrays(keys, key_text), _values(file, names, values)
    )


def _values(file: RegistryFile, names: Names, stored: NDArray[np.uint32]) -> pa.DictionaryArray:
    parts = _PATH_PARTS if file.has("paths.class_package") else _PATH_PARTS[1:]
    plain_paths = dict(zip(parts, _section(file, "plain_paths", len(parts)).T, strict=True))
    by_kind = {
        "narrow": _pool(file, "narrow", "u1"),
        "wide": _pool(file, "wide", "<u2"),
        "plain_names": names.plain(_section(file, "plain_names")[:, 0], "plain_names"),
        "names": names.text("names.item"),
        "plain_paths": _paths(parts, lambda part: names.plain(plain_paths[part], "plain_paths")),
        "paths": _paths(parts, lambda part: names.text(f"paths.{part}")),
        "texts": _texts(file, "texts.item" if file.start("texts") else "late_texts.item"),
    }
    sections = [by_kind[kind].cast(pa.string()) for kind in layouts.VALUE_KINDS]
    sizes = np.array([*map(len, sections), 0], np.uint32)  # the eighth kind does not exist
    kind = (stored & (1 << layouts.VALUE_KIND_BITS) - 1).astype(np.uint8)
    index = stored >> layouts.VALUE_KIND_BITS
    file.require(index < sizes[kind], "plain_pairs", "A tag's value is not in the tag store")
    index += (np.cumsum(sizes, dtype=np.uint32) - sizes)[kind]
    return pa.DictionaryArray.from_arrays(index.view(np.int32), pa.concat_arrays(sections))


def _section(file: RegistryFile, name: str, words: int = 1) -> NDArray[np.uint32]:
    return file.array(name, words * file.number(f"{name}_count")).reshape(-1, words)


def _pool(file: RegistryFile, name: str, unit: str) -> pa.StringArray:
    """Read a pool of NUL-terminated strings, keeping those that its list of starts points at."""
    pool = file.array(f"{name}_pool", file.number(f"{name}_pool_count"), unit)
    ends = np.flatnonzero(pool == 0)
    starts = _section(file, f"{name}_starts")[:, 0].astype(np.int64)
    used = np.searchsorted(ends, starts)
    follows_nul = starts == np.append(0, ends + 1)[used]
    in_order = np.diff(used, append=len(ends)) > 0
    file.require(follows_nul & in_order, f"{name}_starts", "A string is not where it says")
    sizes = (np.diff(ends, prepend=-1) - 1) * pool.itemsize
    strings = decode(pool[pool != 0], sizes, np.full(len(sizes), name == "wide"))
    return strings if len(used) == len(strings) else strings.take(used)


def _paths(parts: tuple[str, ...], text: Callable[[str], pa.Array]) -> pa.StringArray:
    """Join the parts of each path into `Class'Package.Object'`."""
    class_name = text("class_name").cast(pa.string())
    if "class_package" in parts:
        class_name = qualified(text("class_package"), class_name)
    path = qualified(text("package"), text("object"))
    return pc.if_else(
        is_none(class_name), path, pc.binary_join_element_wise(class_name, path, "", "'")
    )


def _texts(file: RegistryFile, field: str) -> pa.StringArray:
    if file.version < layouts.Version.MARSHALLED_TEXT_AS_UTF8_STRING:
        return file.strings(field).combine_chunks()
    extents = zip((file.at(field) + 4).tolist(), file.column(field).tolist(), strict=True)
    texts = [file.data[at : at + size].decode(errors="replace") for at, size in extents]
    return pa.array(texts, pa.string())
