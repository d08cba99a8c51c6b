"""Commits, and what they changed. Nothing here needs the content of a file.

These are git's commands for programs, which heed none of the user's settings for `git log`.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Final, NamedTuple

from ueindex.git.process import Git
from ueindex.git.tree import RawDifference, parsed_difference

Ends = tuple[str, str]
"""An old commit and a new one. An empty old one stands for no files."""
_MOST_PATHSPECS: Final = 40  # git tries each on every change; for more, filtering is quicker
_PAIRS_AT_ONCE: Final = 200  # their names must fit a command line on Windows
_IN_ANY_CASE: Final = "--no-literal-pathspecs"


class Commit(NamedTuple):
    name: str
    parents: list[str]
    time: int
    """When its author made it, in seconds since 1970."""
    author: str
    subject: str


def commits(git: Git, revisions: Sequence[str], paths: Sequence[str] = ()) -> Iterator[Commit]:
    """Yield the latest commit first, and never a parent before its child."""
    options = ["--date-order", "--full-history", "--encoding=UTF-8", "--format=%P%n%at%n%aN%n.%s"]
    with git.stream("rev-list", *options, *revisions, "--", *paths) as output:
        lines = (line.decode(errors="replace").rstrip("\n") for line in output)
        for heading, parents, time, author, subject in zip(*[lines] * 5, strict=False):
            yield Commit(heading.split()[1], parents.split(), int(time or 0), author, subject[1:])


def shallow_edge(git: Git) -> set[str]:
    """Return the commits whose parents a shallow clone lacks."""
    file = git.path("--git-path", "shallow")
    return set(file.read_text().split() if file.is_file() else ())


def had_parents(git: Git, commit: str) -> bool:
    """A first commit may be at the edge of a shallow clone too."""
    return "\nparent " in git.text("cat-file", "commit", commit).partition("\n\n")[0]


def merge_bases(git: Git, merges: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return, for the parents of each commit, where their lines of history parted."""
    pairs = [(n, f"{each[0]}...{other}") for n, each in enumerate(merges) for other in each[1:]]
    bases: list[list[str]] = [[] for _ in merges]
    ends = 0  # git prints the two ends of each pair, and then its bases after a ^
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = (pair for _, pair in pairs[start : start + _PAIRS_AT_ONCE])
        for line in git.text("rev-parse", *some).split():
            if line.startswith("^"):
                bases[pairs[ends // 2 - 1][0]].append(line[1:])
            else:
                ends += 1
    return bases


def differences(
    git: Git, pairs: Sequence[Ends], paths: Collection[str] = ()
) -> dict[Ends, list[RawDifference]]:
    """Return what differs in these files and folders, in any letter case, and maybe in others."""
    if not pairs:
        return {}
    given = "".join(f"{new} {old}".strip() + "\n" for old, new in pairs).encode()
    options = ["--stdin", "-r", "-z", "--root", "--always", "--ignore-submodules=none"]
    few = [f":(literal,icase){path}" for path in paths] if len(paths) <= _MOST_PATHSPECS else []
    fields = iter(git.fields(_IN_ANY_CASE, "diff-tree", *options, "--", *few, given=given))
    lists: list[list[RawDifference]] = []
    for field in fields:
        if field.startswith(":"):
            lists[-1].append(parsed_difference(field, next(fields)))
        else:
            lists.append([])
    return dict(zip(pairs, lists, strict=True))


def last_paths_like(git: Git, revisions: Sequence[str], patterns: Sequence[str]) -> list[str]:
    """Return the paths that match a glob, in the latest commit that changed any."""
    paths = ["--", *(f":(glob,icase){pattern}" for pattern in patterns)]
    options = ["-1", "--full-history", "--no-merges"]
    if not (commit := git.text(_IN_ANY_CASE, "rev-list", *options, *revisions, *paths)):
        return []
    options = ["-r", "-z", "--root", "--name-only", "--no-commit-id"]
    return git.fields(_IN_ANY_CASE, "diff-tree", *options, commit, *paths)
