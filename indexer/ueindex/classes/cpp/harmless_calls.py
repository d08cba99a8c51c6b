"""The calls that are known to change no property. Any other call may change what it reaches."""

import re
from typing import Final

from tree_sitter import Node

from ueindex.classes.cpp.expressions import (
    callee,
)
from ueindex.classes.cpp.text import field

READING_FUNCTION: Final = re.compile(
    r"""TEXT|INVTEXT|(?:NS)?LOCTEXT|UE_C?LOG(?:FMT)?|(?:check|ensure|verify)(?:Always|f?Slow)?(?:Msg)?f?
        |(?:Static)?Load(?:Class|Object)|Get\w*NameSafe|IsValid|\w+::StaticClass|(?:FText|FGameplayTag)::\w+
        |FMath::(?:Abs|Sign|M(?:in|ax)3?|Clamp|Lerp|Sq(?:uare|rt)|Pow|Exp2?|Log\w+|A?(?:[Ss]in|[Cc]os|[Tt]an)
                  |(?:Degrees|Radians|Floor|Ceil|Round|Trunc)To\w+|F?Rand\w*|Is[A-Z]\w*)
        |F(?:Name|String|Vector\w*|Rotator|Quat|Transform|(?:Linear)?Color|Int\w+|Soft\w+Path)
        |F(?:Key|Guid|Margin|PrimaryAsset\w+|WalkableSlopeOverride)|float|double|u?int\d*
        |StaticClass\(\)->FindPropertyByName\(.*\)->\w+""",
    re.VERBOSE,
)
READING_METHOD: Final = re.compile(r"(?:To|Is|Has)[A-Z]\w*|Num|Len|Contains|Equals|Succeeded")
"""The methods of a struct, a string or a container that leave it as it is."""
_BOUND: Final = r"(?:Dynamic|UObject|UFunction|Raw|SP|Static|(?:Weak)?Lambda)"
BINDS_DELEGATE: Final = re.compile(rf"(?:Add|AddUnique|Bind|Remove){_BOUND}")
MAKES_DELEGATE: Final = re.compile(rf"[\w:]+::Create{_BOUND}\(")
_PASSES_ON: Final = (
    *("conditional_expression", "parenthesized_expression", "cast_expression"),
    *("initializer_list", "assignment_expression"),
)


def may_be_member(argument: Node) -> bool:
    """Tell whether an expression could give a member or a component, and not just a new value."""
    if argument.type == "call_expression":
        return not READING_FUNCTION.fullmatch(callee(field(argument, "function"))[0])
    return argument.type in _PASSES_ON
