"""What the editor rewrites of its own accord. A diff names it on one line, with no values."""

import re
from typing import Final

ASPECT: Final = "editor noise"
TAGS: Final = ("ActorMetaData", "DateModified", "FiB", "FiBData")

_VIEWS: Final = (
    *("EditorViews", "EditorCameraPosition", "ThumbnailInfo", "LastEditedDocuments"),
    *("BookmarkArray", "BookMarks", "CategorySorting", "ParameterGroupData"),
    *("MaterialExpressionEditorX", "MaterialExpressionEditorY", "EditorX", "EditorY"),
    *("NodePosX", "NodePosY", "bCollapsed", "bExpandedInDesigner", "bLockedInDesigner"),
)
_GUIDS: Final = (
    *("ActorGuid", "BlueprintGuid", "GraphGuid", "NodeGuid", "VariableGuid", "VarGuid"),
    *("PropertyGuids", "WidgetVariableNameToGuidMap", "SearchGuid", "TimelineGuid", "StateId"),
    *("ExpressionGUID", "ExpressionGuids", "MaterialExpressionGuid", "ParameterStateId"),
    *("LightingGuid", "ParentLightingGuid", "LightGuid", "bStaticLightingBuiltGUID"),
    *("LevelBuildDataId", "MapBuildDataId", "ReferencedTextureGuids", "StreamingTextureGuids"),
    *("TextureStreamingResourceGuids", "ChangeId", "CachedChangeId", "CompilerVersionID"),
    *("LastBuiltTraversalDataChangeId", "Signature", "EvaluationFieldGuid", "RevisionGuid"),
)
"""By name, since other GUIDs mean something: a folder, a texture's pixels, an item's id."""
_BUILT: Final = (
    *("StreamingTextureData", "TextureStreamingData", "MaterialStreamingRelativeBoxes"),
    *("StaticNavigableGeometry", "UCSSerializationIndex", "UCSModifiedProperties"),
    *("CachedExpressionData", "CachedScriptVM", "CachedScriptVMId"),
)
_STATE: Final = frozenset(f".{name}".lower() for name in (*_VIEWS, *_GUIDS, *_BUILT))
_OWN_CLASSES: Final = re.compile(r"\w*ThumbnailInfo\w*|BookMark|Polys|\w+GeneratedClass")
_COMPILED_CLASSES: Final = re.compile(
    r"WidgetTree|WidgetAnimation|ScriptStruct|\w*(Function|Property|Binding)|AnimBlueprint\w+"
)


def is_state(step: str) -> bool:
    """Whether a member, given as `.Name`, is the editor's own."""
    return step.lower() in _STATE


def is_own_object(class_name: str) -> bool:
    return bool(_OWN_CLASSES.fullmatch(class_name))


def is_compiled(class_name: str, outer_class: str) -> bool:
    """Whether compiling a Blueprint makes this object, and all that lies in it."""
    return outer_class.endswith("GeneratedClass") and bool(_COMPILED_CLASSES.fullmatch(class_name))
