"""Notices and progress, on stderr."""

import sys
from typing import TYPE_CHECKING

from ueindex import Reporter
from ueindex_cli.output import stderr

if TYPE_CHECKING:
    from rich.progress import Progress


class TerminalReporter(Reporter):
    def __init__(self) -> None:
        self._bar: Progress | None = None

    def notice(self, message: str) -> None:
        stderr(message)

    def progress(self, task: str, done: int, total: int) -> None:
        if self._bar is None and done < total and sys.stderr.isatty():
            self._bar = _start_bar(task, total)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
            if done >= total:
                self._bar.stop()
                self._bar = None


def _start_bar(task: str, total: int) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    bar.add_task(task, total=total)
    bar.start()
    bar.console.show_cursor()  # or an interrupted command would leave it hidden
    return bar
