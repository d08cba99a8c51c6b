"""A session's analysis as temporary tables, each made when it is first needed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Final

import pyarrow as pa

from ueindex.blueprints.analysis import Analysis, Cause, labels, other_packages
from ueindex.blueprints.classes import Class
from ueindex.blueprints.effects import UNKNOWN
from ueindex.blueprints.program import Program, Site
from ueindex.blueprints.repeats import repeated_by_macros
from ueindex.query.session import Session

_NUMBER: Final = pa.int32()
_TEXT: Final = pa.string()
_LIST: Final = pa.list_(_TEXT)
_NODE: Final = {"package_id": _NUMBER, "number": _NUMBER}
_CAUSE: Final = {"effect": _TEXT, "cause": _TEXT, "chain": _LIST, "related": _LIST, "why": _TEXT}


class Results:
    """Each property is a table's name."""

    def __init__(self, session: Session) -> None:
        self._session, self._analysis = session, Analysis(Program(session))

    def _store(self, types: Mapping[str, pa.DataType], rows: Iterable[Sequence[object]]) -> str:
        """Arrow takes many lists of texts faster than `Session.load` does."""
        columns = list(zip(*rows, strict=True)) or [()] * len(types)
        return self._session.store(pa.table(list(map(pa.array, columns, types.values())), [*types]))

    @cached_property
    def contexts(self) -> str:
        """Return the chains by which Tick and loops reach each block."""
        tick, loop = self._analysis.tick.chains, self._analysis.loop.chains
        return self._store(
            {"package_id": _NUMBER, "block": _NUMBER, "tick_chain": _LIST, "loop_chain": _LIST},
            (
                (*divmod(block, 1 << 32), labels(tick.get(block)), labels(loop.get(block)))
                for block in tick | loop
            ),
        )

    @cached_property
    def callees(self) -> str:
        """Each call that leads into the project or has effects gets its target and effects."""
        by_node: defaultdict[tuple[int, int], list[Site]] = defaultdict(list)
        for site in self._analysis.program.sites:
            if site.how != "loop" and (site.definer or site.effects or site.problem):
                by_node[site.home.id, site.number].append(site)
        target = {"target_id": _NUMBER, "target": _TEXT, "problem": _TEXT}
        return self._store(
            {**_NODE, **target, **dict.fromkeys(("own_effects", "effects", "related"), _LIST)},
            ((*node, *self._callee(sites)) for node, sites in by_node.items()),
        )

    def _callee(self, sites: list[Site]) -> tuple[object, ...]:
        """A macro's node has a site for each of its inputs."""
        first, causes = sites[0], dict[str, Cause]()
        for site in sites:
            causes |= self._analysis.effects_of(site)
        target = (first.definer.id, first.definer.package) if first.definer else (None, None)
        related = other_packages((cause.chain for cause in causes.values()), first.home)
        return *target, first.problem, first.effects, sorted(causes), related

    @cached_property
    def repeated(self) -> str:
        """These pure calls repeat, although their own package does not show it."""
        nodes = repeated_by_macros(self._session, self._analysis.program)
        rows = ((*node, "iteration") for node in nodes)
        return self._store({**_NODE, "repeats_by_macro": _TEXT}, rows)

    @cached_property
    def effects(self) -> str:
        rows = {}
        for block, effect, cause in self._analysis.entry_effects():
            home, number, *_ = self._analysis.program.entries[block]
            rows[home.id, number, effect] = home.id, number, *_described(home, effect, cause)
        return self._store({**_NODE, **_CAUSE}, rows.values())

    @cached_property
    def chains(self) -> str:
        return self._store({**_NODE, "context": _TEXT, **_CAUSE}, self._chains())

    def _chains(self) -> Iterator[tuple[object, ...]]:
        analysis = self._analysis
        for name, context in (("tick", analysis.tick), ("loop", analysis.loop)):
            for site, effect, cause in analysis.effects_in(context):
                yield site.home.id, site.number, name, *_described(site.home, effect, cause)


def _described(home: Class, effect: str, cause: Cause) -> tuple[object, ...]:
    why = cause.site.problem if effect == UNKNOWN else None
    return effect, cause.site.member, labels(cause.chain), other_packages([cause.chain], home), why
