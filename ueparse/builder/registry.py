"""Cooked asset registries of any version, for tests and benchmarks."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse.builder.registry_encoder import Content, encode_registry
from ueparse.registry.layouts import HARD, IDENTIFIER_PARTS, IN_GAME, PACKAGE_EDGE_CODES

_STRINGS: Final = pa.list_(pa.string())
_ASSETS: Final = pa.schema(
    dict.fromkeys(("package", "name", "class_package", "class_name", "outer"), pa.string())
    | dict.fromkeys(("tag_keys", "tag_values", "bundle"), _STRINGS)
    | {"chunks": pa.list_(pa.int32())}
)
_RECORDS: Final = pa.schema(
    {
        "package": pa.string(),
        "size": pa.int64(),
        "saved_id": pa.binary(),
        "imported_classes": _STRINGS,
    }
)
_NODES: Final = pa.schema(dict.fromkeys(IDENTIFIER_PARTS, pa.string()))
_BUILD: Final = 4


@dataclass
class CookedAsset:
    name: str
    class_path: str = "/Script/Engine.Texture2D"
    tags: Mapping[str, str] = field(default_factory=dict)
    outer: str | None = None
    bundle: Sequence[str] = ()


@dataclass
class CookedPackage:
    package: str
    assets: Sequence[CookedAsset] | None = None
    """By default it holds one texture, named like the package."""
    size: int = 1000
    """The size is -1 for a package that is listed but was not cooked."""
    chunks: Sequence[int] = (0,)
    hard: Sequence[str] = ()
    soft: Sequence[str] = ()
    editor_only: Sequence[str] = ()
    """The references in `hard` and `soft` that the game does not use."""
    searchable_names: Sequence[tuple[str, str, str]] = ()
    """The owner's package, the owner and the name."""
    managed_by: Mapping[str, bool] = field(default_factory=dict)
    """`Type:Name` of a primary asset, and whether it manages this package directly."""
    saved_id: bytes = b""
    imported_classes: Sequence[str] = ()


def build_registry(
    packages: Sequence[CookedPackage],
    version: int = 17,
    *,
    runtime: bool = False,
    texts_late: bool = False,
) -> bytes:
    """Build a development registry, or a `runtime` one with no graph, sizes or uncooked assets.

    `texts_late` gives the tag store its older order.
    """
    assets = [
        {
            **asdict(asset),
            **dict(zip(("class_package", "class_name"), asset.class_path.split("."), strict=True)),
            "package": p.package,
            "tag_keys": list(asset.tags),
            "tag_values": list(asset.tags.values()),
            "chunks": p.chunks if p.size > 0 else [],
        }
        for p in packages
        if p.size > 0 or not runtime
        for asset in ([CookedAsset(p.package.rpartition("/")[2])] if p.assets is None else p.assets)
    ]
    recorded = [] if runtime else packages
    records = [vars(p) | {"saved_id": p.saved_id.ljust(20, b"\0")} for p in recorded]
    nodes, edges = _graph(recorded)
    content = Content(
        _columns(assets, _ASSETS), _columns(records, _RECORDS), _columns(nodes, _NODES), edges
    )
    return encode_registry(content, version, runtime, texts_late)


def _columns(rows: list[dict[str, Any]], schema: pa.Schema) -> dict[str, pa.Array]:
    return {f.name: pa.array([row.get(f.name) for row in rows], f.type) for f in schema}


def _graph(packages: Sequence[CookedPackage]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    nodes: dict[tuple[tuple[str, str], ...], int] = {}
    edges: dict[str, list[tuple[int, int, int]]] = {"uses": [], "searches": [], "manages": []}

    def node(**parts: str) -> int:
        return nodes.setdefault(tuple(parts.items()), len(nodes))

    for p in packages:
        own = node(package=p.package)
        for target in dict.fromkeys([*p.hard, *p.soft]):
            game = IN_GAME * (target not in p.editor_only)
            flags: tuple[int, ...] = (game | HARD * (target in p.hard),)
            if target in p.hard and target in p.soft:  # kept apart only by a flag of its own
                flags += (game | _BUILD,)
            edges["uses"].append((own, node(package=target), PACKAGE_EDGE_CODES.index(flags)))
        for package, owner, name in p.searchable_names:
            edges["searches"].append((own, node(package=package, object=owner, value=name), 0))
        for manager, is_direct in p.managed_by.items():
            kind, _, name = manager.partition(":")
            edges["manages"].append((node(primary_type=kind, object=name), own, is_direct))
    arrays = {name: np.array(sorted(rows), np.int64).reshape(-1, 3) for name, rows in edges.items()}
    return [dict(parts) for parts in nodes], arrays


def large_registry(
    assets: int = 500_000, edges: int = 3_000_000, version: int = 17, seed: int = 0
) -> bytes:
    """Build a development registry with about that many edges, and an asset in each package.

    An asset has 6 to 18 tags, two with a value of its own, and one of 50 maps manages it.
    """
    rng, maps, chunks = np.random.default_rng(seed), 50, 8
    number = np.arange(assets)

    def text(*parts: Any) -> pa.Array:
        strings = [p if isinstance(p, str) else pc.cast(p, pa.string()) for p in parts]
        return pc.binary_join_element_wise(*strings, "")

    def pick(choices: list[str], count: int = assets) -> pa.Array:
        return pa.array(choices).take(rng.integers(len(choices), size=count))

    def lists(counts: Any, items: Any) -> pa.ListArray:
        offsets = np.append(0, np.cumsum(np.broadcast_to(counts, assets)))
        return pa.ListArray.from_arrays(offsets.astype(np.int32), items)

    classes = ["Texture2D", "StaticMesh", "Material", "SoundWave", "AnimSequence", "DataAsset"]
    names = text(pick(["T_Rock", "SM_Wall", "M_Glass", "A_Wind"]), number, pick(["", "_D", "_2"]))
    packages = text("/Game/Area", number // 10_000, "/Set", number // 100, "/", names)
    sides = 16 << rng.integers(9, size=(2, assets))
    source = "/Script/Engine.Skeleton'"
    tags = {
        "Dimensions": text(sides[0], "x", sides[1]),
        "SRGB": pick(["True", "False"]),
        "LODGroup": pick(["TEXTUREGROUP_World", "TEXTUREGROUP_UI", "TEXTUREGROUP_Character"]),
        "Triangles": text(rng.integers(100_000, size=assets)),
        "Source": text('[{"RelativeFilename":"../Art/', names, '.fbx"}]'),
        "Duration": text(number, ".", rng.integers(1000, size=assets)),
        "Skeleton": text(source, packages, ".", names, "'").take(number // 50),
    } | {f"Setting{n}": text(rng.integers(4**n, size=assets)) for n in range(11)}
    tag_counts = rng.integers(6, len(tags) + 1, size=assets)
    owner, key = np.nonzero(np.arange(len(tags)) < tag_counts[:, None])
    asset_columns = {
        "package": packages,
        "name": names,
        "class_package": pa.repeat("/Script/Engine", assets),
        "class_name": pick(classes),
        "outer": pa.nulls(assets, pa.string()),
        "tag_keys": lists(tag_counts, pa.array(list(tags)).take(key)),
        "tag_values": lists(tag_counts, pa.concat_arrays(tags.values()).take(key * assets + owner)),
        "bundle": lists(0, pa.array([], pa.string())),
        "chunks": lists(1, number * chunks // assets),
    }
    records = {
        "package": packages,
        "size": pa.array(rng.lognormal(10, 2, assets).astype(np.int64) + 1),
        "saved_id": pa.array(np.frombuffer(rng.bytes(20 * assets), "V20").tolist(), pa.binary()),
        "imported_classes": lists(8, pick([f"/Script/Engine.{c}" for c in classes], 8 * assets)),
    }
    absent = pa.nulls(assets, pa.string())
    nodes = {
        "package": pa.concat_arrays([packages, pa.nulls(maps, pa.string())]),
        "primary_type": pa.concat_arrays([absent, pa.repeat("Map", maps)]),
        "object": pa.concat_arrays([absent, text("/Game/Maps/L", np.arange(maps))]),
        "value": pa.nulls(assets + maps, pa.string()),
    }
    popular = (assets * rng.random(edges) ** 3).astype(np.int64)  # a few are used by very many
    pairs = np.unique(rng.integers(assets, size=edges) * assets + popular)
    codes = rng.choice([3, 3, 3, 3, 2, 1], len(pairs))
    graph = {
        "uses": np.column_stack([*np.divmod(pairs, assets), codes]),
        "searches": np.zeros((0, 3), np.int64),
        "manages": np.column_stack([assets + number * maps // assets, number, number % 100 == 0]),
    }
    return encode_registry(Content(asset_columns, records, nodes, graph), version, False, False)
