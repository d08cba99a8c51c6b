"""A material or function as expressions, and an instance's overrides."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, Final

from ueindex.formats import printable
from ueindex.outline.calls import identifier
from ueindex.outline.expressions import ATOM, Expressions, Term, operation
from ueindex.outline.lines import (
    Line,
    Names,
    Values,
    comments,
    extra,
    listed,
    notes,
    plain,
    section,
)
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Object, get, items, struct
from ueindex.outline.values import name_text, pairs, text_of, word

PREFIX: Final = "MaterialExpression"
NODE: Final = "material node"
_OPERATORS: Final = {
    "Add": ("+", 0, 1),
    "Subtract": ("-", 1, 1),
    "Multiply": ("*", 0, 1),
    "Divide": ("/", 1, 2),
}
"""With the values that their inputs have where nothing is stored."""
_CONSTANTS: Final = {"Constant": "R", "Constant2Vector": "RG"}
_OF_INPUTS: Final = frozenset(("Expression", "OutputIndex", "MaskR", "UseConstant"))
_UNSET: Final = {
    **dict.fromkeys(("Specular", "Roughness", "Displacement"), "0.5"),
    **dict.fromkeys(("Opacity", "OpacityMask", "ClearCoat", "AmbientOcclusion", "Refraction"), "1"),
    "Normal": "(0, 0, 1)",
    "Tangent": "(1, 0, 0)",
    "SubsurfaceColor": "(1, 1, 1, 0)",
    "ClearCoatRoughness": "0.1",
    "SurfaceThickness": "0.01",
}
"""From 5.4, outputs that nobody has set are stored too, with these values or else zeros."""
_DEFAULTS: Final = ("DefaultValue", "Texture")
_MASKS: Final = {f"Mask{each}": each.lower() for each in "RGBA"}
_OVERRIDES: Final = ("StaticParameters", "StaticParametersRuntime")


def kind_of(node: Object) -> str:
    return node.class_name.removeprefix(PREFIX)


def is_input(value: Any) -> bool:
    return type(value) is dict and not _OF_INPUTS.isdisjoint(value)


def inputs_of(values: Values) -> Iterator[tuple[str, Values]]:
    """Yield each input with its name. A function call and a Custom node keep theirs in an array."""
    for key, value in values.items():
        if is_input(value):
            yield key, value
        for place, each in enumerate(value if type(value) is list else ()):
            wire = each.get("Input", each) if type(each) is dict else None
            if wire and is_input(wire):
                names = (holder.get("InputName") for holder in (each, wire))
                yield (
                    next((n for n in names if n not in (None, "", "None")), f"{key}[{place}]"),
                    wire,
                )


def output_of(source: Object, wire: Values) -> str:
    """Name the output that a wire leaves, as in `.rgb`. A node's first output needs no name."""
    place = get(wire, "OutputIndex", 0)
    mask = "".join(letter for key, letter in _MASKS.items() if wire.get(key))
    if mask and wire.get("Mask"):
        return extra(".rgb") if (place, mask) == (0, "rgb") else f".{mask}" + extra(f"[{place}]")
    outputs = [struct(each, "Output") for each in items(source, "FunctionOutputs")]
    outputs = outputs or items(source, "Outputs")
    name = get(outputs[place], "OutputName", "") if 0 <= place < len(outputs) > 1 else ""
    return f".{name_text(name)}" if name not in ("", "None") else f"[{place}]" * bool(place)


def parameter_name(node: Object) -> str:
    if kind_of(node) == "FunctionInput":
        return get(node, "InputName", "In")
    is_named = "Parameter" in kind_of(node) and kind_of(node) != "DynamicParameter"
    return get(node, "ParameterName", "Param") if is_named else ""


class _Material(Expressions[Object]):
    def __init__(self, objects: Objects, asset: Object, holders: list[Object]) -> None:
        super().__init__()
        self._objects, self._asset, self._holders = objects, asset, holders
        nodes = [each for each in objects.all if each.class_name.startswith(PREFIX)]
        self._nodes = sorted(
            nodes, key=lambda each: (parameter_name(each), kind_of(each), each.name)
        )
        self._ends: dict[Object, tuple[Object | None, Values]] = {}
        self._names, self._parameters = Names(), dict[Object, str]()
        users = [each for each in (*holders, *nodes) if kind_of(each) != "Reroute"]
        self._uses = Counter(source for each in users for source in self.sources(each))

    def lines(self) -> list[Line]:
        objects, declared = self._objects, defaultdict[str, list[Line]](list)
        for node in self._nodes:
            objects.drop(node, "Material", "Function")
            if name := parameter_name(node):
                self._parameters[node] = self._names.new(name_text(name), node.key)
                heading = "inputs" if kind_of(node) == "FunctionInput" else "parameters"
                declared[heading].append(self._parameter(node, name))
        boxes = sorted(
            (n for n in self._nodes if kind_of(n) == "Comment"), key=lambda n: get(n, "Text", "")
        )
        body = []
        for box in boxes:
            body += comments(objects.take(box, "Text", "") or " ")
            objects.demote(
                box,
                "CommentColor",
                "FontSize",
                "bGroupMode",
                "bCommentBubbleVisible_InDetailsPanel",
            )
            objects.add_to(body[-1], box)
        for holder in self._holders:
            for name, wire in inputs_of(holder):
                body += self._output(name, wire)
                is_idle = (name == "MaterialAttributes") != get(
                    self._asset, "bUseMaterialAttributes", False
                )
                body[-1].text += notes(["not in use" * is_idle])
        ends = [n for n in self._nodes if kind_of(n).endswith("Output") and not self._uses[n]]
        for node in sorted(
            ends, key=lambda n: (get(n, "SortPriority", 0), get(n, "OutputName", ""))
        ):
            body += self._statement(node)
        left = [n for n in self._nodes if kind_of(n) not in ("Comment", "Reroute")]
        unused = []
        for node in sorted(left, key=lambda node: bool(self._uses[node])):
            is_declared = node in self._parameters and not any(self.sources(node))
            unused += self._statement(node) if node not in self.terms and not is_declared else []
        for node in self._nodes:
            if kind_of(node) == "Reroute":
                objects.drop(node, "Input")
                objects.place_if_said(node)
        body += [Line("unused:", children=unused)] if unused else []
        outputs = Line(
            "outputs", children=body, aspect="graph", name=self._asset.title, about="outputs"
        )
        return [
            *section("inputs", declared["inputs"]),
            *section("parameters", declared["parameters"]),
            outputs,
        ]

    def _parameter(self, node: Object, name: str) -> Line:
        objects, kind = self._objects, printable(kind_of(node))
        objects.drop(node, "ParameterName", "InputName")
        objects.demote(node, "SortPriority", "Id")
        key = next((key for key in _DEFAULTS if key in node and not is_input(node[key])), "")
        value = f" = {text_of(objects.say(node, key, object()))}" if key else ""
        text = f"{self._parameters[node]}: {kind}{value}"
        return objects.line(
            text, node, aspect=NODE, name=name, id=node.key, about=kind, summary=kind + value
        )

    def _output(self, name: str, wire: Values) -> list[Line]:
        term, is_constant = self._wire(wire), get(wire, "UseConstant", False)
        self._objects.drop(wire, "UseConstant")
        constant = (
            text_of(self._objects.take(wire, "Constant", object())) if "Constant" in wire else ""
        )
        if term:
            text = term.text + extra(
                f" [over {constant}{', in use' * is_constant}]" * bool(constant)
            )
        else:
            text = (constant or "None") + " (unset)" * (not is_constant)
        line = self._objects.line(f"{printable(name)} = {text}", wire, name=name, id=name)
        is_unset = constant == _UNSET[name] if name in _UNSET else not constant.strip("(0, )")
        line.is_minor = not term and (is_unset or not is_constant)
        return [*self.flush(), line]

    def _statement(self, node: Object) -> list[Line]:
        name = (
            ""
            if self._uses[node] or "A" not in node
            else self._objects.take(node, "OutputName", "Result")
        )
        if name and kind_of(node).endswith("Output"):
            self._objects.demote(node, "SortPriority", "Id", "bLastPreviewed")
            self.terms[node] = Term(name)
            lines = self._output(name, struct(node, "A"))
            self._objects.add_to(lines[-1], node)
            return lines
        text = self.term(node).text
        return [*self.flush(), Line(text, name=kind_of(node), id=node.key)]

    def _end(self, wire: Values) -> tuple[Object | None, Values]:
        """Return the node that a wire comes from, past reroutes, and the wire that leaves it."""
        passed, found = list[Object](), (self._objects.at(wire.get("Expression")), wire)
        while (node := found[0]) and kind_of(node) == "Reroute":
            if node in self._ends:
                found = self._ends[node]
                break
            self._ends[node] = None, {}
            passed.append(node)
            found = self._objects.at(struct(node, "Input").get("Expression")), struct(node, "Input")
        self._ends.update(dict.fromkeys(passed, found))
        return found

    def sources(self, node: Object) -> Iterator[Object]:
        ends = [self._end(wire)[0] for _, wire in inputs_of(node)]
        return filter(None, [*ends, self._objects.at(node.get("Declaration"))])

    def _wire(self, wire: Values) -> Term | None:
        source, first = self._end(wire)
        if source or wire.get("Expression") is None or self._objects.at(wire["Expression"]):
            self._objects.drop(wire, "Expression")
        if source or wire.get("OutputIndex") in (0, -1):
            self._objects.drop(wire, "OutputIndex")
        self._objects.drop(wire, "InputName", "ExpressionName", "Mask", *_MASKS)
        if not source:
            return None
        term, part = self.term(source), output_of(source, first)
        return Term(term.within(ATOM) + part, is_name=term.is_name) if part else term

    def is_shared(self, node: Object) -> bool:
        return self._uses[node] > 1 or kind_of(node) in ("NamedRerouteDeclaration", "Custom")

    def new_name(self, node: Object) -> str:
        paths = (
            str(node.get(key) or "")
            for key in ("Name", "MaterialFunction", "Description", "Texture")
        )
        name = parameter_name(node) or next(filter(None, paths), "") or kind_of(node)
        return self._names.new(identifier(name.rpartition(".")[2]), node.key)

    def definition(self, node: Object, name: str, term: Term) -> Line:
        code = {"Code": node["Code"]} if kind_of(node) == "Custom" and "Code" in node else {}
        return Line(f"{name} = {term.text}", code, name=kind_of(node), id=node.key)

    def word(self, node: Object) -> Term:
        objects, kind = self._objects, kind_of(node)
        wires = {name: term for name, wire in inputs_of(node) if (term := self._wire(wire))}
        arguments = [f"{printable(name)}={term.text}" for name, term in wires.items()]
        if node in self._parameters:
            name = self._parameters[node]
            return Term(f"{name}({', '.join(arguments)})") if wires else Term(name, is_name=True)
        if description := objects.take(node, "Desc", ""):
            self.preceding += comments(description)
        objects.demote(
            node, *(f"Const{name}" for name in wires), *["Texture"] * ("TextureObject" in wires)
        )
        objects.demote(node, "FunctionInputs", "FunctionOutputs", "Outputs", "NodeColor")
        objects.demote(
            node, "Inputs", "bCommentBubbleVisible", "bRealtimePreview", "bIsParameterExpression"
        )
        objects.drop(
            node, *["Code"] * (kind == "Custom"), *["Name"] * (kind == "NamedRerouteDeclaration")
        )
        objects.place(node)
        term = self._special(node, kind, wires)
        function = objects.take(node, "MaterialFunction", "")
        rest = pairs(objects.rest(node))
        if term:
            more = listed(rest)
            more = extra(f" [{more}]") if not plain(more) else f" [{more}]"
            return term._replace(text=term.text + more) if rest else term
        if len(wires) == 1 and (name := next(iter(wires))) in ("Input", "VectorInput"):
            arguments = [extra(f"{name}=") + wires[name].text]
        name = (
            objects.type_name(function)
            if function
            else printable(kind).replace("LinearInterpolate", "Lerp")
        )
        return Term(
            f"{name}({listed([*arguments, *rest])})", is_name=not (wires or any(map(plain, rest)))
        )

    def _special(self, node: Object, kind: str, wires: dict[str, Term]) -> Term | None:
        """Word the nodes that a programmer would write with punctuation."""
        take = self._objects.take
        if kind in _OPERATORS and wires.keys() <= {"A", "B"}:
            operator, *defaults = _OPERATORS[kind]
            sides = zip("AB", map(float, defaults), strict=True)
            return operation(
                operator,
                [wires.get(k) or Term(text_of(take(node, f"Const{k}", d))) for k, d in sides],
            )
        if kind in _CONSTANTS:
            numbers = ", ".join(text_of(take(node, key, 0.0)) for key in _CONSTANTS[kind])
            return Term(f"({numbers})" if kind != "Constant" else numbers, is_name=True)
        if (
            kind in ("Constant3Vector", "Constant4Vector")
            and len(colour := struct(node, "Constant")) == 4
        ):
            parts = [text_of(take(colour, key, 0.0)) for key in "RGBA"]
            return Term(f"({listed([*parts[:3], extra(parts[3]) if '3' in kind else parts[3]])})")
        if declaration := self._objects.target(node, "Declaration"):
            return self.term(declaration)
        if kind == "NamedRerouteDeclaration" and "Input" in wires:
            return wires["Input"]._replace(is_name=False)
        if kind == "ComponentMask" and "Input" in wires:
            mask = "".join(key.lower() for key in "RGBA" if take(node, key, False))
            return Term(
                f"{wires['Input'].within(ATOM)}.{mask or 'none'}", is_name=wires["Input"].is_name
            )
        return None


def material(objects: Objects, asset: Object, top: Line) -> list[Line]:
    holders = [asset, *objects.present(asset, "EditorOnlyData")]
    objects.add_to(top, *holders[1:])
    for holder in (*holders, *(struct(each, "ExpressionCollection") for each in holders)):
        for key in (
            "Expressions",
            "FunctionExpressions",
            "EditorComments",
            "FunctionEditorComments",
        ):
            objects.targets(holder, key)
    return _Material(objects, asset, holders).lines()


def instance(objects: Objects, asset: Object, top: Line) -> list[Line]:
    """What is stored but not switched on is left to `--all`."""
    holders: list[Values] = [asset, *objects.present(asset, "EditorOnlyData")]
    objects.add_to(top, *holders[1:])
    if parent := objects.say(asset, "Parent", ""):
        top.text += f" : {text_of(parent)}"
    base = struct(asset, "BasePropertyOverrides")
    objects.demote(base, *(key for key in base if not _is_overridden(base, key)))
    lines = []
    for holder in (*holders, *(struct(each, key) for each in holders for key in _OVERRIDES)):
        for key in [key for key in holder if key.endswith(("ParameterValues", "Parameters"))]:
            for each in items(holder, key) if type(holder[key]) is list else ():
                info = struct(each, "ParameterInfo")
                name = objects.take(info, "Name", "") or objects.take(each, "ParameterName", "")
                objects.demote_if(info, Index=-1)
                objects.demote_if(each, bOverride=True)
                objects.demote(each, "AtlasData")
                stored = next((k for k in ("ParameterValue", "Value") if k in each), "")
                value = f" = {text_of(objects.say(each, stored, object()))}" if stored else ""
                layer = f" #{get(info, 'Index', -1)}".removesuffix(" #-1")
                line = objects.line(word(name) + value, each, aspect="property", name=asset.title)
                line.key, line.about, line.summary = f"{key}[{name}{layer}]", word(name), value[3:]
                line.is_minor = not get(each, "bOverride", True)
                lines.append(line)
    return section("overrides", lines)


def _is_overridden(base: Values, key: str) -> bool:
    flags = (f"bOverride_{key}", f"bOverride_{key.removeprefix('b')}")
    if key.startswith("bOverride_"):
        return bool(base[key]) and not {key[10:], f"b{key[10:]}"} & base.keys()
    return any(base.get(flag) for flag in flags)
