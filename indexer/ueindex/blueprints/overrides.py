"""The inherited functions that a class replaces, so that their bodies never run on it."""

from collections import defaultdict
from typing import Final

from ueindex.blueprints.classes import Class
from ueindex.blueprints.program import Program, Site

Names = frozenset[str]
NO_NAMES: Final[Names] = frozenset()


class Overrides:
    def __init__(self, program: Program) -> None:
        self._called: defaultdict[Class, set[str]] = defaultdict(set)
        """The functions that each class calls on self."""
        self._extended: set[tuple[Class, str]] = set()
        self._between: dict[tuple[Class, Class], Names] = {}
        for site in program.sites:
            if site.how == "self" and site.callee is not None:
                self._called[site.home].add(site.member.lower())
            elif site.how == "parent" and site.block is not None:
                self._extended.add((site.home, site.member.lower()))

    def behind(self, site: Site, replaced: Names) -> Names | None:
        """Return what self replaces in a site's callee, given what it does at the site.

        None if that is the callee itself.
        """
        if site.how == "call":
            return NO_NAMES
        if site.how == "self" and site.member.lower() in replaced:
            return None
        if site.how == "macro" or site.definer is None or site.definer is site.home:
            return replaced
        return replaced | self._replaced_between(site.home, site.definer)

    def _replaced_between(self, heir: Class, ancestor: Class) -> Names:
        if (heir, ancestor) not in self._between:
            lineage = list(heir.lineage())
            called = {name for each in lineage for name in self._called.get(each, ())}
            self._between[heir, ancestor] = frozenset(
                name
                for each in lineage[: lineage.index(ancestor)]
                for name in called.intersection(each.functions)
                if (each, name) not in self._extended and ancestor.definer(name)
            )
        return self._between[heir, ancestor]
