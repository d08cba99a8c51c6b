"""A cooked asset registry, declared once. Gates run when a layout is built for a version."""

from functools import cache
from typing import Final

from construct import (
    Array,
    Bytes,
    Construct,
    If,
    Int8ul,
    Int16ub,
    Int16ul,
    Int32sl,
    Int32ul,
    Int64sl,
    Int64ul,
    Padding,
    Struct,
    this,
)

from ueparse.layouts import when
from ueparse.primitives import Bool32, FName, FString, Guid, TArray


class Version:
    """FAssetRegistryVersion, which is unrelated to a package's versions."""

    ADDED_HARD_MANAGE: Final = 5
    ADDED_COOKED_MD5_HASH: Final = 6
    ADDED_DEPENDENCY_FLAGS: Final = 7
    FIXED_TAGS: Final = 8
    WORKSPACE_DOMAIN: Final = 9
    PACKAGE_IMPORTED_CLASSES: Final = 10
    PACKAGE_FILE_SUMMARY_VERSION_CHANGE: Final = 11
    ADDED_CHUNK_HASHES: Final = 13
    CLASS_PATHS: Final = 14
    REMOVE_ASSET_PATH_FNAMES: Final = 15
    ADDED_HEADER: Final = 16
    ASSET_PACKAGE_DATA_HAS_EXTENSION: Final = 17
    MARSHALLED_TEXT_AS_UTF8_STRING: Final = 19
    PACKAGE_SAVED_HASH: Final = 20
    MANAGE_DEPENDENCIES_COOK_RULE: Final = 22
    MEMORY_MAPPED_TAG_DATA_STORE: Final = 24

    OLDEST: Final = ADDED_HARD_MANAGE
    NEWEST: Final = MEMORY_MAPPED_TAG_DATA_STORE


MARKER: Final = bytes.fromhex("e79e7f713a49b0e93291b3880781381b")
STORE_START, STORE_START_TEXTS_LATE, STORE_END = 0x1234_5679, 0x1234_5678, 0x8765_4321
NUMBERED: Final = 1 << 31
"""This bit of a packed name's index says that a number follows."""
WIDE: Final = 1 << 15
"""This bit of a batched name's length says that it is UTF-16."""
PLAIN_KEYS: Final = 1 << 63
"""This bit of a tag handle picks `plain_pairs`. Bits 0-31 are the first pair, 32-47 the count."""

VALUE_KIND_BITS: Final = 3
VALUE_KINDS: Final = ("narrow", "wide", "plain_names", "names", "plain_paths", "paths", "texts")
"""The low bits of a tag's value pick one of these sections, and the rest are an index into it."""

IDENTIFIER_PARTS: Final = {"package": 1, "primary_type": 2, "object": 4, "value": 8}
"""A node's `kind` says which of these it has."""

HARD, IN_GAME = 1, 2
PACKAGE_EDGE_BITS: Final = 5
PACKAGE_EDGE_CODES: Final = (
    *((flags,) for flags in range(8)),
    *((1, 2), (1, 4), (1, 6), (2, 4), (2, 5), (3, 4), (3, 5), (3, 6), (5, 6), (1, 2, 4), (3, 5, 6)),
)
"""For each code of an edge, the flags of each reference that it stands for."""
DIRECT: Final = 1
MANAGE_EDGE_CODES: Final = ((0,), (1,), (2,), (3,), (1, 2))

ALIGNMENT: Final = 16
Align = Padding(lambda context: -context._io.tell() % ALIGNMENT)
PackedName = Struct("index" / Int32ul, "number" / If(this.index >= NUMBERED, Int32ul))
Utf8String = Struct("size" / Int32ul, "bytes" / Bytes(this.size))
Preamble = Struct("marker" / Bytes(len(MARKER)), "version" / Int32sl)


def manage_edge_bits(v: int) -> int:
    return 3 if v >= Version.MANAGE_DEPENDENCIES_COOK_RULE else 1


def _name(v: int) -> Struct:
    return PackedName if v >= Version.FIXED_TAGS else FName


def _class(v: int, name: Construct) -> tuple[Construct, ...]:
    return (*when(v >= Version.CLASS_PATHS, "class_package" / name), "class_name" / name)


NameBatch = Struct(
    "string_bytes" / Int32ul,
    "hash_algorithm" / Int64ul,
    "hashes" / Array(this._.name_count, Int64ul),
    "lengths" / Array(this._.name_count, Int16ub),
    "strings" / Bytes(this.string_bytes),
)

STORE_SECTIONS: Final = (
    *("plain_names", "names", "plain_paths", "paths", "texts", "narrow_starts", "wide_starts"),
    *("narrow_pool", "wide_pool", "plain_pairs", "pairs"),
)


def _tag_store(v: int) -> list[Construct]:
    """FixedTagPrivate::FStore: the values, and each asset's pairs. Plain names have no number."""
    align = when(v >= Version.MEMORY_MAPPED_TAG_DATA_STORE, Align)
    text = Utf8String if v >= Version.MARSHALLED_TEXT_AS_UTF8_STRING else FString

    def section(name: str, item: Construct) -> tuple[Construct, ...]:
        return *align, name / Array(this[f"{name}_count"], item)

    def path(name: Construct) -> Struct:
        return Struct(*_class(v, name), "object" / name, "package" / name)

    return [
        *align,
        "store_start" / Int32ul,
        *(f"{name}_count" / Int32ul for name in STORE_SECTIONS),
        "text_bytes" / If(this.store_start == STORE_START, Int32ul),
        *align,
        "texts" / If(this.store_start == STORE_START, Array(this.texts_count, text)),
        *section("plain_names", Int32ul),
        *section("names", PackedName),
        *section("plain_paths", path(Int32ul)),
        *section("paths", path(PackedName)),
        "late_texts" / If(this.store_start != STORE_START, Array(this.texts_count, text)),
        *section("narrow_starts", Int32ul),
        *section("wide_starts", Int32ul),
        *section("narrow_pool", Int8ul),
        *section("wide_pool", Int16ul),
        *section("plain_pairs", Struct("key" / Int32ul, "value" / Int32ul)),
        *section("pairs", Struct("key" / PackedName, "value" / Int32ul)),
        "store_end" / Int32ul,
    ]


def _asset(v: int, filtered: bool) -> Struct:
    """FAssetData: one asset."""
    name, split_paths = _name(v), v >= Version.REMOVE_ASSET_PATH_FNAMES
    soft_path = Struct("top" / name, *when(split_paths, "asset" / name), "inner" / FString)
    bundle = Struct("name" / name, "paths" / TArray(soft_path))
    return Struct(
        *when(not split_paths, "object_path" / name),
        "folder" / name,
        *_class(v, name),
        "package" / name,
        "name" / name,
        *when(split_paths and not filtered, "outer" / name),
        *when(v < Version.FIXED_TAGS, "tags" / TArray(Struct("key" / name, "value" / FString))),
        *when(v >= Version.FIXED_TAGS, "tag_handle" / Int64ul, "bundles" / TArray(bundle)),
        "chunks" / TArray(Int32sl),
        "package_flags" / Int32ul,
    )


def _node(v: int) -> Struct:
    """FDependsNode. An edge is the index of another node."""

    def edges(name: str, code_bits: int = 0) -> tuple[Construct, ...]:
        count = this[f"{name}_count"]
        codes = f"{name}_codes" / Array((count * code_bits + 31) // 32, Int32ul)
        return f"{name}_count" / Int32ul, name / Array(count, Int32ul), *when(code_bits > 0, codes)

    if v >= Version.ADDED_DEPENDENCY_FLAGS:
        lists = [
            *edges("uses", PACKAGE_EDGE_BITS),
            *edges("searches"),
            *edges("manages", manage_edge_bits(v)),
            *edges("referencers"),
        ]
    else:
        kinds = ("hard", "soft", "searches", "soft_manages", "hard_manages", "referencers")
        counts, targets = zip(*map(edges, kinds), strict=True)
        lists = [*counts, *targets]
    parts = [part / If(this.kind & bit, _name(v)) for part, bit in IDENTIFIER_PARTS.items()]
    return Struct("kind" / Int8ul, *parts, *lists)


def identity_bytes(v: int) -> int:
    """Return the size of an editor package's GUID or, in newer registries, of its saved hash."""
    return 20 if v >= Version.PACKAGE_SAVED_HASH else 16


def _record(v: int) -> Struct:
    """FAssetPackageData: one package's size and versions."""
    return Struct(
        "package" / _name(v),
        "disk_size" / Int64sl,
        "identity" / Bytes(identity_bytes(v)),
        *when(
            v >= Version.ADDED_COOKED_MD5_HASH,
            "has_cooked_hash" / Bool32,
            "cooked_hash" / If(this.has_cooked_hash, Bytes(16)),
        ),
        *when(v >= Version.ADDED_CHUNK_HASHES, "io_chunk_hashes" / TArray(Bytes(32))),
        *when(
            v >= Version.WORKSPACE_DOMAIN,
            "ue4" / Int32sl,
            *when(v >= Version.PACKAGE_FILE_SUMMARY_VERSION_CHANGE, "ue5" / Int32sl),
            "licensee" / Int32sl,
            "flags" / Int32ul,
            "custom_versions" / TArray(Struct("key" / Guid, "version" / Int32sl)),
        ),
        *when(v >= Version.PACKAGE_IMPORTED_CLASSES, "imported_classes" / TArray(_name(v))),
        *when(v >= Version.ASSET_PACKAGE_DATA_HAS_EXTENSION, "extension" / FString),
    )


@cache
def registry(v: int, filtered: bool) -> Struct:
    """FAssetRegistryState: the whole file. `filtered` is the field of that name."""
    fixed_tags = v >= Version.FIXED_TAGS
    return Struct(
        *Preamble.subcons,
        *when(v >= Version.ADDED_HEADER, "filtered" / Bool32),
        *when(not fixed_tags, "name_table_offset" / Int64sl),
        *when(
            fixed_tags,
            "name_count" / Int32ul,
            "name_batch" / If(this.name_count, NameBatch),
            *_tag_store(v),
        ),
        "assets" / TArray(_asset(v, filtered)),
        *when(v >= Version.ADDED_DEPENDENCY_FLAGS, "graph_bytes" / Int64sl),
        "graph" / TArray(_node(v)),
        "records" / TArray(_record(v)),
        *when(not fixed_tags, "name_table" / TArray(Struct("text" / FString, "hash" / Bytes(4)))),
    )
