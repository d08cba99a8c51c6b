"""One value at one commit, asked of `values` as every other command asks it.

The session holds only the packages that the value can come from, so its cost does not grow with
the project, nor with how long ago the commit was.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

import ueparse
from ueindex.changes.states import commit_state
from ueindex.classes.names import ROOT, bare_path, package_of
from ueindex.diff.versions import Version
from ueindex.errors import ConfigError, ProjectError
from ueindex.files import scratch_folder
from ueindex.formats import cell_text
from ueindex.git import GitError, Repository
from ueindex.history.cache import Cache
from ueindex.project import Project
from ueindex.project.discovery import long_path
from ueindex.project.state import Lacking, State, is_package
from ueindex.reporter import Silence
from ueindex.sql.quoting import literal
from ueindex.workspace import Workspace

if TYPE_CHECKING:
    from ueindex.query.session import Session
    from ueindex.values.subjects import Subjects

_TYPES: Final = ("UserDefinedStruct", "UserDefinedEnum")
_CODE_FILE: Final = re.compile(r", (.+?):\d+")
_MOST_ROUNDS: Final = 20


class Found(NamedTuple):
    value: str | None
    source: str | None
    is_container: bool = False
    """If so, its `value` is only its length."""


class Traced(NamedTuple):
    found: dict[str, Found] = {}  # noqa: RUF012
    """This has one key, or a struct's members. It is empty if the name means nothing there."""
    files: list[str] = []  # noqa: RUF012
    """The files and folders, beside the asset's own, whose change may change it."""
    about: Version | None = None
    """The package that holds the asset or the actor."""
    is_computed: bool = False
    problem: str = ""
    """Why it cannot be told, if that is for lack of a file."""

    @property
    def is_known(self) -> bool:
        return any(each.value is not None for each in self.found.values())


class Tracer:
    def __init__(self, workspace: Workspace, repository: Repository, kept: Cache, key: str) -> None:
        self._workspace, self._repository, self._cache, self._key = workspace, repository, kept, key
        self._disk = workspace.disk
        self._is_computed = workspace.computes(key)

    def at(self, commit: str, file: str, actor: str) -> Traced:
        name = commit, self._repository.prefix, file, actor, self._key
        kept: Traced | None = self._cache.get(name, Traced)
        if kept:
            return kept
        try:
            with scratch_folder() as folder:
                traced = self._trace(commit, file, actor, folder)
        except (ConfigError, GitError, ProjectError) as error:
            return Traced(problem=f"The project cannot be read at {commit[:10]}. {error}")
        outside = (self._repository.real_path_of(each).startswith("../") for each in traced.files)
        if not (traced.problem or any(outside)):  # which is as on disk, and may change
            self._cache.put(name, traced)
        return traced

    def _trace(self, commit: str, file: str, actor: str, folder: Path) -> Traced:
        state = commit_state(self._disk, self._repository, commit, folder, with_packages=False)
        contents: dict[str, Path | Lacking | None] = {}
        needs: dict[str, list[str]] = {}
        pending, is_map = [file], file.lower().endswith(".umap")
        for _ in range(_MOST_ROUNDS):
            while pending := [each for each in dict.fromkeys(pending) if each not in contents]:
                contents |= self._contents(state.project, commit, pending, folder)
                for each in pending:
                    is_idle = is_map and not actor  # a map's own values come from no actor
                    sources = () if is_idle else _sources(contents[each], self._is_computed)
                    needs[each] = [*filter(None, (_file_of(state.project, p) for p in sources))]
                pending = [need for each in pending for need in needs[each]]
            if not contents[file]:
                return Traced()
            traced, classes = self._workspace.ask(
                lambda session: _resolve(session, file, actor, self._key),
                state=State(state.project, dict(contents)),
                alone=True,
                reporter=Silence(),
            )
            # The config may redirect a parent to a package that no header names.
            above = [*filter(None, (_file_of(state.project, each) for each in classes))]
            if not (pending := [each for each in above if each not in contents]):
                break
        followed = above if is_map else list(contents)
        for each in followed:
            followed += (need for need in needs.get(each, ()) if need not in followed)
        lacking = [f for f in (*traced.files, file) if _lacks(state.project, f)]
        return traced._replace(
            files=sorted({*followed, *traced.files} - {file}),
            is_computed=self._is_computed,
            problem=traced.problem or "".join(f"This clone lacks {f}." for f in lacking[:1]),
        )

    def _contents(
        self, project: Project, commit: str, files: list[str], folder: Path
    ) -> Mapping[str, Path | Lacking | None]:
        """What lies outside the repository is as on disk."""
        repository, found = self._repository, dict[str, Path | Lacking | None]()
        for file in files:
            path = project.root / file
            if path.name.lower() not in project.files.entries(path.parent):
                found[file] = None
            elif repository.real_path_of(file).startswith("../"):
                found[file] = path
        return found | repository.write_blobs(commit, [f for f in files if f not in found], folder)


def _lacks(project: Project, file: str) -> bool:
    """Tell whether a file of config or source is there, and cannot be read."""
    if is_package(file):
        return False
    try:
        project.files.read_bytes(project.root / file)
    except OSError as error:
        return not error.errno
    return False


def _file_of(project: Project, package: str) -> str | None:
    """Return where a package is or would be, or None if it is in no mount of the project."""
    for mount, inner in project.mounts_of(package):
        found = project.files.find(project.root / mount.prefix, f"{inner}.uasset")
        return project.file_of(found[0]) if found else f"{mount.prefix}{inner}.uasset"
    return None


def _sources(content: Path | Lacking | None, is_computed: bool) -> Iterator[str]:
    """Yield the packages that may give it values. A computed key may use any that it loads."""
    if not isinstance(content, Path):
        return
    with suppress(ueparse.AssetError):
        read = ueparse.read(long_path(content))
        package = read.package
        if is_computed or any(each.class_name == "ObjectRedirector" for each in read.assets):
            yield from (each.target for each in read.dependencies if each.hard)
        paths = [asset.tags.get("ParentClass") or "" for asset in read.assets]
        used = {
            n for e in package.exports for n in (e.class_index, e.super_index, e.template_index)
        }
        used |= {-n for n, each in enumerate(package.imports, 1) if each.class_name in _TYPES}
        paths += (package.object_path(number) for number in used if number < 0)
        yield from (package_of(bare_path(path)) for path in paths)


def _subjects(session: "Session", file: str, actor: str) -> "Subjects":
    from ueindex.session import objects
    from ueindex.values.subjects import Subjects, with_assets

    own = f"SELECT package_id FROM package_rows WHERE file = {literal(file)}"
    if not (actor or session.rows(f"{own} AND map NOTNULL")):
        return Subjects("is_main").within(own)
    placed = f"SELECT *, false AS is_doubtful {objects.read_actors(session, own)}"
    found = with_assets(session, session.temporary(placed), "false")
    return found.where(f"lower(label) = lower({literal(actor)})") if actor else found


def _resolve(session: "Session", file: str, actor: str, name: str) -> tuple[Traced, list[str]]:
    """With the packages of the Blueprints that it derives from."""
    from ueindex.query.columns import Columns
    from ueindex.search.remarks import COUNTED
    from ueindex.values import value_types, values
    from ueindex.values.inference import types_of
    from ueindex.values.keys import Key

    subjects, known = _subjects(session, file, actor), Columns.of(session, ROOT)
    ancestry, code = session.ancestry, session.declarations.code()
    lineages = [
        ancestry.lineage(made.path if (made := ancestry.blueprints.get(package.lower())) else path)
        for package, path in session.rows(f"SELECT package, class_key {subjects.select()}")
    ]
    keys = [key] if (key := known.find(name, loosely=True)) else []
    if not keys and (meaning := known.look_up([name], subjects).get(name)):
        keys = [Key.stored(f"{name}.{each}") for each in meaning.members] or meaning.keys
    found = {}
    if keys and len(lineages) == 1:
        resolved = values.resolve(session, subjects, keys)
        for value, kind in zip(resolved.each, types_of(session, resolved), strict=True):
            typed = value.text if value.key.is_list else value_types.converted(kind, value.text)
            ((shown, text, source, is_container),) = session.rows(
                f"""SELECT {typed}, {value.text}, {value.source}, {value.stored_as} IN {COUNTED}
                    FROM {resolved.table}"""
            )
            shown = text if shown is None else cell_text(shown)
            found[value.key.name] = Found(shown, source, bool(is_container))

    project = session.project
    assert project
    classes = [*filter(None, (code.find_class(n) for each in lineages for n in each.natives))]
    files = {file for each in classes for file in (each.file, *(f.file for f in each.functions))}
    files.update(f for each in found.values() for f in _CODE_FILE.findall(each.source or ""))
    folders = (project.root / "Config", *project.folders_named("Config"), project.config.file)
    files.update(map(project.file_of, folders))
    unread = session.rows("SELECT package, problem FROM package_rows WHERE status <> 'ok'")
    is_open = not found or any(each.value is None for each in found.values())
    problem = "".join(f"{package}: {why}" for package, why in unread[:1] if is_open)
    above = [package_of(path) for each in lineages for path in each.blueprints]
    query = """SELECT package, file, name, class, label, map FROM package_rows
               JOIN asset_rows USING (package_id) WHERE is_main AND file = ?"""
    about = (
        Version(row[0], file, name=row[2], class_name=row[3], label=row[4], map=row[5])
        for row in session.rows(query, [file])
    )
    return Traced(found, sorted(files), next(about, None), problem=problem), above
