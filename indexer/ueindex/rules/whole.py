"""The check of a whole project, of which git may have more than the disk."""

from collections.abc import Iterator
from contextlib import contextmanager

from ueindex.changes.change import describes_project, is_source
from ueindex.changes.states import is_within, on_disk
from ueindex.files import scratch_folder
from ueindex.git import Repository
from ueindex.project.state import State
from ueindex.references.checkout import empty_submodules
from ueindex.reporter import count_of
from ueindex.rules.checking import Check, Options
from ueindex.workspace import Workspace


@contextmanager
def whole_check(workspace: Workspace, options: Options) -> Iterator[tuple[Check, State | None]]:
    """Return the check and the state to run it on, which is None if the disk's is whole."""
    with workspace.moment() as own, scratch_folder() as folder:
        disk, notices, state = workspace.disk, list[str](), own
        repository = Repository.for_absent_files(disk, notices.append)
        if repository and not workspace.commit:
            state = on_disk(disk, repository, folder)
        check = Check(state.project, options)
        if repository:
            check.empty_submodules = empty_submodules(state.project, repository)
            absent = [f for f in repository.absent() if describes_project(f) and is_within(disk, f)]
            notices += (
                f"This sparse checkout leaves out {count_of(len(absent), 'file')}, such as "
                f"{first}. What is not checked out is checked as git has it."
                for first in absent[:1]
                if not workspace.commit
            )
            notices += (
                f"The submodule {module} is not checked out, so its C++ was not read."
                for module in repository.submodules()
                if is_source(f"{module}/") and is_within(disk, module)
                if not disk.files.entries(disk.root / module)
            )
        check.notices = notices
        yield check, None if state.project is own.project else state
