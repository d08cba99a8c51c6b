"""A check's result for people to read."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.formats import printable, rows
from ueindex.reporter import count_of
from ueindex.rules.advice import Advice, config_lines, missing
from ueindex.rules.findings import UNREADABLE, CheckResult, Finding, RuleResult

if TYPE_CHECKING:
    import pyarrow as pa

_TWO_SCREENS: Final = 46
_LINES_PER_RULE: Final = 8
"""Many rules take more than two screens, or each would be a bare heading."""
_SCREEN_WIDTH: Final = 120
_WIDTH: Final = 100
_EXAMPLES: Final = 3
_NAMES_SHOWN: Final = 5
_SETTINGS_SHOWN: Final = 12
_NOTES_BESIDE_FAULTS: Final = 3


@dataclass(slots=True)
class _Cause:
    findings: int = 0
    positions: list[int] = field(default_factory=list)
    """Only the findings at these positions may be shown."""
    advice: tuple[Advice, ...] = ()


class _Block(NamedTuple):
    """What is printed of one cause. `brief` serves where `full` has no room."""

    findings: int
    full: list[str]
    brief: list[str]


@dataclass
class _Listing:
    """The failures or the unknowns of one rule at one severity."""

    heading: list[str]
    blocks: list[_Block]
    findings: int
    causes: int
    shown: int = 1

    def lines(self, *, is_brief: bool) -> list[str]:
        blocks = self.blocks[: self.shown]
        lines = [line for block in blocks for line in (block.brief if is_brief else block.full)]
        if rest := self.findings - sum(block.findings for block in blocks):
            causes = self.causes - len(blocks)
            of_causes = f", of {count_of(causes, 'cause')}" if causes < rest else ""
            lines.append(f"  and {rest:,} more{of_causes} (--all shows them)")
        return self.heading + lines


def lines(result: CheckResult, *, whole: bool = False) -> list[str]:
    """Return a heading for each rule, and each cause once, the commonest first."""
    if result.table is None:
        return []
    listings = list(_listings(result, result.table, whole))
    room = max(_TWO_SCREENS, _LINES_PER_RULE * sum(bool(each.heading) for each in listings))

    def text(*, is_brief: bool) -> list[str]:
        return [line for each in listings for line in each.lines(is_brief=is_brief)][1:]

    def fits(*, is_brief: bool) -> bool:
        return sum(1 + len(line) // _SCREEN_WIDTH for line in text(is_brief=is_brief)) <= room

    if whole:
        for each in listings:
            each.shown = each.causes
        return text(is_brief=False)
    # Rules take turns, so that a noisy one hides no other.
    growing = list(listings)
    while growing:
        each = growing.pop(0)
        if each.shown < len(each.blocks):
            each.shown += 1
            if fits(is_brief=True):
                growing.append(each)
            else:
                each.shown -= 1
    return text(is_brief=not fits(is_brief=False))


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
    """Return the message, and what else is known of the finding."""
    text = finding.message + (f" ({finding.actual})" if finding.actual else "")
    place = [part for part in (finding.graph, finding.node) if part and part not in text]
    text += f" (in {', '.join(place)})" if place else ""
    chain = " > ".join(filter(None, finding.chain or ()))
    text += f" (through {chain})" if chain and chain not in text else ""
    return text + (f" (last committed by {finding.committer})" if finding.committer else "")


def _listings(result: CheckResult, table: "pa.Table", whole: bool) -> Iterator[_Listing]:
    """Only the findings that may be shown are converted."""
    from ueindex.rules.grouping import groups

    rules = {rule.id: rule for rule in result.rules}
    parts: dict[tuple[str, str, str], dict[object, _Cause]] = defaultdict(
        lambda: defaultdict(_Cause)
    )
    counts = Counter[tuple[str, str, str]]()
    columns = ["severity", "rule", "outcome", "missing", "cause"]
    for (severity, name, outcome, _, title), positions in groups(table, columns):
        advice = rules[name].advice.get(title) if outcome == "unknown" and name in rules else None
        cause = parts[severity, name, outcome][advice.topic if advice else title]
        cause.findings += len(positions)
        # A few more than are shown, since one package may have several.
        cause.positions += positions[: None if whole else _TWO_SCREENS].tolist()
        cause.advice += (advice,) if advice else ()
        counts[severity, name, outcome] += len(positions)
    has_faults = any(severity != "note" for severity, _, _ in parts)
    for (severity, name, outcome), causes in parts.items():
        failed, unknown = counts[severity, name, "failed"], counts[severity, name, "unknown"]
        is_first = outcome == "failed" or not failed
        heading = _heading(severity, rules.get(name), failed, unknown) if is_first else []
        most = _NOTES_BESIDE_FAULTS if has_faults and severity == "note" else _TWO_SCREENS
        commonest = sorted(causes.values(), key=lambda each: -each.findings)
        commonest = commonest[: None if whole else most]
        samples = [sorted(each.positions)[: None if whole else _TWO_SCREENS] for each in commonest]
        found = (Finding(*row) for row in rows(table.take([n for s in samples for n in s])))
        blocks = [
            _block(list(islice(found, len(sample))), each, rules.get(name), whole)
            for each, sample in zip(commonest, samples, strict=True)
        ]
        yield _Listing(heading, blocks, counts[severity, name, outcome], len(causes))


def _heading(severity: str, rule: RuleResult | None, failed: int, unknown: int) -> list[str]:
    if rule is None:
        return ["", f"{severity}: {UNREADABLE} ({count_of(unknown, 'package')})"]
    parts = [f"{n:,} {word}" for n, word in ((failed, "failed"), (unknown, "unknown")) if n]
    # A rule's reason is for its severity, and would overstate its notes.
    reason = rule.reason if severity == rule.severity else None
    return ["", f"{severity}: {rule.id} ({', '.join(parts)})", *_paragraph(reason or "")]


def _block(
    sample: Sequence[Finding], cause: _Cause, rule: RuleResult | None, whole: bool
) -> _Block:
    """`sample` has the first of the cause's findings."""
    first, count = sample[0], cause.findings
    if rule and first.outcome == "unknown" and first.missing is not None:
        return _unknowns(sample, cause, whole)
    mark = "unknown: " if rule and first.outcome == "unknown" else ""
    if count == 1:
        line = printable(f"  {_placed(first, mark + in_full(first))}")
        return _Block(count, [line], [line])
    heading = printable(f"  {mark}{first.cause} ({count_of(count, 'finding')})")
    examples = [f"    {_example(each)}" for each in sample[: None if whole else _EXAMPLES]]
    if count > len(examples):
        examples.append(f"    and {count - len(examples):,} more (--all shows them)")
    names = [_short_name(_place(each) or "the project") for each in sample]
    named = list(dict.fromkeys(names))[:_EXAMPLES]
    rest = count - sum(name in named for name in names)
    brief = f"    in {', '.join(named)}" + (f" and {rest:,} more" if rest else "")
    return _Block(count, [heading, *map(printable, examples)], [heading, printable(brief)])


def _place(finding: Finding) -> str | None:
    if finding.line:
        return f"{finding.file}:{finding.line}"
    return finding.file if finding.rule == UNREADABLE else finding.package


def _placed(finding: Finding, text: str) -> str:
    """An actor's message names its map, which says more than the file of an external one."""
    place = _place(finding) or ""
    says_where = f" in {place} " in text or ("/__ExternalActors__/" in place and " in /" in text)
    return f"{place}: {text}" if place and not (finding.key and says_where) else text


def _short_name(place: str) -> str:
    """An external actor's own name is a hash, two folders below the name of its map."""
    parts = place.rstrip("/").split("/")
    is_actor = "__externalactors__" in map(str.lower, parts[:-4])
    return f"actors of {parts[-4]}" if is_actor else parts[-1]


def _example(finding: Finding) -> str:
    """Leave out the message, if the line above says the same."""
    place, text = _place(finding) or "the project", in_full(finding)
    if finding.message == finding.cause:
        return place + text.removeprefix(finding.message)
    return _placed(finding, text) if _place(finding) else f"{place}: {text}"


def _subject(finding: Finding) -> str:
    place = finding.package or "the project"
    if not finding.key:
        return place
    return f"{finding.key} in {_short_name(place).removeprefix('actors of ')}"


def _unknowns(sample: Sequence[Finding], cause: _Cause, whole: bool) -> _Block:
    count, advice, most = cause.findings, cause.advice, None if whole else _NAMES_SHOWN
    named = list(map(_subject, sample[:most]))
    noun = "object" if any(each.key for each in sample) else "asset"
    packages = [f"{name} ({n} times)" if n > 1 else name for name, n in Counter(named).items()]
    rest = f" and {count - len(named):,} more" if count > len(named) else ""
    unknowns = list({(u.cause, u.subject): u for each in advice for u in each.unknowns}.values())
    lacks = missing(unknowns[:most]) or sample[0].missing
    settings = sorted({setting for each in advice for setting in each.settings})
    remedy = next((each.remedy for each in advice), "")
    skip = 'give the rule unknown = "skip"'
    lines = _paragraph(
        f"{count_of(count, noun)} cannot be judged without {lacks}"
        f"{' and others' if unknowns[:most] != unknowns else ''}: {', '.join(packages)}{rest}. "
        + (
            f"{remedy} in ueindex.toml (or, to let such assets pass, {skip}):"
            if settings
            else f"{remedy} To let such assets pass, {skip}."
        )
    )
    shown = settings[: None if whole else _SETTINGS_SHOWN]
    lines += (printable(f"    {line}") for line in config_lines(shown))
    if len(shown) < len(settings):
        lines.append(f"    # and {len(settings) - len(shown):,} more (--all shows them)")
    return _Block(count, lines, lines)


def _paragraph(text: str) -> list[str]:
    return textwrap.wrap(
        printable(" ".join(text.split())),
        _WIDTH,
        initial_indent="  ",
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
