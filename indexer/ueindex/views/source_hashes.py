"""A texture's `SourceHash`, which its copies share."""

from collections.abc import Mapping
from typing import Final

from ueindex.query.session import Session
from ueindex.values.subjects import Subjects
from ueindex.views.textures import texture_values

_IMAGES: Final = "bmp|dds|exr|float|hdr|ies|jpe?g|pcx|png|psd|tga|tiff?|tx"
"""Textures that came in with a scene, such as an .fbx or .glb, all have that one file's MD5."""
_IMPORTED: Final = rf'(?i)\.(?:{_IMAGES})"[^}}]*"FileMD5"\s*:\s*"([0-9a-f]{{32}})"'


def compute(session: Session, subjects: Subjects, keys: Mapping[int, str]) -> str:
    """Use the MD5 of the imported image, or else the id of the pixels, which Duplicate copies."""
    imported = session.temporary(
        f"""SELECT subject,
                   regexp_extract(AssetImportData, '{_IMPORTED}', 1) AS digest
            FROM ({texture_values(session, subjects, ["AssetImportData"])})
            WHERE trim(digest, '0') <> ''"""
    )
    others = subjects.where(f"subject NOT IN (SELECT subject FROM {imported})")
    return f"""SELECT subject, unnest({list(keys)}) AS slot, lower(digest) AS value,
                      'computed' AS source
               FROM (FROM {imported}
                     UNION ALL FROM ({texture_values(session, others, ["Source.Id"])}))
               WHERE trim(digest, '0-') <> ''"""
