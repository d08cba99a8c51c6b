"""A process that answers one call at a time, and ends itself to stop one.

It does so when a call passes a limit, or when its input closes: the call was cancelled, or the
server is gone. It never ends while it writes the index, which would then have to be rebuilt.
"""

import json
import os
import re
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Event, RLock, Thread
from typing import Any, Final, NamedTuple

import psutil

import ueindex
from ueindex.workers import trim_start_up
from ueindex_cli.server.answers import failure, page
from ueindex_cli.server.tools import PATHS, REVISIONS, TOOLS

_TICK_SECONDS: Final = 0.02
_NARROW: Final = "Ask for less, or start ueindex mcp with a higher"


class Settings(NamedTuple):
    project: str
    index_file: str | None
    build: str | None
    profile: str | None
    allowed: list[str]
    seconds: int
    mebibytes: int


class Reply(NamedTuple):
    text: str
    is_error: bool = False
    is_last: bool = False
    """Whether the worker is to get no more calls."""


class Worker(ueindex.Reporter):
    def __init__(self, settings: Settings) -> None:
        self._settings, self._notices = settings, list[str]()
        self._calls, self._is_closed = SimpleQueue[bytes](), Event()
        self._may_end = RLock()
        self._deadline: float | None = None
        """This is None between calls."""
        self._process, self._most_mebibytes = psutil.Process(), float(settings.mebibytes)
        self._opened: ueindex.Index | None = None
        # Libraries and child processes must neither read the calls nor write among the replies.
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._scratch = tempfile.tempdir = tempfile.mkdtemp(prefix="ueindex-")
        if cache := os.environ.get("UEINDEX_CACHE_DIR"):
            os.environ["UEINDEX_CACHE_DIR"] = os.path.abspath(cache)
        os.chdir(settings.project)

    def notice(self, message: str) -> None:
        self._notices.append(message)

    @contextmanager
    def holding_index(self) -> Iterator[None]:
        """Its time and memory are not the call's, or a large project could never be read."""
        with self._may_end:
            left = self._deadline and self._deadline - time.monotonic()
            before = self._mebibytes()
            try:
                yield
            finally:
                self._deadline = left and time.monotonic() + left
                self._most_mebibytes += max(0, self._mebibytes() - before)

    def run(self) -> None:
        for task in (self._listen, self._watch):
            Thread(target=task, daemon=True).start()
        import_module("ueindex.query.session")
        while True:
            tool, arguments = json.loads(self._calls.get())
            self._notices, self._deadline = [], time.monotonic() + self._settings.seconds
            reply = self._answer(tool, arguments)
            with self._may_end:
                self._deadline, self._most_mebibytes = None, self._settings.mebibytes
                # What a call has left behind must not count against the next.
                self._send(reply._replace(is_last=self._mebibytes() > self._settings.mebibytes / 2))

    def _open(self, at: str | None = None) -> "ueindex.Index":
        project, file, build, profile, *_ = self._settings
        return ueindex.open(
            project, index=file, build=build, profile=profile, at=at, confined=True, reporter=self
        )

    def _answer(self, tool: str, arguments: dict[str, Any]) -> Reply:
        try:
            index = self._opened = self._opened or self._open()
            _check(arguments)
            with index.kept_inside(_given(arguments, PATHS), map(Path, self._settings.allowed)):
                offset, at = arguments.pop("offset"), arguments.pop("at", None)
                answer = TOOLS[tool](self._open(at) if at else index, **arguments)
            return Reply(page(answer, offset, self._notices, index.mask()))
        except Exception as error:
            is_ours = isinstance(error, ueindex.UeindexError | OSError)
            problem = str(error) if is_ours else f"ueindex failed: {error!r}. Please report this."
            mask = self._opened.mask() if self._opened else None
            return Reply(failure(problem, self._notices, mask), is_error=True)

    def _listen(self) -> None:
        with suppress(OSError):
            for line in self._requests:
                self._calls.put(line)
        self._is_closed.set()

    def _watch(self) -> None:
        *_, seconds, mebibytes = self._settings
        while True:
            self._is_closed.wait(_TICK_SECONDS if self._deadline else 10 * _TICK_SECONDS)
            with self._may_end:
                if self._is_closed.is_set():
                    self._end()
                elif self._deadline and time.monotonic() > self._deadline:
                    self._end(f"Stopped at the time limit of {seconds:,} s. {_NARROW} --timeout.")
                elif self._deadline and self._mebibytes() > self._most_mebibytes:
                    self._end(
                        f"Stopped at the memory limit of {mebibytes:,} MiB. {_NARROW} --memory."
                    )

    def _mebibytes(self) -> float:
        return float(self._process.memory_info().rss / 2**20)

    def _send(self, reply: Reply) -> None:
        with suppress(OSError):
            self._replies.write(f"{json.dumps(reply)}\n".encode())
            self._replies.flush()

    def _end(self, problem: str | None = None) -> None:
        if problem:
            self._send(Reply(problem, is_error=True, is_last=True))
        shutil.rmtree(self._scratch, ignore_errors=True)
        os._exit(0)


def _check(arguments: dict[str, Any]) -> None:
    for revision in _given(arguments, REVISIONS):
        if re.search(r"(^|\.\.)\s*-", revision):
            raise ueindex.QueryError(
                f"{revision}: This looks like an option. Name a commit, a branch or a tag."
            )
    for name, value in arguments.items():
        if isinstance(value, int) and not 0 <= value < 2**31:
            raise ueindex.QueryError(f"The {name} is out of range. Give a count, of 0 or more.")


def _given(arguments: dict[str, Any], names: tuple[str, ...]) -> list[str]:
    values = filter(None, map(arguments.get, names))
    return [text for value in values for text in ([value] if isinstance(value, str) else value)]


if __name__ == "__main__":
    trim_start_up()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C ends the server, and so closes the input
    Worker(Settings(*json.loads(sys.argv[1]))).run()
