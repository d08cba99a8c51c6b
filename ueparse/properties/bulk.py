"""Engine data that is large and holds no setting of its own, so that rows only describe it.

It is named by class, never picked by size: a project's own arrays are always given whole.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from ueparse.package import Export
from ueparse.properties.scalars import opaque, uint32
from ueparse.properties.values import Decode, Samples, digest

if TYPE_CHECKING:
    from ueparse.properties.reader import Reader

Summaries = Callable[[str], Decode | None]
"""From a property's name to the decoder that describes it, if it is bulk."""


def _samples(r: Reader, at: int, end: int) -> tuple[Samples, int]:
    return Samples(uint32(r.data[at : min(at + 4, end)])[0], digest(r.data[at + 4 : end])), end


def _sample_arrays(*names: str) -> Summaries:
    """Arrays with an element for each key frame, bone or texel."""
    return dict.fromkeys(names, _samples).get


def _compiled_nodes(name: str) -> Decode | None:
    """The compiler copies each node of an animation graph into the class defaults."""
    return opaque if "AnimGraphNode_" in name else None


_ANIMATION: Final = _sample_arrays(
    "AnimationTrackNames",
    "CompressedTrackOffsets",
    "Keys",  # of its curves, whose names and flags are given
    "RetargetSourceAssetReferencePose",
    "SourceRawAnimationData",
    "TrackToSkeletonMapTable",
)
_BY_CLASS: Final = {
    "animsequence": _ANIMATION,
    "animmontage": _ANIMATION,
    "landscapegizmoactiveactor": _sample_arrays("SampledHeight", "SampledNormal"),
    "skeletalmesh": _sample_arrays("RetargetBasePose"),
    "staticmeshcomponent": _sample_arrays("StreamingTextureData"),
}


def summaries_for(r: Reader, export: Export) -> Summaries | None:
    if export.class_index <= 0:
        return _BY_CLASS.get(r.class_of(export))
    metaclass = r.class_of(r.package.export(export.class_index))
    return _compiled_nodes if metaclass == "animblueprintgeneratedclass" else None
