"""A node's pins: inside its export since 4.13, and exports of their own before."""

import struct
from collections.abc import Hashable, Sequence
from typing import Final

from ueparse.graphs.context import Context, PinDescription
from ueparse.graphs.model import PIN_ADVANCED, PIN_HIDDEN, PIN_ORPHANED, Pin
from ueparse.properties.lookup import indexes, members, plain
from ueparse.properties.reader import Reader
from ueparse.properties.scalars import int32, read_flag, read_identifier, read_string, uint32
from ueparse.properties.text import read_identified_text
from ueparse.properties.values import Undecodable
from ueparse.versions import Custom

StoredPin = tuple[Pin, Hashable, Sequence[Hashable], Hashable | None]
"""A pin, its identity, and the identities of the pins that it is linked to and of its parent."""

_identity: Final = struct.Struct("20s").unpack_from
"""The owning node's index and the pin's GUID: the same GUID recurs on other nodes."""
_start_of_reference: Final = struct.Struct("<Ii").pack
"""Whether it is null, and its node."""
_NEVER_SPLIT: Final = struct.pack("<3I", 0, True, True)
"""What nearly every pin has: no sub-pins, and null for its parent and its pass-through pin."""
_UNLINKED: Final = bytes(4) + _NEVER_SPLIT
_ONE_LINK: Final = struct.pack("<2I", 1, False)
_KEY_BYTES: Final = 48
"""Enough of a description to tell most apart."""


def inline_pins(context: Context, node: int, at: int, end: int) -> list[StoredPin]:
    r, described, pins = context.reader, context.pin_descriptions, list[StoredPin]()
    data, start = r.data, _start_of_reference(False, node)
    count, at = r.count(at, end), at + 4
    for _ in range(count):
        is_of_node = data.startswith(start, at)
        if not is_of_node and read_flag(r, at):  # a null pin
            at += 4
            continue
        # Pins have no size, so this repeat is what shows that the last one was read rightly.
        identity = data[at + 4 : at + 24]
        if not is_of_node or not data.startswith(identity, at + 24):
            raise Undecodable("A pin does not belong to its node")
        at += 44
        known = described.get(key := data[at : at + _KEY_BYTES])
        if known is None or not data.startswith(known[0], at):
            known = described[key] = _description(context, at, end)
        stored, name, is_output, type_, value, object_, text, more = known
        linked_to, parent, at = _relations(r, at + len(stored), end)
        (bits,) = uint32(data, at + 16)  # after its lasting GUID
        at += 20
        pin = Pin(
            name,
            is_output,
            type_,
            value,
            object_,
            text,
            bits & PIN_HIDDEN != 0,
            bits & PIN_ORPHANED != 0,
            [],
            None,
            bits & PIN_ADVANCED != 0,
            *more,
        )
        pins.append((pin, identity, linked_to, parent))
    return pins


def _description(context: Context, start: int, end: int) -> PinDescription:
    r, data = context.reader, context.reader.data
    name, at = read_identifier(r, start, end)
    at = read_identified_text(r, at, end)[1] + 4 * r.has[Custom.PIN_SOURCE_INDEX]  # display name
    at = read_string(r, at, end)[1]  # its tooltip
    direction = data[at]
    if direction > 1:
        raise Undecodable("A pin is neither an input nor an output")
    (type_, value_type, by_reference), at = context.stored_pin_type(at + 1, end)
    value, at = read_string(r, at, end)
    initial_value, at = read_string(r, at, end)
    object_ = context.path(int32(data, at)[0])
    (text, text_identity), at = read_identified_text(r, at + 4, end)
    more = value_type, by_reference, initial_value, text_identity
    return data[start:at], name, direction == 1, type_, value, object_, text, more


def _relations(r: Reader, at: int, end: int) -> tuple[Sequence[bytes], bytes | None, int]:
    """What a pin is linked to, and its parent."""
    data = r.data
    if data.startswith(_UNLINKED, at):
        return (), None, at + 16
    if data.startswith(_ONE_LINK, at) and data.startswith(_NEVER_SPLIT, at + 28):
        return _identity(data, at + 8), None, at + 40
    linked_to, at = _references(r, at, end)
    at = _references(r, at, end)[1]  # its sub-pins, which name it as their parent
    parent, at = _reference(r, at)
    return linked_to, parent, _reference(r, at)[1]  # after its pass-through pin


def _reference(r: Reader, at: int) -> tuple[bytes | None, int]:
    return (None, at + 4) if read_flag(r, at) else (_identity(r.data, at + 4)[0], at + 24)


def _references(r: Reader, at: int, end: int) -> tuple[list[bytes], int]:
    found = []
    count, at = r.count(at, end), at + 4
    for _ in range(count):
        identity, at = _reference(r, at)
        if identity:
            found.append(identity)
    return found, at


def exported_pin(context: Context, node: int, index: int) -> StoredPin:
    if context.package.outer_and_name(index)[0] != node:
        raise Undecodable("A pin does not belong to its node")
    stored = context.reader.look_up(index)
    stored_type = members(stored, "pintype")
    pin = Pin(
        plain(stored, "pinname", ""),
        plain(stored, "direction", "").lower() == "egpd_output",
        context.tagged_pin_type(stored_type),
        plain(stored, "defaultvalue", ""),
        context.path_of(stored, "defaultobject"),
        plain(stored, "defaulttextvalue", ""),
        plain(stored, "bhidden", False),
        orphaned=False,
        is_advanced=plain(stored, "badvancedview", False),
        initial_value=plain(stored, "autogenerateddefaultvalue", ""),
        by_reference=plain(stored_type, "bisreference", False)
        and not plain(stored_type, "bisconst", False),
    )
    if pin.default_text:
        pin.text_identity = stored["defaulttextvalue"][2]
    parent = plain(stored, "parentpin", 0) or None
    return pin, index, indexes(stored, "linkedto"), parent
