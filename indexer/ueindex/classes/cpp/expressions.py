"""Takes apart the few kinds of expression that we understand."""

import re
from collections.abc import Mapping
from typing import Final

from tree_sitter import Node

from ueindex.classes.cpp import literals
from ueindex.classes.cpp.text import child, field, spelling

_STRING_WRAPPERS: Final = ("TEXT", "FName", "FString", "INVTEXT", "FText::FromString")
_NAMED_COMPONENTS: Final = {
    "CharacterMovementComponentName": "CharMoveComp",
    "MeshComponentName": "CharacterMesh0",
    "CapsuleComponentName": "CollisionCylinder",
}
"""The constants of `ACharacter`."""
ENGINE_CONSTANTS: Final = {
    "FVector::ZeroVector": "FVector{0,0,0}",
    "FVector::OneVector": "FVector{1,1,1}",
    "FVector2D::ZeroVector": "FVector2D{0,0}",
    "FRotator::ZeroRotator": "FRotator{0,0,0}",
} | {
    f"UCollisionProfile::{name}_ProfileName": f'"{name}"'
    for name in ("NoCollision", "BlockAll", "BlockAllDynamic", "PhysicsActor", "Pawn", "Vehicle")
}
Constants = Mapping[str, str | None]
"""The literal that each name stands for. None for a variable that hides any other meaning."""
CAST: Final = re.compile(r"Cast(?:Checked)?|\w+_cast")
_FINDER: Final = re.compile(r"ConstructorHelpers::F(Object|Class)Finder<")


def declared_name(node: Node | None) -> str:
    while node and node.type not in ("identifier", "field_identifier"):
        node = field(node, "declarator") or next(iter(node.named_children), None)
    return spelling(node)


def arguments_of(call: Node) -> list[Node]:
    found = field(call, "arguments")
    return found.named_children if found else []


def callee(function: Node | None) -> tuple[str, str]:
    """Return a function's name, and its last template argument."""
    name, _, rest = "".join(spelling(function).split()).partition("<")
    made = rest.removesuffix(">").rpartition(",")[2].removeprefix("class")
    return (name, made) if "::" not in rest else (f"{name}::{rest.rpartition('::')[2]}", "")


def component_named(arguments: list[Node], constants: Constants) -> str | None:
    literal = literal_text(arguments[0], constants) if len(arguments) == 1 else None
    return literals.stored_as("FString", literal or "")


def replaced_component(arguments: list[Node], constants: Constants) -> str | None:
    scope, _, constant = ",".join(map(spelling, arguments)).rpartition("::")
    if scope == "ACharacter" or (scope in ("Super", "") and "Mesh" not in constant):
        return _NAMED_COMPONENTS.get(constant) or component_named(arguments, constants)
    return component_named(arguments, constants)


def literal_text(node: Node, constants: Constants) -> str | None:
    """Return a literal's text. Only the property's type tells if a name is an enum's value."""
    while node.type == "call_expression" and len(arguments_of(node)) == 1:
        if spelling(field(node, "function")) not in _STRING_WRAPPERS:
            break
        node = arguments_of(node)[0]
    if (text := spelling(node)) in constants:
        return constants[text]
    kinds = ("number_literal", "string_literal", "true", "false", "null")
    if node.type in (*kinds, "identifier", "qualified_identifier"):
        return text
    given = node if node.type == "initializer_list" else None
    if node.type in ("call_expression", "compound_literal_expression"):
        given = child(node, "argument_list", "initializer_list")
    kind = spelling(field(node, "function") or field(node, "type"))
    return given and _struct_literal(kind, given.named_children, constants)


def _struct_literal(kind: str, given: list[Node], constants: Constants) -> str | None:
    numbers = [constants.get(text, text) or "" for text in map(spelling, given)]
    if len(numbers) == 1 and kind in ("FVector", "FVector2D"):
        numbers *= len(literals.STRUCTS[kind])
    elif len(numbers) == 3 and kind in ("FColor", "FLinearColor"):
        numbers.append("255" if kind == "FColor" else "1")
    text = f"{kind}{{{','.join(numbers)}}}"
    return text if kind in ("", *literals.STRUCTS) and literals.numbers_of(text) else None


def constants_of(kind: str, name: str, value: Node, constants: Constants) -> dict[str, str]:
    """Return the constants that a declaration makes known, if nothing changes it later."""
    given = value.named_children if value.type.endswith("_list") else [value]
    if len(given) == 1:
        literal = literal_text(given[0], constants)
    else:
        literal = _struct_literal(kind, given, constants)
    if finder := _FINDER.match(kind):
        path = literals.stored_as("FString", literal or "") or ""
        path = path.removesuffix("'").rpartition("'")[2]
        if "." not in path:
            path += f".{path.rpartition('/')[2]}{'_C' if finder[1] == 'Class' else ''}"
        return {f"{name}.{finder[1]}": literals.REFERENCE + path} if path.startswith("/") else {}
    if literal and (
        kind == "auto" or literal.startswith(f"{kind}{{") or literals.stored_as(kind, literal)
    ):
        return {name: literal}
    return {}


def pointed_at(node: Node) -> tuple[str, str]:
    """Return the pointer that an expression passes on, and the class of a cast that may fail."""
    tried = ""
    while node.type == "call_expression" and len(arguments_of(node)) == 1:
        function, target = callee(field(node, "function"))
        if not CAST.fullmatch(function):
            break
        tried = tried or (target if function in ("Cast", "dynamic_cast") else "")
        node = arguments_of(node)[0]
    text = spelling(node).removesuffix(".Get()")
    return text if re.fullmatch(r"(this->)?\w+(\(\))?", text) else "", tried
