"""What a user's SQL names, as told by DuckDB's own parser and tokenizer."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Final, NamedTuple

import duckdb

from ueindex.sql import tree
from ueindex.sql.parser import Parser
from ueindex.sql.selects import (
    aliases,
    branches,
    compares_rows,
    has_star,
    is_distinct,
    keeps_first_by_number,
    name_of,
)
from ueindex.sql.tree import Chain, Node, chain_of, nodes, reads_tables, row_name

_WORD: Final = re.compile(r'"((?:[^"]|"")*)"|[\w$]+|\.')
_NESTED: Final = ("subquery", "cte_map")


class Scan(NamedTuple):
    """One place where a statement reads a table."""

    table: str
    row_name: str
    select: Node
    reference: Node
    """This is its place in that SELECT's FROM. Both are empty if nothing is parsed."""
    columns: list[Node]
    """The names, anywhere in the statement, that may be of its columns."""
    using: list[Node]
    """Its SELECT joins tables by these names."""

    @property
    def conditions(self) -> list[Node]:
        """Return the conditions that its SELECT joins by AND in WHERE."""
        return tree.conjuncts(self.select.get("where_clause"))


class Statement:
    def __init__(self, parser: Parser, query: str) -> None:
        if re.fullmatch(r"\s*pragma\s+show_tables(_expanded)?[\s;]*", query, re.IGNORECASE):
            query = "SHOW TABLES"
        self._parser, self.text, self.tree = parser, query, tree.parse(parser, query)
        self.is_parsed = not self.tree["error"]
        """It is false for what DuckDB runs but will not describe, such as PIVOT."""
        self.is_empty = self.is_parsed and not self.tree.get("statements")
        self.required: set[str] = set()
        """The tables and class views that have been made for it, in lower case."""

        every = list(nodes(self.tree))
        self._ctes = {
            entry["key"].lower()
            for node in every
            for entry in node.get("cte_map", {}).get("map", ())
        }
        self._selects = [node for node in every if node.get("type") == "SELECT_NODE"]
        self.references = [node for node in every if node.get("type") == "BASE_TABLE"]
        self.listings = list(filter(tree.is_show_tables, every))
        """Each SHOW TABLES in it."""
        self.chains = _column_chains(every) if self.is_parsed else _chains(query)
        """Each dotted name in it."""
        named = {node["table_name"] for node in self.references}
        self.shadows = any(name.lower() in self._ctes for name in named)
        self.tables = sorted(name for name in named if name.lower() not in self._ctes)
        rows = set(map(row_name, self.references))
        self._row_names = rows | {row_name(n) for n in every if n.get("type") == "SUBQUERY"}
        self._wants_every_column = (
            not self.is_parsed
            or any(n.get("ref_type") == "NATURAL" for n in every)
            or any(n.get("type") == "PIVOT" for n in every)
            or any(n.get("column_name_alias") for n in self.references)
            or any(len(chain) == 1 and chain[0].lower() in rows for chain in self.chains)
        )
        # What an EXISTS selects is never looked at.
        unseen = [n["subquery"]["node"] for n in every if n.get("subquery_type") == "EXISTS"]
        self._starred = {
            node.get("table_name", "").lower()
            for select in self._selects
            if _takes_unnamed(select, is_unseen=any(select is each for each in unseen))
            for node in nodes(select["from_table"], *_NESTED)
        }

    def wants_all_of(self, table: str) -> bool:
        """Tell whether it may use columns of a table that it does not name."""
        return self._wants_every_column or table.lower() in self._starred

    @cached_property
    def picks_columns(self) -> bool:
        """Tell whether it takes columns by a pattern or by their place, and not by their names."""
        return any(map(keeps_first_by_number, self._selects)) or any(
            node.get("class") == "POSITIONAL_REFERENCE"
            or (node.get("class") == "STAR" and (node["columns"] or "rename_list" in node))
            or (
                "column_name_alias" in node
                and node["type"] != "TABLE_FUNCTION"
                and reads_tables(node)
            )
            or ("aliases" in node and reads_tables(node))
            for node in nodes(self.tree)
        )

    def whole_rows(self, table: str) -> set[str]:
        """Return the lower-case names in it that may stand for a whole row of this table."""
        rows = {row_name(each) for each in self.references if each["table_name"] == table}
        if table.lower() in self._starred:
            rows = self._row_names
        bare = {chain[0].lower() for chain in self.chains if len(chain) == 1}
        given = {name for select in self._selects for name in aliases(select)}
        given |= {n.lower() for node in nodes(self.tree) for n in node.get("column_name_alias", ())}
        return rows & bare - given - tree.lambda_parameters(self.tree)

    @cached_property
    def names_what_it_uses(self) -> bool:
        """Tell whether a subquery's column can be used only by naming it."""
        operations = [n for n in nodes(self.tree) if "setop_type" in n or "union_all" in n]
        is_plain_union = all(self._is_in_result(each) for each in operations)
        uses_row = any(len(c) == 1 and c[0].lower() in self._row_names for c in self.chains)
        is_unnamed = self.picks_columns or self._wants_every_column or uses_row
        return is_plain_union and not (is_unnamed or any(map(self._hides_names, self._selects)))

    def _hides_names(self, select: Node) -> bool:
        """Tell whether a SELECT uses columns through a star, or hands one on under another name."""
        names = list(filter(None, map(name_of, select["select_list"])))
        stars = [item for item in select["select_list"] if item["class"] == "STAR"]
        tested = (node for node in nodes(self.tree) if node.get("class") == "SUBQUERY")
        is_value = any(
            select is each
            for node in tested
            if node["subquery_type"] != "EXISTS"
            for each in branches(node["subquery"]["node"])
        )
        return len(set(names)) < len(names) or any(
            is_value
            or compares_rows(select)
            or is_distinct(select)
            or star.get("relation_name", "").lower() not in ("", *self._row_names)
            for star in stars
        )

    def _is_in_result(self, operation: Node) -> bool:
        shown, parts = set(map(id, branches(self.root))), branches(operation)
        return bool(parts) and all(id(select) in shown for select in parts)

    def name_member(self, column: Node, member: list[str]) -> None:
        """Have a column that is a struct stand for a member of it, under the same name."""
        if any(column is item for select in self._selects for item in select["select_list"]):
            column.setdefault("alias", chain_of(column)[-1])
        *start, last = chain_of(column)
        # A name with a bracket is one column, and no struct.
        column["column_names"] = (
            [*start, ".".join([last, *member])]
            if "[" in last or "." in last
            else [*start, last, *member]
        )
        self.chains.append(chain_of(column))
        self.text = tree.as_sql(self._parser, self.root)

    @property
    def root(self) -> Node:
        """The statement must be parsed, and not empty."""
        node: Node = self.tree["statements"][0]["node"]
        return node

    def readings(self, chain: Chain) -> list[Chain]:
        """Return a dotted name as it is and, if it may start with a table, without that."""
        is_qualified = len(chain) > 1 and (
            not self.is_parsed or chain[0].lower() in self._row_names
        )
        return [chain, chain[1:]] if is_qualified else [chain]

    def own_names(self, table: str) -> set[str]:
        """Return the unqualified lower-case names in each SELECT of this table alone."""
        if not self.is_parsed:  # what matters are the aliases that a WHERE may use
            words = [chain[0].lower() for chain in self.chains]
            later = words[words.index("where") :] if "where" in words else []
            return {
                word for before, word in pairwise(words) if before == "as" and word in later
            } - {"select", "from", "with"}
        found = set()
        for select in self._selects:
            if select["from_table"].get("table_name", "").lower() == table.lower():
                for item in (*select["select_list"], select.get("where_clause", {})):
                    found |= _names_in(item) - (aliases(select) - {item.get("alias", "").lower()})
        return found - self._row_names

    def used_aliases(self, table: str) -> set[str]:
        """Return the lower-case aliases that are used where this table's column would win.

        One that is made from a column of its own name is not among them.
        """
        found = set()
        for select in self._selects:
            sources = [node.get("table_name", "").lower() for node in nodes(select["from_table"])]
            if table.lower() in sources or self._ctes.intersection(sources):
                items = select["select_list"]
                used = _names_in([items, select.get("where_clause"), select.get("qualify")])
                used |= _names_in(select.get("where_clause"), stop_at="")
                found |= used & {
                    alias
                    for item in items
                    if (alias := item.get("alias", "").lower())
                    not in {part.lower() for name in tree.columns(item) for part in chain_of(name)}
                }
        return found

    def renamed(self, name: str) -> list[Node]:
        """Return the expressions that have this alias."""
        items = (item for select in self._selects for item in select["select_list"])
        return [item for item in items if item.get("alias", "").lower() == name.lower()]

    def listing(self, table: str) -> str:
        """Return its SQL, with this table in the place of each SHOW TABLES."""
        for node in self.listings:
            del node["show_type"]
            node |= {"type": "BASE_TABLE", "table_name": table, "qualified_name": {"path": [table]}}
        return tree.as_sql(self._parser, self.root)

    @cached_property
    def scans(self) -> list[Scan]:
        if not self.is_parsed:
            names = [tree.column(*each) for chain in self.chains for each in self.readings(chain)]
            return [Scan(table, table, {}, {}, names, []) for table in sorted(self.required)]
        return [scan for select in self._selects for scan in self._scans_of(select)]

    def _scans_of(self, select: Node) -> Iterator[Scan]:
        # With a star, what a query around this one names may be this one's.
        passed_on = [name for each in self._readers(select) for name in _names_of_sources(each)]
        own = set(map(id, tree.columns(select, *_NESTED)))
        for table in nodes(select["from_table"], *_NESTED):
            if table.get("type") == "BASE_TABLE" and table["table_name"] in self.tables:
                row = row_name(table)
                names = [
                    node
                    for node in tree.columns(select)
                    if (
                        chain_of(node)[0].lower() == row
                        if len(self.readings(chain_of(node))) > 1
                        else id(node) in own
                    )
                ]
                using = _using(select)
                yield Scan(table["table_name"], row, select, table, names + passed_on, using)

    def _readers(self, select: Node) -> list[Node]:
        """Return the SELECTs that get its columns through a star, or through several in turn."""
        found = [select]
        for inner in filter(has_star, found):
            others = (each for each in self._selects if not any(each is seen for seen in found))
            found += [each for each in others if self._reads(each, inner)]
        return found[1:]

    def selects_inside(self, select: Node) -> list[Node]:
        """Return the subqueries at any depth that can use its columns, those in FROM too."""
        parts = [part for name, part in select.items() if name != "cte_map"]
        return [node for node in nodes(parts) if node.get("type") == "SELECT_NODE"]

    def _reads(self, outer: Node, inner: Node) -> bool:
        """Tell whether one SELECT has another in its FROM, itself or by its name from WITH."""
        sources = list(nodes(outer["from_table"]))
        named = {node.get("table_name", "").lower() for node in sources}
        for node in nodes(self.tree) if named & self._ctes else ():
            if "value" in node and str(node.get("key")).lower() in named:
                sources += nodes(node)
        return outer is not inner and any(node is inner for node in sources)


def _takes_unnamed(select: Node, *, is_unseen: bool) -> bool:
    """Tell whether a SELECT uses columns without naming them."""
    parts = nodes(select, *_NESTED, *["select_list"] * is_unseen)
    return any(node.get("class") in ("STAR", "POSITIONAL_REFERENCE") for node in parts)


def _using(select: Node) -> list[Node]:
    joins = nodes(select["from_table"], *_NESTED)
    return [tree.column(name) for join in joins for name in join.get("using_columns", ())]


def _names_of_sources(select: Node) -> list[Node]:
    """Return the names in a SELECT and its subqueries that may be columns of what it reads."""
    clauses = [part for name, part in select.items() if name not in ("from_table", "cte_map")]
    return [*tree.columns(clauses), *tree.columns(select["from_table"], *_NESTED), *_using(select)]


def _names_in(part: object, stop_at: str = "subquery") -> set[str]:
    names = {chain_of(node)[0].lower() for node in tree.columns(part, stop_at)}
    return names - tree.lambda_parameters(part)


def split(script: str) -> list[str]:
    """Return the statements of a script. There is always one."""
    if ";" not in script:
        return [script]
    data = script.encode()
    starts = [start for start, _ in duckdb.tokenize(script)]
    ends = [at for at in starts if data[at] == ord(";")]
    pieces = [data[a + 1 : b].decode() for a, b in pairwise([-1, *ends, len(data)])]
    return [piece for piece in pieces if _has_tokens(piece)] or [script]


def _has_tokens(text: str) -> bool:
    return any(kind != duckdb.token_type.comment for _, kind in duckdb.tokenize(text))


def _column_chains(every: list[Node]) -> list[Chain]:
    named = [name for node in every for name in node.get("using_columns", ())]
    for star in (node for node in every if node.get("class") == "STAR"):
        changed = (*star.get("replace_list", ()), *star.get("rename_list", ()))
        entries = [*star.get("exclude_list", ()), *star.get("qualified_exclude_list", ())]
        entries += (entry["key"] for entry in changed)
        named += (entry if isinstance(entry, str) else entry["column"] for entry in entries)
    return [*filter(None, map(chain_of, every)), *((name,) for name in named)]


def _chains(query: str) -> list[Chain]:
    data, chains, dotted = query.encode(), list[Chain](), False
    starts = [start for start, _ in duckdb.tokenize(query)]
    for start, end in zip(starts, [*starts[1:], len(data)], strict=False):
        token = _WORD.match(data[start:end].decode(errors="replace"))
        if token and token[0] != ".":
            word = token[0] if token[1] is None else token[1].replace('""', '"')
            if dotted and chains:
                chains[-1] += (word,)
            else:
                chains.append((word,))
        dotted = bool(token and token[0] == ".")
    return chains
