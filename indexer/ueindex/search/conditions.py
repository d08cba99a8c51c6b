"""Turns a parsed search into a SQL condition. The user's text goes in parameters only."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, datetime
from typing import Final

from ueindex.classes import engine
from ueindex.classes.engine import old_names
from ueindex.classes.names import ACTOR, bare_path, short_name
from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.search.grammar import Mode, Not, Term, Text, Tree, conjuncts, terms
from ueindex.sql.quoting import is_one_of, literal
from ueindex.values import display_names
from ueindex.values.membership import Members, derives
from ueindex.values.value_types import converted, each, longest_side

SPECIAL_KEYS: Final = ("Name", "Path", "Class", "Type", "IsA", "ChildOf", "Collection", "Tag")
_NUMBER: Final = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_MATCHERS: Final = {"contains": "contains", "starts": "starts_with", "ends": "ends_with"}
_TEXT_TESTS: Final[dict[Mode, Callable[[str, str], bool]]] = {
    "contains": str.__contains__,
    "whole": str.__eq__,
    "starts": str.startswith,
    "ends": str.endswith,
}


def folder_of(package: str) -> str:
    return f"regexp_replace({package}, '/[^/]*$', '')"


def is_special(term: Term) -> bool:
    return term.key is None or term.key.lower() in map(str.lower, SPECIAL_KEYS)


def _may_be_unknown(term: Term) -> bool:
    return not is_special(term) or (term.key or "").lower() in ("isa", "childof")


def _named_class(session: Session, term: Term) -> str | None:
    if (term.key or "").lower() not in ("isa", "type", "class"):
        return None
    ancestry, text = session.ancestry, term.value.text
    is_partial = any(text.lower() in key.lower() for key in ancestry.asset_classes)
    if not ancestry.spelling(text) and (not is_partial or (term.key or "").lower() == "isa"):
        ancestry.look_inside()
    return ancestry.spelling(text)


def named_members(session: Session, term: Term) -> Members | None:
    """Return the members of the class that a term names, if it names one."""
    name = _named_class(session, term)
    return Members(session, name) if name else None


def wants_text(term: Term) -> bool:
    return not _NUMBER.fullmatch(term.value.text)


class Condition:
    """`classes` has each `class_key` of the rows.

    `columns` has the SQL for each key's text. A key that is not in it is unknown for now.
    `counted` has a condition for where a key's text only tells how much is stored.
    `lists` are the keys whose text is a list.
    """

    def __init__(
        self,
        session: Session,
        tree: Tree,
        classes: Sequence[str] = (),
        columns: Mapping[str, str] | None = None,
        counted: Mapping[str, str] | None = None,
        lists: Collection[str] = (),
    ) -> None:
        self._session, self._classes, self._lists = session, classes, lists
        self._columns, self._counted = columns or {}, counted or {}
        self.parameters: dict[str, object] = {}
        self.doubtful: list[str] = []
        """These conditions pick the rows whose class leaves an `IsA` open."""
        self.parent_tests: list[str] = []
        """The SQL of each `ChildOf`."""
        tests = [(part, self._tree(part)) for part in conjuncts(tree)]
        self.sql = f"({' AND '.join(sql for _, sql in tests) or 'true'})"
        # In parts that are as plain as can be, which DuckDB applies before it reads any tags.
        parts = (sql + " IS NOT false" * any(map(_may_be_unknown, terms(p))) for p, sql in tests)
        self.may_match = " AND ".join(parts) or "true"

    def _bind(self, value: object) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters[name] = value
        return f"${name}"

    def _tree(self, tree: Tree) -> str:
        if isinstance(tree, Not):
            return f"(NOT {self._tree(tree.inner)})"
        if not isinstance(tree, Term):
            return f"({f' {tree.operator} '.join(map(self._tree, tree.parts))})"
        test = self._special(tree) if is_special(tree) else self._value(tree)
        return f"(NOT {test})" if (tree.operator == "!=") != tree.value.is_negated else test

    def _matches(self, value: Text, *subjects: str) -> str:
        wanted = f"lower({self._bind(value.text)})"
        tests = (
            f"lower({subject}) = {wanted}"
            if value.mode == "whole"
            else f"{_MATCHERS[value.mode]}(lower({subject}), {wanted})"
            for subject in subjects
        )
        return f"({' OR '.join(tests)})"

    def _special(self, term: Term) -> str:
        key, value = (term.key or "").lower(), term.value
        if term.operator not in ("=", "!="):
            raise QueryError(f"{term.key} is text, so it has no '{term.operator}'. Use = or !=.")
        if key in ("collection", "tag"):
            raise QueryError(
                f"{term.key} searches the editor's collections, which ueindex does not read. "
                "Search by Path or Name. For a gameplay tag's users, use `ueindex refs`."
            )
        if key in ("class", "type"):
            return self._of_type(term)
        ancestry = self._session.ancestry
        if key == "isa":
            return self._is_a(ancestry.require(value.text))
        if key == "childof":
            self._session.require("is_child_of")
            ancestor = literal(ancestry.require(value.text))
            test = f"({ancestry.is_blueprint_sql} AND is_child_of(package, {ancestor}))"
            self.parent_tests.append(test)
            return test
        if key == "path" or (not key and "/" in value.text):
            path = bare_path(value.text).replace("\\", "/")
            path = re.sub(r"^/All(/Plugins)?(?=/)", "", path, flags=re.IGNORECASE)
            # An external actor is where its map is, too.
            own = "package", "package || '.' || name", folder_of("package")
            of_map = "map", "map || '.' || parse_filename(map)", folder_of("map")
            here, there = (
                self._matches(value._replace(text=path), *each) for each in (own, of_map)
            )
            return f"({here} OR map NOTNULL AND {there})"
        return self._matches(value, "name", "coalesce(label, name)")

    def _of_type(self, term: Term) -> str:
        """Class tests are settled here, so that DuckDB reads no tags of the other classes."""
        wanted, matches = term.value.text.lower(), _TEXT_TESTS[term.value.mode]
        subject = str if wanted.startswith("/") else short_name
        fitting = [
            key
            for key in self._classes
            if matches(subject(key).lower(), wanted)
            or matches(old_names.current("class", subject(key)).lower(), wanted)
        ]
        session, members = self._session, named_members(self._session, term)
        if members:
            may_be_actor = derives(session, members.class_name, ACTOR)
        else:
            assets = (
                key for key in session.ancestry.asset_classes if wanted in short_name(key).lower()
            )
            may_be_actor = not any(session.ancestry.is_a(key, ACTOR) is False for key in assets)
        if may_be_actor:
            return f"({is_one_of('class_key', fitting)})"
        if members and members.reads_objects:
            return f"({is_one_of('class_key', fitting)} AND (NOT is_asset OR map ISNULL))"
        # StaticMesh is no StaticMeshActor.
        fitting = [key for key in fitting if ACTOR not in engine.lineage(short_name(key))]
        return f"({is_one_of('class_key', fitting)} AND is_asset AND map ISNULL)"

    def _is_a(self, ancestor: str) -> str:
        verdicts = {key: self._session.ancestry.is_a(key, ancestor) for key in self._classes}
        possible = is_one_of("class_key", [key for key in verdicts if verdicts[key] is not False])
        doubtful = is_one_of("class_key", [key for key in verdicts if verdicts[key] is None])
        test = f"({possible} AND if({doubtful}, NULL, true))"
        self.doubtful.append(f"{doubtful} AND NOT is_actor" if ancestor == ACTOR else doubtful)
        return f"({test} OR is_actor)" if ancestor == ACTOR else test

    def _value(self, term: Term) -> str:
        value, ordered = term.value, term.operator not in ("=", "!=")
        number = None if wants_text(term) else float(value.text)
        moment = _date(value.text) if number is None and value.mode == "contains" else None
        if ordered and number is None and moment is None:
            raise QueryError(
                f"{term.key}{term.operator}{value.text}: '{term.operator}' needs a number, or a "
                "date such as 2025-01-31."
            )
        text = self._columns.get(key := (term.key or "").lower())
        if text is None:
            return "NULL::BOOLEAN"
        if key in self._lists:
            tests = each(text, lambda element: self._compared(term, element, number, moment))
            return f"(true IN {tests} OR if(list_count({tests}) < len({tests}), NULL, false))"
        if number is None and key in self._counted:
            text = f"if({self._counted[key]}, NULL, {text})"
        return self._compared(term, text, number, moment)

    def _compared(self, term: Term, text: str, number: float | None, moment: date | None) -> str:
        value, ordered = term.value, term.operator not in ("=", "!=")
        if moment:
            stated = converted("date", text) + ("" if isinstance(moment, datetime) else "::DATE")
            test = f"({stated} {term.operator if ordered else '='} {self._bind(moment)})"
            return test if ordered else f"coalesce({test}, {self._matches(value, text)})"
        stored, size = converted("float", text), f"({converted('size', text)})"
        if ordered:
            longest = longest_side(text)
            return f"(coalesce({stored}, {longest}) {term.operator} {self._bind(number)})"
        if display_names.names_stored_value(value.text):
            text = display_names.stored(self._session, text)
        spellings = [converted("text", text)]
        if value.mode != "contains":
            reference = f"coalesce({converted('reference', text)}, {text})"
            spellings += [reference, f"regexp_extract({reference}, '[^/.:]*$')"]
        as_text = self._matches(value, *spellings)
        if number is None:
            return as_text
        wanted = self._bind(number)
        tests = [f"{stored} = {wanted}", f"({converted('boolean', text)})::INTEGER = {wanted}"]
        if not value.is_quoted and value.mode == "contains":
            tests.append(f"{wanted} IN ({size}.x, {size}.y, coalesce({size}.z, {size}.x))")
        return f"coalesce({', '.join(tests)}, {as_text})"


class Unopened(Condition):
    """Tests a row of `package_rows` by its path alone, and is NULL where that takes more."""

    def _special(self, term: Term) -> str:
        if (key := (term.key or "").lower()) in ("class", "type", "isa", "childof"):
            return "NULL::BOOLEAN"
        # An asset is named after its package, but an external actor is not.
        return f"if(map IS NULL OR {key == 'path'}, {super()._special(term)}, NULL)"

    def ids(self) -> str:
        """Return a table of the unreadable packages that may match."""
        return self._session.temporary(
            f"""SELECT package_id FROM (
                    SELECT *, regexp_extract(package, '[^/]*$') AS name, NULL::VARCHAR AS label
                    FROM package_rows WHERE status <> 'ok')
                WHERE {self.sql} IS NOT false""",
            self.parameters,
        )


def _date(text: str) -> date | None:
    """Parse a day or a time, in ISO's spelling or the engine's."""
    day, time = text[:10].replace(".", "-"), text[11:].replace(".", ":")
    try:
        return datetime.fromisoformat(f"{day}T{time}") if time else date.fromisoformat(day)
    except ValueError:
        return None
