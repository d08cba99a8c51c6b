"""Walks through a constructor or a loading hook, and tells which statements always run."""

import re
from typing import Final

from tree_sitter import Node

from ueindex.classes.cpp.effects import DEEPEST, EffectRecorder
from ueindex.classes.cpp.expressions import (
    arguments_of,
    callee,
    declared_name,
    replaced_component,
)
from ueindex.classes.cpp.model import ANY_POINTER, EVERYTHING, Effect, class_name
from ueindex.classes.cpp.text import child, field, spelling

_NOT_NULL: Final = re.compile(
    r"(?:ensure\()?(?:IsValid\()?([\w.]+?(?:\(\))?)(?:!=nullptr|!=NULL)?\)?\)?"
)


class FunctionReader(EffectRecorder):
    def effects_of(self, function: Node, owner: str, hook: str) -> list[Effect]:
        self._hook, self._is_certain = hook, not hook
        parameters = field(function, "declarator", "parameters")
        for parameter in parameters.named_children if parameters else ():
            name = declared_name(field(parameter, "declarator"))
            self._locals[name], self._constants[name] = False, None
            if "FObjectInitializer" in spelling(parameter):
                self._initializer = name
        members = child(function, "field_initializer_list")
        for member in members.named_children if members else ():
            name, given = spelling(member.named_children[0]), member.named_children[-1]
            name = name.rpartition("::")[2]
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
            self._statements(body.named_children)
        elif not child(function, "default_method_clause"):
            self.add("change", EVERYTHING, "cannot be parsed", function)
        return self.finish()

    def _pass_to_parent(self, name: str, given: Node) -> None:
        """Read the likes of `Super(ObjectInitializer.SetDefaultSubobjectClass<UMine>(N))`."""
        node: Node | None = given.named_children[0] if given.named_child_count == 1 else None
        while node and node.type == "call_expression" and field(node, "function", "argument"):
            method, made = callee(field(node, "function", "field"))
            component = replaced_component(arguments_of(node), self._constants)
            if method not in ("SetDefaultSubobjectClass", "DoNotCreateDefaultSubobject"):
                self.initialise(name, given)
                return
            if component:
                self.add("replace", component, class_name(made), node)
            else:
                self.add("change", EVERYTHING, "replaces a component", node, ANY_POINTER)
            node = field(node, "function", "argument")
        if given.named_child_count and spelling(node) != self._initializer:
            self.add("change", EVERYTHING, "gives its parent other arguments", given)

    def _statements(self, nodes: list[Node]) -> None:
        self._depth += 1
        for node in nodes:
            inner = node.named_children[0] if node.named_child_count == 1 else node
            kind = inner.type if node.type == "expression_statement" else node.type
            if self._depth > DEEPEST:
                self._scan(node)
            elif kind == "assignment_expression":
                self._assignment(inner)
            elif kind == "call_expression":
                self._call(inner)
            elif kind == "declaration":
                self._declaration(node)
            elif kind == "if_statement":
                with self._scope(node):
                    self._if(node)
            elif kind == "compound_statement":
                with self._scope(node):
                    self._statements(node.named_children)
            elif spelling(test := field(node, "condition")) == "WITH_EDITORONLY_DATA" and (
                kind == "preproc_if"
            ):
                left_out = (test, field(node, "alternative"))
                self._statements([each for each in node.named_children if each not in left_out])
            else:
                self._scan(node)
        self._depth -= 1

    def _if(self, node: Node) -> None:
        """A constructor tests that a component is there, or that an asset was found."""
        condition, body = field(node, "condition") or node, field(node, "consequence") or node
        self._scan(condition)
        test = field(condition, "value")
        found = _NOT_NULL.fullmatch("".join(spelling(test).split()))
        tested = declared_name(field(test, "declarator")) or (found[1] if found else "")
        finder, _, part = tested.partition(".")
        parts = ("Object", "Class") if part == "Succeeded()" else (part,)
        if any(self._constants.get(f"{finder}.{each}") for each in parts):
            self._statements([body])
        elif tested and self._is_certain:
            self._is_certain, self._guard = False, self._named(tested)
            self._statements([body])
            self._is_certain, self._guard = not self._may_have_left, ""
        else:
            self._scan(body)
        if otherwise := field(node, "alternative"):
            self._scan(otherwise)
