"""Git repositories for the timings of `check --staged`, `--at` and `log`."""

import os
import shutil
import struct
import subprocess
from pathlib import Path

import trees

import ueindex

_IDENTITY = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]


def git(tree: Path, *words: object, given: str = "", **environment: str) -> str:
    done = subprocess.run(
        ["git", *_IDENTITY, "-c", "gc.auto=0", *map(str, words)],
        cwd=tree,
        env=os.environ | environment,
        input=given,
        check=True,
        capture_output=True,
        text=True,
    )
    return done.stdout.strip()


def copied(folder: Path, project: Path) -> Path:
    """A copy of a project, with 20 more assets that may be edited."""
    if not folder.exists():
        shutil.copytree(project, folder, copy_function=shutil.copyfile)
        for number, file in enumerate(sorted(project.glob("Content/**/*.uasset"))[:20]):
            (folder / trees.EDITABLE / str(number)).mkdir(parents=True)
            shutil.copyfile(file, folder / trees.EDITABLE / str(number) / file.name)
    return folder


def stage_twenty(tree: Path) -> None:
    """Commit a repeated tree, but for 20 assets that are staged."""
    if not (tree / ".git").exists():
        git(tree, "init")
        staged = trees.edit(tree, 20)
        git(tree, "add", ".")
        git(tree, "rm", "--cached", *staged)
        git(tree, "commit", "-m", "Start")
        git(tree, "add", *staged)


def differing(tree: Path, scratch: Path) -> str:
    """A commit on no branch, in which each of the 100 editable files has another's content."""
    index = {"GIT_INDEX_FILE": str(shutil.copy(tree / ".git/index", scratch / "git-index"))}
    rows = [row.split("\t") for row in git(tree, "ls-files", "-s", trees.EDITABLE).splitlines()]
    moved = (f"{rows[n - 1][0]}\t{path}\n" for n, (_, path) in enumerate(rows))
    git(tree, "update-index", "--index-info", given="".join(moved), **index)
    return git(tree, "commit-tree", "-m", "Other", git(tree, "write-tree", **index))


def revised(folder: Path, project: Path, revisions: int) -> tuple[str, str]:
    """A copy of a project, in which each commit changes a default of its largest Blueprint.

    That is by nodes, among those that store a number which can be found in their bytes. Returns
    the Blueprint and the key.
    """
    query = """SELECT package, file, path, value::DOUBLE AS value FROM properties
               JOIN packages USING (package)
               JOIN (SELECT package, count(*) AS nodes FROM blueprint_nodes GROUP BY 1)
               USING (package)
               WHERE object LIKE 'Default__%' AND type = 'float' ORDER BY nodes DESC, path"""
    for row in ueindex.open(project).sql(query).to_pylist():
        data, old = (project / row["file"]).read_bytes(), struct.pack("<f", row["value"])
        if data.count(old) == 1:
            break
    else:
        raise SystemExit(f"{project} has no Blueprint with such a default.")
    if not folder.exists():
        shutil.copytree(project, folder, copy_function=shutil.copyfile)
        git(folder, "init")
        git(folder, "add", ".")
        for number in range(revisions):
            (folder / row["file"]).write_bytes(data.replace(old, struct.pack("<f", number + 0.5)))
            git(folder, "commit", "-am", f"Revision {number}")
        git(folder, "gc")
    return row["package"].rpartition("/")[2], row["path"]
