"""The packages that are used whether or not anything refers to them, each with its reason."""

import posixpath
import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import Final, NamedTuple

from ueindex.classes.names import CLASS_KEY, bare_path, short_name
from ueindex.errors import QueryError
from ueindex.project import Project
from ueindex.project.descriptors import plugin_references
from ueindex.project.ini import Setting, read_settings
from ueindex.project.reference_settings import settings_of
from ueindex.references.checkout import not_checked_out
from ueindex.references.contents import read_contents
from ueindex.references.graph import Graph
from ueindex.references.managed import managed_assets
from ueindex.references.mentions import PATH_TEXT, Catalogue
from ueindex.references.modules import editor_libraries, mentions_in_library, without_source
from ueindex.references.source import mentions_in_source
from ueindex.sql.quoting import literal
from ueparse.package import RF_PUBLIC, Package

_NO_USE: Final = re.compile(r"packageredirects|directoriestonevercook|contentbrowser.*")
"""Keys whose paths load nothing."""
_OLD_NAME: Final = re.compile(r'\bOld\w*Name\s*=\s*(?:"[^"]*"|[^,)]*)', re.IGNORECASE)
_SCAN_PATH: Final = re.compile(rf"(?<![\w/])/{PATH_TEXT}")
_TOOL_CLASSES: Final = ("EditorUtilityBlueprint", "EditorUtilityWidgetBlueprint")
_DEFAULT_MAPS: Final = ("gamedefaultmap", "serverdefaultmap", "editorstartupmap", "transitionmap")


class RootClass(NamedTuple):
    name: str
    reason: str
    within: set[int] | None = None


class Roots:
    def __init__(self, graph: Graph, project: Project, catalogue: Catalogue) -> None:
        self._graph, self._session, self._project = graph, graph.session, project
        self._catalogue, self._settings = catalogue, settings_of(project.config)
        self.certain: dict[int, str] = {}
        """Reasons read on from the package's name: "is a map"."""
        self.possible: dict[int, str] = {}
        self.excluded: set[int] = set()
        self.absent = {
            file: (name, "is not checked out")
            for file, name in not_checked_out(project, self._session.notice).items()
        }
        """What could use anything and is not here: the name that `exclude` knows it by, and why."""
        self._classes = [RootClass("PrimaryDataAsset", "is a primary asset")]
        self._add_by_header()
        self._add_from_ini()
        for place, nodes in mentions_in_source(self._catalogue, project):
            self._add(nodes, f"is named, or is in a folder named, at {place}")
        self.unseen_code: list[str] = []
        """The modules that are here neither as source nor as binaries, and may load anything."""
        self._add_from_libraries()
        self._add_from_config()
        for nodes, reason, is_certain in managed_assets(graph.session, project, catalogue):
            self._add(nodes, reason, is_certain=is_certain)

    def _add(self, nodes: Iterable[int], reason: str, *, is_certain: bool = True) -> None:
        found = self.certain if is_certain else self.possible
        for node in nodes:
            found.setdefault(node, reason)

    def _with_class(self, condition: str) -> list[int]:
        return self._graph.select(
            f"SELECT package_id FROM asset_rows WHERE is_main AND {condition}"
        )

    def _with_tag(self, key: str) -> list[int]:
        return self._graph.select(
            f"SELECT package_id FROM tag_rows WHERE key = '{key}' AND value NOT IN ('', 'None')"
        )

    def _add_by_header(self) -> None:
        maps = """SELECT package_id FROM package_rows WHERE ends_with(lower(file), '.umap')
                  EXCEPT
                  SELECT package_id FROM asset_rows WHERE class = 'ObjectRedirector' AND is_main"""
        self._add(self._with_class("class = 'World'") + self._graph.select(maps), "is a map")
        self._add(self._with_tag("PrimaryAssetType"), "is a primary asset")
        tools = self._with_class(f"class IN {_TOOL_CLASSES}")
        tutorials = """SELECT package_id FROM tag_rows
                       WHERE key = 'NativeParentClass' AND contains(value, '.EditorTutorial''')"""
        self._add(tools + self._graph.select(tutorials), "is an editor utility or tutorial")
        foreign = f"""SELECT package_id FROM package_rows
                      WHERE map IS NOT NULL AND NOT {self._graph.mounts.is_indexed("map")}"""
        self._add(self._graph.select(foreign), "belongs to a map that is not indexed")
        self.excluded.update(engine := self._catalogue.under("/Engine"))
        self._add(engine, "is engine content")
        enabled, stated = self._project.enabled, plugin_references(self._project.descriptor)
        if enabled & {"megascansplugin", "bridge"} or "bridge" not in stated:  # on by default
            self._add(self._catalogue.under("/Game/MSPresets"), "is a preset that Megascans loads")

    def _add_from_ini(self) -> None:
        cue_folders = []
        for setting in read_settings(self._project):
            place = setting.place
            if setting.key == "primaryassettypestoscan":
                self._add_primary_type(setting)
            elif setting.key == "directoriestoalwayscook":
                self._add(self._cooked_by(setting), f"is in a folder always cooked by {place}")
            elif not _NO_USE.fullmatch(setting.key):
                is_redirect, is_prefix = setting.key.endswith("redirects"), "prefix" in setting.key
                value = _OLD_NAME.sub("", setting.value) if is_redirect else setting.value
                for _, nodes in self._catalogue.mentioned(value, may_go_on=is_prefix):
                    self._add(nodes, f"is named, or is in a folder named, at {place}")
            if setting.key in _DEFAULT_MAPS:
                self._require_map(setting)
            if setting.key == "gameplaycuenotifypaths":
                cue_folders.append(setting.value.strip('"'))
        if cues := set(self._with_tag("GameplayCueName")):
            for folder in cue_folders or ["/Game"]:
                found = cues.intersection(self._catalogue.under(folder))
                self._add(
                    sorted(found), f"is a gameplay cue, which the engine looks for in {folder}"
                )

    def _add_from_libraries(self) -> None:
        accepted = set(map(str.lower, self._settings.absent_modules))
        for module in without_source(self._project):
            file = None
            for file, data in editor_libraries(self._project, module):
                nodes = mentions_in_library(self._catalogue, data)
                self._add(nodes, f"is named, or is in a folder named, in {file}")
            if file is None and module.name.lower() not in accepted:
                accepted.add(module.name.lower())
                self.unseen_code.append(module.name)

    def _require_map(self, setting: Setting) -> None:
        name = re.split(r"[.?]", bare_path(setting.value.strip('"')))[0]
        names = [name, *self._graph.redirects.chain(name)]
        if any(node < self._graph.packages for n in names for node in self._catalogue.named(n)):
            return
        query = f"SELECT {self._graph.mounts.needs_file(literal(names[-1]))}"
        if self._session.rows(query)[0][0]:
            self.absent[name] = name, f"has no file, and is a default map at {setting.place}"

    def _cooked_by(self, setting: Setting) -> list[int]:
        """A path that starts with no mount is relative to `Content`, and may lead to a plugin."""
        folder = (setting.member("Path") or setting.value).strip('"').replace("\\", "/")
        if not folder.startswith("/"):
            in_game = posixpath.normpath(f"/Game/{folder}")
            on_disk = posixpath.normpath(f"Content/{folder}")
            folder = self._project.package_of(f"{on_disk}/.uasset") or in_game
        return self._catalogue.under(re.sub("/+", "/", folder))

    def _add_primary_type(self, setting: Setting) -> None:
        """Its folders say where to look for one class, so they are no roots themselves."""
        reason = f"is of a primary asset type registered at {setting.place}"
        base = setting.member("AssetBaseClass")
        for _, nodes in self._catalogue.mentioned(base):
            self._add(nodes, reason)
        paths = _SCAN_PATH.findall(setting.value.replace(base, "") if base else setting.value)
        within = {node for path in paths for node in self._catalogue.under(path)}
        self._add((node for path in paths for node in self._catalogue.named(path)), reason)
        name = short_name(base) or "Object"
        self._classes.append(RootClass(name, reason, within if paths else None))

    def _add_from_config(self) -> None:
        config = self._project.config
        for pattern in self._settings.roots:
            nodes = self._matching(pattern)
            if not self._add_deeper(pattern, nodes) and not nodes:
                problem = f"The root '{pattern}' matches no package. Correct or remove it."
                raise config.error(("references", "roots"), problem)
            self._add(nodes, f"matches the root '{pattern}' of {config.file.name}")
        for pattern in self._settings.exclude:
            fits = self._catalogue.matcher(pattern) if pattern.strip() else lambda _: False
            excused = [key for key, (name, _) in self.absent.items() if fits(name.lower())]
            for key in excused:
                del self.absent[key]
            nodes = self._matching(pattern)
            if not self._add_deeper(pattern, nodes) and not nodes and not excused:
                self._session.notice(f"{config.file}: The exclusion '{pattern}' matches nothing.")
            self._add(nodes, f"is excluded by '{pattern}' in {config.file.name}")
            self.excluded.update(nodes)
        for name in self._settings.root_classes:
            try:
                spelt = self._session.ancestry.require(name)
            except QueryError as error:
                raise config.error(("references", "root_classes"), str(error)) from None
            self._classes.append(
                RootClass(spelt, f"is a {spelt}, a root class of {config.file.name}")
            )

    def _add_deeper(self, pattern: str, matched: list[int]) -> bool:
        """People take `*` to cross folders, and nothing may be deleted for that slip."""
        if not re.search(r"[*?]", pattern):
            return False
        wider = re.sub(r"[\\/]\*\*[\\/]", "/**", pattern.strip()).rstrip("/\\")
        wider = re.sub(r"\*+", "**", wider)
        deeper = {*self._matching(wider), *self._matching(f"{wider}/**")} - set(matched)
        doubt = f"is not matched by '{pattern}', where * stays within a folder. Write ** to keep it"
        self._add(sorted(deeper), doubt, is_certain=False)
        return bool(deeper)

    def _matching(self, pattern: str) -> list[int]:
        return self._catalogue.matching(pattern) if pattern.strip() else []

    def add_by_ancestry(self, unreached: Collection[int]) -> None:
        """Tracing classes is slow, so it is done only for what no other root reaches."""
        if not unreached:
            return
        ancestry = self._session.ancestry
        is_a, unrecorded = cache(ancestry.is_a), []
        nodes = self._graph.store(package_id=list(unreached))
        for node, package, key in self._session.rows(
            f"""SELECT package_id, package, {CLASS_KEY}
                FROM {nodes} JOIN package_rows USING (package_id)
                LEFT JOIN (FROM asset_rows WHERE is_main) USING (package_id)
                WHERE map IS NULL ORDER BY 1"""
        ):
            if key is None:
                unrecorded.append(node)
                continue
            is_blueprint = ancestry.is_blueprint(key)
            blueprint = ancestry.blueprints.get(package.lower()) if is_blueprint else None
            if is_blueprint and not blueprint:
                self._add([node], "may be a primary asset: it states no parent", is_certain=False)
            paths = [key, blueprint.path] if blueprint else [key]
            for name, reason, within in self._classes:
                for path in paths if within is None or node in within else ():
                    if (verdict := is_a(path, name)) is None:
                        doubt = f"may be a {name}: the ancestry of {self._gap(path)} is unknown"
                        self._add([node], doubt, is_certain=False)
                    elif verdict:
                        self._add([node], reason)
        if unrecorded:
            ids = f"FROM {self._graph.store(node=unrecorded)}"
            doubted = [
                n for n, _, holds in read_contents(self._session, ids, _holds_asset) if holds
            ]
            self._add(doubted, "may be a primary asset: it states no class", is_certain=False)

    def _gap(self, path: str) -> str:
        lineage = self._session.ancestry.lineage(path)
        names = lineage.names
        return names[max(names.index(lineage.gap_below) - 1, 0)] if lineage.gap_below else names[0]


def _holds_asset(package: Package, _: str) -> bool:
    """Tell whether it has an object that others could load, though its header lists none."""
    public = (e for e in package.exports if not e.outer and e.flags & RF_PUBLIC)
    return any(package.class_of(export) != "MetaData" for export in public)
