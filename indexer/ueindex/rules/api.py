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
        pre_commit: bool = False,
        allow_empty: bool = False,
        select: Sequence[str] = (),
        fail_on: "FailOn | None" = None,
        baseline: str | os.PathLike[str] | Literal[False] | None = None,
        rewrite_baseline: Literal["update", "prune"] | None = None,
        committers: bool = False,
        author: str | None = None,
    ) -> "CheckResult":
        """Run the rules that are on, or those of `select`. See `passed` on the result.

        `files` (files, folders or packages), `listed` (the lines of a changelist), `staged` and
        `since` narrow the check to a change; `pre_commit` takes `files` from that tool. A list that
        names no file is refused, unless `allow_empty`.

        `baseline` is a file, or False for none; "update"
        makes it accept every finding, and "prune" drops its stale lines. `committers` fills the
        findings' `committer`. `author` is who made the change, where git cannot tell.
        """
        from tempfile import TemporaryDirectory

        from ueindex.changes.choosing import Selection, find_change
        from ueindex.rules.checking import Check, Options

        project = self._reloaded()
        select = [select] if isinstance(select, str) else select
        options = Options(select, fail_on, baseline, rewrite_baseline, committers, author)
        selection = Selection(files, listed, staged, since, pre_commit, allow_empty)
        with TemporaryDirectory(prefix="ueindex-") as folder:
            if change := find_change(project, selection, Path(folder), self.reporter):
                from ueindex.rules.gating import check_change

                return check_change(self, change, options)
            check, state = Check(project, options), None
            if rewrite_baseline:  # or the lines of what is not checked out would be dropped
                from ueindex.changes.states import whole_project

                state = whole_project(project, Path(folder))
            return self.ask(check.whole, state=state)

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
