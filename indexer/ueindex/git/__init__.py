"""What ueindex asks of git. Nothing here uses the network or changes a tracked file.

    repository = Repository.of(project)                  # GitError if there is none
    repository.changes("HEAD", STAGED)                   # {"Content/A.uasset": "modified"}
    repository.changes(repository.merge_base("main"), WORKING)
    repository.write_blobs("HEAD~1", files, folder)      # {file: path, or None if absent}
    last_committers(repository, files)                   # {file: "Name"}

A version is a revision, `STAGED` or `WORKING`. Files are named as the index spells them: relative
to the project's root, with `/`.
"""

from ueindex.git.history import last_committers
from ueindex.git.process import GitError
from ueindex.git.repository import Repository
from ueindex.git.tree import STAGED, WORKING, Version

__all__ = ["STAGED", "WORKING", "GitError", "Repository", "Version", "last_committers"]
