"""An operator node, such as `*`, converts each input to the type that its function takes."""

import re
from typing import Final

from ueindex.interpreter.library import FUNCTIONS, Function
from ueindex.interpreter.steps import Frame, Term
from ueindex.interpreter.types import NUMBERS, Type
from ueindex.interpreter.values import NotKnown, Unknown, Value, unknown_in

_NAMES: Final = "byte|int64|int|float|double|bool|vector2d|vector|rotator|linearcolor"
_OPERANDS: Final = re.compile(rf"[a-z]+_({_NAMES})({_NAMES})")
_REAL: Final = ("single", "double", "float")


def operands(function: str, terms: list[Term]) -> list[Term]:
    """`function` is named like `Multiply_VectorFloat`. Pins past the second are like that one."""
    if not (found := _OPERANDS.fullmatch(function.lower())):
        return terms
    return [_converted(term, found[min(n, 1) + 1]) for n, term in enumerate(terms)]


def _conversion(source: Type, target: str) -> Function | None:
    """Return None if the value is taken as it is."""
    name = "double" if source.kind in _REAL else source.name.lower()
    name = re.sub("^vector(3[fd]|_netquantize.*)$", "vector", name)
    if source.kind in ("enum", "wildcard") or name == ("double" if target in _REAL else target):
        return None
    if name == "double" and target in ("int", "int64"):
        return FUNCTIONS["ftrunc" if target == "int" else "ftrunc64"]
    if (source.kind in NUMBERS or name == "bool") and (name != "double" or target != "byte"):
        if target in NUMBERS or target in _REAL:
            return NUMBERS.get(target, NUMBERS["double"])
        if target in ("vector", "vector2d"):  # the functions use a number for each component
            return None

    def refuse(_: Value) -> Value:
        raise NotKnown(f"An operator's conversion from {source.name} to {target} is not run.")

    return FUNCTIONS.get(f"conv_{name}to{target}", refuse)


def _converted(term: Term, target: str) -> Term:
    if not (convert := _conversion(term.type, target)):
        return term

    def get(frame: Frame) -> Value:
        if type(value := term.get(frame)) is Unknown:
            return value
        try:
            return convert(value)
        except NotKnown as reason:
            return Unknown(str(reason))
        except (TypeError, ValueError, ArithmeticError):
            unknown = unknown_in(value)
            return Unknown("An operator is given no finite number.") if unknown is None else unknown

    return term._replace(get=get)
