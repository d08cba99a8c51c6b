"""The classes, structs, enums and constructors of one file."""

import re
from collections.abc import Iterator
from typing import Final

from tree_sitter import Node

from ueindex.classes.cpp import INITIALISING, LOADING
from ueindex.classes.cpp.constructors import FunctionReader
from ueindex.classes.cpp.effects import EffectRecorder
from ueindex.classes.cpp.expressions import ENGINE_CONSTANTS, Constants, constants_of, declared_name
from ueindex.classes.cpp.literals import whole_number
from ueindex.classes.cpp.model import (
    EVERYTHING,
    Class,
    Effect,
    Enum,
    FileFacts,
    Function,
    Property,
    class_name,
)
from ueindex.classes.cpp.text import Text, blank, child, field, parse, spelling
from ueindex.project.modules import without_dead_code

_HOOKS: Final = "|".join(INITIALISING + LOADING)
_TYPE: Final = re.compile(r"\bU(CLASS|INTERFACE|STRUCT|ENUM)\s*\(")
_PROPERTY: Final = re.compile(r"\bUPROPERTY\s*\(")
_DEFINITION: Final = re.compile(rf"\b([AUF]\w++)\s*::\s*(\1|{_HOOKS})\s*\(")
_HIDDEN_CODE: Final = (
    r"\b[A-Z][A-Z\d_]{{3,}}+\(\s*{0}\s*\)|\{{\s*\*?this\s*[,}}]"
    r"|\busing\s+(?!Super\b)\w+\s*=\s*{1}\s*;|\btypedef\s+{1}\s+(?!Super\b)\w"
)
"""In a class: a macro that may write its constructor, a member that is made from `this`, or
another name for its parent."""
_METHOD: Final = re.compile(r"\b([AUF]\w++)\s*::\s*(\w++)\s*\(")
_LOG: Final = re.compile(r"\bUE_C?LOG\s*\(")
_SEMICOLON: Final = re.compile(r"\s*;")
_ASSIGNED: Final = re.compile(r"\b(\w++)\s*=(?!=)")
_BODY: Final = re.compile(r"[\s\w]*\{")
_GETTER: Final = re.compile(
    r"(?:Get|Is|Has)[A-Z]\w*\s*\([^()]*\)\s*const\b(?:\s*\{\s*return\s+(\w+)\s*;\s*\})?"
)
_CONSTANT: Final = re.compile(
    r"^[ \t]*(?:(?:static|inline|const|constexpr)\s+)*?"
    r"(?:(?:const|constexpr)\s+(?!const)(\w+)|(FName))\s+([\w:]+)\s*[=({]",
    re.MULTILINE,
)
_CALL: Final = re.compile(r"(?<![\w~])(\w++)\s*\(")
_DECORATION: Final = re.compile(
    r"\b(?:\w+_API\b|(?:UE_DEPRECATED\w*|DEPRECATED|UMETA|alignas|\w+_ALIGN)\s*\()"
)
_MACRO: Final = re.compile(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b(?=\s+[A-Z]\w*\s*(?:final\b|[:{]))")
_DIRECTIVE: Final = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_BIT_WIDTH: Final = re.compile(r"(?<=\w)\s*:\s*1\b")
_CONFIG: Final = re.compile(r"[(,]\s*(Global)?Config\s*[,)]", re.IGNORECASE)
_CONFIG_NAME: Final = re.compile(r'[(,]\s*Config\s*=\s*"?(\w+)', re.IGNORECASE)
_CONSOLE_VARIABLE: Final = re.compile(r'\bConsoleVariable\s*=\s*"([^"]+)', re.IGNORECASE)
_REFERENCE: Final = re.compile(r"T(?:\w*(?:Object|Class)Ptr|SubclassOf|ScriptInterface)<")
_AS_BYTE: Final = re.compile(r"TEnumAsByte<(?:enum)?(\w+)(?:::\w+)?>")


def read_file(source: str) -> FileFacts:
    facts = FileFacts()
    if not _TYPE.search(source) and not _DEFINITION.search(source):
        return facts
    text = Text(source)
    if (live := without_dead_code(text.code)) != text.code:
        text = Text(source := live)
    for found, limit in _with_limits(_TYPE, text.bare, 0, len(source)):
        start = text.after_arguments(found.start(), limit)
        end = text.after_declaration(start, limit)
        if found[1] == "ENUM":
            facts.enums += _enum(_undecorated(text, start, end))
        else:
            specifiers = text.code[found.start() : start]
            for each in _class(text, start, end, is_struct=found[1] == "STRUCT"):
                each.config = (_CONFIG_NAME.findall(specifiers) or [""])[0]
                each.is_per_object_config = "perobjectconfig" in specifiers.lower()
                facts.classes.append(each)
    if _DEFINITION.search(text.bare):
        facts.functions += _definitions(text)
    return facts


def _definitions(text: Text) -> Iterator[Function]:
    """Yield the constructors and hooks that a file defines, and the helpers that they call."""
    size, constants = len(text.bare), _constants(text)
    heads: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for found, limit in _with_limits(_METHOD, text.bare, 0, size):
        heads.setdefault((found[1], found[2]), []).append((found.start(2), limit))
    pending = [(owner, name) for owner, name in heads if name in (owner, *INITIALISING, *LOADING)]
    left = size  # bodies overlap only where a brace is not closed, and then we give up
    for owner, name in pending:
        for start, limit in heads.pop((owner, name), ()):
            if left <= 0 or (name != owner and not _has_body(text, start, limit)):
                continue
            end = text.after_declaration(start, size)
            left -= end - start
            for function in _function(text, start, end, owner, name, constants):
                pending += [(owner, e.path) for e in function.effects or () if e.action == "call"]
                yield function


def _has_body(text: Text, start: int, limit: int) -> bool:
    """A call has no body, nor has a head with another `Class::Method(` in its parameters."""
    return bool(_BODY.match(text.bare, text.after_arguments(start, limit)))


def _constants(text: Text) -> Constants:
    """Find a file's top-level constants. A name is one unless the file assigns to it."""
    constants = dict(ENGINE_CONSTANTS)
    top = text.outermost(0, len(text.bare)) if _CONSTANT.search(text.bare) else ""
    assigned = {each[1]: each.start() for each in _ASSIGNED.finditer(text.bare)} if top else {}
    for found in _CONSTANT.finditer(top):
        owner, _, name = found[3].rpartition("::")
        end = text.after_declaration(found.start(3), len(top))
        code = f"auto {text.code[found.start(3) : end]};"
        value = field(child(parse(code), "declaration"), "declarator", "value")
        is_changed = found[2] and assigned.get(name, 0) >= end
        if value and not is_changed and not text.is_conditional(found.start(3)):
            for spelt in (found[3], name, f"ThisClass::{name}") if owner else (name,):
                constants |= constants_of(found[1] or found[2], spelt, value, constants)
    return constants


def _with_limits(
    pattern: re.Pattern[str], text: str, start: int, end: int
) -> Iterator[tuple[re.Match[str], int]]:
    """Yield each match and where the next starts, which bounds an unclosed bracket."""
    found = list(pattern.finditer(text, start, end))
    return zip(found, [*(each.start() for each in found[1:]), end], strict=False)


def _undecorated(text: Text, start: int, end: int) -> str:
    parts = []
    for found in _DECORATION.finditer(text.bare, start, end):
        if found.start() >= start:
            stop = text.after_arguments(found.start(), end) if "(" in found[0] else found.end()
            parts += [text.code[start : found.start()], blank(text.code[found.start() : stop])]
            start = stop
    return "".join([*parts, text.code[start:end]])


def _enum(code: str) -> Iterator[Enum]:
    node = child(parse(f"{_DIRECTIVE.sub('', code)};"), "enum_specifier", "namespace_definition")
    name = spelling(field(node, "name"))
    if node and node.type == "namespace_definition":
        node = child(field(node, "body"), "enum_specifier")
    if not name or not (body := field(node, "body")) or body.has_error:
        return
    values, zeros, is_sure = list[str](), list[str](), "#" not in code
    number: int | None = -1
    for each in body.named_children:
        values.append(spelling(field(each, "name")))
        if given := field(each, "value"):
            number = whole_number(spelling(given))
        elif number is not None:
            number += 1
        is_sure &= number is not None or bool(zeros)
        zeros += values[-1:] if number == 0 else []
    yield Enum(name, values, zeros[0] if zeros and is_sure else None)


def _class(text: Text, start: int, end: int, *, is_struct: bool) -> Iterator[Class]:
    if (brace := text.bare.find("{", start, end)) < 0:
        return
    head = _undecorated(text, start, brace + 1)
    head = _MACRO.sub("", _DIRECTIVE.sub("", head))
    node = child(parse(head + "};"), "class_specifier", "struct_specifier")
    if not (name := field(node, "name")):
        return
    spelt, line = (
        spelling(name),
        text.line(start + max(0, text.bare[start:brace].find(spelling(name)))),
    )
    base = child(child(node, "base_class_clause"), "type_identifier", "qualified_identifier")
    is_sure = "#" not in text.bare[start:brace]
    parent = class_name(spelling(base).rpartition("::")[2]) if is_sure else ""
    found = Class(class_name(spelt), parent, line, is_struct, [], [], [], [])
    members = text.outermost(brace + 1, end)
    if members.count("}") != members.count("{") + 1:
        found.initialisers.append(Effect("change", EVERYTHING, "cannot be parsed", "", line))
    hidden_code = _HIDDEN_CODE.format(re.escape(spelt), re.escape(spelling(base) or spelt))
    for hidden in re.finditer(hidden_code, text.bare[brace:end]):
        if members[hidden.start() - 1].strip():
            why, at = "has a macro or an alias, or hands on this", text.line(brace + hidden.start())
            found.initialisers.append(Effect("change", EVERYTHING, why, "", at))
    for macro, limit in _with_limits(_PROPERTY, text.bare, brace, end):
        _add_properties(found, text, macro.start(), limit)
    done = 0
    for call in _CALL.finditer(members):
        at = brace + 1 + call.start()
        if getter := _GETTER.match(text.bare, at, end):
            found.getters[call[1]] = "" if call[1] in found.getters else getter[1] or ""
        else:
            found.methods.append(call[1])
        if call[1] in ("GENERATED_UCLASS_BODY", "GENERATED_UINTERFACE_BODY"):
            found.functions.append(Function(found.name, "", text.line(at), None))
        elif at >= done and re.fullmatch(f"{re.escape(spelt)}|{_HOOKS}", call[1]):
            done = text.after_declaration(at, end)
            found.functions += _function(text, at, done, spelt, call[1], ENGINE_CONSTANTS)
    yield found


def _add_properties(owner: Class, text: Text, macro: int, limit: int) -> None:
    start = text.after_arguments(macro, limit)
    code = _undecorated(text, start, text.after_declaration(start, limit))
    config = _CONFIG.search(text.bare, macro, start)
    variable = _CONSOLE_VARIABLE.search(text.code, macro, start)
    # The parser knows no bit-field with an initialiser.
    head, equals, value = code.partition("=")
    head, bits = _BIT_WIDTH.subn(lambda found: blank(found[0]), head)
    root = parse(f"struct S {{{head}{equals}{value};}};")
    node = child(field(child(root, "struct_specifier"), "body"), "field_declaration")
    recorder = EffectRecorder(text.line(start), ENGINE_CONSTANTS)
    if not node:
        return
    spelt = "".join(spelling(field(node, "type")).split())
    declared = _type(spelt)
    name = ""
    for n, part in enumerate(node.children):
        role = node.field_name_for_child(n)
        if role == "declarator" and (name := declared_name(part)):
            kind = {"pointer_declarator": "*", "field_identifier": declared}.get(part.type, "")
            kind = "bool" if bits else kind
            found = Property(name, kind, recorder.line(part), bool(config))
            if config and not spelt.startswith(("TSet<", "TMap<")):
                found.config_key = variable[1] if variable else name.removesuffix("_DEPRECATED")
                found.is_global_config = bool(config[1])
            owner.properties.append(found)
            if root.has_error:
                recorder.add("change", name, "cannot be parsed", part)
        elif role == "default_value" and not root.has_error:
            recorder.initialise(name, part)
    owner.initialisers += recorder.finish()


def _type(spelt: str) -> str:
    if _REFERENCE.match(spelt) or spelt in ("FSoftObjectPath", "FSoftClassPath"):
        return "*"
    if spelt.startswith(("TArray<", "TSet<", "TMap<")):
        return "[]"
    return found[1] if (found := _AS_BYTE.fullmatch(spelt)) else re.sub("^(enum|struct)", "", spelt)


def _function(
    text: Text, start: int, end: int, owner: str, name: str, constants: Constants
) -> Iterator[Function]:
    """Read a function from its name on. Only a constructor that the engine would call counts."""
    line, is_hook = text.line(start), name != owner
    code = text.code[start:end]
    for log in reversed(list(_LOG.finditer(text.bare, start, end))):  # it needs no semicolon
        if not _SEMICOLON.match(text.bare, stop := text.after_arguments(log.start(), end)):
            code = f"{code[: stop - start]};{code[stop - start :]}"
    after = text.after_arguments(start, end)
    parameters = text.bare[start:after].partition("(")[2][:-1]
    # One whose parameters all have defaults is the default constructor too.
    is_default = re.fullmatch(r"\s*(void\s*)?|[^,]*=.*", parameters, re.DOTALL)
    if (
        not is_hook
        and not is_default
        and ("FObjectInitializer" not in parameters or "," in parameters)
    ):
        return
    function = Function(class_name(owner), name if is_hook else "", line, None)
    if re.fullmatch(r"[\s\w]*;", text.bare[after:end]):
        yield function
        return
    root = parse(f"struct {owner} {{{'void ' * is_hook}{code}}};")
    node: Node | None = child(field(child(root, "struct_specifier"), "body"), "function_definition")
    if text.is_conditional(start) and not is_hook:
        function.effects = [Effect("change", EVERYTHING, "is under an #if", "", line)]
    elif root.has_error or not node:
        function.effects = [Effect("change", EVERYTHING, "cannot be parsed", "", line)]
    else:
        function.effects = FunctionReader(line, constants).effects_of(node, owner, function.name)
    yield function
