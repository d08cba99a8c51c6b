"""What a merge, a rebase or the like has left unmerged."""

from typing import Final

from ueindex.git.process import Git

_THEIRS: Final = ("REBASE_HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")


def unmerged(git: Git) -> dict[str, list[str | None]]:
    """Map each path to the objects of the base, ours and theirs, or None where one lacks it."""
    found: dict[str, list[str | None]] = {}
    for field in git.fields("ls-files", "-z", "--unmerged"):
        facts, _, path = field.partition("\t")
        _, name, stage = facts.split()
        found.setdefault(path, [None] * 3)[int(stage) - 1] = name
    return found


def _their_head(git: Git) -> str | None:
    home = git.path("--git-dir")
    is_rebase = any((home / name).is_dir() for name in ("rebase-merge", "rebase-apply"))
    # REBASE_HEAD may outlast its rebase.
    return next((each for each in _THEIRS[not is_rebase :] if (home / each).is_file()), None)


def was_moved(git: Git, path: str, is_ours_deleted: bool) -> bool:
    """Tell whether the side that deleted a file knew it only under another name."""
    head = "HEAD" if is_ours_deleted else _their_head(git)
    return bool(head and not git.answer("rev-list", "-1", "--full-history", head, "--", path))


def side_names(git: Git) -> tuple[str, str]:
    """Return what git means by ours and theirs. In a rebase, one's own commit is theirs."""

    def named(revision: str) -> str:
        options = ["-1", "--encoding=UTF-8", "--format=%h %s"]
        return (git.answer("rev-list", *options, revision, "--") or "").partition("\n")[2]

    head = _their_head(git)
    ours, theirs = named("HEAD"), named(head) if head else ""
    if head == "REBASE_HEAD":
        return f"what you rebase onto, {ours}", f"your commit, {theirs}"
    return ours, f"the revert of {theirs}" if head == "REVERT_HEAD" else theirs
