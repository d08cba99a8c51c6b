"""Makes a test against `NewEnumerator1` see the stored name of a value that shows another."""

import copy
from collections import defaultdict
from collections.abc import Iterable, Mapping

from ueindex.errors import QueryError
from ueindex.session.base import BaseSession
from ueindex.sql import tree
from ueindex.sql.comparisons import EQUALS, comparisons
from ueindex.sql.quoting import literal
from ueindex.sql.read_only import parse_condition
from ueindex.sql.statement import Statement
from ueindex.sql.tree import Chain, Node
from ueindex.values.display_names import STORED_NAME, display_names, held_values, names_stored_value
from ueindex.values.keys import ANY_ELEMENT

Parameters = Mapping[str, object]


def in_statement(session: BaseSession, statement: Statement, given: Parameters) -> str:
    """Return the SQL to run for a statement that is bound."""
    if not names_stored_value(statement.text, *map(str, given.values())):
        return statement.text
    if statement.is_parsed:
        return tree.as_sql(session.parser, in_tree(session, statement.root, given))
    _refuse(session, statement.chains, STORED_NAME.findall(statement.text))
    return statement.text


def in_tree(session: BaseSession, root: Node, given: Parameters) -> Node:
    texts = [text for node in tree.nodes(root) if (text := tree.text_or_parameter(node, given))]
    if not names_stored_value(*texts) or not display_names(session):
        return root
    root = copy.deepcopy(root)
    chains = list(map(tree.chain_of, tree.columns(root)))
    held = {chain: held_values(session, chain) for chain in chains}
    tested, swaps = set(), defaultdict[int, dict[str, str]](dict)
    for test in comparisons(root):
        text = tree.text_or_parameter(test.other, given) or ""
        tested.add(text)
        for column in tree.columns(test.subject) if names_stored_value(text) else ():
            chain = tree.chain_of(column)
            if held[chain] or (column is test.subject and ANY_ELEMENT not in chain[-1]):
                # An alias may stand for any of the statement's columns.
                values = held[chain] or set().union(*held.values())
                swaps[id(column)] |= _stored(session, values, text, test.form == EQUALS)
    _refuse(session, chains, filter(STORED_NAME.fullmatch, set(texts) - tested))
    for column in tree.columns(root):
        if pairs := swaps.get(id(column)):
            name = tree.as_sql(session.parser, column)
            cases = " ".join(f"WHEN {literal(a)} THEN {literal(b)}" for a, b in pairs.items())
            swapped = parse_condition(session.parser, f"CASE {name} {cases} ELSE {name} END")
            tree.become(column, swapped)
    return root


def _stored(session: BaseSession, values: set[str], text: str, is_whole: bool) -> dict[str, str]:
    """Map the shown names that `text` may match, among these values, to the stored ones."""
    names, meanings = display_names(session), defaultdict(set)
    for stored, shown in names.items():
        meanings[shown].add(stored)
    for value in values:  # a class view leaves out the enum's name
        meanings[names.get(value, value).rpartition("::")[2]].add(value.rpartition("::")[2])
    found = {}
    for shown, stored_names in meanings.items():
        if not is_whole or text.lower() in map(str.lower, stored_names):
            if len(stored_names) > 1:
                raise QueryError(
                    f"{literal(text)} is ambiguous, since several enums here have a value "
                    f"{shown}. Write the name that the editor shows."
                )
            (found[shown],) = stored_names
    return found


def _refuse(session: BaseSession, chains: Iterable[Chain], texts: Iterable[str]) -> None:
    """These stored names are in no test that we can rewrite, and would match nothing."""
    wanted = {text.lower() for text in texts}
    for chain in chains if wanted else ():
        for value in sorted(held_values(session, chain) & display_names(session).keys()):
            if (stored := value.rpartition("::")[2]).lower() in wanted:
                shown = display_names(session)[value].rpartition("::")[2]
                raise QueryError(
                    f"Here {literal(stored)} would match nothing. Write {literal(shown)}, "
                    f"as {chain[-1]} shows it."
                )
