"""Every version gate, under the name that the engine gives it (ObjectVersion.h)."""

from typing import Final, NamedTuple


class Versions(NamedTuple):
    """The file versions at the start of a package. They alone decide its layout."""

    legacy: int
    ue4: int
    ue5: int = 0


class Legacy:
    """The summary's own version, which counts down."""

    ENUM_CUSTOM_VERSIONS: Final = -2
    WITHOUT_UE3_VERSION: Final = -4
    OPTIMIZED_CUSTOM_VERSIONS: Final = -6
    REMOVED_TEXTURE_ALLOCATIONS: Final = -7
    ADDED_UE5_VERSION: Final = -8
    NEWEST: Final = -9


class UE4:
    """EUnrealEngineObjectUE4Version."""

    OLDEST_LOADABLE_PACKAGE: Final = 214
    WORLD_LEVEL_INFO: Final = 224
    ADDED_CHUNKID_TO_ASSETDATA_AND_UPACKAGE: Final = 278
    CHANGED_CHUNKID_TO_BE_AN_ARRAY_OF_CHUNKIDS: Final = 326
    ENGINE_VERSION_OBJECT: Final = 336
    LOAD_FOR_EDITOR_GAME: Final = 365
    ADD_STRING_ASSET_REFERENCES_MAP: Final = 384
    PACKAGE_SUMMARY_HAS_COMPATIBLE_ENGINE_VERSION: Final = 444
    SERIALIZE_TEXT_IN_PACKAGES: Final = 459
    KEEP_ONLY_PACKAGE_NAMES_IN_STRING_ASSET_REFERENCES_MAP: Final = 484
    COOKED_ASSETS_IN_EDITOR_SUPPORT: Final = 485
    NAME_HASHES_SERIALIZED: Final = 504
    PRELOAD_DEPENDENCIES_IN_COOKED_EXPORTS: Final = 507
    TEMPLATE_INDEX_IN_COOKED_EXPORTS: Final = 508
    ADDED_SEARCHABLE_NAMES: Final = 510
    EXPORTMAP_SERIALSIZES_64BIT: Final = 511
    ADDED_SOFT_OBJECT_PATH: Final = 514
    ADDED_PACKAGE_SUMMARY_LOCALIZATION_ID: Final = 516
    ADDED_PACKAGE_OWNER: Final = 518
    NON_OUTER_PACKAGE_IMPORT: Final = 520
    ASSETREGISTRY_DEPENDENCYFLAGS: Final = 521
    NEWEST: Final = 522


class UE5:
    """EUnrealEngineObjectUE5Version."""

    INITIAL_VERSION: Final = 1000
    NAMES_REFERENCED_FROM_EXPORT_DATA: Final = 1001
    PAYLOAD_TOC: Final = 1002
    OPTIONAL_RESOURCES: Final = 1003
    REMOVE_OBJECT_EXPORT_PACKAGE_GUID: Final = 1005
    TRACK_OBJECT_EXPORT_IS_INHERITED: Final = 1006
    ADD_SOFTOBJECTPATH_LIST: Final = 1008
    DATA_RESOURCES: Final = 1009
    SCRIPT_SERIALIZATION_OFFSET: Final = 1010
    ASSETREGISTRY_PACKAGEBUILDDEPENDENCIES: Final = 1013
    METADATA_SERIALIZATION_OFFSET: Final = 1014
    VERSE_CELLS: Final = 1015
    PACKAGE_SAVED_HASH: Final = 1016
    IMPORT_TYPE_HIERARCHIES: Final = 1018
    NEWEST: Final = 1018


ENGINES: Final = {
    "4.0": Versions(-3, 342),
    "4.7": Versions(-5, 434),
    "4.8": Versions(-5, 451),
    "4.10": Versions(-6, 482),
    "4.11": Versions(-6, 498),
    "4.12": Versions(-6, 504),
    "4.13": Versions(-6, 505),
    "4.14": Versions(-7, 508),
    "4.15": Versions(-7, 510),
    "4.16": Versions(-7, 513),
    "4.18": Versions(-7, 514),
    "4.19": Versions(-7, 516),
    "4.21": Versions(-7, 517),
    "4.24": Versions(-7, 518),
    "4.26": Versions(-7, 522),
    "4.27": Versions(-7, 522),
    "5.0": Versions(-8, 522, 1004),
    "5.1": Versions(-8, 522, 1008),
    "5.2": Versions(-8, 522, 1009),
    "5.3": Versions(-8, 522, 1009),
    "5.4": Versions(-8, 522, 1012),
    "5.5": Versions(-8, 522, 1013),
    "5.6": Versions(-9, 522, 1017),
    "5.7": Versions(-9, 522, 1018),
    "5.8": Versions(-9, 522, 1018),
}
"""What each engine release writes, oldest first. The reader needs only the gates above."""
