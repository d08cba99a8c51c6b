"""What a decoder is made of, so that `vector` can follow the same layout for many values at once.

The functions that build decoders note a form on each. A decoder without one is its own form:
either a leaf that `vector.leaves` knows, or a layout that is only read value by value.
"""

from dataclasses import dataclass
from typing import TypeAlias

from ueparse.properties.values import Decode
from ueparse.versions import Gate


@dataclass(frozen=True)
class Number:
    code: str
    """As the `struct` module has it."""
    kind: str


@dataclass(frozen=True)
class Enumeration:
    names: tuple[str, ...]


@dataclass(frozen=True)
class Record:
    fields: tuple[tuple[str, "Form"], ...]


@dataclass(frozen=True)
class Array:
    item: "Form"
    tag_bytes: int = 0
    """Between the count and the first item."""
    may_be_samples: bool = False


@dataclass(frozen=True)
class Gated:
    gates: tuple[Gate, ...]
    since: "Form"
    """For a package that has any of the gates."""
    before: "Form"


@dataclass(frozen=True)
class FirstFit:
    candidates: tuple["Form", ...]


Form: TypeAlias = Number | Enumeration | Record | Array | Gated | FirstFit | Decode


def with_form(decode: Decode, form: Form) -> Decode:
    vars(decode)["form"] = form  # a function is called faster than an instance of a class
    return decode


def form_of(decode: Decode) -> Form:
    form: Form = vars(decode).get("form", decode)
    return form
