"""Spreads tasks over the machine's cores.

Workers are fresh interpreters on every platform. `multiprocessing` would import the caller's main
script again in each, which breaks any script without a `__main__` guard, and forking a process
that runs DuckDB's threads is unsafe. The calling process works too, so small jobs start nothing.
"""

import os
import pickle
import sys
import threading
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import IO, Any, Final, Generic, Self, TypeVar

from ueindex.reporter import Reporter

_reporter: ContextVar[Reporter | None] = ContextVar("reporter", default=None)
_WAITING_BYTES: Final = 48 << 20
"""Workers get no more tasks while this many bytes of results wait for each of them."""
Task = TypeVar("Task")
Result = TypeVar("Result")


@contextmanager
def reporting_to(reporter: Reporter) -> Iterator[None]:
    """Within this block, pools tell `reporter` when a worker has failed."""
    token = _reporter.set(reporter)
    try:
        yield
    finally:
        _reporter.reset(token)


def core_count() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pool:
    """Up to `jobs - 1` workers, which end with the `with` block or with this process."""

    def __init__(self, jobs: int | None = None) -> None:
        # Inside the Unreal editor, `sys.executable` is the editor.
        is_python = os.path.basename(sys.executable or "").lower().startswith("python")
        self._capacity = (jobs or core_count()) - 1 if is_python else 0
        self.workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        for worker in self.workers:
            # A task's own fault has met the caller too, who says what it is.
            if worker.has_failed and not error:
                self._report(worker.failure_reason())
            worker.stop()

    def grow(self, size: int) -> None:
        while len(self.workers) < min(size, self._capacity):
            try:
                self.workers.append(_Worker())
            except OSError as error:
                self._capacity = 0
                self._report(str(error))

    def _report(self, cause: str) -> None:
        (_reporter.get() or Reporter()).notice(
            f"A worker process failed ({cause}), so this ran on fewer cores. The result is whole. "
            f"Check that {sys.executable} can start, and that memory is not short."
        )

    def run(
        self, function: Callable[[Task], Result], tasks: Iterable[Task] = ()
    ) -> "Job[Task, Result]":
        job = Job(self, function)
        for task in tasks:
            job.add(task)
        return job

    def prepare(self, function: Callable[[Task], Result]) -> None:
        """Have the workers import a function now. This does not wait for them."""
        list(self.run(function))


class Job(Generic[Task, Result]):
    """Yields results in any order. Tasks may be added, and the pool grown, along the way."""

    def __init__(self, pool: Pool, function: Callable[[Task], Result]) -> None:
        self._pool, self._function = pool, function
        self._tasks: SimpleQueue[Task | None] = SimpleQueue()
        self._results: SimpleQueue[tuple[Result, int] | None] = SimpleQueue()
        """Each result comes with its size in bytes."""
        self._room = threading.Condition()
        self._feeders = self._unfinished = self._waiting_bytes = 0
        self._is_over = False
        self._share()

    def add(self, task: Task) -> None:
        self._unfinished += 1
        self._tasks.put(task)

    @property
    def backlog(self) -> int:
        return self._tasks.qsize()

    def __iter__(self) -> Iterator[Result]:
        try:
            while self._unfinished:
                self._share()
                if (result := self._next()) is not None:
                    self._unfinished -= 1
                    self._count_waiting(-result[1])
                    yield result[0]
        finally:
            self._is_over = True
            for _ in range(self._feeders):
                self._tasks.put(None)
            self._count_waiting(0)

    def _share(self) -> None:
        for worker in self._pool.workers[self._feeders :]:
            self._feeders += 1
            threading.Thread(target=self._feed, args=(worker,), daemon=True).start()

    def _next(self) -> tuple[Result, int] | None:
        if self._results.empty():
            try:
                task = self._tasks.get_nowait()
            except Empty:
                pass
            else:
                return None if task is None else (self._function(task), 0)
        try:
            return self._results.get(timeout=0.2)  # Windows cannot interrupt an endless wait
        except Empty:
            return None

    def _count_waiting(self, change: int) -> None:
        with self._room:
            self._waiting_bytes += change
            self._room.notify_all()

    def _has_room(self) -> bool:
        return self._is_over or self._waiting_bytes < _WAITING_BYTES * self._feeders

    def _feed(self, worker: "_Worker") -> None:
        given = deque[Task]()

        def give(*, wait: bool) -> bool:
            with self._room:
                if not self._room.wait_for(self._has_room, None if wait else 0) or self._is_over:
                    return False
            try:
                task = self._tasks.get(wait)
            except Empty:
                return False
            if task is not None:
                given.append(task)
                worker.send((False, task))
            return task is not None

        with worker.lock:
            try:
                worker.send((True, self._function))
                worker.receive(worker.wait())  # take no task until its imports are done
                while given or give(wait=True):
                    sizes = worker.wait()
                    give(wait=False)  # a large result takes a while to cross the pipe
                    result, size = worker.receive(sizes), sum(sizes)
                    self._count_waiting(size)
                    self._results.put((result, size))
                    given.popleft()
            except Exception:
                # The worker is gone. Whoever takes its tasks over meets any real fault again.
                worker.has_failed = True
                for task in given:
                    self._tasks.put(task)
                    self._results.put(None)


class _Worker:
    def __init__(self) -> None:
        import subprocess
        from tempfile import TemporaryFile

        self.lock, self.has_failed = threading.Lock(), False
        self._errors = TemporaryFile()  # noqa: SIM115
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=environment,
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._requests, self._replies = self._process.stdin, self._process.stdout
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # a reply then waits in the pipe, and the worker moves on
                fcntl.fcntl(self._replies, fcntl.F_SETPIPE_SZ, 1 << 20)

    def send(self, message: object) -> None:
        _write(self._requests, _pickled(message))

    def wait(self) -> list[int]:
        """Wait for a reply, and return the sizes of its parts."""
        if sizes := _read_sizes(self._replies):
            return sizes
        raise EOFError

    def receive(self, sizes: list[int]) -> Any:
        return _unpickled(self._replies, sizes)

    def failure_reason(self) -> str:
        self._process.kill()
        code = self._process.wait()
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else f"exit code {code}"

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError, ValueError), self._errors, self._process:
            pass


def _pickled(message: object) -> list[bytes | memoryview]:
    """Pickle a message. Arrow's buffers stay separate, which saves a copy at each end."""
    buffers = list[pickle.PickleBuffer]()
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL, buffer_callback=buffers.append)
    return [data, *(each.raw() for each in buffers)]


def _write(pipe: IO[bytes], parts: list[bytes | memoryview]) -> None:
    pipe.write(array("q", [len(parts), *map(len, parts)]))
    pipe.writelines(parts)
    pipe.flush()


def _read_sizes(pipe: IO[bytes]) -> list[int]:
    count = int.from_bytes(pipe.read(8), sys.byteorder)
    return array("q", pipe.read(8 * count)).tolist()


def _unpickled(pipe: IO[bytes], sizes: list[int]) -> Any:
    data, *buffers = parts = list(map(pipe.read, sizes))
    if list(map(len, parts)) != sizes:
        raise EOFError
    return pickle.loads(data, buffers=buffers)


def serve() -> None:
    """Run a worker. It ends when its pipes close, so it never outlives its parent."""
    trim_start_up()
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    writing = None
    while sizes := _read_sizes(requests):
        is_function, value = _unpickled(requests, sizes)
        if is_function:
            function = value
        reply = _pickled(None if is_function else function(value))
        if writing:
            writing.join()
        writing = threading.Thread(target=_write, args=(replies, reply))
        writing.start()


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def trim_start_up() -> None:
    """Skip what libraries load needlessly. Only a process that runs ueindex alone may do so."""
    import gc

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path.insert(0, _NoPandas())  # pyarrow imports pandas wherever it is installed
    gc.set_threshold(200_000)
