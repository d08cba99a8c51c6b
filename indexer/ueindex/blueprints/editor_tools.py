"""Which Blueprints only the editor runs, so that their cost never reaches the game."""

from functools import cache
from typing import Final

from ueindex.classes import engine
from ueindex.classes.names import package_of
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
    """List, in lower case, the packages whose class derives from one that games leave out."""
    own = _module_types(session.project) if session.project else {}

    @cache
    def is_tool(class_path: str, native_parent: str | None) -> bool:
        natives = session.ancestry.lineage(class_path).natives
        module = package_of(native_parent or "").rpartition("/")[2].lower()
        return (
            any(name in _BASES or name.startswith("EditorUtility") for name in natives)
            or own.get(module) in _MODULE_TYPES
            or (module not in own and module.endswith("editor") and engine.has_module(module))
        )

    return [
        package
        for package, (path, parent, native_parent) in session.ancestry.blueprints.items()
        if is_tool(parent or path, native_parent)
    ]


def _module_types(project: Project) -> dict[str, str]:
    descriptors = (project.descriptor, *(plugin.descriptor for plugin in project.plugins))
    return {
        str(module.get("Name")).lower(): str(module.get("Type")).lower()
        for descriptor in descriptors
        if isinstance(modules := descriptor.get("Modules"), list)
        for module in modules
        if isinstance(module, dict)
    }
