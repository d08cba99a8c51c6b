"""A level sequence, or a widget's animation: what it binds, and the tracks of each."""

from collections import defaultdict

from ueindex.formats import printable
from ueindex.outline.lines import Code, Line, Values, build_tree, extra
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Object, enum_entry, get, items, struct


def tracks(objects: Objects, asset: Object, top: Line) -> list[Line]:
    if not (scene := objects.target(asset, "MovieScene")):
        return []
    objects.add_to(top, _range(objects, scene, "PlaybackRange"), scene)
    objects.demote(scene, "NodeGroupCollection")
    objects.demote(asset, "BindingReferences", "MetaDataObjects")
    described, inside = dict[str, Values](), defaultdict[str, list[Values]](list)
    for each in (*items(scene, "Possessables"), *items(scene, "Spawnables")):
        described[get(each, "Guid", "")] = each
    bindings = items(scene, "ObjectBindings")
    known = {get(each, "ObjectGuid", "") for each in bindings}
    for binding in bindings:
        parent = get(described.get(get(binding, "ObjectGuid", ""), {}), "ParentGuid", "")
        inside[parent if parent in known else ""].append(binding)

    def expand(binding: Values) -> tuple[Line, list[Values]]:
        guid = get(binding, "ObjectGuid", "")
        about = described.get(guid, {})
        name = objects.take(about, "Name", "") or get(binding, "BindingName", "")
        kind = objects.type_name(objects.take(about, "PossessedObjectClass", ""))
        objects.demote(binding, "ObjectGuid", "BindingName", "SortingOrder")
        objects.demote(about, "Guid", "ParentGuid", "SpawnableObjectBindingID", "ChildPossessables")
        text = f"{printable(name)}: {kind}".removesuffix(": ")
        line = objects.line(text, binding, about, name=name, id=guid)
        line.children = [_track(objects, each) for each in objects.targets(binding, "Tracks")]
        return line, inside.pop(guid, [])

    own = objects.present(scene, "CameraCutTrack")
    own += (*objects.targets(scene, "Tracks"), *objects.targets(scene, "MasterTracks"))
    lines = [_track(objects, each) for each in own] + build_tree(inside.pop("", []), expand)
    return [Line("tracks", children=lines, aspect="graph", name=asset.title)]


def _track(objects: Objects, track: Object) -> Line:
    name = track.class_name.removeprefix("MovieScene")
    binding = struct(track, "PropertyBinding") or track
    subject = objects.take(binding, "PropertyPath", "")
    objects.demote(binding, "PropertyName", "bCanUseClassLookup")
    objects.demote(track, "SortingOrder", "DisplayName", "TrackTint", "UniqueTrackName")
    line = objects.line(printable(f"{name} {subject}".rstrip()), track, name=name, id=track.key)
    for key in [key for key in track if key.endswith("Sections")]:
        for each in objects.targets(track, key):
            keys = _range(objects, each, "SectionRange") | _channels(objects, each, "")
            easing = struct(each, "Easing")
            objects.demote(
                easing, *(k for k in easing if (to := objects.at(easing[k])) and not len(to))
            )
            text = "section" + extra(f" {objects.type_name(each.class_path)}")
            line.children.append(objects.line(text, keys, each, name="section", id=each.key))
    return line


def _range(objects: Objects, owner: Values, key: str) -> Values:
    """Word a range in ticks, with a square bracket at an end that is included."""
    if len(bounds := struct(owner, key)) != 2:
        return {}
    ends = []
    for name, brackets in (("LowerBound", "[("), ("UpperBound", "])")):
        kind = enum_entry(objects.take(bound := struct(bounds, name), "Type", ""))
        tick = str(objects.take(bound, "Value", 0))
        ends.append(
            (brackets[kind != "Inclusive"], "open" + extra(tick) if kind == "Open" else tick)
        )
    return {key: Code(f"{ends[0][0]}{ends[0][1]}, {ends[1][1]}{ends[1][0]}")}


def _channels(objects: Objects, values: Values, prefix: str) -> Values:
    """Word each key as `tick: value`. Its tangents are left to `--all`."""
    found = Values()
    for name, channel in values.items():
        if type(channel) is not dict:
            continue
        if not {"Times", "Values"} <= channel.keys():
            found |= _channels(objects, channel, f"{prefix}{name}.")
            continue
        times, keys = items(channel, "Times"), get(channel, "Values", list[object]())
        objects.demote_if(
            channel, PreInfinityExtrap="RCCE_Constant", PostInfinityExtrap="RCCE_Constant"
        )
        objects.demote(
            channel, "TickResolution", "bHasDefaultValue", "bShowCurve", "Times", "Values"
        )
        if times or not get(channel, "bHasDefaultValue", True):
            objects.demote(channel, "DefaultValue")
        if times:
            plain = [key.get("Value", key) if isinstance(key, dict) else key for key in keys]
            pairs = [
                {"Time": get(t, "Value", 0), "Value": v} for t, v in zip(times, plain, strict=True)
            ]
            found[f"{prefix}{name} keys"] = pairs
    return found
