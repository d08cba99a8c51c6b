"""Turns C++ expressions into their effects on an object's properties.

Only an assignment of a literal or a call of a setter that always runs is followed. Of all else we
note what it could change, erring on the side of too much.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Final

from tree_sitter import Node

from ueindex.classes import engine
from ueindex.classes.cpp.expressions import (
    CAST,
    Constants,
    arguments_of,
    callee,
    component_named,
    constants_of,
    declared_name,
    literal_text,
    pointed_at,
)
from ueindex.classes.cpp.harmless_calls import (
    BINDS_DELEGATE,
    MAKES_DELEGATE,
    READING_FUNCTION,
    READING_METHOD,
    may_be_member,
)
from ueindex.classes.cpp.model import ANY_POINTER, EVERYTHING, LOCAL, Action, Effect, class_name
from ueindex.classes.cpp.text import child, field, spelling

_MAKERS: Final = re.compile(r"Create(?:Optional|EditorOnly)?DefaultSubobject")
_PARTS: Final = {"GetNavAgentPropertiesRef": "NavAgentProps"}
_MACRO: Final = re.compile(r"[A-Z][A-Z\d_]{2,}\b")
_CONDITION: Final = "sets it under a condition"
DEEPEST: Final = 100
_SKIPPED: Final = ("template_argument_list", "type_descriptor", "string_literal")


class EffectRecorder:
    """Records what expressions and declarations do, whether or not they are certain to run."""

    def __init__(self, first_line: int, constants: Constants) -> None:
        self._first_line, self._constants = first_line, dict(constants)
        self._effects: list[Effect] = []
        self._lasting: list[Effect] = []
        """An alias or a lambda could have these effects at any later point."""
        self._locals: dict[str, bool] = {}
        """Each local maps to whether it may point to a member or a component."""
        self._declared: list[str] = []
        self._initializer = ""
        self._hook = ""
        self._guard = ""
        """This pointer is all that the enclosing `if` tests."""
        self._is_certain, self._may_have_left, self._depth = True, False, 0

    def line(self, node: Node) -> int:
        return self._first_line + node.start_point.row

    def add(self, action: Action, path: str, text: str, at: Node, through: str = "") -> None:
        self._effects.append(Effect(action, path, text, through, self.line(at)))

    def finish(self) -> list[Effect]:
        return [*self._effects, *self._lasting]

    def initialise(self, member: str, value: Node) -> None:
        """Record a member's initialiser, in the class or before the constructor's body."""
        if value.type in ("argument_list", "initializer_list") and value.named_child_count == 1:
            value = value.named_children[0]
        if value.type in ("argument_list", "initializer_list") and not value.named_child_count:
            self.add("set", member, "{}", value)
        else:
            self._assign(member, value)

    def _runs(self, through: str) -> bool:
        """Tell whether this code runs wherever there is such a pointer."""
        return not self._may_have_left and (self._is_certain or "" != through == self._guard)

    def _assign(self, path: str, value: Node, through: str = "") -> None:
        if not through and self._make(value, path):
            return
        if (literal := literal_text(value, self._constants)) and self._runs(through):
            self.add("set", path, literal, value, through)
        elif literal:
            how = f"sets it in {self._hook}" if self._hook else _CONDITION
            self.add("change", path, how, value, through)
        else:
            if not MAKES_DELEGATE.match(spelling(value)):
                self._scan(value)
            how = f"in {self._hook}" if self._hook else "to something that is no literal"
            self.add("change", path, f"sets it {how}", value, through)
        if self._is_certain and not through:
            self._point(path, value)

    def _point(self, pointer: str, value: Node) -> None:
        source, tried = pointed_at(value)
        if source and value.type not in ("number_literal", "true", "false", "null"):
            self.add("point", class_name(tried), self._named(source), value, pointer)

    def _make(self, value: Node, pointer: str) -> bool:
        function = field(value, "function")
        on_initializer = spelling(field(function, "argument")) in (self._initializer or "?", "this")
        name, made = callee(field(function, "field") if on_initializer else function)
        if value.type != "call_expression" or not _MAKERS.fullmatch(name):
            return False
        component = component_named(
            [a for a in arguments_of(value) if a.type != "this"][:1], self._constants
        )
        if component and made and self._is_certain:
            self.add("make", component, class_name(made), value, pointer)
        elif pointer:
            self.add("make", "", "", value, pointer)
        return True

    @contextmanager
    def _scope(self, node: Node) -> Iterator[None]:
        known, constants, count = dict(self._locals), dict(self._constants), len(self._declared)
        yield
        for name in self._declared[count:]:
            self.add("make", "", "", node, LOCAL + name)
        self._locals, self._constants, self._declared = known, constants, self._declared[:count]

    def _scan(self, node: Node) -> None:
        """Note what any piece of code could do. Nothing in it is taken to run for certain."""
        if self._depth > DEEPEST:
            self.add("change", EVERYTHING, "is nested too deeply", node)
            return
        was_certain, guard = self._is_certain, self._guard
        self._is_certain, self._guard = False, ""
        self._depth += 1
        is_block = node.type.endswith(("_statement", "_loop"))
        with self._scope(node) if is_block else nullcontext():
            self._note(node, node.type)
        self._depth -= 1
        self._may_have_left |= node.type == "return_statement"
        self._is_certain, self._guard = was_certain and not self._may_have_left, guard

    def _note(self, node: Node, kind: str) -> None:
        if kind == "assignment_expression":
            self._assignment(node)
        elif kind == "update_expression":
            self._change(field(node, "argument") or node, "changes it")
        elif kind == "call_expression":
            self._call(node)
        elif kind == "declaration":
            self._declaration(node)
        elif kind == "this":
            self._lasting.append(Effect("change", EVERYTHING, "hands on this", "", self.line(node)))
        elif kind in ("lambda_expression", "goto_statement", "preproc_call", "preproc_include") or (
            kind == "expression_statement" and child(node, "identifier")
        ):
            how = "has a lambda, a jump or a macro"
            self._lasting.append(Effect("change", EVERYTHING, how, "", self.line(node)))
        elif kind == "pointer_expression" and spelling(field(node, "operator")) == "&":
            self._alias(node.named_children[0])
        elif kind in ("new_expression", "compound_literal_expression"):
            given = child(node, "argument_list", "initializer_list")
            self._pass(given.named_children if given else [], "helper")
        elif kind == "field_expression" and spelling(field(node, "argument")) == "this":
            pass
        elif kind not in _SKIPPED:
            if kind == "for_range_loop" and (items := field(node, "right")):
                if not child(node, "type_qualifier"):
                    self._alias(items)
                self._declare(declared_name(field(node, "declarator")), node, is_pointer=True)
            elif self._hook and spelling(field(node, "operator")) == "<<":  # reads from an archive
                self._change(field(node, "right") or node, f"reads it in {self._hook}")
            for each in node.named_children:
                self._scan(each)

    def _assignment(self, node: Node) -> None:
        left, right = field(node, "left") or node, field(node, "right") or node
        is_plain = spelling(field(node, "operator")) == "="
        if is_plain and right.type == "assignment_expression" and self._depth < DEEPEST:
            self._depth += 1
            self._assignment(right)
            self._depth -= 1
            right = field(right, "left") or right
        through, path, is_whole = self._place(left)
        is_local = path.partition(".")[0] in self._locals and not spelling(left).startswith("this")
        if is_whole and is_plain and (through or not is_local):
            self._assign(path, right, through)
        else:
            self._scan(right)
            self._change(left, "sets it through a pointer" if through else "changes it")

    def _declare(self, name: str, node: Node, *, is_pointer: bool) -> None:
        self._locals[name], self._constants[name] = is_pointer, None
        self._declared.append(name)
        self.add("make", "", "", node, LOCAL + name)

    def _declaration(self, node: Node) -> None:
        kind = spelling(field(node, "type"))
        is_finder = kind.startswith("ConstructorHelpers::")
        # With no semicolon, a macro and the statement below it read like a declaration.
        is_alone_on_line = re.match(r"\w+[ \t\r]*\n", spelling(node))
        if _MACRO.match(kind) or is_alone_on_line:
            self._lasting.append(Effect("change", EVERYTHING, "has a macro", "", self.line(node)))
        for declarator in node.children_by_field_name("declarator"):
            name = declared_name(declarator)
            value = field(declarator, "value") or field(node, "value")
            head = spelling(node)[: (value or declarator).start_byte - node.start_byte]
            head += "" if value else spelling(declarator)
            is_const = bool(re.search(r"\bconst(expr)?\b", head))
            self._declare(name, node, is_pointer=bool(re.search(r"\*|\bauto\b|Ptr<", head)))
            if value and (is_finder or (is_const and "&" not in head)):
                self._constants |= constants_of(kind, name, value, self._constants)
            if "&" in head and (value is None or value.type.endswith("_list")):
                how = "takes a reference"
                self._lasting.append(Effect("change", EVERYTHING, how, "", self.line(node)))
            elif value is None:
                # `FHelper Helper(Member);` reads like the declaration of a function.
                for word in re.findall(r"\w+", spelling(field(declarator, "parameters"))):
                    self.add("pass", word, "helper", node)
            elif "&" in head:
                self._scan(value) if is_const else self._alias(value)
            elif value.type.endswith("_list") and not is_finder and not self._locals[name]:
                self._pass(value.named_children, "helper")
            else:
                if value.type.endswith("_list") and value.named_child_count == 1:
                    value = value.named_children[0]
                if not self._make(value, LOCAL + name):
                    self._scan(value)
                    self._point(LOCAL + name, value)

    def _place(self, node: Node, depth: int = 0) -> tuple[str, str, bool]:
        """Return the pointer that leads to a node, its path, and whether that path is whole."""
        inner = field(node, "argument")
        if node.type == "identifier":
            return "", spelling(node), True
        if depth < DEEPEST and node.type == "parenthesized_expression":
            return self._place(node.named_children[0], depth + 1)
        if depth < DEEPEST and node.type == "subscript_expression" and inner:
            self._scan(field(node, "indices") or inner)
            return *self._place(inner, depth + 1)[:2], False
        if node.type == "qualified_identifier":
            return "", spelling(node).rpartition("::")[2], False
        if depth < DEEPEST and node.type == "field_expression" and inner:
            name = callee(field(node, "field"))[0]
            if inner.type == "this":
                return "", name, True
            if spelling(field(node, "operator")) == "->":
                return self._pointer(inner), name, True
            through, path, is_whole = self._place(inner, depth + 1)
            return through, f"{path}.{name}" if is_whole else path, is_whole
        # What a component's method returns is part of that component. Else it may be anything.
        if spelling(field(node, "function", "operator")) == "->":
            self._scan(node)
            part = _PARTS.get(spelling(field(node, "function", "field")), EVERYTHING)
            return self._pointer(field(node, "function", "argument") or node), part, bool(part)
        if part := _PARTS.get(spelling(field(node, "function")), ""):
            return "", part, True
        self._scan(node)
        return "", EVERYTHING, False

    def _pointer(self, node: Node) -> str:
        """Return a member or a local, a getter with its `()`, or `ANY_POINTER`."""
        self._scan(node)
        source, _ = pointed_at(node)
        return self._named(source) if source and source != "this" else ANY_POINTER

    def _named(self, pointer: str) -> str:
        return LOCAL + pointer if pointer in self._locals else pointer.removeprefix("this->")

    def _change(self, node: Node, how: str) -> None:
        through, path, _ = self._place(node)
        root = path.partition(".")[0]
        if through or root not in self._locals or spelling(node).startswith("this"):
            self.add("change", path, how, node, through)
        elif self._locals[root]:  # now another pointer, or a reference to some component
            self.add("make", "", "", node, LOCAL + root)
            if root != path:
                self.add("change", path.partition(".")[2], how, node, ANY_POINTER)

    def _alias(self, node: Node) -> None:
        count = len(self._effects)
        self._change(node, "takes a reference to it")
        self._lasting += self._effects[count:]

    def _call(self, node: Node) -> None:
        function, arguments = field(node, "function") or node, arguments_of(node)
        name = callee(function)[0]
        if self._make(node, "") or (self._hook and name.endswith(f"::{self._hook}")):
            return
        if MAKES_DELEGATE.match(f"{name}("):  # whoever gets it may call it at once
            self.add("change", EVERYTHING, "hands on a delegate", node)
            return
        if READING_FUNCTION.fullmatch(name) or CAST.fullmatch(name):
            for argument in arguments:
                if argument.type != "this" or not name.endswith("NameSafe"):
                    self._scan(argument)
            return
        target = field(function, "argument") if function.type == "field_expression" else None
        scope, _, method = callee(field(function, "field") or function)[0].rpartition("::")
        if not target or target.type == "this":
            self._method(node, method, scope, "")
        elif spelling(field(function, "operator")) == "->":
            self._method(node, method, scope, self._pointer(target))
        elif spelling(target) == self._initializer or method.startswith(("Broadcast", "Execute")):
            self.add("change", EVERYTHING, f"calls {method}", node)
        elif BINDS_DELEGATE.fullmatch(method) or (
            method == "Add" and arguments and MAKES_DELEGATE.match(spelling(arguments[0]))
        ):
            self._scan(target)  # what is bound runs later, if ever
        elif engine.changes(f"{spelling(field(target, 'field') or target)}.{method}"):
            through, path, _ = self._place(target)
            self._method(node, f"{path}.{method}", "", through)
        else:
            if READING_METHOD.fullmatch(method):
                self._scan(target)
            else:
                self._change(target, f"calls {method} on it")
            self._pass(arguments, "method")

    def _method(self, node: Node, method: str, scope: str, through: str) -> None:
        arguments = arguments_of(node)
        is_setter = engine.changes(method) is not None and scope in ("", "Super")
        given = (literal_text(each, self._constants) or "" for each in arguments)
        known = tuple(given) if is_setter and self._runs(through) else ()
        self._effects.append(Effect("call", method, scope, through, self.line(node), known))
        self._pass(arguments, "reader" if is_setter else "method" if through else "helper")

    def _pass(self, arguments: list[Node], to: str) -> None:
        for argument in arguments:
            text = spelling(argument)
            if text == self._initializer:
                self.add("change", EVERYTHING, "hands on its initializer", argument)
            elif to == "reader" or self._locals.get(text) is False:
                self._scan(argument)
            elif text in self._locals:
                self.add("pass", LOCAL + text, to, argument)
            elif argument.type == "identifier" or text.startswith("this->"):
                self.add("pass", re.split(r"\W", text.removeprefix("this->"))[0], to, argument)
            elif argument.type in ("field_expression", "subscript_expression"):
                self._change(argument, "hands it to a function")
                if to == "helper" and self._locals.get(re.split(r"\W", text)[0]) is not False:
                    self.add("pass", ANY_POINTER, to, argument)
            elif argument.type == "call_expression" and re.fullmatch(r"Get\w+\(\)", text):
                self.add("pass", self._pointer(argument), to, argument)
            elif may_be_member(argument):
                self._scan(argument)
                self.add("pass", ANY_POINTER, to, argument)
                for word in re.findall(r"\b[A-Za-z]\w*", text):
                    self.add("pass", word, to, argument)
            elif argument.type == "pointer_expression":
                self._scan(argument)
                self.add("pass", re.sub(r"^[&*\s]+", "", text), to, argument)
            else:
                self._scan(argument)
