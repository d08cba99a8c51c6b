"""The class views of a session, each made when a query first names it."""

from collections.abc import Collection
from typing import Final

from ueindex.classes.names import short_name
from ueindex.errors import QueryError
from ueindex.query.class_views import ClassView
from ueindex.query.columns import Columns, UnknownName
from ueindex.query.row_columns import RowColumns
from ueindex.session.base import BaseSession
from ueindex.sql.statement import Statement
from ueindex.sql.tree import indexed_by_zero
from ueindex.values.keys import ANY_ELEMENT, EXTRA_COLUMNS, OWN_COLUMNS
from ueindex.values.membership import Members
from ueindex.values.table_rows import TableRows

CLASS_PREFIX: Final = "class_"
"""This prefix reaches a class that has the name of one of our tables."""


class ClassViews:
    def __init__(self, session: BaseSession, tables: Collection[str]) -> None:
        """`tables` has the names that are taken, in lower case."""
        self._session, self._taken = session, tables
        self._views: dict[str, ClassView] = {}

    def view_name(self, class_name: str) -> str:
        return CLASS_PREFIX + class_name if class_name.lower() in self._taken else class_name

    def get(self, name: str) -> ClassView | None:
        """Return the view of this name, which exists in SQL once it is built."""
        if self.view_name(name) != name:
            return None  # one of our tables
        if name.lower() not in self._views:
            ancestry = self._session.ancestry
            plain = name if short_name(name) == name else ""
            class_name = ancestry.spelling(plain)
            if not class_name and name.lower().startswith(CLASS_PREFIX):
                class_name = ancestry.spelling(plain[len(CLASS_PREFIX) :])
            if class_name:
                known = Columns.of(self._session, class_name)
            elif (rows := TableRows(self._session, name)).exists:
                known = RowColumns(self._session, rows)
            else:
                return None
            self._views[name.lower()] = ClassView(self._session, name, known)
        return self._views[name.lower()]

    def private(self, class_name: str, *, subclasses: bool) -> ClassView:
        """Return a view that no other query shares."""
        name, members = (
            f"ueindex_class_{len(self._views)}",
            Members(self._session, class_name, subclasses=subclasses),
        )
        self._views[name] = ClassView(self._session, name, Columns(self._session, members))
        return self._views[name]

    def built(self, name: str) -> ClassView | None:
        view = self._views.get(name.lower())
        return view if view and view.is_built else None

    def restore(self) -> None:
        """Take back the names that other views have had since."""
        for view in self._views.values():
            view.publish()

    def make(self, name: str, statement: Statement | None) -> bool:
        if not (view := self.get(name)):
            return False
        view.known.members.require_held()
        if statement:
            view.prepare(statement)
        view.build()
        return True

    def refuse_index_zero(self, statement: Statement) -> None:
        """The editor counts elements from 0. DuckDB counts from 1, and gives NULL for 0."""
        for node in indexed_by_zero(statement.tree):
            for view in filter(None, map(self.built, statement.tables)):
                key = view.columns.get(view.column_of(node, statement) or "")
                if key and key.is_list:
                    first = key.name.replace(ANY_ELEMENT, "[0]") + "[0]" * ("[" not in key.name)
                    raise QueryError(
                        f"{key.name} is a list, which SQL counts from 1, so its [0] is always "
                        f'NULL. For the first element write "{first}", in double quotes.'
                    )

    def add_stored(self, word: str, statement: Statement) -> bool:
        """Add what an unbound `word` may mean. Return False if no class view is to blame."""
        views = [view for name, view in self._views.items() if name in statement.required]
        changed = [view for view in views if view.add_stored(word, statement)]
        for view in changed:
            view.name_members(statement)
            view.build()
        if changed or not views:
            return bool(changed)
        chains = (statement.readings(chain)[-1] for chain in statement.chains)
        name = next((".".join(c) for c in chains if word.lower() in map(str.lower, c)), word)
        stored = [name for view in views for name in view.stored]
        known = [
            *OWN_COLUMNS,
            *EXTRA_COLUMNS,
            *(part for each in stored for part in each.split(".")),
        ]
        known += [name for view in views for name in view.known.names()]
        is_field = any(name.lower().partition(".")[0] in view.columns for view in views)
        if is_field or name.lower() in map(str.lower, known):
            return False
        subject = " or ".join(view.known.subject for view in views)
        raise UnknownName(self._session, name, subject, [*known, *stored])
