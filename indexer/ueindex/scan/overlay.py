"""The rows of packages that are not as on disk: those of a commit, or of an earlier state."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ueindex.project import Mount, Project
from ueindex.project.discovery import long_path
from ueindex.project.state import Contents
from ueindex.scan import tasks
from ueindex.scan.update import read_tasks, unreadable_rows
from ueindex.workers import Pool


def rows_of(
    project: Project, contents: Contents, first_id: int, pool: Pool
) -> Iterator[tasks.TableRows]:
    by_mount: dict[Mount, dict[str, str]] = defaultdict(dict)
    lacking: dict[str, tuple[str, str]] = {}
    for file, content in contents.items():
        if content and (found := project.locate(file)):
            mount, inner = found
            if isinstance(content, Path):
                spelt = mount._replace(prefix=file[: len(mount.prefix)])
                by_mount[spelt][inner] = long_path(content)
            else:
                lacking[file] = project.package_of(file) or "", content.problem
    if lacking:
        yield unreadable_rows(lacking, first_id)
    next_id, work = first_id + len(lacking), list[tasks.ReadTask]()
    for mount, sources in by_mount.items():
        for task in tasks.split(mount, next_id, list(sources), [0] * len(sources)):
            work.append(task._replace(sources=[sources[file] for file in task.files]))
        next_id += len(sources)
    yield from read_tasks(work, pool)
