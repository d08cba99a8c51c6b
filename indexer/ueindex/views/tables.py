"""The tables on levels and other content."""

from types import ModuleType
from typing import Final

from ueindex.query.catalog import Computed, Offer, Table
from ueindex.scan.details import OBJECT_CLASSES


def _texts() -> ModuleType:
    from ueindex.views import texts

    return texts


def _gameplay_tags() -> ModuleType:
    from ueindex.views import gameplay_tags

    return gameplay_tags


def _actors() -> ModuleType:
    from ueindex.views import actors

    return actors


def _components() -> ModuleType:
    from ueindex.views import components

    return components


def _sublevels() -> ModuleType:
    from ueindex.views import sublevels

    return sublevels


def _materials() -> ModuleType:
    from ueindex.views import materials

    return materials


def _material_settings() -> ModuleType:
    from ueindex.views import material_settings

    return material_settings


def _textures() -> ModuleType:
    from ueindex.views import textures

    return textures


def _source_hashes() -> ModuleType:
    from ueindex.views import source_hashes

    return source_hashes


_OBJECTS: Final = OBJECT_CLASSES.table

TABLES: Final[tuple[Offer, ...]] = (
    Table("actors", _actors, needs=_OBJECTS, depends_on_query=True),
    Table("components", _components, needs=_OBJECTS, depends_on_query=True),
    Table("sublevels", _sublevels, needs=_OBJECTS, depends_on_query=True),
    Table("material_parameters", _materials, needs=_OBJECTS),
    Table("material_switch_sets", _materials, needs=_OBJECTS),
    Computed("Parameter.", _materials, ("MaterialInterface", "MaterialFunctionInterface")),
    *(
        Computed(name, _material_settings, ("MaterialInstance",), is_shared=True)
        for name in ("BlendMode", "TwoSided", "ShadingModel", "OpacityMaskClipValue")
    ),
    Computed("GameDimensions", _textures, ("Texture2D",), "size"),
    Computed("EstimatedBytes", _textures, ("Texture2D",), "integer"),
    Computed("SourceHash", _source_hashes, ("Texture2D",), "text"),
    Table("texts", _texts, needs="text_rows"),
    Table("string_table_keys", _texts, needs="text_rows"),
    Table("gameplay_tags", _gameplay_tags, needs="tag_pin_rows"),
    Table("gameplay_tag_uses", _gameplay_tags, needs="tag_pin_rows"),
)
