"""An export is a short prefix, a list of tagged properties, and then its class's own data."""

from typing import Final

from ueparse.package import RF_CLASS_DEFAULT_OBJECT
from ueparse.properties.format import kinds, samples
from ueparse.properties.format.header import class_traits, export_field
from ueparse.properties.format.kinds import ROOT
from ueparse.properties.format.layouts import gate
from ueparse.properties.format.loading import extent_of, load, load_up_to, open_export, stated_tags
from ueparse.properties.format.rows import TOO_MANY_VALUES, close, emit, fail, guarded
from ueparse.properties.format.scalars import flag_at, skip_string
from ueparse.properties.format.state import State
from ueparse.properties.format.tags import HAS_TAG_EXTENSIONS, OVERRIDABLE, read_tags
from ueparse.properties.format.words import STARTS_WITH_JSON, TERM, UNTAGGED, term, word
from ueparse.versions import UE4

EVERY_TAG: Final = 0
_HAS_JSON: Final = gate(UE4.ASSET_IMPORT_DATA_AS_JSON)
_ANIMATION_CLASS: Final = term("AnimBlueprintGeneratedClass")
_NO_EXPORT: Final = word("Object {number} is not an export")
_ENDS_ELSEWHERE: Final = word("The properties do not end where the export table says")


def look_up(r: State, index: int, wanted: int) -> int:
    """Reads an export's tags, or those with one of the `wanted` traits, as a struct's row."""
    if index <= 0:
        fail(r, _NO_EXPORT, index)
    traits, row = class_traits(r, export_field(r, index, 0)), emit(r, ROOT, kinds.STRUCT, 0)
    if not traits & UNTAGGED or (r.export_script_at and stated_tags(r, index)[1]):
        _read_export(r, index, wanted)
    elif guarded(_read_export, r, index, wanted) < 0:
        if r.problem == TOO_MANY_VALUES or r.export != index:
            fail(r, r.problem, r.problem_detail)
        r.last_row, r.tags_end = row, 0
    close(r, row)
    return row


def _read_export(r: State, index: int, wanted: int) -> int:
    r.export = 0
    end = open_export(r, index)
    class_index, at = export_field(r, index, 0), 0
    r.compiled = 0 if r.with_samples else _compiled(r, index, class_index)
    if r.export_script_at:
        at, end = stated_tags(r, index)
        if not end:
            r.tags_end = 0
            return 0
    elif r.gates & _HAS_JSON and class_traits(r, class_index) & STARTS_WITH_JSON:
        at = skip_string(r, 0, end)
        if at > r.loaded:
            load_up_to(r, at)
    if r.gates & HAS_TAG_EXTENSIONS:
        at += 2 if r.data[at] & OVERRIDABLE else 1
    r.tags_end = read_tags(r, ROOT, at, end, wanted)
    if r.export_script_at and r.tags_end != end:
        fail(r, _ENDS_ELSEWHERE, 0)
    return 0


def _compiled(r: State, index: int, class_index: int) -> int:
    if export_field(r, index, r.export_super_at):
        return samples.GENERATED_CLASS
    if (
        class_index > 0
        and class_traits(r, export_field(r, class_index, 0)) & TERM == _ANIMATION_CLASS
    ):
        return samples.ANIMATION_DEFAULTS
    return 0


def load_rest(r: State) -> int:
    """Load the rest of the export whose tags were just read. It must have no bulk data.

    Returns where its class's own data starts. That ends where `r.data` does.
    """
    load(r, extent_of(r, r.export)[1])
    if export_field(r, r.export, r.export_flags_at) & RF_CLASS_DEFAULT_OBJECT:
        return r.tags_end
    return r.tags_end + (20 if flag_at(r, r.tags_end) else 4)  # a GUID may follow the flag
