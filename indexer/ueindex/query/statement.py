"""What a user's SQL names, as told by DuckDB's own parser and tokenizer."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Final

import duckdb

from ueindex.store.database import Connection

Node = dict[str, Any]
_WORD: Final = re.compile(r'"((?:[^"]|"")*)"|[\w$]+|\.')


class Statement:
    def __init__(self, connection: Connection, query: str) -> None:
        serialize = "SELECT json_serialize_sql(?::VARCHAR, skip_null := true, skip_empty := true)"
        try:
            self.tree: Node = json.loads(connection.execute(serialize, [query]).fetchall()[0][0])
        except RecursionError:
            self.tree = {"error": True}
        self.is_parsed = not self.tree["error"]
        """False for what DuckDB runs but will not describe, such as PIVOT."""
        self.is_empty = self.is_parsed and not self.tree.get("statements")
        self.required: set[str] = set()
        """The tables and class views that have been made for it, in lower case."""

        every = list(nodes(self.tree))
        ctes = {
            entry["key"].lower()
            for node in every
            for entry in node.get("cte_map", {}).get("map", ())
        }
        self.references = [node for node in every if node.get("type") == "BASE_TABLE"]
        self.chains = _chains(query) if not self.is_parsed else _column_chains(every)
        """Each dotted name in it: `["t", "Dimensions", "x"]`."""
        named = {node["table_name"] for node in self.references}
        self.shadows = any(name.lower() in ctes for name in named)
        self.tables = sorted(name for name in named if name.lower() not in ctes)
        rows = {(node.get("alias") or node["table_name"]).lower() for node in self.references}
        self._row_names = rows | {
            n.get("alias", "").lower() for n in every if n.get("type") == "SUBQUERY"
        }
        self.wants_every_column = (
            not self.is_parsed
            or any(n.get("class") == "STAR" or n.get("ref_type") == "NATURAL" for n in every)
            or any(n.get("type") in ("POSITIONAL_REFERENCE", "PIVOT") for n in every)
            or any(n.get("column_name_alias") for n in self.references)
            or any(len(chain) == 1 and chain[0].lower() in rows for chain in self.chains)
        )

    def readings(self, chain: list[str]) -> list[list[str]]:
        """A dotted name as it is and, if it may start with a table, without that."""
        is_qualified = len(chain) > 1 and (
            not self.is_parsed or chain[0].lower() in self._row_names
        )
        return [chain, chain[1:]] if is_qualified else [chain]

    def own_names(self, table: str) -> set[str]:
        """The unqualified names, in lower case, in each SELECT that reads this table alone."""
        found = set()
        for select in nodes(self.tree):
            if select.get("from_table", {}).get("table_name", "").lower() != table.lower():
                continue
            aliases = {item.get("alias", "").lower() for item in select["select_list"]}
            for item in (*select["select_list"], select.get("where_clause", {})):
                inner = list(nodes(item, stop_at="subquery"))
                if not any(node.get("class") == "LAMBDA" for node in inner):
                    names = {chain[0].lower() for chain in _column_chains(inner)}
                    found |= names - (aliases - {item.get("alias", "").lower()})
        return found - self._row_names


def split(script: str) -> list[str]:
    """The statements of a script. There is always one."""
    if ";" not in script:
        return [script]
    data = script.encode()
    starts = [start for start, _ in duckdb.tokenize(script)]
    ends = [at for at in starts if data[at] == ord(";")]
    pieces = [data[a + 1 : b].decode() for a, b in pairwise([-1, *ends, len(data)])]
    return [piece for piece in pieces if _has_tokens(piece)] or [script]


def _has_tokens(text: str) -> bool:
    return any(kind != duckdb.token_type.comment for _, kind in duckdb.tokenize(text))


def nodes(tree: object, stop_at: str = "") -> Iterator[Node]:
    """Every node of a serialised statement, but for those under the key `stop_at`."""
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            pending.extend(value for key, value in item.items() if key != stop_at)
        elif isinstance(item, list):
            pending.extend(item)


def _column_chains(every: list[Node]) -> list[list[str]]:
    chains = [node["column_names"] for node in every if node.get("class") == "COLUMN_REF"]
    return chains + [[name] for node in every for name in node.get("using_columns", ())]


def _chains(query: str) -> list[list[str]]:
    data, chains, dotted = query.encode(), list[list[str]](), False
    starts = [start for start, _ in duckdb.tokenize(query)]
    for start, end in zip(starts, [*starts[1:], len(data)], strict=False):
        token = _WORD.match(data[start:end].decode(errors="replace"))
        if token and token[0] != ".":
            word = token[0] if token[1] is None else token[1].replace('""', '"')
            if dotted and chains:
                chains[-1].append(word)
            else:
                chains.append([word])
        dotted = bool(token and token[0] == ".")
    return chains
