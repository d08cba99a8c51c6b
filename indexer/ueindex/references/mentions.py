"""Asset and folder paths in text: `.ini` values, code, stored strings and the config's patterns."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Final

from ueindex.classes.names import bare_path
from ueindex.project import Project
from ueindex.project.patterns import as_regex
from ueindex.references.graph import Graph

PATH_TEXT: Final = r"""(?:[^\s"'.,:;()%{}\[\]\\*?<>|&=#!]|\([\w-]*\))+"""
"""What follows a path's first slash. A folder may be named like `Props(Old)`."""
_GOES_ON: Final = re.compile(r"""[%{*]|"\)*\s*(?:\+|\.\s*Append|(?:TEXT\()?")""")
_SEPARATORS: Final = ("_", "-")
"""A path that ends in one may be the start of a name."""
_UNDECODED: Final = "\N{REPLACEMENT CHARACTER}"
_PLACEHOLDER: Final = re.compile(r"(?:%[\d.]*l*[a-z]|\{\w*\}|\*)+")
_BARE_PATH: Final = re.compile(r"[^\s\"',;<>|&=#!?]{1,1024}")
_LAST: Final = "\U0010ffff"


class Catalogue:
    """Finds the nodes that a path stands for."""

    def __init__(self, graph: Graph, project: Project) -> None:
        rows = sorted(
            (name.lower(), node) for node, name in graph.session.rows(f"FROM {graph.names}")
        )
        self._names, self._nodes = [name for name, _ in rows], [node for _, node in rows]
        self._project, self._redirects = project, graph.redirects
        mounts = "|".join(re.escape(mount.name) for mount in project.mounts)
        # Any first part, where a redirect may bring a former mount's paths into ours.
        first = r"/\w+" if graph.redirects else f"(?:{mounts})"
        self.path = re.compile(rf"(?<![\w/.]){first}/{PATH_TEXT}", re.IGNORECASE)
        """A mount alone, as in `StartsWith("/Game/")`, does not match."""
        self._mounts = sorted({mount.name.lower() for mount in project.mounts})
        self._fitting = cache(self._fitting_pattern)

    def _between(self, first: str, last: str) -> list[int]:
        return self._nodes[bisect_left(self._names, first) : bisect_left(self._names, last)]

    def named(self, package: str) -> list[int]:
        if _UNDECODED in package:
            return self.starting(package)
        return self._between(package.lower(), f"{package.lower()}\0")

    def starting(self, prefix: str) -> list[int]:
        """In a file of another encoding, a path is known only up to its first foreign letter."""
        known = prefix.partition(_UNDECODED)[0].lower()
        return self._between(known, known + _LAST)

    def numbered(self, package: str) -> list[int]:
        """Return the nodes that may be this name with a number after it, as in `_1`."""
        return self._between(f"{package.lower()}_0", f"{package.lower()}_9{_LAST}")

    def under(self, folder: str) -> list[int]:
        return self.starting(f"{folder.rstrip('/')}/")

    def mentioned(self, text: str, *, may_go_on: bool = False) -> Iterator[tuple[int, list[int]]]:
        """Yield where each path is in the text, and its nodes.

        With `may_go_on`, as in code, a path that names nothing is the start of longer ones.
        """
        for found in self.path.finditer(text):
            written, nodes = re.sub("/+", "/", found[0]), []
            for path in (written, *self._redirects.chain(written)):
                exact = self.named(path)
                if text.startswith(".", found.end()) and not path.endswith("/"):
                    nodes += exact
                elif _GOES_ON.match(text, found.end()) or path.endswith(_SEPARATORS):
                    nodes += self.starting(path)
                else:
                    nodes += exact + self.under(path) or (self.starting(path) if may_go_on else [])
            yield found.start(), nodes

    def in_string(self, text: str) -> list[int]:
        """Return the nodes of the paths in a stored string, which may be joined to others."""
        mentions = self.mentioned(text, may_go_on=True)
        return [node for _, nodes in mentions for node in nodes] + self.implied(text)

    def implied(self, text: str) -> list[int]:
        """Return the nodes of a whole string that is a path in another spelling.

        It may have backslashes or placeholders, lack its first slash or its mount, or name a file.
        """
        if ("/" not in text and "\\" not in text) or not _BARE_PATH.fullmatch(text):
            return []
        path = posixpath.normpath("/" + _PLACEHOLDER.sub("*", text.lower()).replace("\\", "/"))
        path = "/" + path.lstrip("/").partition(".")[0]
        _, is_on_disk, inner = f"{path}/".partition("/content/")
        mount = next((m for m in self._mounts if f"{path}/".startswith(f"{m}/")), "")
        places = [(mount, path[len(mount) :])] if mount else []
        if not (mount and text[0] == "/"):  # a plugin may be named like a folder of the game
            places += ((m, f"/{inner}" if is_on_disk else path) for m in self._mounts)
        return [
            node
            for mount, tail in places
            if tail.strip("/*_-")
            for node in self._fitting(mount + tail.rstrip("/"))
        ]

    def _fitting_pattern(self, path: str) -> list[int]:
        if "*" not in path:
            is_start = path.endswith(_SEPARATORS)
            return self.starting(path) if is_start else self.named(path) + self.under(path)
        start, *pieces = path.split("*")
        if not all(piece in self._all_names for piece in pieces):
            return []
        fits = _matcher(path)
        first, last = (bisect_left(self._names, name) for name in (start, start + _LAST))
        return [self._nodes[n] for n in range(first, last) if fits(self._names[n])]

    @cached_property
    def _all_names(self) -> str:
        return "\n".join(self._names)

    def matching(self, pattern: str) -> list[int]:
        """Match a package, folder, file or short name from the config, perhaps with `*` and `?`."""
        text = self._as_package(pattern)
        if not re.search(r"[*?]", text):
            return self.named(text) + self.under(text)
        fits = _matcher(text)
        return [node for name, node in zip(self._names, self._nodes, strict=True) if fits(name)]

    def matcher(self, pattern: str) -> Callable[[str], object]:
        """Return `matching` as a test of a lower-case name."""
        return _matcher(self._as_package(pattern))

    def _as_package(self, pattern: str) -> str:
        text = bare_path(pattern.strip().replace("\\", "/")).removeprefix("./").partition(".")[0]
        if not text.startswith("/"):
            located = self._project.package_of(f"{text.rstrip('/')}/.uasset")
            text = located or f"/**/{text}"
        return text.rstrip("/")


def _matcher(pattern: str) -> Callable[[str], object]:
    return re.compile(as_regex(pattern.lower())).fullmatch
