"""What a check gives."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Annotated, Final, Literal, NamedTuple

from msgspec import Meta, Struct

from ueindex.rules.advice import Advice

if TYPE_CHECKING:
    import pyarrow as pa

Severity = Literal["error", "warning", "note"]
FailOn = Literal["error", "warning", "note", "never"]
SEVERITIES: Final = ("error", "warning", "note")
UNREADABLE: Final = "unreadable"
"""The rule under which a package that could not be read is reported."""


class Finding(Struct, frozen=True):
    """One row of `check` in JSON, JSON Lines or CSV."""

    rule: Annotated[str, Meta(description="The rule's id.")]
    severity: Severity
    outcome: Literal["failed", "unknown"]
    package: Annotated[str | None, Meta(description="A package, a folder, or null for neither.")]
    file: Annotated[str | None, Meta(description="Relative to the project, with /.")]
    message: str
    actual: Annotated[
        str | None, Meta(description="The values that were tested and the message leaves out.")
    ]
    missing: Annotated[str | None, Meta(description="What would settle an unknown outcome.")]
    key: Annotated[str | None, Meta(description="Tells the findings of one package apart.")]
    graph: Annotated[str | None, Meta(description="The Blueprint graph.")]
    node: Annotated[str | None, Meta(description="The node in that graph.")]
    chain: Annotated[list[str] | None, Meta(description="The calls that lead to the fault.")]
    committer: Annotated[str | None, Meta(description="Who last changed the file, if asked for.")]
    cause: Annotated[str, Meta(description="Findings that one fix would clear share it.")]
    line: Annotated[int | None, Meta(description="In `file`, if that is source code.")] = None


COLUMNS: Final = {
    name: {"chain": "VARCHAR[]", "line": "INTEGER"}.get(name, "VARCHAR")
    for name in Finding.__struct_fields__
}


class Counts(NamedTuple):
    """Each counts one rule on one asset. `checked` includes `failed` and `unknown`."""

    checked: int = 0
    failed: int = 0
    unknown: int = 0
    skipped: int = 0
    baselined: int = 0
    """Findings that the baseline accepts. They are in neither `failed` nor `unknown`."""


class RuleResult(NamedTuple):
    id: str
    severity: Severity
    reason: str | None
    counts: Counts
    not_run: str | None = None
    """This says why the rule could not apply."""
    advice: Mapping[str, Advice] = MappingProxyType({})
    """What would settle its unknowns, by their `cause`."""


UNREADABLE_RULE: Final = RuleResult(
    UNREADABLE,
    "error",
    "No rule could look inside these packages, so they may hold any fault.",
    Counts(),
)


@dataclass
class CheckResult:
    root: Path
    fail_on: FailOn = "error"
    rules: list[RuleResult] = field(default_factory=list)
    packages: int = 0
    """This many were there to check, or were changed."""
    unreadable: int = 0
    """This many could not be read. Each is a finding of the rule `unreadable`."""
    old: int = 0
    """In the check of a change, this many findings of other packages were there before."""
    stale: list[str] = field(default_factory=list)
    """Lines of the baseline that no longer match a finding."""
    table: "pa.Table | None" = field(default=None, repr=False)
    """It is None without findings, so that a clean check need not load Arrow."""

    def set_findings(self, table: "pa.Table | None") -> None:
        """Store the findings, and count them."""
        self.table = table.select(list(COLUMNS)) if table else None
        found: Counter[tuple[str, ...]] = Counter()
        if table:
            from ueindex.rules.grouping import groups

            found.update({kind: len(at) for kind, at in groups(table, ["rule", "outcome"])})
        self.unreadable = found[UNREADABLE, "unknown"]
        for n, rule in enumerate(self.rules):
            failed, unknown = found[rule.id, "failed"], found[rule.id, "unknown"]
            self.rules[n] = rule._replace(
                counts=rule.counts._replace(failed=failed, unknown=unknown)
            )

    def accept_findings(self) -> None:
        for n, rule in enumerate(self.rules):
            taken = rule.counts.baselined + rule.counts.failed + rule.counts.unknown
            self.rules[n] = rule._replace(counts=rule.counts._replace(baselined=taken))
        self.set_findings(None)

    @cached_property
    def findings(self) -> "pa.Table":
        """Return a table with the columns of `Finding`, the gravest first."""
        import pyarrow as pa

        types = {"VARCHAR": pa.string(), "VARCHAR[]": pa.list_(pa.string()), "INTEGER": pa.int32()}
        schema = pa.schema({name: types[kind] for name, kind in COLUMNS.items()})
        # In parts, since one array holds 2 GiB of text at most.
        batches = self.table.to_batches(100_000) if self.table else []
        return pa.Table.from_batches([batch.cast(schema) for batch in batches], schema)

    def each(self) -> Iterator[Finding]:
        from ueindex.formats import rows

        return (Finding(*row) for row in (() if self.table is None else rows(self.table)))

    @property
    def counts(self) -> Counts:
        return Counts(*map(sum, zip(*(rule.counts for rule in self.rules), strict=True)))

    def fails(self, severity: Severity) -> bool:
        """Tell whether a finding of this severity fails the check."""
        if self.fail_on == "never":
            return False
        return SEVERITIES.index(severity) <= SEVERITIES.index(self.fail_on)

    @property
    def exit_code(self) -> int:
        """0: nothing to object to. 1: findings. 2: some packages could not be read."""
        found = self.table["severity"].unique().to_pylist() if self.table else []
        return 2 if self.unreadable else int(any(map(self.fails, found)))

    @property
    def passed(self) -> bool:
        return self.exit_code == 0
