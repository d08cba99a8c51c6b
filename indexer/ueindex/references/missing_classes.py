"""The assets whose C++ class, or whose Blueprint's parent, the engine could not load.

A class is called absent only on proof. What we cannot see all of is taken to exist.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Final

from ueindex.classes import engine
from ueindex.classes.names import bare_path, tag
from ueindex.errors import ConfigError
from ueindex.project import Project
from ueindex.project.files import SOURCE_SUFFIXES, is_lfs_pointer
from ueindex.project.modules import module_names, source_folders, without_dead_code
from ueindex.project.redirects import Name
from ueindex.query.session import Session
from ueindex.references.mounts import Mounts, MountTable, engine_plugins
from ueindex.references.source import script_files, without_comments

_COLUMNS: Final = {
    **dict.fromkeys(("stored", "class", "cause", "redirected_from"), "VARCHAR"),
    "is_missing": "BOOLEAN",
}
_MARKED: Final = re.compile(r"\bU(?:CLASS|INTERFACE)\s*\(")
_MAY_GENERATE: Final = re.compile(
    r"""^[ \t]*\#[ \t]*define\b(?:\\\r?\n|.)*?\b(?:UCLASS|UINTERFACE|class\s[\w\s]*\#\#)
      | _INTRINSIC | \bIMPLEMENT_\w*CLASS | \bNewObject\s*<\s*U\w*Class\s*> | ^<{7}[ ]
      | \bProcess\.Start | \bFile\.Write""",
    re.MULTILINE | re.VERBOSE,
)
"""A macro, the running game or a module's build rules may make classes, or there is a conflict."""


def absent_classes(session: Session) -> str:
    """Make a table of `package`, `class`, `role`, `cause`, `is_missing` and `redirected_from`.

    The last is the old name, if a class redirect leads to the class.
    """
    assert session.project is not None
    modules = _Modules(session, session.project)
    uses = f"""
        SELECT package_id, unnest(['class', 'parent']) AS role,
               unnest([class_path, {tag("ParentClass")}]) AS stored
        FROM asset_rows WHERE is_main AND {modules.may_lack_classes}"""
    rows = []
    for (stored,) in session.rows(f"SELECT DISTINCT stored FROM ({uses}) WHERE stored NOTNULL"):
        name = Name.of(path := bare_path(stored))
        if name.package.startswith("/Script/") and (why := modules.why_absent(name)):
            rows.append((stored, path, why[0], _old_name(session, name), why[1]))
    return session.temporary(
        f"""SELECT DISTINCT package, class, role, cause, is_missing, redirected_from
            FROM ({uses} AND {bool(rows)}) JOIN {session.load(_COLUMNS, rows)} USING (stored)
            JOIN package_rows USING (package_id) WHERE {Mounts(session).loads("file")}"""
    )


def _old_name(session: Session, name: Name) -> str | None:
    """Return the old name of a class that a redirect leads to."""
    for redirect in session.redirects.declared:
        new = Name.of(redirect.new.lower())
        is_new = new.object == name.object.lower() and new.package in ("", name.package.lower())
        if redirect.kind == "class" and is_new and redirect.new != redirect.old:
            return redirect.old
    return None


class _Modules:
    """Keys are the names of modules in lower case."""

    def __init__(self, session: Session, project: Project) -> None:
        self._declarations, self._project = session.declarations, project
        self._mounts = MountTable.of(project)
        enabled = {
            plugin.folder: plugin.descriptor for plugin in project.plugins if plugin.is_enabled
        }
        self._homes = {project.root: project.descriptor} | enabled
        loaded = {name.lower() for each in self._homes.values() for name in module_names(each)}
        self._disabled = {
            name.lower(): plugin.name
            for plugin in project.plugins
            for name in module_names(plugin.descriptor)
            if name.lower() not in loaded
        }
        # Most of the engine's plugins have a module of their own name.
        self._off = set(self._mounts.off) - loaded
        self._unheard_of = self._redirected_to(session) - loaded
        self.may_lack_classes = bool(loaded or self._disabled or self._off or self._unheard_of)
        self._code_in = cache(self._read)

    def _redirected_to(self, session: Session) -> set[str]:
        """Return the modules that only a redirect names, if no absent plugin may have them."""
        project = self._project
        if project.enabled - engine_plugins() - {plugin.name.lower() for plugin in project.plugins}:
            return set()
        ends = (Name.of(each.new.lower()).package for each in session.redirects.declared)
        names = {end.removeprefix("/script/") for end in ends if end.startswith("/script/")}
        names = {name for name in names - engine_plugins() if not engine.has_module(name)}
        used = (
            "SELECT DISTINCT lower(target[9:]) FROM dependency_rows WHERE target LIKE '/Script/%'"
        )
        return names and names - {name for (name,) in session.rows(used)}

    @cached_property
    def folders(self) -> dict[str, Path]:
        """Map each loaded module to its source folder, unless a build step may add to that."""
        return {
            name.lower(): folder
            for home, descriptor in self._homes.items()
            if module_names(descriptor) and "prebuildsteps" not in map(str.lower, descriptor)
            for name, folder in source_folders(self._project, home, descriptor).items()
        }

    def why_absent(self, name: Name) -> tuple[str, bool | None] | None:
        """Return the reason with true, or with None if it is not certain."""
        module = name.package.removeprefix("/Script/")
        if plugin := self._disabled.get(module.lower()):
            return f"the plugin {plugin} is disabled", True
        if module.lower() in self._off:
            return self._mounts.why_off(module), None if self._mounts.enabler else True
        folder = self.folders.get(module.lower())
        if folder and not self._may_declare(folder, name.object):
            return f"the source of {module} declares no such class", True
        if not folder and module.lower() in self._unheard_of:
            return f"a redirect names the module {module}, and nothing else does", None
        return None

    def _may_declare(self, folder: Path, name: str) -> bool:
        if name.lower() in (Name.of(each).object.lower() for each in self._declarations.parents):
            return True
        if found := self._declarations.code().find_class(name):
            file = self._project.root / found.file
            others = (each for each in self.folders.values() if not folder.is_relative_to(each))
            if not any(map(file.is_relative_to, others)) and not found.is_struct:
                return True
        if (code := self._code_in(folder)) is None:
            return True
        # What the parser missed: the head of a class, or a name that is handed to a macro.
        spelt = rf"(?i:[AUI]?(?:DEPRECATED_)?{re.escape(name)})"
        head = rf"\bclass\s[^;{{}}:<>,*&]*\b{spelt}\s*(?:final\b|:[^:]|[{{#])"
        argument = (
            rf"^[ \t]*(?!UE_|UFUNCTION|UPROPERTY)[A-Z][A-Z\d_]+\s*\([^;()\"]*\b{spelt}\s*[,)]"
        )
        in_scripts = re.search(rf"\b{spelt}\b", self._scripts)
        return bool(in_scripts or re.search(f"{head}|{argument}", code, re.MULTILINE))

    def _read(self, folder: Path) -> str | None:
        """Return a module's code, or None if it may have classes that the parser misses."""
        files, texts = self._project.files, []
        try:
            for file in files.walk([folder], (*SOURCE_SUFFIXES, ".cs")):
                if is_lfs_pointer(code := files.read_text(file, "replace")):
                    return None
                texts.append(without_dead_code(without_comments(code)))
        except ConfigError:
            return None
        text = "\n".join(texts)
        if _MAY_GENERATE.search(text):
            return None
        return text if len(_MARKED.findall(text)) <= len(list(self._parsed_in(folder))) else None

    def _parsed_in(self, folder: Path) -> Iterator[str]:
        code, prefix = self._declarations.code(), f"{self._project.file_of(folder)}/"
        for name in code.classes:
            if (found := code.find_class(name)) and found.file.startswith(prefix):
                yield from () if found.is_struct else [name]

    @cached_property
    def _scripts(self) -> str:
        read = self._project.files.read_text
        return "\n".join(read(file, "replace") for file in script_files(self._project))
