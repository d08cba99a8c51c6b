"""What differs between two versions of one package. It needs no project, index or DuckDB."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Final

import msgspec

import ueparse
from ueindex.diff.changes import MARKS, NOISE, NOT_COMPARABLE, Change, change_of, edit_of
from ueindex.diff.outlines import outline_changes
from ueindex.diff.stored_bytes import StoredBytes, StoredVersion, has_same_content
from ueindex.diff.versions import Fact, Version
from ueindex.outline.assets import outline_of
from ueindex.outline.lines import Line, Values
from ueindex.outline.noise import TAGS, Rank
from ueindex.outline.objects import Objects
from ueindex.outline.reading import objects_of
from ueindex.outline.stored import Object

SAVED_AGAIN: Final = "saved again, no change"
REARRANGED: Final = "nodes moved, and nothing else"
UNEXPLAINED: Final = "the bytes differ, but not in anything that is compared"
_HEADER_ASPECTS: Final = ("engine", "asset", "tag", "reference", "name")
_INCIDENTAL: Final = ("size", "engine", NOISE)
_MOST_NAMED: Final = 4


class Decoded:
    """A version, read as far as it is asked about. Keep it to compare it with several others."""

    def __init__(self, version: Version, title: str) -> None:
        """`title` is what to call its asset, if not by its own name."""
        self.version, self._title = version, title

    @cached_property
    def package(self) -> ueparse.Package | None:
        """A part of an export has no package."""
        if self.version.path is None:
            return None
        ((batch, position),) = ueparse.read_each([self.version.path])
        return batch.package(position)

    @cached_property
    def objects(self) -> Objects:
        if self.package:
            return objects_of(self.package, self.version.package, self._title)
        from ueindex.diff.exports import exported_objects

        return exported_objects(self.version, self._title)

    @cached_property
    def outline(self) -> Line:
        return outline_of(self.objects)

    @cached_property
    def stored(self) -> StoredVersion:
        assert self.package
        assert self.outline  # which settles what is noise
        return StoredVersion(self.package, self.objects)


Decode = Callable[[Version, str], Decoded]


def decoded(old: Version, new: Version, decode: Decode = Decoded) -> tuple[Decoded, Decoded]:
    """The old one takes the new one's name."""
    return decode(old, "" if old.name == new.name else new.name or ""), decode(new, "")


def compare_versions(
    old: Version | None, new: Version | None, has_moved: bool = False, decode: Decode = Decoded
) -> list[Change]:
    """A package that came or went has no details."""
    change = "moved" if has_moved else edit_of(old, new)
    problems = [each and each.problem for each in (old, new)]
    details, said = list[Change](), ""
    if old and new and not (old.checksum and old.checksum == new.checksum):
        try:
            details, said = _details(*decoded(old, new, decode)) if not any(problems) else ([], "")
        except ueparse.AssetError as error:
            problems[error.path == new.path] = error.explanation
        change = NOT_COMPARABLE if any(problems) else change
    if old and new:
        for key in ("extension", *["name"] * (change == "changed")):
            if (was := getattr(old, key)) and (now := getattr(new, key)) and was != now:
                details.insert(0, Change("asset", "", key, "changed", was, now))
        has_other_bytes = old.size != new.size or len({old.checksum, new.checksum} - {None}) > 1
        if change == "changed" and not (details or has_other_bytes):
            return []
    sizes = [str(each.size) if each and each.size is not None else None for each in (old, new)]
    if sizes[0] != sizes[1] and (all(sizes) or not (old and new)):
        details.insert(0, change_of("size", "", "", sizes))
    if any(problems) and change != "moved":
        details.insert(0, change_of("status", "", "", problems, edit=change))
    if has_moved and said == SAVED_AGAIN:  # people keep such files out of a commit
        said = ""
    said = summary_of(details, bool(new and new.map)) or said or UNEXPLAINED * (change == "changed")
    names = (each and each.package for each in (old, new))
    return [change_of("package", "", "", names, edit=change, text=said), *details]


def contents_of(old: Version | None, new: Version | None) -> list[Change]:
    """List all that a package holds, if it came or went."""
    version = old or new
    if not version or version.problem:
        return []
    try:
        outline = Decoded(version, "").outline
    except ueparse.AssetError as error:
        return [Change("status", "", "", NOT_COMPARABLE, new=error.explanation)]
    nothing = Line(outline.text, aspect=outline.aspect, name=outline.name, about=outline.about)
    blank = version._replace(facts="[]")
    if old:
        return [*_header_changes(old, blank), *outline_changes(outline, nothing)]
    return [*_header_changes(blank, version), *outline_changes(nothing, outline)]


def _details(first: Decoded, second: Decoded) -> tuple[list[Change], str]:
    """With what to call it, should it prove to be no change."""
    old, new = first.version, second.version
    found, said, rest = list(_header_changes(old, new)), "", list[tuple[Rank, str, str]]()
    noise = {each.key for each in found if each.aspect == "tag" and each.key in TAGS}
    found = [each for each in found if not (each.aspect == "tag" and each.key in TAGS)]
    was, now = first.package, second.package
    is_proven = bool(was and now and has_same_content(was, now))
    if not is_proven and (now or (old.rows != new.rows and old.rows and new.rows)):
        before, after = first.objects, second.objects
        found += outline_changes(first.outline, second.outline)
        rest = changed_noise(before, after)
        if was and now:
            stored, is_explained = StoredBytes(first.stored, second.stored), has_edits(found)
            found += stored.changes(found, is_explained)
            is_proven = not is_explained and stored.prove_no_change()
        found += () if is_proven else _unread([*before.undecoded, *after.undecoded])
    if was and now and is_proven and not has_edits(found):
        said = REARRANGED if any(rank is Rank.LAYOUT for rank, *_ in rest) else SAVED_AGAIN
        noise |= {"thumbnail"} if was.thumbnails != now.thumbnails else set()
    noise |= {name for _, name, _ in rest}
    found += [Change(NOISE, "", "", "changed", new=", ".join(sorted(noise)))] if noise else []
    return found, said


def has_edits(changes: list[Change]) -> bool:
    return any(each.aspect not in _INCIDENTAL for each in changes)


def _unread(undecoded: list[tuple[Object, str, Values]]) -> list[Change]:
    reasons = {(owner.title, key): value.get("$unread") for owner, key, value in undecoded}
    return [
        Change("unread", name, key, "changed", new=why)
        for (name, key), why in reasons.items()
        if why
    ]


def changed_noise(old: Objects, new: Objects) -> list[tuple[Rank, str, str]]:
    """Return the noise that differs, each with its object, unless that came or went."""
    kept = {each.key for each in old.all} & {each.key for each in new.all}
    return [
        (*name, key)
        for name in {*old.noise, *new.noise}
        for was, now in [(old.noise.get(name, {}), new.noise.get(name, {}))]
        for key in kept.intersection((*was, *now))
        if was.get(key) != now.get(key)
    ]


def renamed(text: str, old: Version, package: str, name: str) -> str:
    """A package's own name shows in its header, and is no change beyond the move itself."""
    own = old.name or ""
    for form in ("{}", "{}_C", "Default__{}_C"):
        if text == form.format(own):
            return form.format(name)
    if text == old.package:
        return package
    for prefix in (".Default__", "."):
        text = text.replace(f"{old.package}{prefix}{own}", f"\0{prefix}{name}")
    return text.replace(f"{old.package}.", "\0.").replace("\0", package)


def _header_changes(old: Version, new: Version) -> Iterator[Change]:
    if old.facts == new.facts:
        return
    is_renamed = old.name and new.name and (old.package, old.name) != (new.package, new.name)

    def today(text: str) -> str:
        return renamed(text, old, new.package, new.name or "") if is_renamed else text

    def keyed(version: Version, rename: Callable[[str], str]) -> dict[tuple[int, str, str], Fact]:
        facts = ((a, rename(o), k, v) for a, o, k, v in msgspec.json.decode(version.facts))
        return {(_HEADER_ASPECTS.index(f[0]), f[1].lower(), f[2].lower()): f for f in facts}

    before, after = keyed(old, today), keyed(new, str)
    for place in sorted({*before, *after}):
        was, now = (side[place][3] if place in side else None for side in (before, after))
        if was is None or now not in (was, today(was)):
            aspect, name, key, _ = after.get(place) or before[place]
            yield change_of(aspect, name, key, (was, now))


def summary_of(details: list[Change], is_one_actor: bool = False) -> str:
    """Name the first few things that changed. The header's facts mostly follow from the others."""
    if problem := next((each.new or each.old for each in details if each.aspect == "status"), None):
        return problem
    told = [each for each in details if not each.implied and each.aspect not in _INCIDENTAL]
    told = [each for each in told if each.aspect not in _HEADER_ASPECTS] or told
    if is_one_actor:  # which the file's line names already
        told = [each for each in told if (each.aspect, each.edit) != ("actor", "changed")]
    names = list(dict.fromkeys(map(_subject, told)))
    more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
    return ", ".join(names[:_MOST_NAMED]) + more


def _subject(change: Change) -> str:
    if change.aspect in ("property", "data") or change.edit == "moved":
        return change.key or change.object
    name = change.key if change.aspect in _HEADER_ASPECTS else change.object
    return f"{MARKS.get(change.edit, '')}{change.aspect} {name or change.key or change.object}"
