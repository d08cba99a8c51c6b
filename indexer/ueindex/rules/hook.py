"""Installs git's hooks for commits and merges. One that is there already goes on working."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Final

from ueindex.files import write_bytes
from ueindex.git import GitError, Repository
from ueindex.project import Project
from ueindex.reporter import Reporter

_SHELL: Final = re.compile(rb"#![^\n]*[/ ](?:ba|da|k|z)?sh(?:\.exe)?(?:[ \t\r][^\n]*)?\n")
_SHEBANG: Final = b"#!/bin/sh\n"
_HOOKS: Final = ("pre-commit", "pre-merge-commit")  # a clean merge runs only the second


def install(project: Project, reporter: Reporter) -> Path:
    """Returns the pre-commit hook."""
    git = Repository.of(project).git
    home = git.path("--git-path", "hooks")
    folder = shlex.quote(Path(os.path.relpath(project.root, git.top)).as_posix())
    arguments = f"check --staged --project {folder} || exit"
    lacking = [name for name in _HOOKS if not _runs(home / name, arguments)]
    if lacking and not home.is_relative_to(git.path("--git-common-dir")):
        raise GitError(
            f"{home}: The hooks are kept here, where other people or repositories may share "
            f"them. Add this line to {' and '.join(lacking)} yourself: ueindex {arguments}"
        )
    for name in lacking:
        _add_to(home / name, _call(folder, arguments), reporter)
    return home / _HOOKS[0]


def _script_of(hook: Path) -> bytes:
    return hook.read_bytes() if hook.is_file() else b""


def _runs(hook: Path, arguments: str) -> bool:
    return os.fsencode(arguments) in _script_of(hook) and os.access(hook, os.X_OK)


def _add_to(hook: Path, call: bytes, reporter: Reporter) -> None:
    script = _script_of(hook)
    if not os.path.lexists(hook):
        script = _SHEBANG
    elif hook.is_symlink() or not os.access(hook, os.X_OK) or not _SHELL.match(script):
        script = _SHEBANG + _set_aside(hook, script, reporter)
    # At the top, since the rest of a script may end with exit or exec.
    shebang, _, rest = script.partition(b"\n")
    hook.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(hook, shebang + b"\n" + call + rest)
    if not os.access(hook, os.X_OK):
        hook.chmod(0o755)


def _call(folder: str, arguments: str) -> bytes:
    python = shlex.quote(Path(sys.executable).as_posix())
    return os.fsencode(
        f"""# Added by `ueindex init --hook`. A graphical client may not have ueindex on its PATH.
if [ ! -d {folder} ]; then :
elif [ -x {python} ]; then {python} -P -m ueindex_cli {arguments}
else ueindex {arguments}
fi
"""
    )


def _set_aside(hook: Path, script: bytes, reporter: Reporter) -> bytes:
    """Move a hook that we cannot add to, and return the lines that run it."""
    # A program that serves several hooks goes by its name, and any other may need its folder.
    needs_name = hook.is_symlink() or b"basename" in script
    place = f"../hooks.before-ueindex/{hook.name}" if needs_name else f"{hook.name}.before-ueindex"
    kept = Path(os.path.normpath(hook.parent / place))
    if os.path.lexists(kept):
        raise GitError(f"{kept}: This is in the way of keeping {hook}. Merge or remove one.")
    kept.parent.mkdir(exist_ok=True)
    if hook.is_symlink():
        kept.symlink_to(os.path.relpath(hook.resolve(), kept.parent))
        hook.unlink()
    else:
        hook.rename(kept)
    reporter.notice(f"Moved the earlier hook to {kept}, and the new one runs it.")
    lines = f'earlier="$(dirname "$0")/{place}"\n[ ! -x "$earlier" ] || exec "$earlier" "$@"\n'
    return lines.encode()
