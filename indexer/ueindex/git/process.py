"""Runs git in one working tree, offline, whatever a hook has put in the environment."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Final

from ueindex.errors import UeindexError

_INHERITED_PLACES: Final = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"),
)
_FIXED: Final = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # for a git too old to know the above
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",  # we read one of its messages
}
_SETTINGS: Final = (
    *("core.checkStat=default", "core.trustCtime=true", "core.fsmonitor=", "core.fileMode=false"),
    *("core.excludesFile=", "core.safecrlf=false", "mailmap.file=", "mailmap.blob="),
    *("diff.autoRefreshIndex=true", f"diff.orderFile={os.devnull}"),
)
"""These replace the user's own, which would change what differs, or who is the author."""


class GitError(UeindexError):
    """Git is absent, or cannot answer."""


class NoRepository(GitError):
    """The folder is in none. Any other error leaves open what git would have said."""


class Git:
    def __init__(self, top: Path, places: Mapping[str, str] | None = None) -> None:
        self.top, self._places = top, places or {}
        inherited = {k: v for k, v in os.environ.items() if k not in _INHERITED_PLACES}
        self._environment = {**inherited, **_FIXED, **self._places}

    def with_index(self, file: Path) -> "Git":
        return Git(self.top, {**self._places, "GIT_INDEX_FILE": str(file)})

    @contextmanager
    def stream(self, *arguments: str, given: bytes = b"") -> Iterator[IO[bytes]]:
        """Git's output, which the caller may stop reading. If it was all read, git must succeed."""
        with TemporaryFile() as question, TemporaryFile() as complaint:
            question.write(given)  # as a file, so that neither side waits for the other's pipe
            question.seek(0)
            try:
                process = subprocess.Popen(
                    ["git", *(word for each in _SETTINGS for word in ("-c", each)), *arguments],
                    cwd=self.top,
                    env=self._environment,
                    stdin=question,
                    stdout=subprocess.PIPE,
                    stderr=complaint,
                )
            except OSError as error:
                raise GitError(f"Cannot run git ({error.strerror}). Put it on the PATH.") from None
            with process:
                assert process.stdout
                yield process.stdout
                if process.stdout.read(1):
                    process.kill()
                elif process.wait():
                    complaint.seek(0)
                    cause = complaint.read().decode(errors="replace").strip()
                    raise GitError(f"{self.top}: git {arguments[0]} failed: {cause}")

    def text(self, *arguments: str, given: bytes = b"") -> str:
        with self.stream(*arguments, given=given) as output:
            return os.fsdecode(output.read()).removesuffix("\n")

    def fields(self, *arguments: str, given: bytes = b"") -> list[str]:
        return self.text(*arguments, given=given).split("\0")[:-1]

    def answer(self, *arguments: str) -> str | None:
        """Return None if git fails, as it does to say no."""
        try:
            return self.text(*arguments)
        except GitError:
            return None

    def path(self, *arguments: str) -> Path:
        return (self.top / self.text("rev-parse", *arguments)).resolve()


def git_folder(folder: Path) -> Path | None:
    """Return the nearest `.git` at or above a folder, found without asking git."""
    places = (each / ".git" for each in (folder, *folder.parents))
    return next(filter(os.path.lexists, places), None)


def discover(folder: Path) -> Git:
    """Return the working tree that holds a folder.

    A hook's variables may be relative to a folder that it has left, or be about another
    repository, so the folder decides, and they count only where they fit it.
    """
    named, tree = os.environ.get("GIT_DIR"), os.environ.get("GIT_WORK_TREE")
    places: dict[str, str] = {}
    try:
        top = Git(folder).path("--show-toplevel")
    except GitError as error:
        if not named:
            # Git says much the same of a link to a repository that is gone, with no "(or any".
            if "not a git repository (or any" not in str(error):
                raise
            problem = f"{folder}: This is not in a git repository. Check --project."
            raise NoRepository(problem) from None
        top = None
    if named and (top is None or (tree and _is_another(Path(named), Path(tree), top, folder))):
        top = Path(tree or ".").resolve()
        places = {"GIT_DIR": os.path.abspath(named), "GIT_WORK_TREE": str(top)}
    assert top
    if index := os.environ.get("GIT_INDEX_FILE"):
        file = (top / index if (top / index).exists() else Path(index)).resolve()
        is_in_a_repository = (file.parent / "HEAD").exists()
        if file.parent == Git(top, places).path("--git-dir") or (
            file.exists() and not is_in_a_repository
        ):
            places["GIT_INDEX_FILE"] = str(file)
    return Git(top, places)


def _is_another(git_dir: Path, tree: Path, top: Path, folder: Path) -> bool:
    """Tell whether the variables name a repository of this folder that is nearer than `top`'s."""
    return (
        git_dir.exists()
        and folder.is_relative_to(tree.resolve())
        and tree.resolve().is_relative_to(top)
        and git_dir.resolve() != Git(top).path("--git-dir")
    )
