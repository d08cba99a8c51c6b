"""Where a package came from or went to, as `diff` would tell."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from ueindex.diff.comparison import paired
from ueindex.files import scratch_folder
from ueindex.git.commits import Ends, differences
from ueindex.history.blobs import Blob, Blobs, Pair, read_versions
from ueindex.project.state import is_package

_LARGEST_REDIRECTOR: Final = 1 << 18
"""Real ones have a few thousand bytes, so a larger file that changed is not unpacked."""


class Pairing(NamedTuple):
    pairs: list[Pair]
    unread: list[tuple[Blob, int]]
    """The versions that could not be read, each with its size or 0."""


def pair_up(blobs: Blobs, changed: Sequence[Pair]) -> Pairing:
    """Turn the two versions of each file into the two versions of each package."""
    if all(pair.old for pair in changed) or not any(pair.old for pair in changed):
        return Pairing(list(changed), [])
    kept: Pairing | None = blobs.kept.get(changed, Pairing)
    if kept:
        return kept
    with scratch_folder() as folder:
        contents = blobs.unpack((blob for pair in changed for blob in pair if blob), folder)
        versions = {
            # Git's name for it shows that content which is absent is the same.
            blob: version._replace(checksum=version.checksum or blob.name)
            for blob, version in read_versions(contents).items()
        }
        sides = [[blob for blob in side if blob] for side in zip(*changed, strict=True)]
        old, new = ({versions[blob]: blob for blob in side} for side in sides)
        pairs = [Pair(was and old[was], now and new[now]) for was, now in paired(old, new)]
    found = Pairing(pairs, [(b, each.size or 0) for b, each in versions.items() if each.problem])
    if not found.unread:
        blobs.kept.put(changed, found)
    return found


def find_move(blobs: Blobs, ends: Ends, own: Pair) -> Pair | Blob | None:
    """Find the move, if any, of a file that came or went, perhaps in place of a redirector.

    If that cannot be told, it gives a version that would have to be read.
    """
    if not ends[0]:
        return None
    entries = differences(blobs.repository.git, [ends])[ends]
    path = next(filter(None, own)).path
    changed = [own, *(blobs.pair_of(e) for e in entries if is_package(e.path) and e.path != path)]
    if all(pair.old for pair in changed):
        return None
    edited = {pair.new.name for pair in changed if pair.old and pair.new and pair != own}
    sizes = blobs.repository.object_sizes(edited)
    large = {name for name in edited if sizes.get(name, 0) > _LARGEST_REDIRECTOR}
    changed = [pair for pair in changed if any(pair) and not (pair.new and pair.new.name in large)]
    # Most moves keep the name, which spares reading all that a large commit holds.
    namesakes = [pair for pair in changed if _name(pair) == _name(own)]
    for candidates in (namesakes, changed):
        pairs, unread = pair_up(blobs, candidates)
        for pair in pairs:
            is_own = (own.new and pair.new == own.new) or (own.old and pair.old == own.old)
            if is_own and pair.old and pair.new and pair.old.path != pair.new.path:
                return pair
    deleted = {pair.old for pair in changed if not pair.new}
    rewritten = {pair.new for pair in changed if pair.old}
    origins = (
        b for b, n in unread if b in deleted or (b in rewritten and n <= _LARGEST_REDIRECTOR)
    )
    return None if own.old else next(origins, None)


def _name(pair: Pair) -> str:
    blob = pair.new or pair.old
    return blob.package.rpartition("/")[2].lower() if blob else ""
