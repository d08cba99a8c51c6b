"""A check's result for people to read."""

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Final

from ueindex.formats import printable, rows
from ueindex.reporter import count_of
from ueindex.rules.advice import ANCESTRY, remedy
from ueindex.rules.findings import UNREADABLE, CheckResult, Finding

if TYPE_CHECKING:
    import pyarrow as pa

_FAILURES_SHOWN: Final = 50
_NAMES_SHOWN: Final = 5
_WIDTH: Final = 100


def lines(result: CheckResult, *, whole: bool = False) -> Iterator[str]:
    """A heading for each rule, a line for each failure, a paragraph for each missing value."""
    if result.table is None:
        return
    rules, shown = {rule.id: rule for rule in result.rules}, None
    for first, group in _groups(result.table):
        if first.rule != shown:
            yield from [""] if shown else []
            shown, rule = first.rule, rules.get(first.rule)
            failed, unknown = (rule.counts.failed, rule.counts.unknown) if rule else (0, 0)
            parts = [f"{n:,} {word}" for n, word in ((failed, "failed"), (unknown, "unknown")) if n]
            tally = ", ".join(parts) or count_of(result.unreadable, "package")
            yield f"{first.severity}: {first.rule} ({tally})"
            yield from _paragraph(rule.reason if rule and rule.reason else "")
        if first.outcome == "failed" or first.missing is None or first.rule == UNREADABLE:
            most = _NAMES_SHOWN if first.rule == UNREADABLE else _FAILURES_SHOWN
            yield from _listed(group, len(group) if whole else most)
        else:
            yield from _unknowns(first, group, whole, rules[first.rule].class_name)


def summary(result: CheckResult) -> str:
    if not result.rules and not result.packages:
        return "No packages to check."
    counts, ran = result.counts, sum(not rule.not_run for rule in result.rules)
    text = (
        f"{count_of(ran, 'rule')} on {count_of(result.packages, 'package')}: "
        f"{counts.checked:,} checked, {counts.failed:,} failed, {counts.unknown:,} unknown, "
        f"{counts.skipped:,} skipped"
    )
    text += f", {counts.baselined:,} in the baseline" if counts.baselined else ""
    return f"{text}, {result.old:,} from before the change." if result.old else f"{text}."


def stale_notice(result: CheckResult, *, whole: bool = False) -> str:
    entries = [" ".join(line.split("\t")) for line in result.stale]
    shown = entries if whole else entries[:_NAMES_SHOWN]
    rest = [f"and {len(entries) - len(shown):,} more"] if len(shown) < len(entries) else []
    count = count_of(len(entries), "stale entry", "stale entries")
    return "\n  ".join(
        [f"The baseline has {count}, which --prune-baseline removes:", *shown, *rest]
    )


def in_full(finding: Finding) -> str:
    """The message, and what else is known of the finding."""
    text = finding.message + (f" ({finding.actual})" if finding.actual else "")
    place = [part for part in (finding.graph, finding.node) if part and part not in text]
    text += f" (in {', '.join(place)})" if place else ""
    chain = " > ".join(filter(None, finding.chain or ()))
    text += f" (through {chain})" if chain and chain not in text else ""
    return text + (f" (last committed by {finding.committer})" if finding.committer else "")


def _groups(table: "pa.Table") -> Iterator[tuple[Finding, "pa.Table"]]:
    """The table is sorted, so each group is a slice, and only what is shown is converted."""
    import pyarrow.compute as pc

    # All that is unknown of ancestry makes one group, however many classes it concerns.
    missing = pc.if_else(pc.starts_with(table["missing"], ANCESTRY), ANCESTRY, table["missing"])
    parts = table["rule"], table["outcome"], missing
    keys = pc.binary_join_element_wise(*parts, "\0", null_handling="replace")
    start = 0
    for end in pc.run_end_encode(keys.combine_chunks()).run_ends.to_pylist():
        group, start = table.slice(start, end - start), end
        yield Finding(*next(rows(group.slice(0, 1)))), group


def _listed(group: "pa.Table", most: int) -> Iterator[str]:
    for finding in (Finding(*row) for row in rows(group.slice(0, most))):
        place = finding.file if finding.rule == UNREADABLE else finding.package
        mark = "" if finding.outcome == "failed" or finding.rule == UNREADABLE else "unknown: "
        yield printable(f"  {place + ': ' if place else ''}{mark}{in_full(finding)}")
    if len(group) > most:
        yield f"  and {len(group) - most:,} more (--all shows them)"


def _unknowns(
    first: Finding, group: "pa.Table", whole: bool, class_name: str | None
) -> Iterator[str]:
    def few(values: "pa.Array") -> str:
        shown = values if whole else values.slice(0, _NAMES_SHOWN)
        rest = f" and {len(values) - len(shown):,} more" if len(shown) < len(values) else ""
        return ", ".join(value or "the project" for value in shown.to_pylist()) + rest

    missing = few(group["missing"].unique()).replace(f", {ANCESTRY}", ", ")
    yield from _paragraph(
        f"{count_of(len(group), 'asset')} cannot be judged without {missing}: "
        f"{few(group['package'])}. {remedy(first.missing or '', class_name)} "
        'To let such assets pass, give the rule unknown = "skip".'
    )


def _paragraph(text: str) -> list[str]:
    return textwrap.wrap(
        printable(" ".join(text.split())),
        _WIDTH,
        initial_indent="  ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
