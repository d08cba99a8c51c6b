"""Who last changed a file."""

import os
from collections.abc import Collection, Iterator
from typing import IO, Final

from ueindex.git.repository import Repository

_MOST_PATHSPECS: Final = 40  # git tries each on every change; for more, filtering here is quicker
_CHUNK: Final = 1 << 16


def last_committers(repository: Repository, files: Collection[str]) -> dict[str, str]:
    """The author of the last commit to each file.

    Left out are files that were never committed, that are in a submodule, or whose last change is
    beyond the edge of a shallow clone.
    """
    git, fold = repository.git, str.lower if repository.ignores_case else str
    wanted = {fold(repository.path_of(file)): file for file in files}
    if not wanted or not git.answer("rev-parse", "--verify", "--quiet", "HEAD"):
        return {}
    shallow = git.path("--git-path", "shallow")
    edges = shallow.read_text().split() if shallow.is_file() else []
    few = len(wanted) <= _MOST_PATHSPECS and not repository.ignores_case
    paths = [path for path in wanted if not path.startswith("../")] if few else []
    options = ["-z", "--name-only", "--no-renames", "--root", "--no-show-signature", "-c"]
    found, commit, author = {}, "", ""
    # No path starts with a slash, so it marks a commit.
    layout = ["--encoding=UTF-8", "--format=/%H %aN"]
    with git.stream("log", *options, *layout, "HEAD", "--", *paths) as output:
        for field in _fields(output):
            if field.startswith("/"):
                commit, _, author = field[1:].partition(" ")
            elif (file := wanted.pop(fold(field), None)) and commit not in edges:
                found[file] = author
            if not wanted:
                break
    return found


def _fields(output: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := output.read(_CHUNK):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from (os.fsdecode(field.lstrip(b"\n")) for field in whole)
