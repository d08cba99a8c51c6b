"""The findings of the page: those that `check` reports, and those that the baseline accepts."""

from typing import Final

from msgspec.json import encode

from ueindex.query.session import Session
from ueindex.report.assets import ROWS
from ueindex.report.packing import MEGABYTE, columns, pack
from ueindex.report.privacy import shown
from ueindex.rules.baseline import ACCEPTED
from ueindex.rules.evaluation import FINDINGS
from ueindex.rules.findings import (
    COLUMNS,
    SEVERITIES,
    UNREADABLE,
    UNREADABLE_RULE,
    CheckResult,
)

MOST_FINDINGS: Final = 100_000
_ROOM: Final = 4 * MEGABYTE


class Findings:
    """Made once the rules have run in the session, or with None if they were not asked to."""

    def __init__(self, session: Session, result: CheckResult | None) -> None:
        self._session, self._result = session, result
        source = (
            f"SELECT *, false AS baselined FROM {FINDINGS if result else session.load(COLUMNS, [])}"
        )
        if result and result.counts.baselined:
            source += f" UNION ALL BY NAME SELECT *, true AS baselined FROM {ACCEPTED}"
        self._table = session.temporary(
            f"""SELECT f.*, coalesce(by_file.package_id, by_name.package_id) AS package_id,
                       list_position({list(SEVERITIES)}, severity) - 1 AS gravity
                FROM ({source}) f LEFT JOIN package_rows by_file ON f.file = by_file.file
                LEFT JOIN (SELECT lower(package) AS path, arg_min(package_id, file) AS package_id
                           FROM package_rows GROUP BY 1) by_name ON lower(f.package) = path"""
        )
        self.marks = f"""(
            SELECT package_id, count(*) FILTER (NOT baselined) AS found,
                   min(if(baselined, {len(SEVERITIES)}, gravity)) AS gravest
            FROM {self._table} GROUP BY 1)"""
        """SQL for each package's new findings, and their gravest severity, or 3 if all are old."""

    def keep_those_of_rows(self) -> None:
        self._session.connection.execute(
            f"""DELETE FROM {self._table} WHERE rule <> '{UNREADABLE}'
                AND (package_id IS NULL OR package_id NOT IN (SELECT package_id FROM {ROWS}))"""
        )

    def count(self, condition: str = "true") -> int:
        return int(
            self._session.rows(f"SELECT count(*) FROM {self._table} WHERE {condition}")[0][0]
        )

    def rules(self) -> list[dict[str, object]] | None:
        if self._result is None:
            return None
        query = f"""SELECT rule, count(*) FILTER (NOT baselined), count(*) FILTER (baselined)
                    FROM {self._table} GROUP BY 1"""
        counts = {rule: numbers for rule, *numbers in self._session.rows(query)}
        rules = [UNREADABLE_RULE] * (UNREADABLE in counts) + self._result.rules
        reasons = shown(self._session, [rule.reason or "" for rule in rules])
        causes = shown(self._session, [rule.not_run or "" for rule in rules])
        return [
            {
                "id": rule.id,
                "severity": rule.severity,
                "reason": reason,
                "notRun": cause,
                "checked": rule.counts.checked,
                **dict(zip(("new", "baselined"), counts.get(rule.id, (0, 0)), strict=True)),
            }
            for rule, reason, cause in zip(rules, reasons, causes, strict=True)
        ]

    def packed(self) -> tuple[str, int]:
        """As many as fit, and their number: new before baselined, and each rule in turn."""
        order = "outcome, lower(f.package), f.file, key, message, graph, node"
        texts = ", ".join(
            f"shown({name}) AS {name}" for name in ("message", "actual", "missing", "graph", "node")
        )
        most = min(self.count(), MOST_FINDINGS)
        while True:
            found = columns(
                self._session,
                f"""SELECT rule, severity, outcome = 'unknown' AS unknown, baselined, row, {texts},
                           if(row IS NULL, shown(coalesce(f.package, f.file)), NULL) AS subject,
                           [shown(step) FOR step IN chain IF step IS NOT NULL] AS chain
                    FROM (SELECT *, row_number() OVER (PARTITION BY baselined, rule
                                                       ORDER BY {order}) AS turn
                          FROM {self._table} f ORDER BY baselined, turn, rule LIMIT {most}) f
                    LEFT JOIN {ROWS} USING (package_id)
                    ORDER BY rule <> '{UNREADABLE}', gravity, rule, turn, baselined""",
            )
            if len(block := pack(encode(found))) <= _ROOM:
                return block, most
            most = most * _ROOM // len(block) * 9 // 10
