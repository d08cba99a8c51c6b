"""Which references ought to find a file in the index, and which files can satisfy them."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.project import Project
from ueindex.project.descriptors import flag, plugin_references
from ueindex.sql.quoting import literal

if TYPE_CHECKING:
    from ueindex.query.session import Session

_WITHOUT_ENGINE_PLUGINS: Final = "DisableEnginePluginsByDefault"
_ENGINE_ROOTS: Final = {"engine", "script", "temp", "memory", "config"}


class MountTable(NamedTuple):
    """This is plain data, for an export to record. A root is a mount's name in lower case."""

    indexed: list[str]
    """The mounts that are scanned, such as `/Game`."""
    elsewhere: list[str] | None
    """The roots that exist outside the project; None if any root may."""
    unloaded: list[str]
    """The folders, as the index spells them, that are scanned but that the engine leaves out."""
    causes: dict[str, str]
    """This says, by root, why the engine has nothing there."""
    off: Sequence[str] = ()
    """The engine's plugins that the project disables, by name or all at once."""
    enabler: str = ""
    """An enabled plugin that is not here, and so may depend on any of those."""

    @classmethod
    def of(cls, project: Project) -> "MountTable":
        stated = {} if project.is_lone_plugin else plugin_references(project.descriptor)
        own = {plugin.name.lower() for plugin in project.plugins if not plugin.inside}
        is_bare = not project.is_lone_plugin and flag(project.descriptor, _WITHOUT_ENGINE_PLUGINS)
        off = (engine_plugins() if is_bare else engine_plugins() & stated.keys()) - own
        off -= project.enabled
        spelt = {
            root: reference.name
            for descriptor in (*(each.descriptor for each in project.plugins), project.descriptor)
            for root, reference in plugin_references(descriptor).items()
        }
        enabler = min((spelt[root] for root in project.enabled & spelt.keys() - own), default="")
        causes = {
            root: f"the plugin {reference.name} is disabled"
            for root, reference in stated.items()
            if root not in project.enabled and not (enabler and root in off)
        }
        if not project.is_lone_plugin:
            causes["game"] = "the project has no Content folder"
        for plugin in reversed(project.plugins):
            if not (plugin.inside and plugin.name.lower() in engine_plugins()):
                empty = f"the plugin {plugin.name} has no Content folder"
                causes[plugin.name.lower()] = plugin.why_not_mounted or empty
        known = {"game", *_ENGINE_ROOTS, *engine_plugins(), *project.enabled}
        elsewhere = sorted(known - causes.keys() - set(() if enabler else off) | project.declared)
        loaded = {mount.name[1:].lower() for mount in project.mounts if not mount.unloaded}
        return cls(
            [m.name for m in project.mounts if not m.unloaded or m.name[1:].lower() in causes],
            elsewhere if all(p.is_listable or p.inside for p in project.plugins) else None,
            [mount.prefix for mount in project.mounts if mount.unloaded],
            {root: cause for root, cause in causes.items() if root not in loaded},
            sorted(off - loaded),
            enabler,
        )

    def why_off(self, plugin: str) -> str:
        unless = (
            f", unless {self.enabler} or another enabled plugin needs it" if self.enabler else ""
        )
        return f"the plugin {plugin} is disabled{unless}"


@cache
def engine_plugins() -> frozenset[str]:
    lines = Path(__file__).with_name("engine_plugins.txt").read_text("utf-8").lower().splitlines()
    return frozenset(name for line in lines if line[0] != "#" for name in line.split())


class Mounts:
    """Each method takes SQL for a package's name, or its file's, and gives SQL."""

    def __init__(self, session: "Session") -> None:
        contents = session.recorded
        if project := session.project:
            self._table = MountTable.of(project)
        elif "mount_table" in contents:
            self._table = MountTable(**contents["mount_table"])
        else:
            query = "SELECT DISTINCT '/' || split_part(package, '/', 2) FROM package_rows"
            mounts = contents.get("mounts") or [mount for (mount,) in session.rows(query)]
            self._table = MountTable(mounts, None, [], {})
        query = "SELECT package FROM package_rows WHERE status = 'unreadable' AND file LIKE '%/'"
        self._unlisted = [folder for (folder,) in session.rows(query)]

    def is_indexed(self, package: str) -> str:
        """Tell whether it would be in the index if it existed."""
        mounted = _under(package, (f"{mount}/" for mount in self._table.indexed))
        return f"({mounted} AND NOT {_under(package, self._unlisted)})"

    def is_unmounted(self, package: str) -> str:
        """Tell whether it is under a mount that is neither indexed nor known to be elsewhere."""
        if self._table.elsewhere is None:
            return "false"
        known = [*self._table.elsewhere, *(m.split("/")[1].lower() for m in self._table.indexed)]
        return f"({package} LIKE '/_%/_%' AND NOT {_has_root(package, known)})"

    def may_be_off(self, package: str) -> str:
        """Tell whether it is in a disabled plugin of the engine, which another may yet enable."""
        return _has_root(package, self._table.off if self._table.enabler else ())

    def needs_file(self, package: str) -> str:
        """Tell whether it is missing unless the index has it."""
        return f"({self.is_indexed(package)} OR {self.is_unmounted(package)})"

    def loads(self, file: str) -> str:
        return f"NOT {_under(file, self._table.unloaded)}"

    def cause(self, package: str) -> str:
        """Return why a missing package's whole mount is missing; NULL if it is not."""
        stated = (
            f"WHEN {_root(package)} = {literal(root)} THEN {literal(cause)}"
            for root, cause in self._table.causes.items()
        )
        unknown = f"""'no plugin ' || split_part({package}, '/', 2) ||
            ' is in the project, enabled, or declared under [mounts] in ueindex.toml'"""
        before, _, after = map(literal, self._table.why_off("/").partition("/"))
        return f"""CASE {" ".join(stated)} WHEN {_has_root(package, self._table.off)}
                        THEN {before} || split_part({package}, '/', 2) || {after}
                        WHEN {self.is_unmounted(package)} THEN {unknown} END"""


def _root(package: str) -> str:
    return f"lower(split_part({package}, '/', 2))"


def _has_root(package: str, roots: Sequence[str]) -> str:
    listed = f"(SELECT unnest(string_split({literal('/'.join(roots))}, '/')))"
    return f"({_root(package)} IN {listed})" if roots else "false"


def _under(name: str, folders: Iterable[str]) -> str:
    tests = (f"starts_with(lower({name}), lower({literal(folder)}))" for folder in folders)
    return f"({' OR '.join(tests) or 'false'})"
