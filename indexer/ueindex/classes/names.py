"""How classes are named, and found among the rows of the index."""

import re
from functools import lru_cache
from typing import Final

from ueindex.sql.quoting import literal

ROOT: Final = "Object"
ACTOR: Final = "Actor"
IS_COMPANION: Final = """(NOT is_main AND ends_with(name, '_C')
    AND (ends_with(class, 'GeneratedClass') OR class = 'ObjectRedirector'))"""
"""This is true of the record that a Blueprint's class has beside the Blueprint's own."""
ROW_STRUCT: Final = "RowStructure"
"""The tag of a DataTable that names the struct of its rows."""
OWN_TAGS: Final = ("GeneratedClass", "DestinationObject")
"""These name the asset itself, or a redirector's next step, so no redirect applies to them."""
CLASS_KEY: Final = "coalesce(class_path, class)"
ASSET_CLASSES: Final = f"SELECT DISTINCT {CLASS_KEY} FROM asset_rows ORDER BY 1"
TAG: Final = "tag_values[list_position(tag_keys, {})]"
"""A tag of a row of `asset_rows`, given its key exactly as stored."""

_PATH: Final = re.compile(r"""^[^']*'"?(.*?)"?'$""")


def bare_path(reference: str) -> str:
    """Strip the class, so that `Texture2D'/Game/A.A'` gives `/Game/A.A`."""
    return _PATH.sub(r"\1", reference) if "'" in reference else reference


@lru_cache(maxsize=4096)
def short_name(reference: str) -> str:
    return bare_path(reference).rpartition(".")[2].rpartition("/")[2]


def package_of(path: str) -> str:
    return path.partition(".")[0]


def is_generated(path: str) -> bool:
    """Tell whether a class is made by a Blueprint, and not in C++."""
    return path.startswith("/") and not path.lower().startswith("/script/")


def tag(key: str) -> str:
    return TAG.format(literal(key))


@lru_cache(maxsize=4096)
def stated(reference: str | None) -> str | None:
    """Return the path that a tag names, if any."""
    return None if reference in (None, "", "None") else bare_path(reference or "")
