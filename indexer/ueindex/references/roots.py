"""The packages that are used whether or not anything refers to them, each with its reason."""

import posixpath
import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import Final, NamedTuple

from ueindex.classes.ancestry import CLASS_KEY, short_name
from ueindex.details import PROPERTIES
from ueindex.errors import QueryError
from ueindex.project import Project
from ueindex.project.descriptors import plugin_references
from ueindex.references.graph import Graph
from ueindex.references.ini import Setting, read_settings
from ueindex.references.mentions import PATH_TEXT, Catalogue, mentions_in_source
from ueindex.references.settings import settings_of
from ueindex.store.database import literal

_NO_USE: Final = re.compile(r"packageredirects|directoriestonevercook|contentbrowser.*")
"""Keys whose paths load nothing."""
_OLD_NAME: Final = re.compile(r'\bOld\w*Name\s*=\s*(?:"[^"]*"|[^,)]*)', re.IGNORECASE)
_SCAN_PATH: Final = re.compile(rf"(?<![\w/])/{PATH_TEXT}")
_TOOL_CLASSES: Final = ("EditorUtilityBlueprint", "EditorUtilityWidgetBlueprint")
_COLLECTIONS: Final = (
    "Content/Collections/*.collection",
    "Content/Developers/*/Collections/*.collection",
    "Saved/Collections/*.collection",
)
"""Shared, private and local: a label looks for its collection among all three."""
_FOLDER_PROPERTIES: Final = """path = 'bLabelAssetsInMyDirectory' OR type = 'unread'
    OR path = 'AssetCollection.CollectionName' OR ends_with(path, '].Path')"""


class RootClass(NamedTuple):
    name: str
    reason: str
    within: set[int] | None = None


class Roots:
    def __init__(self, graph: Graph, project: Project) -> None:
        self._graph, self._session, self._project = graph, graph.session, project
        self._catalogue, self._settings = Catalogue(graph, project), settings_of(project.config)
        self.certain: dict[int, str] = {}
        """Reasons read on from the package's name: "is a map"."""
        self.possible: dict[int, str] = {}
        self.excluded: set[int] = set()
        self._classes = [RootClass("PrimaryDataAsset", "is a primary asset")]
        self._add_by_header()
        self._add_from_ini()
        for place, nodes in mentions_in_source(self._catalogue, project):
            self._add(nodes, f"is named, or is in a folder named, at {place}")
        self._add_from_config()
        self._add_managed()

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
            if setting.key == "gameplaycuenotifypaths":
                cue_folders.append(setting.value.strip('"'))
        if cues := set(self._with_tag("GameplayCueName")):
            for folder in cue_folders or ["/Game"]:
                found = cues.intersection(self._catalogue.under(folder))
                self._add(
                    sorted(found), f"is a gameplay cue, which the engine looks for in {folder}"
                )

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
            if not (nodes := self._matching(pattern)):
                problem = f"The root '{pattern}' matches no package. Correct or remove it."
                raise config.error(("references", "roots"), problem)
            self._add(nodes, f"matches the root '{pattern}' of {config.file.name}")
        for pattern in self._settings.exclude:
            if not (nodes := self._matching(pattern)):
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

    def _matching(self, pattern: str) -> list[int]:
        return self._catalogue.matching(pattern) if pattern.strip() else []

    def _add_managed(self) -> None:
        """What labels and Game Features bring in without a reference."""
        session, catalogue = self._session, self._catalogue
        for package, bundles in session.rows(
            """SELECT package, value FROM tag_rows JOIN package_rows USING (package_id)
               WHERE key = 'AssetBundleData' AND value <> '' ORDER BY 1"""
        ):
            for _, nodes in catalogue.mentioned(bundles):
                self._add(nodes, f"is in an asset bundle of {package}")
        within = session.ancestry.classes_within
        keys = [*within("PrimaryAssetLabel")[0], *within("GameFeatureData")[0]]
        if not keys:
            return
        classes = ", ".join(map(literal, keys))
        scope = f"SELECT package_id FROM asset_rows WHERE {CLASS_KEY} IN ({classes})"
        session.source.fill(PROPERTIES, scope)
        for package, path, kind, value in session.rows(
            f"""SELECT package, path, type, value
                FROM property_rows JOIN package_rows USING (package_id)
                WHERE package_id IN ({scope}) AND ({_FOLDER_PROPERTIES}) ORDER BY ALL"""
        ):
            beside = catalogue.under(package.rpartition("/")[0])
            if kind == "unread":
                if path in ("", "bLabelAssetsInMyDirectory"):
                    self._add(beside, f"may be labelled by {package}", is_certain=False)
            elif path == "bLabelAssetsInMyDirectory":
                self._add(
                    beside if value == "True" else (), f"is in the folder of the label {package}"
                )
            elif path == "AssetCollection.CollectionName":
                self._add_collection(value, package)
            elif value:  # a Game Feature's folder, perhaps relative to its plugin
                folder = value.strip("/")
                nodes = catalogue.under(f"/{package.split('/')[1]}/{folder}")
                nodes += catalogue.under(f"/{folder}") if folder else []
                self._add(nodes, f"is in a folder that {package} scans")

    def _add_collection(self, name: str, label: str) -> None:
        root, files = self._project.root, self._project.files
        for file in sorted(file for pattern in _COLLECTIONS for file in files.find(root, pattern)):
            if file.stem.lower() == name.lower():
                for _, nodes in self._catalogue.mentioned(files.read_text(file, "replace")):
                    self._add(nodes, f"is in the collection {name} of the label {label}")

    def add_by_ancestry(self, unreached: Collection[int]) -> None:
        """Tracing classes is slow, so it is done only for what no other root reaches."""
        if not unreached:
            return
        ancestry = self._session.ancestry
        is_a = cache(ancestry.is_a)
        nodes = self._graph.store(package_id=list(unreached))
        for node, package, key in self._session.rows(
            f"""SELECT package_id, package, {CLASS_KEY}
                FROM {nodes} JOIN package_rows USING (package_id)
                LEFT JOIN (FROM asset_rows WHERE is_main) USING (package_id)
                WHERE map IS NULL ORDER BY 1"""
        ):
            if key is None:
                self._add([node], "may be a primary asset: it states no class", is_certain=False)
                continue
            blueprint = ancestry.blueprints.get(package.lower()) if "Blueprint" in key else None
            if key.endswith("Blueprint") and not blueprint:
                self._add([node], "may be a primary asset: it states no parent", is_certain=False)
            paths = [key, blueprint.path] if blueprint else [key]
            for name, reason, within in self._classes:
                for path in paths if within is None or node in within else ():
                    if (verdict := is_a(path, name)) is None:
                        doubt = f"may be a {name}: the ancestry of {self._gap(path)} is unknown"
                        self._add([node], doubt, is_certain=False)
                    elif verdict:
                        self._add([node], reason)

    def _gap(self, path: str) -> str:
        lineage = self._session.ancestry.lineage(path)
        names = lineage.names
        return names[max(names.index(lineage.gap_below) - 1, 0)] if lineage.gap_below else names[0]
