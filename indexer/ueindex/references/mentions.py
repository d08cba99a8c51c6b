"""Asset and folder paths in text: `.ini` values, C++ source, and the config's patterns."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from fnmatch import translate
from typing import Final

from ueindex.classes.ancestry import bare_path
from ueindex.project import Project
from ueindex.references.graph import Graph

_SOURCE_SUFFIXES: Final = (".cpp", ".h", ".cs", ".hpp", ".inl", ".c", ".cc", ".cxx", ".mm")
_LITERAL_OR_COMMENT: Final = re.compile(
    r"""R"(\w{0,16})\(.*?(?:\)\1"|\Z) | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)'
      | (?P<comment> //[^\n]* | /\*.*?(?:\*/|\Z))""",
    re.DOTALL | re.VERBOSE,
)
PATH_TEXT: Final = r"""(?:[^\s"'.,:;()%{}\[\]\\*?<>|&=#!]|\([\w-]*\))+"""
"""What follows a path's first slash. A folder may be named like `Props(Old)`."""
_GOES_ON: Final = re.compile(r"""[%{*]|"\)*\s*(?:\+|\.\s*Append|(?:TEXT\()?")""")
_SEPARATORS: Final = ("_", "-")
"""A path that ends in one may be the start of a name."""
_UNDECODED: Final = "\N{REPLACEMENT CHARACTER}"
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

    def under(self, folder: str) -> list[int]:
        return self.starting(f"{folder.rstrip('/')}/")

    def mentioned(self, text: str, *, may_go_on: bool = False) -> Iterator[tuple[int, list[int]]]:
        """Where each path is in the text, and its nodes.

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

    def matching(self, pattern: str) -> list[int]:
        """A package, folder, file or short name from the config, perhaps with `*` and `?`."""
        text = bare_path(pattern.strip().replace("\\", "/")).removeprefix("./").partition(".")[0]
        if not text.startswith("/"):
            located = self._project.package_of(f"{text.rstrip('/')}/.uasset")
            text = located or f"*/{text}"
        text = text.rstrip("/")
        if not re.search(r"[*?]", text):
            return self.named(text) + self.under(text)
        text = text.lower().replace("[", "[[]").replace("/**/", "/*")
        matches = re.compile(f"{translate(text)}|{translate(f'{text}/*')}").match
        return [node for name, node in zip(self._names, self._nodes, strict=True) if matches(name)]


def mentions_in_source(catalogue: Catalogue, project: Project) -> Iterator[tuple[str, list[int]]]:
    """Each place outside a comment, such as `Source/Game/Hero.cpp:12`, and its nodes."""
    for file in project.files_under("Source", _SOURCE_SUFFIXES):
        text = project.files.read_text(file, errors="replace")
        if not catalogue.path.search(text):
            continue
        code = _LITERAL_OR_COMMENT.sub(
            lambda found: "\n" * found[0].count("\n") if found["comment"] else found[0], text
        )
        line, counted = 1, 0
        for position, nodes in catalogue.mentioned(code, may_go_on=True):
            line, counted = line + code.count("\n", counted, position), position
            yield f"{project.file_of(file)}:{line}", nodes
