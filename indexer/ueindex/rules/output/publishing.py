"""A check's result in any format, for a stream or a file."""

from dataclasses import replace
from typing import TextIO

from ueindex import formats
from ueindex.rules.findings import CheckResult
from ueindex.rules.output import text
from ueindex.user_names import Mask


def masked(result: CheckResult, mask: Mask) -> CheckResult:
    rules = [
        rule._replace(reason=mask.value(rule.reason), not_run=mask.value(rule.not_run))
        for rule in result.rules
    ]
    table = None if result.table is None else mask.table(result.table)
    return replace(result, rules=rules, table=table, stale=mask.value(result.stale))


def write(result: CheckResult, kind: str, out: TextIO, *, whole: bool = False) -> str | None:
    """Returns a notice if the destination will not show every finding. `whole` lifts our limits."""
    if kind == "text":
        out.writelines(f"{line}\n" for line in text.lines(result, whole=whole))
        return None
    if kind not in formats.WRITERS:
        from ueindex.rules.output.ci_formats import WRITERS

        if kind in WRITERS:
            return WRITERS[kind](result, out, whole)
    formats.writer(kind)(result.table or result.findings, out)
    return None
