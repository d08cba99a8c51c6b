"""A node's pins: inside its export since 4.13, and exports of their own before."""

import struct
from collections.abc import Hashable, Sequence
from typing import Final

from ueparse.graphs.context import Context, PinDescription
from ueparse.graphs.model import PIN_ADVANCED, PIN_HIDDEN, PIN_ORPHANED, Pin
from ueparse.primitives import decode_string, string_size
from ueparse.properties.format.primitives import int32, two_uint32, uint32
from ueparse.properties.lookup import indexes, members, plain
from ueparse.properties.values import Undecodable

StoredPin = tuple[Pin, Hashable, Sequence[Hashable], Hashable | None]
"""A pin, its identity, and the identities of the pins that it is linked to and of its parent."""

_identity: Final = struct.Struct("20s").unpack_from
"""The owning node's index and the pin's GUID: the same GUID recurs on other nodes."""
_start_of_reference: Final = struct.Struct("<Ii").pack
"""A reference to a pin starts with whether it is null, and then the pin's node."""
_NEVER_SPLIT: Final = struct.pack("<3I", 0, True, True)
"""What nearly every pin has: no sub-pins, and null for its parent and its pass-through pin."""
_UNLINKED: Final = bytes(4) + _NEVER_SPLIT
_ONE_LINK: Final = struct.pack("<2I", 1, False)
_KEY_BYTES: Final = 48
"""This many bytes of a pin's description tell most of them apart."""


def inline_pins(context: Context, node: int, data: bytes, at: int) -> list[StoredPin]:
    described, pins, start = (
        context.pin_descriptions,
        list[StoredPin](),
        _start_of_reference(False, node),
    )
    count, at = uint32(data, at)[0], at + 4
    for _ in range(count):
        is_of_node = data.startswith(start, at)
        if not is_of_node and _is_null(data, at):
            at += 4
            continue
        # Pins have no size, so this repeat is what shows that the last one was read rightly.
        identity = data[at + 4 : at + 24]
        if not is_of_node or not data.startswith(identity, at + 24):
            raise Undecodable("A pin does not belong to its node")
        at += 44
        known = described.get(key := data[at : at + _KEY_BYTES])
        if known is None or not data.startswith(known[0], at):
            known = described[key] = _description(context, data, at)
        stored, name, is_output, type_, value, object_, text, more = known
        linked_to, parent, at = _relations(data, at + len(stored))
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


def _description(context: Context, data: bytes, start: int) -> PinDescription:
    if context.pins_store_names:
        name, at = context.package.name(*two_uint32(data, start)), start + 8
    else:
        name, at = _string(data, start)
    at = context.stored_text(data, at)[1] + context.source_index_bytes  # its display name
    at += 4 + string_size(int32(data, at)[0])  # its tooltip
    direction = data[at]
    if direction > 1:
        raise Undecodable("A pin is neither an input nor an output")
    (type_, value_type, by_reference), at = context.stored_pin_type(data, at + 1)
    value, at = _string(data, at)
    initial_value, at = _string(data, at)
    object_ = context.path(int32(data, at)[0])
    (_, text, text_identity), at = context.stored_text(data, at + 4)
    more = value_type, by_reference, initial_value, text_identity
    return data[start:at], name, direction == 1, type_, value, object_, text, more


def _string(data: bytes, at: int) -> tuple[str, int]:
    (length,) = int32(data, at)
    stop = at + 4 + string_size(length)
    return decode_string(data[at + 4 : stop], length) if length else "", stop


def _relations(data: bytes, at: int) -> tuple[Sequence[bytes], bytes | None, int]:
    """Return the pins that a pin is linked to, its parent, and where these end."""
    if data.startswith(_UNLINKED, at):
        return (), None, at + 16
    if data.startswith(_ONE_LINK, at) and data.startswith(_NEVER_SPLIT, at + 28):
        return _identity(data, at + 8), None, at + 40
    linked_to, at = _references(data, at)
    at = _references(data, at)[1]  # its sub-pins, which name it as their parent
    parent, at = _reference(data, at)
    return linked_to, parent, _reference(data, at)[1]  # after its pass-through pin


def _is_null(data: bytes, at: int) -> bool:
    if (flag := uint32(data, at)[0]) > 1:
        raise Undecodable("A boolean is neither 0 nor 1")
    return bool(flag)


def _reference(data: bytes, at: int) -> tuple[bytes | None, int]:
    return (None, at + 4) if _is_null(data, at) else (_identity(data, at + 4)[0], at + 24)


def _references(data: bytes, at: int) -> tuple[list[bytes], int]:
    found = []
    count, at = uint32(data, at)[0], at + 4
    for _ in range(count):
        identity, at = _reference(data, at)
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
