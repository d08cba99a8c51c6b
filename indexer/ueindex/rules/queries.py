"""A rule with `query`: each row is a finding."""

from typing import Final

import duckdb

from ueindex.errors import QueryError, suggestion
from ueindex.query.session import Session
from ueindex.rules import messages, names, syntax
from ueindex.rules.loading import LoadedRule
from ueindex.rules.scope import Scope
from ueindex.store.database import identifier, literal

_CARRIED: Final = ("package", "file", "key", "graph", "node", "missing")
_MEANINGFUL: Final = (*_CARRIED, "chain", "outcome", "related", "message")


class WholeQuery:
    def __init__(self, session: Session, rule: LoadedRule, scope: Scope, query: str) -> None:
        self._session, self.rule, self._scope, self._query = session, rule, scope, query
        self._types: dict[str, object] = {}
        self._rows = ""

    def bind(self) -> None:
        with self.rule.blamed("query"):
            relation = bind_query(self._session, self._query)
            columns = [name.lower() for name in relation.columns]
            self._types = dict(zip(columns, relation.types, strict=True))
            if "package" not in columns or len(self._types) < len(columns):
                raise QueryError(
                    "Its columns need names of their own, and one must be package. "
                    "That may be a folder, or NULL."
                )
        with self.rule.blamed("message"):
            self._message = self._text()

    def _text(self) -> str:
        if self.rule.spec.message is not None:
            return messages.as_sql(self.rule.spec.message, self._shown)
        if "message" in self._types:
            return self._shown("message")
        others = [name for name in self._types if name not in _MEANINGFUL]
        pairs = [f"{literal(name + ' = ')} || {self._shown(name, whole=True)}" for name in others]
        return f"concat_ws(', ', {', '.join(pairs)})" if pairs else literal(f"Fails {self.rule.id}")

    def _shown(self, name: str, *, whole: bool = False) -> str:
        root, *fields = [name] if whole or name.lower() in self._types else name.split(".")
        if root.lower() not in self._types:
            raise QueryError(f"The query has no column {root}.{suggestion(root, self._types)}")
        value = ".".join(map(identifier, ["found", root, *fields]))
        return messages.shown(value, None if fields else self._types[root.lower()])

    def counts(self) -> tuple[int, int, int]:
        session, rule = self._session, self.rule
        found = session.view(self._query)
        path = """lower(found.package::VARCHAR COLLATE "binary")"""
        # With a closing slash, the folder /Game/Props is within /Game/Props/**.
        folder = f"if({path} IN (SELECT lower(package) FROM package_rows), {path}, {path} || '/')"
        related = None
        if "related" in self._types:
            related = f"""[lower(p COLLATE "binary") FOR p IN {self._as_list("related")}]"""
        # An outcome that we do not know must not pass.
        is_unknown = "lower(found.outcome::VARCHAR) IS DISTINCT FROM 'failed'"
        is_unknown = is_unknown if "outcome" in self._types else "false"
        carried = [f"found.{name}::VARCHAR AS {name}" for name in _CARRIED if name in self._types]
        if "chain" in self._types:
            carried.append(f"{self._as_list('chain')} AS chain")
        self._rows = session.temporary(
            f"""SELECT {", ".join(carried)}, {self._message} AS message,
                       if({is_unknown}, 'unknown', 'failed') AS outcome,
                       {rule.excused(path, folder, related=related)}
                           OR {is_unknown} AND {rule.spec.unknown == "skip"} AS is_skipped
                FROM {found} AS found
                WHERE coalesce({rule.covers(path, folder)}, true)
                  AND {self._scope.concerns(path, related)}"""
        )
        ((findings, skipped),) = session.rows(
            f"SELECT count() FILTER (NOT is_skipped), count() FILTER (is_skipped) FROM {self._rows}"
        )
        checked = self._scope.count(f"{rule.covers('path')} AND NOT {rule.excused('path')}")
        return max(checked, findings), skipped, findings

    def _as_list(self, name: str) -> str:
        is_list = str(self._types[name]).endswith("]")
        return f"found.{name}::VARCHAR[]" if is_list else f"[found.{name}::VARCHAR]"

    def findings(self) -> str:
        return f"SELECT * EXCLUDE (is_skipped) FROM {self._rows} WHERE NOT is_skipped"


def bind_query(session: Session, query: str) -> duckdb.DuckDBPyRelation:
    return names.bind(session, query, [syntax.parse_query(session.connection, query)])
