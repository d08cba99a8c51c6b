"""The package header, declared once. Gates run when a layout is built for a version."""

from functools import cache
from typing import Final

from construct import (
    Bytes,
    Construct,
    Int16ul,
    Int32sl,
    Int32ul,
    Int64sl,
    Int64ub,
    Prefixed,
    Struct,
)
from construct import GreedyBytes as Rest

from ueparse.primitives import BitArray, Bool32, FName, FString, Guid, ObjectIndex, TArray
from ueparse.versions import UE4, UE5, Legacy, Versions

MAGIC: Final = b"\xc1\x83\x2a\x9e"
PKG_COOKED: Final = 0x200
PKG_STORE_COMPRESSED: Final = 0x200_0000
PKG_FILTER_EDITOR_ONLY: Final = 0x8000_0000
TRAILER_FOOTER_TAG: Final = (0x29BF_CA04_5138_DE76).to_bytes(8, "little")


def when(present: bool, *fields: Construct) -> tuple[Construct, ...]:
    return fields if present else ()


def _table(name: str) -> tuple[Construct, Construct]:
    return f"{name}_count" / Int32sl, f"{name}_offset" / Int32sl


@cache
def preamble(legacy: int) -> Struct:
    """The versions that open a package."""
    return Struct(
        "magic" / Bytes(4),
        "legacy" / Int32sl,
        *when(legacy != Legacy.WITHOUT_UE3_VERSION, "ue3" / Int32sl),
        "ue4" / Int32sl,
        *when(legacy <= Legacy.ADDED_UE5_VERSION, "ue5" / Int32sl),
        "licensee" / Int32sl,
    )


@cache
def custom_version(v: Versions) -> Struct:
    """FCustomVersion: the version of one engine module's formats."""
    if v.legacy == Legacy.ENUM_CUSTOM_VERSIONS:
        return Struct("key" / Bytes(4), "version" / Int32sl)
    named = v.legacy > Legacy.OPTIMIZED_CUSTOM_VERSIONS
    return Struct("key" / Guid, "version" / Int32sl, *when(named, "name" / FString))


@cache
def summary_head(v: Versions) -> Struct:
    """FPackageFileSummary as far as a cooked package has the fields of an editor one."""
    hashed = v.ue5 >= UE5.PACKAGE_SAVED_HASH
    return Struct(
        *preamble(v.legacy).subcons,
        *when(hashed, "saved_hash" / Bytes(20), "header_size" / Int32sl),
        "custom_versions" / TArray(custom_version(v)),
        *when(not hashed, "header_size" / Int32sl),
        "package_name" / FString,
        "flags" / Int32ul,
        *_table("name"),
    )


_EngineVersion = Struct(
    "major" / Int16ul,
    "minor" / Int16ul,
    "patch" / Int16ul,
    "changelist" / Int32ul,
    "branch" / FString,
)


@cache
def summary(v: Versions) -> Struct:
    """FPackageFileSummary of an editor package."""
    owned = v.ue4 >= UE4.ADDED_PACKAGE_OWNER
    chunk_array = v.ue4 >= UE4.CHANGED_CHUNKID_TO_BE_AN_ARRAY_OF_CHUNKIDS
    return Struct(
        *summary_head(v).subcons,
        *when(v.ue5 >= UE5.ADD_SOFTOBJECTPATH_LIST, *_table("soft_object_path")),
        *when(v.ue4 >= UE4.ADDED_PACKAGE_SUMMARY_LOCALIZATION_ID, "localization_id" / FString),
        *when(v.ue4 >= UE4.SERIALIZE_TEXT_IN_PACKAGES, *_table("gatherable_text")),
        *_table("export"),
        *_table("import"),
        *when(v.ue5 >= UE5.VERSE_CELLS, *_table("cell_export"), *_table("cell_import")),
        *when(v.ue5 >= UE5.METADATA_SERIALIZATION_OFFSET, "metadata_offset" / Int32sl),
        "depends_offset" / Int32sl,
        *when(v.ue4 >= UE4.ADD_STRING_ASSET_REFERENCES_MAP, *_table("soft_reference")),
        *when(v.ue4 >= UE4.ADDED_SEARCHABLE_NAMES, "searchable_names_offset" / Int32sl),
        "thumbnail_table_offset" / Int32sl,
        *when(v.ue5 >= UE5.IMPORT_TYPE_HIERARCHIES, *_table("import_type_hierarchy")),
        *when(v.ue5 < UE5.PACKAGE_SAVED_HASH, "guid" / Guid),
        *when(owned, "persistent_guid" / Guid),
        *when(owned and v.ue4 < UE4.NON_OUTER_PACKAGE_IMPORT, "owner_guid" / Guid),
        "generations" / TArray(Struct("export_count" / Int32sl, "name_count" / Int32sl)),
        "saved_by" / _EngineVersion
        if v.ue4 >= UE4.ENGINE_VERSION_OBJECT
        else "saved_by_changelist" / Int32sl,
        *when(
            v.ue4 >= UE4.PACKAGE_SUMMARY_HAS_COMPATIBLE_ENGINE_VERSION,
            "compatible_with" / _EngineVersion,
        ),
        "compression_flags" / Int32ul,
        "compressed_chunks" / TArray(Bytes(16)),
        "package_source" / Int32ul,
        "additional_packages_to_cook" / TArray(FString),
        *when(v.legacy > Legacy.REMOVED_TEXTURE_ALLOCATIONS, "texture_allocations" / Int32sl),
        "registry_offset" / Int32sl,
        "bulk_data_offset" / Int64sl,
        *when(v.ue4 >= UE4.WORLD_LEVEL_INFO, "world_tile_info_offset" / Int32sl),
        *when(
            v.ue4 >= UE4.ADDED_CHUNKID_TO_ASSETDATA_AND_UPACKAGE,
            "chunk_ids" / TArray(Int32sl) if chunk_array else "chunk_id" / Int32sl,
        ),
        *when(v.ue4 >= UE4.PRELOAD_DEPENDENCIES_IN_COOKED_EXPORTS, *_table("preload_dependency")),
        *when(v.ue5 >= UE5.NAMES_REFERENCED_FROM_EXPORT_DATA, "export_data_name_count" / Int32sl),
        *when(v.ue5 >= UE5.PAYLOAD_TOC, "payload_table_offset" / Int64sl),
        *when(v.ue5 >= UE5.DATA_RESOURCES, "data_resource_offset" / Int32sl),
    )


@cache
def name_entry(v: Versions) -> Struct:
    """FNameEntrySerialized: one row of the name table."""
    return Struct("text" / FString, *when(v.ue4 >= UE4.NAME_HASHES_SERIALIZED, "hash" / Bytes(4)))


@cache
def saved_id_place(v: Versions) -> tuple[Struct, Construct]:
    """The summary up to the field that tells one save from the next, and that field."""
    fields = summary(v).subcons
    at = next(n for n, field in enumerate(fields) if field.name in ("saved_hash", "guid"))
    return Struct(*fields[:at]), fields[at]


@cache
def import_entry(v: Versions) -> Struct:
    """FObjectImport: one row of the import table."""
    return Struct(
        "class_package" / FName,
        "class_name" / FName,
        "outer" / ObjectIndex,
        "name" / FName,
        *when(v.ue4 >= UE4.NON_OUTER_PACKAGE_IMPORT, "package_name" / FName),
        *when(v.ue5 >= UE5.OPTIONAL_RESOURCES, "optional" / Bool32),
    )


@cache
def export_entry(v: Versions) -> Struct:
    """FObjectExport: one row of the export table."""
    extent = Int64sl if v.ue4 >= UE4.EXPORTMAP_SERIALSIZES_64BIT else Int32sl
    return Struct(
        "class_index" / ObjectIndex,
        "super_index" / ObjectIndex,
        *when(v.ue4 >= UE4.TEMPLATE_INDEX_IN_COOKED_EXPORTS, "template_index" / ObjectIndex),
        "outer" / ObjectIndex,
        "name" / FName,
        "flags" / Int32ul,
        "serial_size" / extent,
        "serial_offset" / extent,
        "forced" / Bool32,
        "not_for_client" / Bool32,
        "not_for_server" / Bool32,
        *when(v.ue5 < UE5.REMOVE_OBJECT_EXPORT_PACKAGE_GUID, "package_guid" / Guid),
        *when(v.ue5 >= UE5.TRACK_OBJECT_EXPORT_IS_INHERITED, "inherited_instance" / Bool32),
        "package_flags" / Int32ul,
        *when(v.ue4 >= UE4.LOAD_FOR_EDITOR_GAME, "not_always_loaded" / Bool32),
        *when(v.ue4 >= UE4.COOKED_ASSETS_IN_EDITOR_SUPPORT, "is_asset" / Bool32),
        *when(v.ue5 >= UE5.OPTIONAL_RESOURCES, "public_hash" / Bool32),
        *when(
            v.ue4 >= UE4.PRELOAD_DEPENDENCIES_IN_COOKED_EXPORTS, "preload_dependencies" / Bytes(20)
        ),
        *when(
            v.ue5 >= UE5.SCRIPT_SERIALIZATION_OFFSET,
            "script_start" / Int64sl,
            "script_end" / Int64sl,
        ),
    )


@cache
def soft_reference(v: Versions) -> Struct:
    """One softly referenced package. The oldest files name an object in it: /Game/A/B.B."""
    if v.ue4 >= UE4.ADDED_SOFT_OBJECT_PATH:
        return Struct("name" / FName)
    return Struct("path" / FString)


SearchableNames = TArray(Struct("owner" / ObjectIndex, "names" / TArray(FName)))
"""The gameplay tags and DataTable rows that a package uses."""

ThumbnailTable = TArray(Struct("class_name" / FString, "object_path" / FString, "offset" / Int32sl))

Thumbnail = Struct("width" / Int32sl, "height" / Int32sl, "image" / Prefixed(Int32ul, Rest))
"""A negative height marks a JPEG, a positive one a PNG."""


@cache
def bulk_data(wide: bool) -> Struct:
    """FBulkData, amid an export. Its offset counts from the summary's bulk data offset."""
    extent = Int64sl if wide else Int32sl
    return Struct("flags" / Int32ul, "count" / extent, "size" / extent, "offset" / Int64sl)


TrailerFooter = Struct("tag" / Bytes(8), "length" / Int64sl, "magic" / Bytes(4))
"""FPackageTrailer ends the file. Its length counts from the summary's `payload_table_offset`."""

CompressedPayload = Struct("format" / Bytes(16), "raw_size" / Int64ub, "size" / Int64ub)
"""The start of an FCompressedBuffer, which `size` includes."""

RegistryRecord = Struct(
    "object_path" / FString,
    "class_name" / FString,
    "tags" / TArray(Struct("key" / FString, "value" / FString)),
)


@cache
def registry(v: Versions) -> Struct:
    """The AssetRegistry data: a record for each asset, and which references the game uses."""
    flagged = v.ue4 >= UE4.ASSETREGISTRY_DEPENDENCYFLAGS
    return Struct(
        *when(flagged, "dependency_data_offset" / Int64sl),
        "records" / TArray(RegistryRecord),
        *when(flagged, "import_in_game" / BitArray, "soft_reference_in_game" / BitArray),
        *when(
            v.ue5 >= UE5.ASSETREGISTRY_PACKAGEBUILDDEPENDENCIES,
            "build_dependencies" / TArray(Struct("package" / FName, "flags" / Int32ul)),
        ),
    )
