"""Finds the rows on which a statement meets an unknown, which SQL passes over in silence.

For each SELECT it writes another over the same tables. That one has every row that meets the
conditions or might, each with the numbers of the unknowns that its fate rests on.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Final, NamedTuple

from ueindex.query.traced import DOUBT, KEY, PACKAGE, TITLE, Traced, UnknownColumns
from ueindex.session.base import BaseSession
from ueindex.sql import selects, strict, tree
from ueindex.sql.quoting import identifier
from ueindex.sql.statement import Scan, Statement
from ueindex.sql.tree import Node
from ueindex.values.unknown import RESTORE, Unknown, listed, number_of

ANCESTRY_FUNCTIONS: Final = ("is_a", "is_child_of")
UNKNOWNS: Final = "ueindex_unknowns"
"""This column has a list of the numbers of unknowns."""
RESULT: Final = "ueindex_result"

Context = Callable[[str], str]
"""It puts a SELECT where that can see the tables of the SELECTs around it."""


class Use(NamedTuple):
    """A name in the statement that is a column which may be unknown."""

    node: Node
    scan: Scan
    gap: UnknownColumns

    def number(self, *, is_handled: bool) -> str:
        column = self.gap.unread if is_handled else self.gap.unknown
        return f"{identifier(self.scan.row_name)}.{column}"


class Candidates(NamedTuple):
    """The rows that one place in a statement reads."""

    scan: Scan
    traced: Traced
    rows: str
    """This is SQL from FROM on, for the rows that no test of a name, class or path rules out."""
    unknowns: str
    """This is SQL for a list of the numbers of the unknowns that may change the result."""
    tested: list[str]
    """The columns that its WHERE tests."""


def _handled_in(root: Node) -> Iterator[Node]:
    """Return the operands of `coalesce` and IS NULL, and the value of a subquery that is one."""
    for operand in (each for node in tree.nodes(root) for each in tree.handled_by(node)):
        yield operand
        if subquery := selects.subquery_of(operand):
            for select in selects.branches(subquery.query):
                yield from tree.selected(select)


def untraceable_calls(root: Node) -> list[str]:
    """Return the tests of ancestry whose NULL a lambda or an outer join would hide."""
    handled = set(map(id, _handled_in(root)))
    parts = tree.nodes([tree.lambdas(root), selects.outer_conditions(root)])
    calls = (tree.function_name(node) for node in parts if id(node) not in handled)
    return [name for name in calls if name in ANCESTRY_FUNCTIONS]


class UnknownTracer:
    """Traces the unknowns through a statement that is bound."""

    def __init__(
        self,
        session: BaseSession,
        statement: Statement,
        trace: Callable[[str], Traced | None],
        unreadable: str | None = None,
    ) -> None:
        """`unreadable` selects the `package` and `name` of files that could be of any class."""
        self._session, self._statement, self._unreadable = session, statement, unreadable
        self._traced = {id(s): found for s in statement.scans if (found := trace(s.table))}
        self._scans = [scan for scan in statement.scans if id(scan) in self._traced]
        self._handled = set(map(id, _handled_in(statement.tree)))
        self._of_subqueries: dict[int, str | None] = {}
        self._view = cache(self._make_view)
        self._uses: dict[tuple[int, int], Use] = {}
        """The keys are the `id` of a name's node and of the SELECT that reads its table."""
        parameters = tree.lambda_parameters(statement.tree)
        for scan in self._scans:
            traced = self._traced[id(scan)]
            for node in (*scan.columns, *scan.using, *self._outer_names(scan)):
                column = traced.column_of(node, statement)
                if column and tree.chain_of(node)[0].lower() not in parameters:
                    use = Use(node, scan, traced.unknown_columns[column])
                    self._uses.setdefault((id(node), id(scan.select)), use)

    def _outer_names(self, scan: Scan) -> Iterator[Node]:
        """A subquery's own tables may have a column of the same name. Only binding can tell."""
        traced = self._traced[id(scan)]
        for inner in self._statement.selects_inside(scan.select):
            for node in tree.columns(inner, "subquery", "cte_map"):
                is_qualified = len(self._statement.readings(tree.chain_of(node))) > 1
                if not is_qualified and traced.column_of(node, self._statement):
                    source = selects.source_of(self._session.parser, inner, {}, bool).sql
                    name = self._sql(node)
                    if not self._session.parser.binds(f"{self._with} SELECT {name} {source}"):
                        yield node

    @property
    def _with(self) -> str:
        return selects.with_clause(self._session.parser, self._statement.root)

    def _sql(self, node: Node) -> str:
        return tree.as_sql(self._session.parser, {**node, "alias": ""})

    def _make_view(self, scan_id: int) -> str:
        traced = self._traced[scan_id]
        parts = [traced.certain, *filter(None, [traced.doubtful])]
        if traced.is_class and self._unreadable:
            number = number_of(self._session, Unknown("unread", "package", remedy=RESTORE))
            names = [
                DOUBT,
                *(n for gap in traced.unknown_columns.values() for n in (gap.unknown, gap.unread)),
            ]
            parts.append(
                f"""SELECT package COLLATE NOCASE AS package, name COLLATE NOCASE AS name,
                           package AS {PACKAGE}, name AS {TITLE},
                           {", ".join(f"{number} AS {name}" for name in names)}
                    FROM ({self._unreadable})"""
            )
        rows = " UNION ALL BY NAME ".join(parts)
        # A value that is there in part, or stands for another, must not settle a test.
        hidden = (
            f"if({gap.unknown} ISNULL, {identifier(gap.name)}, NULL) AS {identifier(gap.name)}"
            for gap in traced.unknown_columns.values()
            if "[*]" in gap.name or not traced.is_class
        )
        replaced = ", ".join(hidden)
        return self._session.view(
            f"SELECT * REPLACE ({replaced}) FROM ({rows})" if replaced else rows
        )

    # Expressions

    def _uses_in(self, part: object, select: Node) -> Iterator[tuple[Node, Use]]:
        for node in reversed(tree.columns(part)):
            if use := self._uses.get((id(node), id(select))):
                yield node, use

    def unknowns(self, expression: Node, select: Node, context: Context | None) -> list[str]:
        """Return SQL for the number of each unknown that an expression of this SELECT may rest on.

        Given the `context` of its subqueries, that takes in what they meet.
        """
        found = [
            use.number(is_handled=id(node) in self._handled)
            for node, use in self._uses_in(expression, select)
        ]
        for node in tree.surface(expression):
            if tree.function_name(node) in ANCESTRY_FUNCTIONS and id(node) not in self._handled:
                number = number_of(self._session, Unknown("ancestry", "its class"))
                found.append(f"if({self._sql(node)} ISNULL, {number}, NULL)")
            elif context and (number_in := self._of_subquery(node, context)):
                found.append(number_in)
        return list(dict.fromkeys(found))

    def outer_names(self, enclosing: Node, select: Node) -> list[tree.Chain]:
        """Return this SELECT's values that a subquery or a lambda uses without handling NULL."""
        uses = self._uses_in(tree.inside(enclosing), select)
        return list(dict.fromkeys(tree.chain_of(n) for n, _ in uses if id(n) not in self._handled))

    def strict(
        self,
        condition: Node,
        select: Node,
        context: Context | None,
        value: Callable[[Node], Node] = lambda node: node,
    ) -> Node:
        """Make a condition NULL wherever it rests on an unknown. `value` may rewrite columns."""

        def guards(node: Node) -> list[Node]:
            numbers = {use.number(is_handled=True) for _, use in self._uses_in(node, select)}
            # A subquery's NULL may only mean that an unknown kept its row out.
            parts = [node, *(n for each in tree.handled_by(node) for n in tree.surface(each))]
            numbers |= {(context and self._of_subquery(part, context)) or "" for part in parts}
            numbers |= set(self.in_windows(parts, select, context))
            tests = (f"{number} IS NOT NULL" for number in sorted(numbers) if number)
            return [tree.expression(self._session.parser, test) for test in tests]

        return strict.Rewriter(value, lambda n: self.outer_names(n, select), guards).strict(
            condition
        )

    def in_windows(self, parts: Iterable[Node], select: Node, context: Context | None) -> list[str]:
        """Return SQL for the number of an unknown on any row that each window among these sees."""
        doubts = [f"{identifier(s.row_name)}.{DOUBT}" for s in self._scans if s.select is select]

        def first(nodes: Iterable[Node], *more: str) -> str:
            lists = filter(None, (self._if_undecided(node, select, context) for node in nodes))
            return f"min(coalesce({', '.join([*(f'({e})[1]' for e in lists), *more, 'NULL'])}))"

        found = []
        for window in filter(tree.is_window, parts):
            keys = tree.partitions_of(window)
            partition = f"PARTITION BY {', '.join(map(self._sql, keys))}" if keys else ""
            # A row whose key is unknown may belong to any partition.
            found.append(f"{first(keys)} OVER ()")
            found.append(f"{first(tree.children(window), *doubts)} OVER ({partition})")
        return found

    def _if_undecided(self, expression: Node, select: Node, context: Context | None) -> str | None:
        """Return SQL for a list of the unknowns that leave an expression open. None if none can."""
        if not (numbers := self.unknowns(expression, select, context)):
            return None
        verdict = self._tried(expression, self.strict(expression, select, context))
        return f"if({verdict} ISNULL, {listed(numbers)}, [])"

    def _tried(self, original: Node, rewritten: Node) -> str:
        """Wrap a test in TRY, since it may meet rows that the statement keeps from it."""
        return f"{'' if tree.has_subquery(original) else 'TRY'}({self._sql(rewritten)})"

    def _of_subquery(self, node: Node, context: Context) -> str | None:
        """Return SQL for the number of an unknown that may change what a subquery gives."""
        if not (subquery := selects.subquery_of(node)):
            return None
        if id(node) not in self._of_subqueries:
            query = subquery.query
            start = selects.with_clause(self._session.parser, query)
            parts = [
                f"({start} {part})"
                for select in selects.selects_in(query)
                for part in self._first_unknown(subquery, select, lambda q: context(f"{start} {q}"))
            ]
            self._of_subqueries[id(node)] = f"coalesce({', '.join(parts)})" if parts else None
        return self._of_subqueries[id(node)]

    def _first_unknown(
        self, subquery: selects.Subquery, select: Node, context: Context
    ) -> Iterator[str]:
        is_plain = select is subquery.query and selects.keeps_rows(self._session.parser, select)
        is_exists, sought = is_plain and subquery.is_exists, subquery.sought if is_plain else None
        results = [] if is_exists else self._results(select, is_whole=True)
        for rows, is_joined in self._rows(
            select, results, context, sought and tree.selected(select)[0]
        ):
            first = f"min({UNKNOWNS}[1])"
            # One row that is certain settles that there is one.
            settled = f"SELECT if(bool_or(len({UNKNOWNS}) = 0), NULL, {first}) FROM ({rows})"
            if is_joined and sought:
                yield f"{settled} WHERE {RESULT} = {self._sql(sought)}"
                yield f"SELECT {first} FROM ({rows}) WHERE {RESULT} ISNULL"
            elif is_joined and is_exists:
                yield settled
            else:
                yield f"SELECT {first} FROM ({rows})"

    # Rows

    def _results(self, select: Node, *, is_whole: bool) -> list[Node]:
        """Return what a SELECT works out. Unless `is_whole`, only what others test counts."""
        own = list(selects.outputs(select))
        inside = set(map(id, tree.nodes(select)))
        scans = (scan for scan in self._scans if scan.select is select)
        passed_on = [n for s in scans for n in s.columns if id(n) not in inside]
        is_whole |= selects.is_distinct(select)
        if is_whole or not selects.keeps_rows(self._session.parser, select):
            return own + passed_on
        items = [item for each in self._outermost for item in selects.only_shown(each)]
        shown = set(map(id, tree.columns(items, "subquery")))
        others = [n for n in tree.columns(self._statement.tree) if id(n) not in inside | shown]
        tested = {
            part.lower() for n in others if id(n) not in self._handled for part in tree.chain_of(n)
        }
        tested |= selects.joined_by(self._statement.root)
        for item in own:
            name = selects.name_of(item)
            is_used = any(tree.chain_of(each)[-1].lower() == name for each in others)
            if is_used and strict.may_swallow_null(item):
                tested.add(name)  # `coalesce` around it may never see the unknown
            # One column of a SELECT may be made from the alias of another.
            used = {tree.chain_of(node)[0].lower() for node in tree.columns(item)}
            tested |= used & selects.aliases(select) - {name}
        self._handled |= {
            id(node)
            for item in (own if self._statement.names_what_it_uses else ())
            if selects.name_of(item) not in (*tested, "")
            for node in tree.columns(item)
        }
        return [*own, *(node for node in passed_on if id(node) not in shown)]

    @property
    def _outermost(self) -> list[Node]:
        """Return the SELECTs each of whose rows is a row of the result."""
        parts = selects.branches(self._statement.root)
        return [select for select in parts if selects.keeps_rows(self._session.parser, select)]

    def _rows(
        self, select: Node, results: list[Node], context: Context, result: Node | None
    ) -> Iterator[tuple[str, bool]]:
        """Each SELECT gives `UNKNOWNS` and a `RESULT`. The flag says if it reads every table."""
        parser, scans = self._session.parser, [s for s in self._scans if s.select is select]
        views = {id(scan.reference): self._view(id(scan)) for scan in scans}
        source = selects.source_of(
            parser,
            select,
            views,
            lambda n: tree.has_subquery(n) or bool(self.unknowns(n, select, None)),
        )
        # A subquery in an outer join's ON, in VALUES or in a table function decides on any row.
        parts = tree.nodes(source.other_joins, "subquery")
        within = set(map(id, tree.nodes(list(filter(tree.is_enclosing, parts)))))
        yield from ((self._alone(s), False) for s in self._scans if id(s.select) in within)

        def inside(query: str) -> str:
            return context(f"SELECT EXISTS ({query}) {source.sql}")

        def binds(expression: Node) -> bool:
            return parser.binds(
                context(f"SELECT 1 {source.sql} WHERE {self._sql(expression)} ISNULL")
            )

        if not parser.binds(context(f"SELECT 1 {source.sql}")):  # it leans on a table beside it
            yield from ((self._alone(scan), False) for scan in scans)
            return
        # An unknown that tables are joined by could match any row, so its table is asked alone.
        keys = [n for n in source.conditions if self._joins_tables(n, select)]
        using = [node for scan in scans for node in scan.using]
        joined_by = {
            id(use.scan) for _, use in self._uses_in([keys, source.other_joins, using], select)
        }
        yield from ((self._alone(scan), False) for scan in scans if id(scan) in joined_by)
        tests, lists = ["true"], []
        for condition in source.conditions:
            if not binds(condition):  # it uses an alias
                lists.append(listed(self.unknowns(condition, select, None)))
                results = [*results, *tree.selected(select)]
            elif not any(condition is key for key in keys) and (
                undecided := self._if_undecided(condition, select, inside)
            ):
                tests.append(f"({self._tried(condition, condition)} OR len({undecided}) > 0)")
                lists.append(undecided)
            else:
                tests.append(self._sql(condition))
        lists += self._of_results(results, select, inside, binds)
        lists += [
            listed([f"{identifier(s.row_name)}.{DOUBT}"]) for s in scans if self._may_doubt(s)
        ]
        if lists := [each for each in lists if each != listed([])]:
            item = self._sql(result) if result and binds(result) else "NULL"
            yield (
                self._select(scans, lists, item, f"{source.sql} WHERE {' AND '.join(tests)}"),
                True,
            )

    def _may_doubt(self, scan: Scan) -> bool:
        traced = self._traced[id(scan)]
        return bool(traced.doubtful or (traced.is_class and self._unreadable))

    def _joins_tables(self, condition: Node, select: Node) -> bool:
        if not selects.is_equality(condition) or tree.has_subquery(condition):
            return False
        scans = (use.scan for _, use in self._uses_in(condition, select))
        return not all(self._binds_alone(scan, condition) for scan in scans)

    def _of_results(
        self,
        results: list[Node],
        select: Node,
        context: Context | None,
        binds: Callable[[Node], bool],
    ) -> Iterator[str]:
        for node in results:
            if not (numbers := self.unknowns(node, select, context)):
                continue
            if tree.chain_of(node) or selects.subquery_of(node):
                yield listed(numbers)
            elif binds(node):
                yield self._if_undecided(node, select, context) or "[]"
            else:  # it is an aggregate, or has one in it
                yield from self._of_results(list(tree.children(node)), select, context, binds)

    def _select(self, scans: list[Scan], lists: list[str], result: str, rows: str) -> str:
        start = f"{identifier(scans[0].row_name)}." if scans else "NULL::VARCHAR AS "
        who = (start + name for name in (PACKAGE, KEY, TITLE))
        return f"""SELECT flatten([{", ".join(lists)}]) AS {UNKNOWNS}, {", ".join(who)},
                          {result} AS {RESULT} {rows}"""

    def _from(self, scan: Scan) -> str:
        return f"FROM {self._view(id(scan))} AS {identifier(scan.row_name)}"

    def _binds_alone(self, scan: Scan, expression: Node) -> bool:
        """Tell whether an expression needs no other table, alias or parameter."""
        test = f"SELECT 1 {self._from(scan)} WHERE {self._sql(expression)} ISNULL"
        return not tree.reads_tables(expression) and self._session.parser.binds(test)

    def _alone(self, scan: Scan) -> str:
        each = self._candidates(scan)
        return self._select([scan], [each.unknowns], "NULL", each.rows)

    def _candidates(self, scan: Scan) -> Candidates:
        select, row = scan.select, identifier(scan.row_name)
        narrowing, possible, lists, decided = ["true"], ["true"], list[str](), set[int]()
        for condition in scan.conditions:
            if not self._binds_alone(scan, condition):
                continue
            decided |= set(map(id, tree.nodes(condition)))
            test = self._tried(condition, condition)
            if undecided := self._if_undecided(condition, select, None):
                possible.append(f"({test}::BOOLEAN OR len({undecided}) > 0)")
                lists.append(undecided)
            else:
                narrowing.append(f"{test}::BOOLEAN")
        results = (
            [n for n in selects.outputs(select) if self._binds_alone(scan, n)] if select else []
        )
        lists += self._of_results(results, select, None, bool)
        decided |= set(map(id, tree.nodes(results)))
        own = [(use.node, use) for use in self._uses.values() if use.scan is scan]
        rest = [
            use.number(is_handled=id(n) in self._handled) for n, use in own if id(n) not in decided
        ]
        lists.append(listed([f"{row}.{DOUBT}", *rest]))
        in_conditions = set(map(id, tree.nodes(scan.conditions)))
        return Candidates(
            scan,
            self._traced[id(scan)],
            f"{self._from(scan)} WHERE {' AND '.join(narrowing)}",
            f"if({' AND '.join(possible)}, flatten([{', '.join(lists)}]), [])",
            [use.gap.name.lower() for node, use in own if id(node) in in_conditions],
        )

    def doubtful_rows(self, select: Node) -> str:
        """Select the rows that may or may not belong to the one table that a SELECT reads."""
        (scan,) = (scan for scan in self._scans if scan.select is select)
        return f"{self._from(scan)} WHERE {DOUBT} NOTNULL"

    def candidates(self) -> Iterator[Candidates]:
        """Yield the rows of each place that can have an unknown, as its own table tells."""
        used = {id(use.scan) for use in self._uses.values()}
        for scan in self._scans:
            calls = map(tree.function_name, tree.nodes(scan.select, "subquery"))
            if id(scan) in used or self._may_doubt(scan) or set(calls) & {*ANCESTRY_FUNCTIONS}:
                yield self._candidates(scan)

    def passed_over(self, column: str) -> Iterator[str]:
        """Return SELECTs of the rows that the statement may have wrongly left out, or counted.

        Their `RESULT` is what the row would give as a column of the result, where that is plain.
        """
        start, root, outermost = self._with, self._statement.root, self._outermost
        for select in selects.selects_in(root):
            is_shown = any(select is each for each in outermost)
            is_last = any(select is each for each in selects.branches(root))
            results = [] if is_shown else self._results(select, is_whole=is_last)
            is_apart = is_last and not selects.compares_rows(select)
            items = (n for n in tree.selected(select) if is_apart and selects.name_of(n) == column)
            if is_apart and selects.has_star(select):
                items = (n for n in (*items, tree.column(column)))
            for rows, _ in self._rows(select, results, lambda q: f"{start} {q}", next(items, None)):
                yield f"({start} FROM ({rows}) WHERE len({UNKNOWNS}) > 0)"
