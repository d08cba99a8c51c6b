"""Turns a constructor's syntax tree into its effects.

Only an assignment of a literal that always runs is followed. Of all else we note what it could
change, erring on the side of too much.
"""

import re
from typing import Final

from tree_sitter import Node

from ueindex.classes.cpp.expressions import (
    arguments_of,
    callee,
    component_named,
    declared_name,
    literal_text,
    struct_literal,
)
from ueindex.classes.cpp.model import ANY_POINTER, EVERYTHING, LOCAL, Action, Effect, class_name
from ueindex.classes.cpp.text import child, field, spelling

_MAKERS: Final = re.compile(r"Create(?:Optional|EditorOnly)?DefaultSubobject")
_READS_ONLY: Final = re.compile(
    r"""TEXT|INVTEXT|(?:NS)?LOCTEXT|UE_LOG|(?:check|ensure|verify)(?:f|Msgf|Always|Slow)?
        |IsValid|\w+::StaticClass|(?:FMath|FText|FGameplayTag)::\w+
        |F(?:Name|String|Vector\w*|Rotator|Quat|Transform|(?:Linear)?Color|Int\w+|Soft\w+Path)
        |float|double|u?int\d*""",
    re.VERBOSE,
)
_CAST: Final = re.compile(r"Cast(?:Checked)?|\w+_cast")
_PASSES_ON: Final = (
    *("conditional_expression", "parenthesized_expression", "cast_expression"),
    *("initializer_list", "assignment_expression"),
)
_CONDITION: Final = "sets it under a condition"
_DEEPEST: Final = 100
_SKIPPED: Final = ("template_argument_list", "type_descriptor", "string_literal")


class Follower:
    def __init__(self, first_line: int) -> None:
        self._first_line = first_line
        self._effects: list[Effect] = []
        self._lasting: list[Effect] = []
        """What an alias or a lambda could do at any later point."""
        self._locals: dict[str, bool] = {}
        """Whether each may point to something of ours."""
        self._initializer = ""
        self._hook = ""
        self._is_certain, self._may_have_left, self._depth = True, False, 0

    def line(self, node: Node) -> int:
        return self._first_line + node.start_point.row

    def add(self, action: Action, path: str, text: str, at: Node, through: str = "") -> None:
        self._effects.append(Effect(action, path, text, through, self.line(at)))

    def finish(self) -> list[Effect]:
        return [*self._effects, *self._lasting]

    def follow(self, function: Node, owner: str, hook: str) -> list[Effect]:
        self._hook, self._is_certain = hook, not hook
        parameters = field(function, "declarator", "parameters")
        for parameter in parameters.named_children if parameters else ():
            name = declared_name(field(parameter, "declarator"))
            self._locals[name] = False
            if "FObjectInitializer" in spelling(parameter):
                self._initializer = name
        members = child(function, "field_initializer_list")
        for member in members.named_children if members else ():
            name, given = spelling(member.named_children[0]), member.named_children[-1]
            if name in (owner, "ThisClass"):
                self.add("change", EVERYTHING, "calls another constructor", member)
            elif self._initializer and self._initializer in spelling(given):
                self._pass_to_parent(name, given)
            elif owner.startswith("F") and re.fullmatch(r"Super|F[A-Z]\w+", name):
                self.add("change", EVERYTHING, "calls another constructor", member)
            elif name == "Super":
                self._pass_to_parent(name, given)
            else:
                self.initialise(name, given)
        if body := field(function, "body"):
            for statement in body.named_children:
                self._statement(statement)
        elif not child(function, "default_method_clause"):
            self.add("change", EVERYTHING, "cannot be parsed", function)
        return self.finish()

    def _pass_to_parent(self, name: str, given: Node) -> None:
        """`Super(ObjectInitializer.SetDefaultSubobjectClass<UMine>(Name))` and the like."""
        node: Node | None = given.named_children[0] if given.named_child_count == 1 else None
        while node and node.type == "call_expression" and field(node, "function", "argument"):
            method, made = callee(field(node, "function", "field"))
            component = component_named(arguments_of(node), of_character=True)
            if method not in ("SetDefaultSubobjectClass", "DoNotCreateDefaultSubobject"):
                self.initialise(name, given)
                return
            if component and made:
                self.add("replace", component, class_name(made), node)
            elif component:
                self.add("replace", component, "", node)
            else:
                self.add("change", EVERYTHING, "replaces a component", node, ANY_POINTER)
            node = field(node, "function", "argument")
        if given.named_child_count and spelling(node) != self._initializer:
            self.add("change", EVERYTHING, "gives its parent other arguments", given)

    def initialise(self, member: str, value: Node) -> None:
        """A member's initialiser, in the class or before the constructor's body."""
        if value.type in ("argument_list", "initializer_list") and value.named_child_count == 1:
            value = value.named_children[0]
        if value.type in ("argument_list", "initializer_list") and not value.named_child_count:
            self.add("set", member, "{}", value)
        else:
            self._assign(member, value)

    def _assign(self, path: str, value: Node) -> None:
        if self._make(value, path):
            return
        members = struct_literal(value) or {"": literal_text(value)}
        if self._locals.keys() & members.values() or not all(members.values()):
            self._scan(value)
            self.add("change", path, "sets it to something that is no literal", value)
        elif not self._is_certain:
            self.add(
                "change", path, f"sets it in {self._hook}" if self._hook else _CONDITION, value
            )
        else:
            for member, text in members.items():
                self.add("set", f"{path}.{member}".rstrip("."), text or "", value)

    def _make(self, value: Node, pointer: str) -> bool:
        function = field(value, "function")
        on_initializer = spelling(field(function, "argument")) in (self._initializer or "?", "this")
        name, made = callee(field(function, "field") if on_initializer else function)
        if value.type != "call_expression" or not _MAKERS.fullmatch(name):
            return False
        component = component_named([a for a in arguments_of(value) if a.type != "this"][:1])
        if component and made and self._is_certain:
            self.add("make", component, class_name(made), value, pointer)
        elif pointer:
            self.add("make", "", "", value, pointer)
        return True

    def _statement(self, node: Node) -> None:
        inner = node.named_children[0] if node.named_child_count == 1 else None
        if node.type == "expression_statement" and inner and inner.type == "assignment_expression":
            self._assignment(inner)
        elif node.type == "declaration":
            self._declaration(node)
        else:
            self._scan(node)

    def _scan(self, node: Node) -> None:
        """Note what any piece of code could do. Nothing in it is taken to run for certain."""
        if self._depth > _DEEPEST:
            self.add("change", EVERYTHING, "is nested too deeply", node)
            return
        was_certain, self._is_certain = self._is_certain, False
        known, kind = dict(self._locals), node.type
        self._depth += 1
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
                self._alias(items)
            for each in node.named_children:
                self._scan(each)
        self._depth -= 1
        if kind.endswith("_statement") and kind != "expression_statement":
            self._locals = known
        self._may_have_left |= kind == "return_statement"
        self._is_certain = was_certain and not self._may_have_left

    def _assignment(self, node: Node) -> None:
        left, right = field(node, "left") or node, field(node, "right") or node
        through, path, is_whole = self._place(left)
        is_local = path.partition(".")[0] in self._locals and not spelling(left).startswith("this")
        if not through and is_whole and not is_local and spelling(field(node, "operator")) == "=":
            self._assign(path, right)
        else:
            self._scan(right)
            self._change(left, "sets it through a pointer" if through else "changes it")

    def _declaration(self, node: Node) -> None:
        is_finder = spelling(field(node, "type")).startswith("ConstructorHelpers::")
        for declarator in node.children_by_field_name("declarator"):
            name, value = declared_name(declarator), field(declarator, "value")
            head = spelling(node)[: (value or declarator).start_byte - node.start_byte]
            head += "" if value else spelling(declarator)
            self._locals[name] = bool(re.search(r"\*|\bauto\b|Ptr<", head))
            if "&" in head and (value is None or value.type.endswith("_list")):
                how = "takes a reference"
                self._lasting.append(Effect("change", EVERYTHING, how, "", self.line(node)))
            elif value is None:
                # `FHelper Helper(Member);` reads like the declaration of a function.
                for word in re.findall(r"\w+", spelling(field(declarator, "parameters"))):
                    self.add("pass", word, "helper", node)
            elif value.type in ("argument_list", "initializer_list") and not is_finder:
                self._pass(value.named_children, "helper")
            elif not self._make(value, LOCAL + name):
                self._alias(value) if "&" in head else self._scan(value)
                self.add("make", "", "", node, LOCAL + name)

    def _place(self, node: Node, depth: int = 0) -> tuple[str, str, bool]:
        """The pointer that leads there if any, the path, and whether it is all of that path."""
        inner = field(node, "argument")
        if node.type == "identifier":
            return "", spelling(node), True
        if depth < _DEEPEST and node.type == "parenthesized_expression":
            return self._place(node.named_children[0], depth + 1)
        if depth < _DEEPEST and node.type == "subscript_expression" and inner:
            self._scan(field(node, "indices") or inner)
            return *self._place(inner, depth + 1)[:2], False
        if node.type == "qualified_identifier":
            return "", spelling(node).rpartition("::")[2], False
        if depth < _DEEPEST and node.type == "field_expression" and inner:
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
            return self._pointer(field(node, "function", "argument") or node), EVERYTHING, False
        self._scan(node)
        return "", EVERYTHING, False

    def _pointer(self, node: Node) -> str:
        """A member or a local, a getter with its `()`, or `ANY_POINTER`."""
        self._scan(node)
        if spelling(node) in self._locals:
            return LOCAL + spelling(node)
        text = spelling(node).removeprefix("this->")
        return text if re.fullmatch(r"\w+(\(\))?", text) else ANY_POINTER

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
        if self._make(node, "") or (self._hook and name == f"Super::{self._hook}"):
            return
        if _READS_ONLY.fullmatch(name) or _CAST.fullmatch(name):
            for argument in arguments:
                self._scan(argument)
            return
        target = field(function, "argument") if function.type == "field_expression" else None
        if not target or target.type == "this":
            scope, _, method = callee(field(function, "field") or function)[0].rpartition("::")
            self.add("call", method, scope, node)
            self._pass(arguments, "reader" if method == "SetRootComponent" else "helper")
            return
        method = callee(field(function, "field"))[0]
        if spelling(field(function, "operator")) == "->":
            self.add("call", method, "", node, self._pointer(target))
        elif spelling(target) == self._initializer:
            self.add("change", EVERYTHING, f"calls {method}", node)
        else:
            self._change(target, f"calls {method} on it")
        if method == "AddDynamic":  # runs later, if ever
            return
        self._pass(arguments, "reader" if method == "SetupAttachment" else "method")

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
            elif _may_be_ours(argument):
                self._scan(argument)
                self.add("pass", ANY_POINTER, to, argument)
                for word in re.findall(r"\b[A-Za-z]\w*", text):
                    self.add("pass", word, to, argument)
            elif argument.type == "pointer_expression":
                self._scan(argument)
                self.add("pass", re.sub(r"^[&*\s]+", "", text), to, argument)
            else:
                self._scan(argument)


def _may_be_ours(argument: Node) -> bool:
    """Whether an expression could give a member or a component, and not just a new value."""
    if argument.type == "call_expression":
        return not _READS_ONLY.fullmatch(callee(field(argument, "function"))[0])
    return argument.type in _PASSES_ON
