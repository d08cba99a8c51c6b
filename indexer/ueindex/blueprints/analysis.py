"""Spreads Tick and loops forwards through the program, and effects backwards."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Final, NamedTuple

from ueindex.blueprints.classes import Block, Class
from ueindex.blueprints.effects import LATENT
from ueindex.blueprints.overrides import NO_NAMES, Names, Overrides
from ueindex.blueprints.program import Call, Program, Site

Chain = tuple[Call, ...]
Run = tuple[Block, Names]
"""A block, on an object whose class replaces these functions."""
_LONGEST_CHAIN: Final = 40


class Cause(NamedTuple):
    """The calls by which something comes to have an effect, and the last of them."""

    chain: Chain
    site: Site


class Visit(NamedTuple):
    block: Block
    self_class: Class
    is_responsible: bool = True
    """This package answers for what happens here. If not, the one that called into it does."""
    same_object: bool = True


class Context(NamedTuple):
    chains: dict[Block, Chain]
    """How each block in the context is reached."""
    visits: dict[Visit, Chain]


class Analysis:
    def __init__(self, program: Program) -> None:
        self.program, self._overrides = program, Overrides(program)

    @cached_property
    def tick(self) -> Context:
        entries = self.program.entries.items()
        return self._spread((block, entry.call) for block, entry in entries if entry.per_frame)

    @cached_property
    def loop(self) -> Context:
        home_of = self.program.home_of
        return self._spread(
            (edge.to, Call(f"{home_of(edge.to).name}.{edge.loop}", home_of(edge.to).package))
            for following in self.program.following.values()
            for edge in following
            if edge.loop is not None
        )

    def _spread(self, starts: Iterable[tuple[Block, Call]]) -> Context:
        program, visits = self.program, dict[Visit, Chain]()
        for block, origin in starts:
            visits.setdefault(Visit(block, program.home_of(block)), (origin,))
        pending, chains = list(visits), dict[Block, Chain]()
        followed = set[tuple[object, ...]]()
        for visit in pending:
            block, self_class, is_responsible, same_object = visit
            chain = visits[visit]
            chains.setdefault(block, chain)
            for edge in program.following.get(block, ()):
                if (
                    onward := Visit(edge.to, self_class, is_responsible, same_object)
                ) not in visits:
                    visits[onward] = chain
                    pending.append(onward)
            for site in program.sites_in.get(block, ()):
                stays = is_responsible and site.definer is site.home
                same = same_object and not site.varies
                if site.how == "call":  # all its callers lead to all its overrides: go there once
                    call = site.owner, site.member, stays, same, site.is_ignored
                    if call in followed:
                        continue
                    followed.add(call)
                for target, new_self in program.targets(site, self_class):
                    # An override is no part of the caller's effects, so it answers for itself.
                    own = target != site.callee or stays
                    onward = Visit(target, new_self, own and not site.is_ignored, same)
                    if onward not in visits:
                        visits[onward] = joined(chain, (program.entries[target].call,))
                        pending.append(onward)
        return Context(chains, visits)

    @cached_property
    def causes(self) -> dict[Run, dict[str, Cause]]:
        """Return the effects of each block and of all that follows it or is called from it."""
        program = self.program
        before: defaultdict[Run, list[tuple[Run, Site | None]]] = defaultdict(list)
        causes: defaultdict[Run, dict[str, Cause]] = defaultdict(dict)
        runs = [(block, NO_NAMES) for block in program.sites_in | program.following]
        pending = []
        for run in runs:
            block, replaced = run
            onward: list[tuple[Run, Site | None]] = [
                ((edge.to, replaced), None) for edge in program.following.get(block, ())
            ]
            for site in program.sites_in.get(block, ()):
                if callee := self._callee(site, replaced):
                    onward.append((callee, site))
                for effect in site.effects:
                    if effect not in causes[run]:
                        causes[run][effect] = Cause((site.call,), site)
                        pending.append((run, effect))
            for target, call in onward:
                if target[1] and target not in before:
                    runs.append(target)
                before[target].append((run, call))
        for run, effect in pending:
            cause = causes[run][effect]
            for source, call in before.get(run, ()):
                if effect not in causes[source] and _crosses(effect, call):
                    causes[source][effect] = self._from_entry(run[0], cause) if call else cause
                    pending.append((source, effect))
        return dict(causes)

    def _callee(self, site: Site, replaced: Names) -> Run | None:
        """Return None if the caller takes no effects from the callee."""
        if site.callee is None or site.is_ignored:
            return None
        behind = self._overrides.behind(site, replaced)
        return None if behind is None else (site.callee, behind)

    def _from_entry(self, entry: Block, cause: Cause) -> Cause:
        return Cause(joined((self.program.entries[entry].call,), cause.chain), cause.site)

    def effects_of(self, site: Site, *, inherited: bool = True) -> dict[str, Cause]:
        """Return a site's own effects and, if `inherited`, those of the function that it calls."""
        found = {effect: Cause((site.call,), site) for effect in site.effects}
        if inherited and (callee := self._callee(site, NO_NAMES)):
            for effect, cause in self.causes.get(callee, {}).items():
                if effect not in found and _crosses(effect, site):
                    found[effect] = self._from_entry(callee[0], cause)
        return found

    def entry_effects(self) -> Iterator[tuple[Block, str, Cause]]:
        for block in self.program.entries:
            for effect, cause in self.causes.get((block, NO_NAMES), {}).items():
                yield block, effect, self._from_entry(block, cause)

    def effects_in(self, context: Context) -> Iterator[tuple[Site, str, Cause]]:
        """Yield each effect at the last node that its package answers for, with the whole chain."""
        seen: set[tuple[Class, int, str]] = set()
        for visit, chain in context.visits.items():
            for site in self.program.sites_in.get(visit.block, ()) if visit.is_responsible else ():
                if not site.effects and site.callee is None:
                    continue
                leaves = site.definer is not site.home
                for effect, cause in self.effects_of(site, inherited=leaves).items():
                    place = site.home, site.number, effect
                    if place not in seen and (visit.same_object or effect != LATENT):
                        seen.add(place)
                        yield site, effect, Cause(joined(chain, cause.chain), cause.site)


def _crosses(effect: str, call: Site | None) -> bool:
    """Each object keeps its own latent actions, so those of other objects do not collide."""
    return effect != LATENT or call is None or not call.varies


def joined(first: Chain, second: Chain) -> Chain:
    chain, half = first + second, _LONGEST_CHAIN // 2
    if len(chain) <= _LONGEST_CHAIN:
        return chain
    return (*chain[:half], chain[half]._replace(label="..."), *chain[1 - half :])


def labels(chain: Chain | None) -> list[str] | None:
    return None if chain is None else [call.label for call in chain]


def other_packages(chains: Iterable[Chain], home: Class) -> list[str]:
    """An edit to one of these can change a finding of `home`."""
    return sorted({call.package for chain in chains for call in chain} - {home.package})
