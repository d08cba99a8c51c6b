"""A texture's `GameDimensions`, and its `EstimatedBytes` in the formats of Windows."""

from collections.abc import Mapping, Sequence
from typing import Final

from ueindex.project.device_profiles import UNLIMITED, Group
from ueindex.query.columns import Columns
from ueindex.query.session import Session
from ueindex.sql.quoting import identifier
from ueindex.values import values
from ueindex.values.keys import Key
from ueindex.values.subjects import Subjects

_FOR_SIZE: Final = ("Dimensions", "MaxTextureSize", "LODBias", "PowerOfTwoMode")
_FOR_MIPMAPS: Final = ("MipGenSettings", "LODGroup", "VirtualTextureStreaming")
_FOR_RESIZING: Final = ("ResizeDuringBuildX", "ResizeDuringBuildY")
_FOR_SCALE: Final = ("Downscale.Default", "Downscale.PerPlatform")
_FOR_BYTES: Final = ("Format", "CompressionSettings", "HasAlphaChannel")
_BLOCK_BYTES: Final = {
    "DXT1": 8,
    "BC4": 8,
    "DXT3": 16,
    "DXT5": 16,
    "BC5": 16,
    "BC6H": 16,
    "BC7": 16,
}
"""Each block of 4 by 4 pixels takes this many bytes."""
_PIXEL_BYTES: Final = {
    "G8": 1,
    "A8": 1,
    "G16": 2,
    "R16F": 2,
    "B8G8R8A8": 4,
    "R8G8B8A8": 4,
    "R32_FLOAT": 4,
    "FloatRGBA": 8,
    "R16G16B16A16_UNORM": 8,
    "A32B32G32R32F": 16,
}
_FORMAT_WITHOUT_TAG: Final = """CASE
    WHEN CompressionSettings IN ('TC_Default', 'TC_Masks')
        THEN CASE HasAlphaChannel WHEN 'True' THEN 'DXT5' WHEN 'False' THEN 'DXT1' END
    WHEN CompressionSettings = 'TC_Normalmap' THEN 'BC5'
    WHEN CompressionSettings = 'TC_BC7' THEN 'BC7'
    WHEN CompressionSettings = 'TC_Alpha' THEN 'BC4'
    WHEN CompressionSettings = 'TC_HDR_Compressed' THEN 'BC6H'
    WHEN CompressionSettings = 'TC_HDR' THEN 'FloatRGBA'
    WHEN CompressionSettings IN ('TC_EditorIcon', 'TC_VectorDisplacementmap') THEN 'B8G8R8A8' END"""
_RESIZED: Final = "ResizeToSpecificResolution"
_HEADER_BYTES: Final = 1200


def texture_values(session: Session, subjects: Subjects, names: Sequence[str]) -> str:
    """Return a SELECT of each `subject`, and a column of text for each name."""
    known = Columns.of(session, "Texture2D")
    keys = [Key.stored(name) if name.startswith("Downscale") else known.key(name) for name in names]
    table, each = values.resolve(session, subjects, keys)
    # Older engines write an enum's name before its value.
    columns = ", ".join(
        rf"regexp_replace({value.text}, '^\w+::', '') AS {identifier(name)}"
        for name, value in zip(names, each, strict=True)
    )
    return f"SELECT subject, {columns} FROM {table}"


def compute(session: Session, subjects: Subjects, keys: Mapping[int, str]) -> str:
    wants_bytes = any(name.lower() == "estimatedbytes" for name in keys.values())
    names = (*_FOR_SIZE, *_FOR_MIPMAPS, *(_FOR_BYTES if wants_bytes else ()))
    textures = session.temporary(_grouped(session, texture_values(session, subjects, names)))

    def of_those(condition: str, *names: str) -> str:
        """Few textures meet it, so the others' files stay shut."""
        few = subjects.where(f"subject IN (SELECT subject FROM {textures} WHERE {condition})")
        return f"LEFT JOIN ({texture_values(session, few, names)}) USING (subject)"

    sized = _in_game(
        f"""FROM {textures}
            {of_those(f"PowerOfTwoMode = '{_RESIZED}'", *_FOR_RESIZING)}
            {of_those(f"NOT has_mips AND {session.uses_properties}", *_FOR_SCALE)}"""
    )
    return " UNION ALL ".join(
        f"""SELECT subject, {slot} AS slot, value::VARCHAR AS value, 'computed' AS source
            FROM (SELECT *, {_bytes() if name.lower() == "estimatedbytes" else "x || 'x' || y"}
                      AS value FROM ({sized})) WHERE value NOTNULL"""
        for slot, name in keys.items()
    )


def _grouped(session: Session, textures: str) -> str:
    """Adds whether each `has_mips`, and the `bias`, `fewest` and `most` pixels that then apply."""
    settings = session.texture_settings
    profile = session.options.profile or settings.profile
    groups = settings.groups(profile) if profile else settings.mipmaps_only()
    columns = {"name": "VARCHAR", **dict.fromkeys(Group._fields, "DOUBLE")}
    rows = [(name, *map(float, group)) for name, group in groups.items()]
    rows.append(("", *map(float, Group() if profile else UNLIMITED)))
    table = session.load(columns, rows)
    name = "replace(lower(LODGroup), 'texturegroup_', '')"
    is_free = f"is_virtual AND {settings.is_ue4}"
    is_virtual = f"VirtualTextureStreaming = 'True' AND {settings.has_virtual_textures}"
    bias = "TRY_CAST(t.LODBias AS BIGINT) + if(is_virtual, LODBias_VT, g.LODBias)"
    return f"""
        SELECT t.*, {is_virtual} AS is_virtual,
               is_virtual OR MipGenSettings <> 'TMGS_NoMipmaps'
                   AND (MipGenSettings <> 'TMGS_FromTextureGroup' OR has_mipmaps = 1) AS has_mips,
               if({is_free}, 0, {bias}) AS bias,
               if(is_virtual, 1, greatest(MinLODSize, 1)) AS fewest,
               if({is_free}, 0, if(is_virtual, MaxLODSize_VT, MaxLODSize)) AS most,
               g.Downscale AS group_downscale
        FROM ({textures}) t LEFT JOIN {table} g ON g.name = CASE
            WHEN {name} IN (SELECT name FROM {table}) THEN {name}
            WHEN LODGroup NOTNULL OR {not profile} THEN '' END"""


def _in_game(textures: str) -> str:
    """Pad or resize each texture and halve it until it fits. Then cut its mipmaps, or scale it."""

    def side(n: int) -> str:
        imported = f"nullif(TRY_CAST(split_part(Dimensions, 'x', {n}) AS BIGINT), 0)"
        padded = f"pow(2, ceil(log2(abs({imported}))))::BIGINT"
        target = f"TRY_CAST(ResizeDuringBuild{'XY'[n - 1]} AS BIGINT)"
        return f"""CASE WHEN PowerOfTwoMode = 'None' OR {target} = 0 THEN {imported}
                        WHEN PowerOfTwoMode = '{_RESIZED}' THEN {target}
                        WHEN ends_with(PowerOfTwoMode, 'PowerOfTwo') THEN {padded} END"""

    padded = f"""SELECT *, {side(1)} AS a, {side(2)} AS b,
                        contains(PowerOfTwoMode, 'Square') AS is_square,
                        if(is_square, greatest(a, b), a) AS width,
                        if(is_square, greatest(a, b), b) AS height,
                        TRY_CAST(MaxTextureSize AS BIGINT) AS own_most
                 FROM ({textures})"""

    def halvings(limit: str) -> str:
        return f"if({limit} > 0, greatest(ceil(log2(greatest(width, height) / {limit})), 0), 0)"

    cut = f"greatest(least(to_fit + bias, {halvings('fewest')}), {halvings('most')}, to_fit)"
    own_scale = 'TRY_CAST("Downscale.Default" AS DOUBLE)'
    scale = f"least(greatest(if({own_scale} >= 1, {own_scale}, group_downscale), 1), 8)"
    # The engine rounds a scaled size to whole blocks, in a way that we do not follow.
    is_exact = """coalesce("Downscale.PerPlatform", '0') = '0'
                  AND (scale = 1 OR x % 4 = 0 AND y % 4 = 0)"""
    return f"""SELECT * REPLACE (x::BIGINT AS x, y::BIGINT AS y) FROM (
                   SELECT *, {halvings("own_most")} AS to_fit, {cut} AS cut,
                          least(if(has_mips, cut, to_fit), 32)::BIGINT AS steps,
                          if(has_mips, 1, {scale}) AS scale,
                          greatest(width >> steps, 1) / scale AS x,
                          greatest(height >> steps, 1) / scale AS y
                   FROM ({padded}) WHERE width > 0 AND height > 0 AND own_most + bias NOTNULL)
               WHERE (has_mips NOTNULL OR cut = to_fit) AND {is_exact}"""


def _bytes() -> str:
    def by_format(sizes: Mapping[str, int]) -> str:
        cases = " ".join(f"WHEN '{name.lower()}' THEN {size}" for name, size in sizes.items())
        stated = "nullif(regexp_replace(lower(Format), '^pf_', ''), 'unknown')"
        return f"CASE coalesce({stated}, lower({_FORMAT_WITHOUT_TAG})) {cases} END"

    levels = "floor(log2(greatest(x, y)))::BIGINT + 1"
    count = f"CASE has_mips WHEN true THEN {levels} WHEN false THEN 1 END"
    wide, high = "greatest(x >> mip, 1)", "greatest(y >> mip, 1)"
    blocks = f"list_sum([(({wide} + 3) // 4) * (({high} + 3) // 4) FOR mip IN range({count})])"
    pixels = f"list_sum([{wide} * {high} FOR mip IN range({count})])"
    return f"""coalesce({by_format(_BLOCK_BYTES)} * {blocks}, {by_format(_PIXEL_BYTES)} * {pixels})
               + {_HEADER_BYTES}"""
