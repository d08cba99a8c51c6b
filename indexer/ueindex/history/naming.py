"""From what a user calls an asset or an actor to its file, even if that is gone."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.classes.names import bare_path
from ueindex.errors import QueryError
from ueindex.git import Repository
from ueindex.git.commits import last_paths_like
from ueindex.project import Project
from ueindex.project.discovery import PACKAGE_SUFFIXES
from ueindex.project.state import is_package
from ueindex.references.naming import NoSuchAsset, indexed_file, resolve_asset, short_list
from ueindex.reporter import Silence
from ueindex.workspace import Workspace

if TYPE_CHECKING:
    from ueindex.query.session import Session

_IN_MAP: Final = re.compile(r"(.+?):\s*(?:PersistentLevel\.)?([^/\\]+)")


class Named(NamedTuple):
    file: str
    actor: str = ""
    """This is the label of an actor in that map."""
    key: str = ""


def resolve(
    workspace: Workspace, repository: Repository, tips: Sequence[str], asset: str, key: str
) -> Named:
    text = bare_path(asset.strip().strip('"').replace("\\", "/"))
    if in_map := _IN_MAP.fullmatch(text):
        home = _file(workspace, repository, tips, in_map[1])
        # An actor that is gone can still be picked from among the map's changes.
        gone = Named(home, key=f"{in_map[2]}.{key}".rstrip("."))
        return _actor(workspace, home, {in_map[2]: key}) or gone
    try:
        file = _file(workspace, repository, tips, text)
    except NoSuchAsset:
        if placed := _actor(workspace, None, {text: key}):
            return placed
        raise
    if key and file.lower().endswith(".umap"):
        ends = [*(found.start() for found in re.finditer("[.:]", key)), len(key)]
        splits = {key[:end]: key[end + 1 :].strip() for end in reversed(ends)}
        return _actor(workspace, file, splits) or Named(file, key=key)
    return Named(file, key=key)


def _file(workspace: Workspace, repository: Repository, tips: Sequence[str], text: str) -> str:
    project = workspace.disk
    files = _candidate_files(project, text)
    if found := next((file for file in files if os.path.isfile(project.root / file)), None):
        return found
    try:
        if files:  # whatever else ends like it is not what was meant
            return _in_history(project, repository, tips, files, is_whole=True)
    except NoSuchAsset:
        pass
    try:
        return workspace.ask(lambda s: _indexed(s, text), reporter=Silence())
    except NoSuchAsset as error:
        stem = text if is_package(text) else text.partition(".")[0]
        names = [stem] if is_package(stem) else [stem + suffix for suffix in PACKAGE_SUFFIXES]
        try:
            return _in_history(project, repository, tips, names, is_whole=False)
        except NoSuchAsset:
            raise error from None


def _indexed(session: "Session", text: str) -> str:
    """A move to another folder leaves a redirector of the same name, which is not what is meant."""
    query = """SELECT package FROM asset_rows JOIN package_rows USING (package_id)
               WHERE is_main AND lower(name) = lower(?) AND class <> 'ObjectRedirector'"""
    real = session.rows(query, [text])
    package = real[0][0] if len(real) == 1 else resolve_asset(session, text)
    return indexed_file(session, package).file


def _candidate_files(project: Project, text: str) -> list[str]:
    """Return the files that a path or a package's name may stand for."""
    if is_package(text):
        files = (project.file_of(path) for path in (Path(text).resolve(), project.root / text))
        if located := list(dict.fromkeys(filter(project.locate, files))):
            return located
    places = project.mounts_of(text.partition(".")[0])
    return [m.prefix + inner + end for m, inner in places if inner for end in PACKAGE_SUFFIXES]


def _in_history(
    project: Project,
    repository: Repository,
    tips: Sequence[str],
    names: Sequence[str],
    *,
    is_whole: bool,
) -> str:
    """Return the last file that had one of these paths, or one that ends so."""
    starts = (repository.path_of(name) if is_whole else name for name in names)
    inside = [path for path in starts if not path.startswith(("/", "../"))]
    patterns = ["**/" * (not is_whole) + glob.escape(path) for path in inside]
    paths = last_paths_like(repository.git, tips, patterns) if patterns and tips else []
    files = list(map(repository.file_of, paths))
    files = list(filter(project.locate, files)) or files
    if len(files) > 1:
        raise QueryError(f"That could mean {len(files):,} files. Name one:{short_list(files)}")
    if not files:
        raise NoSuchAsset
    return files[0]


def _actor(workspace: Workspace, map_file: str | None, keys: dict[str, str]) -> Named | None:
    """Find an actor. `keys` has the labels that may be meant, each with the key that remains."""
    home = workspace.project.package_of(map_file) if map_file else None

    def question(session: "Session") -> Named | None:
        from ueindex.sql.quoting import literal

        within = f"map = {literal(home)} AND" if home else ""
        for label, key in keys.items():
            query = f"SELECT map, label, package FROM actors WHERE {within} $1 IN (label, name)"
            found = session.arrow(query, [label]).to_pylist()
            if len({(each["map"], each["package"]) for each in found}) > 1:
                names = sorted(
                    e["package"] + f": {e['label']}" * (e["map"] == e["package"]) for e in found
                )
                raise QueryError(
                    f"{label} could mean {len(found):,} actors. Name one:{short_list(names)}"
                )
            for each in found:
                file = indexed_file(session, each["package"]).file
                return Named(file, each["label"] if each["map"] == each["package"] else "", key)
        return None

    return workspace.ask(question, reporter=Silence()) if home or not map_file else None
