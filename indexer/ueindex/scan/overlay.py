"""A throwaway index in which some files have other content: what is staged, or a revision."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ueindex.project import Mount, Project
from ueindex.project.discovery import long_path
from ueindex.scan import tasks
from ueindex.scan.update import read_into
from ueindex.store.generations import Store
from ueindex.store.location import Location
from ueindex.store.manifest import Manifest
from ueindex.workers import Pool


@contextmanager
def overlay(
    project: Project,
    store: Store,
    base: Manifest | None,
    replaced: Mapping[str, Path | None],
    jobs: int | None,
) -> Iterator[tuple[Store, Manifest]]:
    by_mount: dict[Mount, dict[str, str]] = defaultdict(dict)
    for file, source in replaced.items():
        if source and (found := project.locate(file)):
            mount, inner = found
            by_mount[mount._replace(prefix=file[: len(mount.prefix)])][inner] = long_path(source)

    with TemporaryDirectory(prefix="ueindex-") as folder:
        copy = Store(Location(project, Path(folder, "index.duckdb")), project.root, store.reporter)
        with Pool(jobs) as pool, copy.writing(base and copy.adopt(store, base)) as writer:
            next_id, work = writer.next_id(), list[tasks.ReadTask]()
            for mount, sources in by_mount.items():
                for task in tasks.split(mount, next_id, list(sources), [0] * len(sources)):
                    work.append(task._replace(sources=[sources[file] for file in task.files]))
                next_id += len(sources)
            writer.delete(writer.ids_of(list(replaced)))
            read_into(writer, work, pool, store.reporter)
        yield copy, writer.manifest
