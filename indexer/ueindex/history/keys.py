"""The log of one value, wherever it comes from.

Asking `values` takes a session, so it is asked only about the commits that may change the answer.
A name that is no value, such as a graph's or a row's, picks among the rows of `diff`.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Final

from ueindex.diff.changes import Change, change_of, is_heading, parents_of
from ueindex.diff.outlines import PLACEMENT
from ueindex.diff.packages import has_edits
from ueindex.diff.versions import Version
from ueindex.errors import QueryError
from ueindex.files import decode, scratch_folder
from ueindex.git.commits import Ends
from ueindex.git.staging import SUBMODULE
from ueindex.git.tree import RawDifference
from ueindex.history.assets import AssetLog, Place, Step, Trail, is_of_actor
from ueindex.history.blobs import Blobs, Compared, Pair
from ueindex.history.values import Found, Traced, Tracer
from ueindex.project.state import is_package

_STRUCTURE: Final = ("ParentClass", "NativeParentClass", "(class)", "(name)")
_OWN_SOURCES: Final = ("property", "tag")
_INHERITED: Final = "inherited from "
_NOTHING: Final = Found(None, None)


def _steps(path: str) -> list[str]:
    return re.findall(r"[^.:\[\]]+", re.sub(r"[^\w.:\[\]]", "", path.lower()))


class KeyLog(AssetLog):
    def __init__(self, blobs: Blobs, tracer: Tracer, key: str) -> None:
        super().__init__(blobs)
        self._tracer, self._steps = tracer, _steps(key)
        if not self._steps:
            raise QueryError(f"{key} is no name. Give one such as Health or Mesh.CastShadow.")

    def start(self, place: Place, commit: str) -> Trail:
        traced = self._tracer.at(commit, self.blobs.named(place.path)[1], place.actor)
        paths = map(self.blobs.repository.tracked_as, traced.files)
        own = super().start(place, commit).paths
        return Trail(place, own | {path for path in paths if not path.startswith("../")}, traced)

    def expected_pairs(
        self, trail: Trail, entries: Sequence[RawDifference], is_merge: bool
    ) -> list[Pair]:
        return [*super().expected_pairs(trail, entries, is_merge), *self._sources(trail, entries)]

    def _sources(self, trail: Trail, entries: Sequence[RawDifference]) -> list[Pair]:
        paths = {path.lower() for path in trail.paths} - {trail.place.path.lower()}
        found = (each for each in entries if each.path.lower() in paths and is_package(each.path))
        return list(map(self.blobs.pair_of, found))

    def back(self, trail: Trail, ends: Ends, entries: Sequence[RawDifference]) -> Step:
        step = super().back(trail, ends, entries)
        if not entries:
            return step
        now = trail.value or Traced()
        ours = {place.path.lower() for place in (step.start, step.trail.place)}
        own = [p for p in step.pairs if any(b and b.path.lower() in ours for b in p)]
        pairs = [*own, *self._sources(trail, entries)]
        compared, gaps = self.blobs.compared(pairs), list(step.found)
        was = (
            None if self._has_new_text(trail, entries) else self._value_before(trail, compared, own)
        )
        if was:
            earlier = step.trail._replace(paths=step.trail.paths | trail.paths, value=was)
        else:
            carried, now = now, self.start(trail.place, ends[1]).value or Traced()
            earlier = (
                self.start(step.trail.place, ends[0]) if ends[0] else trail._replace(value=None)
            )
            was = earlier.value or Traced()
            if problem := now.problem or was.problem:
                stored = [] if any(each.is_gap for each in compared[: len(own)]) else step.pairs
                return Step(step.start, earlier, stored, [self.gap(trail, problem), *gaps][:1])
            if not carried.problem and (missed := _differing(now, carried)):
                gaps.append(self.gap(trail, _unexplained(missed[0], now, carried)))
        if not (was.is_known or now.is_known):
            return Step(step.start, earlier, step.pairs, gaps)
        return Step(step.start, earlier, (), [*self._changes(trail, was, now, compared), *gaps])

    def _changes(
        self, trail: Trail, was: Traced, now: Traced, compared: Sequence[Compared]
    ) -> list[Compared]:
        package, file = self.blobs.named(trail.place.path)
        about = (now.about or was.about or Version(package))._replace(package=package, file=file)
        keys, found = _differing(was, now), list[Compared]()
        held = [each for side in (was, now) for each in side.found.values() if each.is_container]
        holders = {_holder(each, package) for each in held}
        for each in compared:  # of an array, only its holder's rows tell the elements
            if (version := each.new or each.old) and version.package.lower() in holders:
                found += self._matching(each, trail.place.actor * (version.package == package))
        changes = []
        for key in keys:
            old, new = (side.found.get(key, _NOTHING) for side in (was, now))
            if not (found and (old.is_container or new.is_container)):
                aspect = "tag" if (new.source or old.source) == "tag" else "property"
                name = trail.place.actor or about.label or about.name or ""
                sources = _sources_text(old if was.found else None, new if now.found else None)
                changes.append(change_of(aspect, name, key, (old.value, new.value), text=sources))
        mounts = {mount for each in compared for mount in each.mounts}
        return [*found, *[Compared(about, about, changes, mounts)] * bool(changes)]

    def changes_in(self, step: Step) -> list[Compared]:
        compared = self.blobs.compared(step.pairs)
        return [
            *(m for each in compared for m in self._matching(each, step.start.actor)),
            *step.found,
        ]

    def _matching(self, found: Compared, actor: str) -> list[Compared]:
        if found.is_gap:
            return [found]
        changes, kept = found.changes, dict[int, Change]()
        for at, (change, parent) in enumerate(zip(changes, parents_of(changes), strict=True)):
            if parent in kept:
                kept[at] = change
            elif (actor and not is_of_actor(change, actor)) or (
                change.implied and is_heading(change)
            ):
                continue
            elif self._matches(change):
                kept[at] = change._replace(implied=False)
        return [found._replace(changes=list(kept.values()))] if kept else []

    def _matches(self, change: Change) -> bool:
        """The key's steps are in its path, or it is a whole vector of which the key is a part."""
        stored = next((k for k, word in PLACEMENT.items() if word == change.key), "")
        path = _steps(f"{change.object}.{change.key}.{stored if change.edit == 'moved' else ''}")
        is_vector = (change.new or change.old or "").startswith("(") and len(self._steps) > 1
        is_part = is_vector and path[-1:] == self._steps[-2:-1]
        rest = iter(path)
        return all(step in rest for step in self._steps[: -1 if is_part else None])

    def _value_before(
        self, trail: Trail, compared: list[Compared], own: list[Pair]
    ) -> Traced | None:
        """Return the value before these changes, if they leave no doubt of it."""
        now, package = trail.value or Traced(), self.blobs.named(trail.place.path)[0]
        was, values = now, {each.value for each in now.found.values()} - {None}
        holders = {_holder(each, package) for each in now.found.values()}
        for at, (old, new, changes, _) in enumerate(compared):
            if not changes:
                continue
            if not (old and new) or changes[0].edit != "changed" or now.problem:
                return None
            is_plain = at < len(own) or (new.class_name or "").endswith("Blueprint")
            if (now.is_computed or not is_plain) and has_edits(changes[1:]):
                return None
            if at < len(own) and trail.place.actor:
                changes = [c for c in changes if is_of_actor(c, trail.place.actor) or not c.object]
            if any(self._may_restructure(each, now, new) for each in changes):
                return None
            stored = [c for c in changes if c.aspect in _OWN_SOURCES and not c.id]
            named = [each for each in stored if self._matches(each)]
            if not now.is_known:
                if any(c.edit != "changed" and self._is_of_subject(c, new) for c in named):
                    return None
                continue
            # Under an old name, a property shows only by its value, or by no longer being stored.
            is_holder, others = new.package.lower() in holders, set(stored) - set(named)
            if any(c.new in values and (is_holder or c.edit == "added") for c in others):
                return None
            if holders != {package.lower()} and any(c.edit == "removed" for c in others):
                return None
            if named and (len(now.found) > 1 or any(c.edit != "changed" for c in named)):
                return None
            if named and (is_holder or None in holders):
                ((key, found),) = now.found.items()
                is_exact = all(self._is_of_subject(c, new) and c.new == found.value for c in named)
                if not (is_holder and is_exact) or found.is_container:
                    return None
                was = now._replace(found={key: found._replace(value=named[-1].old)})
        return was

    def _may_restructure(self, change: Change, now: Traced, version: Version) -> bool:
        if change.edit == "moved":
            is_asked = any(key.lower() in self._steps for key in PLACEMENT)
            return is_asked and (now.is_known or None in (change.old, change.new))
        if change.aspect == "component" or (change.aspect == "actor" and change.edit != "changed"):
            # Among the actors of a whole map, the key picks rows.
            return (
                now.is_known
                or version.class_name != "World"
                or self._is_of_subject(change, version)
            )
        if change.key in _STRUCTURE:
            return now.is_known or version.class_name != "World"
        return change.aspect == "asset" or (change.aspect == "engine" and now.is_known)

    def _is_of_subject(self, change: Change, version: Version) -> bool:
        """Tell whether its path, without the asset's or actor's name, is in or at the key."""
        path = _steps(f"{change.object}.{change.key}".replace("NewVariables[", "["))
        is_own = change.object in (version.name, f"Default__{version.name}_C")
        is_placed = version.class_name == "World" or version.map
        start = 1 if is_own or is_placed else 0
        return path[start : start + len(self._steps)] == self._steps

    def _has_new_text(self, trail: Trail, entries: Sequence[RawDifference]) -> bool:
        """Tell whether a line of config or a source file with the key changed, or a submodule."""
        paths = tuple(f"{path.lower()}/" for path in trail.paths)
        texts = [
            e for e in entries if not is_package(e.path) and f"{e.path.lower()}/".startswith(paths)
        ]
        if any(SUBMODULE in (each.old.mode, each.new.mode) for each in texts):
            return True
        if not texts or (trail.value and trail.value.is_computed):
            return bool(texts)
        words = {step.removeprefix("b") for step in self._steps} | {"redirect"}
        with scratch_folder() as folder:
            names = {s.name: each.path for each in texts for s in (each.old, each.new) if s.is_file}
            lines = {}
            for name, content in self.blobs.repository.write_objects(set(names), folder).items():
                if not isinstance(content, Path):
                    return True
                text = decode(content.read_bytes(), name, "replace").lower()
                if not names[name].lower().endswith(".ini"):
                    # A statement may span lines, use a constant, or lie in a comment.
                    lines[name] = [text] * any(word in text for word in words)
                    continue
                # A section says whose a line is.
                kept = (n for n in text.splitlines() if n[:1] == "[" or any(w in n for w in words))
                lines[name] = _without_idle_sections(list(kept))
        return any(lines.get(each.old.name, []) != lines.get(each.new.name, []) for each in texts)


def _without_idle_sections(lines: list[str]) -> list[str]:
    following = [*lines[1:], "["]
    return [a.strip() for a, b in zip(lines, following, strict=False) if not a[0] == b[0] == "["]


def _holder(found: Found, own: str) -> str | None:
    """Return the package that stores it, in lower case."""
    source = found.source or ""
    if source.startswith(_INHERITED):
        return source.removeprefix(_INHERITED).lower()
    return own.lower() if source in _OWN_SOURCES else None


def _is_same(old: str | None, new: str | None) -> bool:
    with suppress(ValueError):
        return old == new or float(old or "") == float(new or "")
    return False


def _differing(was: Traced, now: Traced) -> list[str]:
    return [
        key
        for key in {**now.found, **was.found}
        if not _is_same(*(side.found.get(key, _NOTHING).value for side in (was, now)))
    ]


def _sources_text(old: Found | None, new: Found | None) -> str:
    """Say where the value came from, unless the asset itself stores it on both sides."""
    sources = [each.source or "unknown" for each in (old, new) if each]
    return "" if {*sources} <= {*_OWN_SOURCES} else " -> ".join(dict.fromkeys(sources))


def _unexplained(key: str, was: Traced, now: Traced) -> str:
    old, new = (side.found.get(key, _NOTHING).value or "unknown" for side in (was, now))
    return (
        f"After this commit, {key} went from {old} to {new} by a change that log cannot place. "
        "Narrow it down with ueindex find --at."
    )
