"""A commit is judged by the rules and the baseline that it holds."""

from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from ueindex.errors import ConfigError
from ueindex.git import STAGED, WORKING, Repository
from ueindex.reporter import Reporter
from ueindex.rules import baseline
from ueindex.rules.loading import RuleBook


class StagedConfig:
    def __init__(self, book: RuleBook, repository: Repository) -> None:
        self._book, self._repository = book, repository
        self._unstaged = repository.changes(STAGED, WORKING, untracked_in=())

    def require_rules(self, changed: Collection[str]) -> None:
        """Refuse if the rules on disk are not the commit's. `changed` names the commit's files."""
        book, repository = self._book, self._repository
        main, *included = (book.project.file_of(config.file) for config in book.files)
        # A config that was never added is somebody's own, and so is what it includes.
        is_shared = main in changed or not repository.is_untracked(main)
        present = [f for f in (main, *included) if is_shared and (book.project.root / f).exists()]
        differing = (*self._unstaged, *repository.absent(".toml"))
        edited = (f for f in differing if f.lower().endswith(".toml") and book.would_read(f))
        for file in (*edited, *filter(repository.is_forgotten, present)):
            raise ConfigError(
                f"{book.project.root / file}: It has changes that are not staged, or is not "
                "checked out, so the commit would be judged by rules that it does not hold. "
                "Stage the changes, or restore the file."
            )

    def read_baseline(self, file: Path, reporter: Reporter) -> list[baseline.Entry]:
        """An entry that is not being committed excuses nothing in the commit."""
        repository, name = self._repository, self._book.project.file_of(file.resolve())
        differing = (*self._unstaged, *repository.absent(file.name.lower()))
        if name.lower() not in map(str.lower, differing) and not (
            file.exists() and repository.is_forgotten(name)
        ):
            return baseline.read(file)
        reporter.notice(f"{file} is used as it is staged. Stage its changes too.")
        with TemporaryDirectory(prefix="ueindex-") as folder:
            return baseline.read(repository.write_blobs(STAGED, [name], Path(folder))[name])
