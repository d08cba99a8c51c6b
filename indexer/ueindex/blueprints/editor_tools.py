"""Which Blueprints only the editor runs, so that their cost never reaches the game."""

from typing import Final

from ueindex.classes import engine
from ueindex.classes.ancestry import package_of
from ueindex.project import Project
from ueindex.query.session import Session

_BASES: Final = frozenset(
    (
        *("AnimationModifier", "EditorValidatorBase", "GeneratedDynamicMeshActor"),
        *("GlobalEditorUtilityBase", "PlacedEditorUtilityBase"),
    )
)
_MODULE_TYPES: Final = ("editor", "editornocommandlet", "editorandprogram", "uncookedonly")


def editor_tools(session: Session) -> list[str]:
    """In lower case, the packages whose class derives from one that a game is built without."""
    ancestry, tools = session.ancestry, []
    own = _module_types(session.project) if session.project else {}
    for package, blueprint in ancestry.blueprints.items():
        natives = ancestry.lineage(blueprint.path).natives
        module = package_of(blueprint.native_parent or "").rpartition("/")[2].lower()
        if (
            any(name in _BASES or name.startswith("EditorUtility") for name in natives)
            or own.get(module) in _MODULE_TYPES
            or (module not in own and module.endswith("editor") and engine.has_module(module))
        ):
            tools.append(package)
    return tools


def _module_types(project: Project) -> dict[str, str]:
    descriptors = (project.descriptor, *(plugin.descriptor for plugin in project.plugins))
    return {
        str(module.get("Name")).lower(): str(module.get("Type")).lower()
        for descriptor in descriptors
        if isinstance(modules := descriptor.get("Modules"), list)
        for module in modules
        if isinstance(module, dict)
    }
