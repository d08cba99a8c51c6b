"""Writes a cooked asset registry from columns, by the layouts that the reader uses."""

import re
from typing import Any, Final, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ueparse.builder.columns import Lists, encode_member
from ueparse.builder.tables import split_name
from ueparse.registry import layouts
from ueparse.registry.layouts import DIRECT, HARD, Version
from ueparse.versions import UE4, UE5

_PATH: Final = re.compile(r"(?:(/\w+/\w+)\.)?(\w+)'(/[\w/]+)\.(\w+)'")
_NAME: Final = re.compile(r"[A-Za-z]\w*")


class Content(NamedTuple):
    assets: dict[str, pa.Array]
    """The columns are those of `registry._ASSETS`."""
    records: dict[str, pa.Array]
    """The columns are package, size, saved_id (20 bytes) and imported_classes."""
    nodes: dict[str, pa.Array]
    """A column for each of `layouts.IDENTIFIER_PARTS`, null where a node lacks it."""
    edges: dict[str, Any]
    """For "uses", "searches" and "manages": rows of source, target and code, sorted by source."""


def encode_registry(content: Content, version: int, filtered: bool, texts_late: bool) -> bytes:
    columns = _Encoder(version).columns(content, texts_late) | {"filtered": int(filtered)}
    parts: dict[str, bytes] = {}
    members = layouts.registry(version, filtered and version >= Version.ADDED_HEADER).subcons
    for member in members:
        if member is layouts.Align:
            parts[f"padding {len(parts)}"] = bytes(
                -sum(map(len, parts.values())) % layouts.ALIGNMENT
            )
        else:
            parts[member.name] = encode_member(member, columns, 1)[0].as_py()
    sizes = {name: len(data) for name, data in parts.items()}
    stated = {
        "text_bytes": sizes.get("texts"),
        "graph_bytes": sizes["graph"],
        "name_table_offset": sum(sizes.values()) - sizes.get("name_table", 0),
    }
    for member in members:
        if member.name in stated:
            parts[member.name] = encode_member(member, columns | stated, 1)[0].as_py()
    return b"".join(parts.values())


class _Encoder:
    def __init__(self, version: int) -> None:
        self._version = version
        self._table: dict[str, int] = {"None": 0}

    def columns(self, content: Content, texts_late: bool) -> dict[str, Any]:
        columns = {"marker": pa.array([layouts.MARKER]), "version": self._version}
        assets = self._assets(content.assets)
        keys, values = _lists(content.assets["tag_keys"]), _lists(content.assets["tag_values"])
        if self._version >= Version.FIXED_TAGS:
            assets["tag_handle"], store = self._store(keys, values.items)
            start = layouts.STORE_START_TEXTS_LATE if texts_late else layouts.STORE_START
            columns |= store | {"store_start": start, "store_end": layouts.STORE_END}
        else:
            pairs = {"key": self._names(keys.items), "value": values.items}
            assets["tags"] = Lists(keys.counts, pairs)
        return columns | {
            "assets": Lists(len(content.assets["name"]), assets),
            "graph": Lists(len(content.nodes["package"]), self._nodes(content)),
            "records": Lists(len(content.records["package"]), self._records(content.records)),
            **self._name_table(),  # last, when every name is in
        }

    def _names(self, text: Any) -> dict[str, Any]:
        text = text if isinstance(text, pa.Array) else pa.array(text, pa.string())
        distinct, table = pc.dictionary_encode(text.fill_null("None")), self._table
        split = map(split_name, distinct.dictionary.to_pylist())
        rows = [(table.setdefault(stem, len(table)), number) for stem, number in split]
        index, number = np.array(rows, np.uint32).reshape(-1, 2)[distinct.indices.to_numpy()].T
        if self._version >= Version.FIXED_TAGS:
            index = index | (number > 0) * np.uint32(layouts.NUMBERED)
        return {"index": index, "number": number}

    def _name_table(self) -> dict[str, Any]:
        names = list(self._table)
        if self._version < Version.FIXED_TAGS:
            return {"name_table": Lists(len(names), {"text": pa.array(names)})}
        stored = [name.encode("ascii" if name.isascii() else "utf-16-le") for name in names]
        lengths = [
            len(data) if name.isascii() else len(data) // 2 | layouts.WIDE
            for name, data in zip(names, stored, strict=True)
        ]
        strings = b"".join(stored)
        batch = {
            "string_bytes": len(strings),
            "hashes": Lists(len(names), None),
            "lengths": Lists(len(names), lengths),
            "strings": pa.array([strings]),
        }
        return {"name_count": len(names), "name_batch": batch}

    def _assets(self, assets: dict[str, pa.Array]) -> dict[str, Any]:
        named = {key: assets[key] for key in ("package", "name", "class_package", "class_name")}
        named["folder"] = pc.replace_substring_regex(assets["package"], "/[^/]*$", "")
        if self._version >= Version.REMOVE_ASSET_PATH_FNAMES:
            named["outer"] = assets["outer"]
        else:
            outer = pc.coalesce(assets["outer"], assets["package"])
            named["object_path"] = pc.binary_join_element_wise(outer, assets["name"], ".")
        counts, paths = _lists(assets["bundle"])
        top = self._names(paths)
        bundle = {"paths": Lists(counts[counts > 0], {"top": top, "asset": top, "inner": paths})}
        return {
            **{key: self._names(text) for key, text in named.items()},
            "bundles": Lists(counts > 0, bundle),
            "chunks": _lists(assets["chunks"]),
        }

    def _store(self, keys: Lists, values: pa.Array) -> tuple[Any, dict[str, Any]]:
        """Return each asset's tag handle, and the fields of the tag store."""
        distinct = pc.dictionary_encode(values)
        by_kind: dict[str, list[Any]] = {kind: [] for kind in layouts.VALUE_KINDS}
        ids = []
        for kind, item in map(self._classify, distinct.dictionary.to_pylist()):
            ids.append(
                len(by_kind[kind]) << layouts.VALUE_KIND_BITS | layouts.VALUE_KINDS.index(kind)
            )
            by_kind[kind].append(item)
        value = np.array(ids, np.uint32)[distinct.indices.to_numpy()]

        key, owner = self._names(keys.items), np.arange(len(keys.counts)).repeat(keys.counts)
        is_plain = np.bincount(owner[key["number"] > 0], minlength=len(keys.counts)) == 0
        ends = np.where(
            is_plain, np.cumsum(keys.counts * is_plain), np.cumsum(keys.counts * ~is_plain)
        )
        handle = (ends - keys.counts | keys.counts << 32).astype(np.uint64)
        handle[is_plain] |= np.uint64(layouts.PLAIN_KEYS)
        plain = is_plain[owner]
        numbered_keys = {part: column[~plain] for part, column in key.items()}
        sections = self._value_sections(by_kind) | {
            "plain_pairs": Lists(plain.sum(), {"key": key["index"][plain], "value": value[plain]}),
            "pairs": Lists((~plain).sum(), {"key": numbered_keys, "value": value[~plain]}),
        }
        counts = {f"{name}_count": section.counts for name, section in sections.items()}
        return handle, {**sections, **counts, "late_texts": sections["texts"]}

    def _classify(self, value: str) -> tuple[str, Any]:
        """Return the section that a value goes to, and its item there."""
        if value.startswith("NSLOCTEXT("):
            return "texts", value
        if _NAME.fullmatch(value):
            return "names" if split_name(value)[1] else "plain_names", value
        path = _PATH.fullmatch(value)
        if path and bool(path[1]) == (self._version >= Version.CLASS_PATHS):
            numbered = any(split_name(part)[1] for part in path.groups(""))
            return "paths" if numbered else "plain_paths", path.groups()
        return "narrow" if value.isascii() else "wide", value

    def _value_sections(self, by_kind: dict[str, list[Any]]) -> dict[str, Lists]:
        def paths(kind: str) -> dict[str, dict[str, Any]]:
            parts = enumerate(("class_package", "class_name", "package", "object"))
            return {part: self._names([path[n] for path in by_kind[kind]]) for n, part in parts}

        texts = pa.array(by_kind["texts"], pa.string())
        if self._version >= Version.MARSHALLED_TEXT_AS_UTF8_STRING:
            texts = {"size": pc.binary_length(texts), "bytes": texts.cast(pa.binary())}
        items = {
            "plain_names": self._names(by_kind["plain_names"])["index"],
            "names": self._names(by_kind["names"]),
            "plain_paths": {part: name["index"] for part, name in paths("plain_paths").items()},
            "paths": paths("paths"),
            "texts": texts,
        }
        sections = {kind: Lists(len(by_kind[kind]), column) for kind, column in items.items()}
        for kind, encoding, unit in [("narrow", "ascii", "u1"), ("wide", "utf-16-le", "<u2")]:
            pool = np.frombuffer("\0".join([*by_kind[kind], ""]).encode(encoding), unit)
            starts = np.append(0, np.flatnonzero(pool == 0) + 1)[:-1]
            sections[f"{kind}_pool"] = Lists(len(pool), pool)
            sections[f"{kind}_starts"] = Lists(len(starts), starts)
        return sections

    def _nodes(self, content: Content) -> dict[str, Any]:
        count, edges = len(content.nodes["package"]), dict(content.edges)
        parts = layouts.IDENTIFIER_PARTS
        has = {part: np.asarray(content.nodes[part].is_valid()) for part in parts}
        columns: dict[str, Any] = {part: self._names(content.nodes[part]) for part in parts}
        columns["kind"] = sum(has[part] * bit for part, bit in parts.items())
        uses, manages = edges["uses"], edges["manages"]
        edges["referencers"] = uses[np.argsort(uses[:, 1], kind="stable")][:, [1, 0, 2]]
        if self._version < Version.ADDED_DEPENDENCY_FLAGS:
            for name, kind in [("hard", HARD), ("soft", 0)]:
                codes = [any(f & HARD == kind for f in c) for c in layouts.PACKAGE_EDGE_CODES]
                edges[name] = uses[np.array(codes)[uses[:, 2]]]
            edges["hard_manages"] = manages[manages[:, 2] == DIRECT]
            edges["soft_manages"] = manages[manages[:, 2] != DIRECT]
        for name, rows in edges.items():
            columns[f"{name}_count"] = np.bincount(rows[:, 0], minlength=count)
            columns[name] = Lists(columns[f"{name}_count"], rows[:, 1])
        widths = {
            "uses": layouts.PACKAGE_EDGE_BITS,
            "manages": layouts.manage_edge_bits(self._version),
        }
        for name, bits in widths.items():
            columns[f"{name}_codes"] = _packed(columns[f"{name}_count"], edges[name][:, 2], bits)
        return columns

    def _records(self, records: dict[str, pa.Array]) -> dict[str, Any]:
        is_cooked, classes = np.asarray(records["size"]) > 0, _lists(records["imported_classes"])
        return {
            "package": self._names(records["package"]),
            "disk_size": records["size"],
            "identity": pc.binary_slice(
                records["saved_id"], 0, layouts.identity_bytes(self._version)
            ),
            "has_cooked_hash": is_cooked,
            "io_chunk_hashes": Lists(is_cooked, None),
            "ue4": UE4.NEWEST,
            "ue5": UE5.LARGE_WORLD_COORDINATES,
            "custom_versions": Lists(4, None),
            "imported_classes": Lists(classes.counts, self._names(classes.items)),
            "extension": pa.repeat(".uasset", len(is_cooked)),
        }


def _lists(column: pa.ListArray) -> Lists:
    return Lists(column.value_lengths().to_numpy().astype(np.int64), column.flatten())


def _packed(counts: Any, codes: Any, bits: int) -> Lists:
    """Pack each node's codes into its own 32-bit words, from the lowest bit up."""
    words = (counts * bits + 31) // 32
    first = 32 * (np.cumsum(words) - words) - bits * (np.cumsum(counts) - counts)
    at, flat = first.repeat(counts) + bits * np.arange(len(codes)), np.zeros(32 * words.sum(), "u1")
    for bit in range(bits):
        flat[at + bit] = codes >> bit & 1
    return Lists(words, np.packbits(flat, bitorder="little").view("<u4"))
