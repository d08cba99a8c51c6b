"""Committed links. Git knows a file by its real path alone, and the index by the link's."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Final

from ueindex.git.staging import LINK
from ueindex.git.tree import Difference, RawDifference, Tree, Version, within

link_guard: Final = ContextVar[Callable[[Path, Path], None] | None]("link_guard", default=None)
"""It is given a committed link and its target before that is listed, and may raise."""


class Links:
    """These are the links that lead to another place in the same working tree."""

    def __init__(self, tree: Tree) -> None:
        self._tree, top = tree, tree.git.top
        self.targets: dict[str, str] = {}
        self._leading_to: dict[str, list[str]] = {}
        for link in tree.staging.links:
            real = Path(os.path.realpath(top / link))
            if real.is_relative_to(top) and not (top / link).is_relative_to(real):
                target = self.targets[link] = real.relative_to(top).as_posix()
                self._leading_to.setdefault(target, []).append(link)

    def real(self, path: str) -> str:
        for start, rest in _splits(path) if self.targets else ():
            if start in self.targets:
                return self.real(self.targets[start] + rest)
        return path

    def aliases(self, path: str, followed: tuple[str, ...] = ()) -> Iterator[str]:
        """Yield the other paths of a file."""
        for start, rest in _splits(path) if self.targets else ():
            for link in self._leading_to.get(start, ()):
                if link not in followed:
                    yield link + rest
                    yield from self.aliases(link + rest, (*followed, link))

    def differences(
        self, old: Version, new: Version, found: Sequence[Difference], folders: Sequence[str]
    ) -> Iterator[Difference]:
        """Yield what was `found` under its other paths, and all behind a link that changed."""
        for each in found:
            aliases = self.aliases(each.path)
            yield from (each._replace(path=path) for path in aliases if within(path, folders))
        git, deleted = self._tree.git, [each.path for each in found if not each.exists]
        for before, after, _, link in relinked(self._tree, old, new, folders):
            if before.mode == LINK:
                paths = _behind(git.top, link, git.text("cat-file", "blob", before.name), deleted)
                yield from (Difference(path, True, False) for path in paths)
            if after.mode == LINK and (git.top / link).is_symlink():
                paths = _behind(git.top, link, os.readlink(git.top / link), ())
                yield from (Difference(path, False, True) for path in paths)


def relinked(tree: Tree, old: Version, new: Version, folders: Sequence[str]) -> list[RawDifference]:
    """Return the links in or above `folders` that differ."""
    found = tree.raw_differences(old, new)
    return [d for d in found if LINK in (d.old.mode, d.new.mode) and within(d.path, folders)]


def _behind(top: Path, link: str, text: str, others: Iterable[str]) -> Iterator[str]:
    """Yield what a link with this text leads to, on disk or among `others`, by the link's path."""
    target = posixpath.normpath(posixpath.join(posixpath.dirname(link), text))
    if guard := link_guard.get():
        guard(top / link, top / target)
    for file in (top / target).rglob("*"):
        if file.is_file():
            yield f"{link}/{file.relative_to(top / target).as_posix()}"
    yield from (link + path[len(target) :] for path in others if path.startswith(f"{target}/"))


def _splits(path: str) -> Iterator[tuple[str, str]]:
    ends = [at for at, letter in enumerate(path) if letter == "/"]
    return ((path[:end], path[end:]) for end in (*ends, len(path)))
