"""Assets that read as a table: rows, an enum's entries, a struct's members, input mappings."""

from ueindex.classes.names import short_name
from ueindex.formats import printable
from ueindex.outline import pins
from ueindex.outline.lines import Code, Line, Names, Values, plain, section
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Object, enum_entry, get, items, struct
from ueindex.outline.values import word
from ueparse.properties.trees import member_name


def rows(objects: Objects, asset: Object, top: Line) -> list[Line]:
    objects.demote(asset, "RowStructName", "RowStructPathName")
    lines = [
        objects.line(word(row.name), row, aspect="property", name=row.name, about="row")
        for row in asset.inner
        if row.role == "row"
    ]
    return section("rows", lines, name=asset.title, is_table=True, is_ordered=True)


def enum(objects: Objects, asset: Object, top: Line) -> list[Line]:
    shown, lines = struct(asset, "DisplayNameMap"), []
    for stored, number in objects.take(asset, "Names", Values()).items():
        values = {"Value": number, "Stored": enum_entry(stored)}
        label = objects.take(shown, enum_entry(stored), enum_entry(stored))
        line = objects.line(
            word(label), values, aspect="property", name=asset.title, id=enum_entry(stored)
        )
        line.key, line.is_minor = f"Names[{enum_entry(stored)}]", stored.endswith("_MAX")
        lines.append(line)
    return section("entries", lines, is_table=True)


def structure(objects: Objects, asset: Object, top: Line) -> list[Line]:
    data, lines = objects.target(asset, "EditorData"), []
    defaults = next((each for each in asset.inner if each.role == "defaults"), Values())
    objects.demote(asset, "Guid")
    for member in items(data or {}, "VariablesDescriptions"):
        stored = member_name(objects.take(member, "VarName", ""))
        name = objects.take(member, "FriendlyName", "") or stored
        values: Values = {"Type": Code(pins.take_type(objects, member, ""))}
        if stored in defaults:
            values["Default"] = (
                objects.take(defaults, stored, object()) if defaults[stored] is not None else None
            )
            objects.drop(defaults, stored)
            objects.demote(member, "DefaultValue")
        objects.demote(
            member, "CurrentDefaultValue", *(key for key in member if member[key] is False)
        )
        line = objects.line(word(name), values, member, aspect="property", name=asset.title)
        line.key, line.id = f"VariablesDescriptions[{stored}]", get(member, "VarGuid", "")
        lines.append(line)
    objects.place_if_said(defaults, data or {})
    return section("members", lines, name=asset.title, is_table=True, is_ordered=True)


def input_mappings(objects: Objects, asset: Object, top: Line) -> list[Line]:
    lines, names = [], Names()
    for mapping in (
        *items(asset, "Mappings"),
        *items(struct(asset, "DefaultKeyMappings"), "Mappings"),
    ):
        action, key = objects.say(mapping, "Action", ""), get(struct(mapping, "Key"), "KeyName", "")
        objects.demote_if(mapping, bIsPlayerMappable=False)
        name = objects.type_name(action) or "None"
        line = objects.line(name, {"Key": objects.take(mapping, "Key", Values())}, mapping)
        line.aspect, line.name, line.about = "property", asset.title, "mapping"
        line.key = f"Mappings[{plain(names.new(f'{short_name(action)} {key}', ''))}]"
        line.summary = f"{name} on {printable(key)}"
        lines.append(line)
    return section("mappings", lines, name=asset.title, is_table=True, is_ordered=True)
