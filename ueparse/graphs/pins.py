"""A node's pins: inside its export since 4.13, and exports of their own before."""

import struct
from collections.abc import Hashable
from typing import Final, NamedTuple

from ueparse.graphs.context import Context
from ueparse.graphs.model import PIN_ADVANCED, PIN_HIDDEN, PIN_ORPHANED, Pin
from ueparse.properties.lookup import indexes, members, plain
from ueparse.properties.pin_type import read_pin_type
from ueparse.properties.reader import Reader
from ueparse.properties.scalars import int32, read_flag, read_identifier, read_string, uint32
from ueparse.properties.text import read_text
from ueparse.properties.values import Undecodable
from ueparse.versions import Custom

_identity: Final = struct.Struct("20s").unpack_from
"""The owning node's index and the pin's GUID: the same GUID recurs on other nodes."""


class StoredPin(NamedTuple):
    """A pin whose links still name other pins by identity."""

    pin: Pin
    identity: Hashable
    linked_to: list[Hashable]
    parent: Hashable | None


def inline_pins(context: Context, node: int, at: int, end: int) -> list[StoredPin]:
    r, pins = context.reader, []
    count, at = r.count(at, end), at + 4
    for _ in range(count):
        identity, at = _reference(r, at)
        if identity is None:
            continue
        # Pins have no size, so this repeat is what shows that the last one was read rightly.
        if _identity(r.data, at)[0] != identity or int32(r.data, at)[0] != node:
            raise Undecodable("A pin does not belong to its node")
        pin, at = _inline_pin(context, identity, at + 20, end)
        pins.append(pin)
    return pins


def _inline_pin(context: Context, identity: bytes, at: int, end: int) -> tuple[StoredPin, int]:
    r = context.reader
    name, at = read_identifier(r, at, end)
    at = read_text(r, at, end)[1] + 4 * r.has[Custom.PIN_SOURCE_INDEX]  # its display name
    at = read_string(r, at, end)[1]  # its tooltip
    direction = r.data[at]
    if direction > 1:
        raise Undecodable("A pin is neither an input nor an output")
    (terminal, container, value_type, is_reference, is_const), at = read_pin_type(r, at + 1, end)
    value, at = read_string(r, at, end)
    at = read_string(r, at, end)[1]  # the value that it was made with
    default_object = context.path(int32(r.data, at)[0])
    text, at = read_text(r, at + 4, end)
    linked_to, at = _references(r, at, end)
    at = _references(r, at, end)[1]  # its sub-pins, which name it as their parent
    parent, at = _reference(r, at)
    at = _reference(r, at)[1] + 16  # its pass-through pin and lasting GUID
    (bits,) = uint32(r.data, at)
    hidden, orphaned = bool(bits & PIN_HIDDEN), bool(bits & PIN_ORPHANED)
    type_ = context.pin_type(terminal, container)
    pin = Pin(name, bool(direction), type_, value, default_object, text, hidden, orphaned)
    pin.is_advanced = bool(bits & PIN_ADVANCED)
    pin.value_type = value_type and context.pin_type(value_type, "")
    pin.by_reference = is_reference and not is_const
    return StoredPin(pin, identity, linked_to, parent), at + 4


def _reference(r: Reader, at: int) -> tuple[bytes | None, int]:
    return (None, at + 4) if read_flag(r, at) else (_identity(r.data, at + 4)[0], at + 24)


def _references(r: Reader, at: int, end: int) -> tuple[list[Hashable], int]:
    found: list[Hashable] = []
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
        by_reference=plain(stored_type, "bisreference", False)
        and not plain(stored_type, "bisconst", False),
    )
    parent = plain(stored, "parentpin", 0) or None
    return StoredPin(pin, index, list(indexes(stored, "linkedto")), parent)
