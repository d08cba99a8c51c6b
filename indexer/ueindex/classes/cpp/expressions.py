"""Takes apart the few kinds of expression that we understand."""

from typing import Final

from tree_sitter import Node

from ueindex.classes.cpp import literals
from ueindex.classes.cpp.text import field, spelling

_STRING_WRAPPERS: Final = ("TEXT", "FName", "FString", "INVTEXT", "FText::FromString")
_NAMED_COMPONENTS: Final = {
    "CharacterMovementComponentName": "CharMoveComp",
    "MeshComponentName": "CharacterMesh0",
    "CapsuleComponentName": "CollisionCylinder",
}
"""The constants of `ACharacter`."""
_CONSTANT_STRUCTS: Final = {
    "FVector::ZeroVector": "0",
    "FVector::OneVector": "1",
    "FVector2D::ZeroVector": "0",
    "FRotator::ZeroRotator": "0",
}


def declared_name(node: Node | None) -> str:
    while node and node.type not in ("identifier", "field_identifier"):
        node = field(node, "declarator") or next(iter(node.named_children), None)
    return spelling(node)


def arguments_of(call: Node) -> list[Node]:
    found = field(call, "arguments")
    return found.named_children if found else []


def callee(function: Node | None) -> tuple[str, str]:
    """A function's name, and its last template argument."""
    name, _, rest = "".join(spelling(function).split()).partition("<")
    made = rest.removesuffix(">").rpartition(",")[2].removeprefix("class")
    return (name, made) if "::" not in rest else (f"{name}::{rest.rpartition('::')[2]}", "")


def component_named(arguments: list[Node], *, of_character: bool = False) -> str | None:
    if len(arguments) != 1:
        return None
    scope, _, constant = spelling(arguments[0]).rpartition("::")
    if of_character and constant in _NAMED_COMPONENTS and scope in ("ACharacter", "Super", ""):
        return (
            _NAMED_COMPONENTS[constant] if scope == "ACharacter" or "Mesh" not in constant else None
        )
    return literals.stored_as("FString", literal_text(arguments[0]) or "")


def literal_text(node: Node) -> str | None:
    """Its text. A name may be an enum's value, which only the property's type can tell."""
    while node.type == "call_expression" and len(arguments_of(node)) == 1:
        if spelling(field(node, "function")) not in _STRING_WRAPPERS:
            return None
        node = arguments_of(node)[0]
    kinds = ("number_literal", "string_literal", "true", "false", "null")
    is_plain = node.type in (*kinds, "identifier", "qualified_identifier")
    return spelling(node) if is_plain else None


def struct_literal(node: Node) -> dict[str, str | None] | None:
    """The members of `FVector(0, 0, 1)` and the like."""
    if number := _CONSTANT_STRUCTS.get(spelling(node)):
        return dict.fromkeys(literals.STRUCTS[spelling(node).partition("::")[0]], number)
    members = literals.STRUCTS.get(spelling(field(node, "function")), ())
    if not members or len(members) != len(arguments := arguments_of(node)):
        return None
    return dict(zip(members, map(literal_text, arguments), strict=True))
