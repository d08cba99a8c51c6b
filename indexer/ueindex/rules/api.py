"""The work of `check`, `rules` and `init`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from ueindex.core import Core

if TYPE_CHECKING:
    import pyarrow as pa

    from ueindex.rules.findings import CheckResult
    from ueindex.rules.settings import FailOn


class Checks(Core):
    def check(
        self,
        files: Iterable[str | os.PathLike[str]] | None = None,
        *,
        listed: Iterable[str] | None = None,
        staged: bool = False,
        since: str | None = None,
        select: Sequence[str] = (),
        fail_on: "FailOn | None" = None,
        baseline: str | os.PathLike[str] | Literal[False] | None = None,
        rewrite_baseline: Literal["update", "prune"] | None = None,
        committers: bool = False,
        author: str | None = None,
    ) -> "CheckResult":
        """Run the rules that are on, or those of `select`. See `passed` on the result.

        `files` (files, folders or packages), `listed` (the lines of a changelist), `staged` and
        `since` narrow the check to a change. `baseline` is a file, or False for none; "update"
        makes it accept every finding, and "prune" drops its stale lines. `committers` fills the
        findings' `committer`. `author` is who made the change, where git cannot tell.
        """
        from ueindex.rules.changes import find_changes
        from ueindex.rules.findings import CheckResult

        project = self._reloaded()
        changes = find_changes(project, self.reporter, files, listed, staged, since)
        select = [select] if isinstance(select, str) else select
        if changes and not changes.packages:
            if not (select or changes.toml_files):
                return CheckResult(project.root)
            from ueindex.rules.loading import RuleBook

            (book := RuleBook(project)).chosen(select)
            # Only the index can tell whether a rule's SQL is sound.
            if not any(map(book.would_read, changes.toml_files)):
                return CheckResult(project.root)
        from ueindex.rules.contents import judged_contents

        with judged_contents(
            project, changes, is_fresh=self.refresh, rewrites_baseline=bool(rewrite_baseline)
        ) as replaced:
            from ueindex.rules.checking import Options, check

            options = Options(select, fail_on, baseline, rewrite_baseline, committers, author)
            return check(self, changes, replaced, options)

    def rules(self, name: str | None = None) -> "pa.Table":
        """Every rule, or those of one id or group: whether it is on, why, and its definition."""
        from ueindex.rules.listing import describe

        return describe(self._reloaded(), name)

    def import_rules(self, file: str | os.PathLike[str]) -> tuple[str, list[str]]:
        """Convert a ResScannerUE config. Returns TOML, and what could not be converted."""
        from ueindex.rules.resscanner import convert

        return convert(Path(file))

    def init(self) -> Path | None:
        """Write a starting ueindex.toml and return it. None if the project has one already."""
        from ueindex.rules.starter import write_config

        return write_config(self._reloaded())

    def install_hook(self) -> Path:
        """Have git run `check --staged` before each commit. Returns the hook's file."""
        from ueindex.rules.hook import install

        return install(self.project, self.reporter)
