"""A Niagara system or emitter: the modules of each stack with their inputs, and the renderers."""

from collections.abc import Iterator
from typing import Final

from ueindex.blueprints.kinds import default_of
from ueindex.formats import printable
from ueindex.outline import pins
from ueindex.outline.lines import (
    DEEPEST,
    SECTION,
    Code,
    Line,
    Minor,
    Values,
    comments,
    extra,
    notes,
    plain,
)
from ueindex.outline.objects import Objects
from ueindex.outline.stored import Malformed, Object, enum_entry, get, items, struct
from ueindex.outline.values import CLASS, word
from ueindex.outline.wires import Wires
from ueparse.graphs import NodeState, Pin

_SCRIPTS: Final = {
    "EmitterSpawnScript": "EmitterSpawnScriptProps",
    "EmitterUpdateScript": "EmitterUpdateScriptProps",
    "ParticleSpawnScript": "SpawnScriptProps",
    "ParticleUpdateScript": "UpdateScriptProps",
}
"""The stacks run in this order. Each has the property in which an emitter keeps its script."""
_MODULES: Final = ("NiagaraNodeFunctionCall", "NiagaraNodeAssignment", "NiagaraNodeCustomHlsl")
_SETTINGS: Final = (
    *(
        "SimTarget",
        "bLocalSpace",
        "bDeterminism",
        "CalculateBoundsMode",
        "bFixedBounds",
        "FixedBounds",
    ),
    *(
        "bRequiresPersistentIDs",
        "ScalabilityOverrides",
        "EventHandlerScriptProps",
        "SimulationStages",
    ),
)
"""These settings of an emitter always show. From 5.1 it stores all others too, set or not."""


def system(objects: Objects, asset: Object, top: Line) -> list[Line]:
    store = struct(asset, "ExposedParameters")
    given = _parameters(objects, store)
    lines = [
        objects.line(
            "user parameters", given, aspect=SECTION, name=asset.title, key="ExposedParameters"
        )
    ]
    scripts = {
        key: objects.target(asset, key) for key in ("SystemSpawnScript", "SystemUpdateScript")
    }
    if spawn := scripts["SystemSpawnScript"]:
        holder = next(iter(items(spawn, "VersionData")), spawn)
        stacks = _Stacks(objects, objects.at(holder.get("Source")), scripts, "")
        lines.append(Line("system", children=stacks.lines(), aspect="graph", name=asset.title))
    for handle in items(asset, "EmitterHandles"):
        name, versioned = objects.take(handle, "Name", ""), struct(handle, "VersionedInstance")
        state = notes(["disabled" * (not objects.take(handle, "bIsEnabled", True))])
        objects.demote(handle, "Id", "IdName", "VersionedInstance")
        line = objects.line(f"emitter {printable(name)}{state}", handle, aspect="graph", name=name)
        line.id = get(handle, "Id", "")
        stored = objects.target(versioned, "Emitter") or objects.target(handle, "Instance")
        objects.demote_if(handle, EmitterMode="Standard")
        if stored and enum_entry(get(handle, "EmitterMode", "Standard")) == "Standard":
            objects.add_to(line, stored)
            line.children = _emitter(objects, stored, line, get(versioned, "Version", ""))
        lines.append(line)
    objects.demote(
        asset,
        "ParameterDefinitionsSubscriptions",
        "EditorData",
        "EditorParameters",
        "BakerSettings",
    )
    _demote_the_rest(objects)
    return lines


def emitter(objects: Objects, asset: Object, top: Line) -> list[Line]:
    lines = _emitter(objects, asset, top, get(asset, "ExposedVersion", ""))
    _demote_the_rest(objects)
    return [Line("stacks", children=lines, aspect="graph", name=asset.title)]


def _demote_the_rest(objects: Objects) -> None:
    """Scripts, nodes and copies of parent emitters hold much that has no effect."""
    for each in objects.all:
        objects.demote_object(each)


def _parameters(objects: Objects, store: Values) -> Values:
    """Takes a parameter store's values. The rest of it is their layout."""
    if "Values" not in store:
        return {}
    if not any(
        type(each) is dict and "$unread" in each for each in struct(store, "Values").values()
    ):
        objects.drop(store, "ParameterData", "DataInterfaces", "UObjects")
    objects.demote(store, *store)
    for entry in items(store, "SortedParameterOffsets"):
        objects.drop(entry, "Offset")
    return struct(store, "Values")


def _emitter(objects: Objects, stored: Object, top: Line, version: str) -> list[Line]:
    versions = items(stored, "VersionData")
    matching = (each for each in versions if struct(each, "Version").get("VersionGuid") == version)
    data = next(matching, versions[0] if versions else stored)
    if data is not stored:
        objects.add_to(top, data)
        objects.demote(data, *(key for key in data if key not in _SETTINGS or data[key] is False))
    objects.demote(
        stored, "UniqueEmitterName", "ExposedVersion", "ParameterDefinitionsSubscriptions"
    )
    objects.demote(
        stored,
        "Category",
        "LibraryVisibility",
        "GPUComputeScript",
        "EditorData",
        *_SCRIPTS.values(),
    )
    scripts = {
        usage: objects.at(struct(data, key).get("Script")) for usage, key in _SCRIPTS.items()
    }
    stages = [
        stage for path in get(data, "SimulationStages", list[str]()) if (stage := objects.at(path))
    ]
    for holder in (*items(data, "EventHandlerScriptProps"), *stages):
        objects.demote(holder, "Script")
        if script := objects.at(holder.get("Script")):
            scripts[get(script, "UsageId", "")] = script
    prefix = f"{get(stored, 'UniqueEmitterName', '')}."
    lines = _Stacks(objects, objects.target(data, "GraphSource"), scripts, prefix).lines()
    for each in objects.targets(data, "RendererProperties"):
        kind = printable(each.class_name.removeprefix("Niagara").removesuffix("Properties"))
        objects.demote(
            each,
            *(key for key in each if key.endswith("Binding")),
        )
        lines.append(objects.line(kind, each, name=kind, id=each.key))
    return lines


def _is_map(pin: Pin) -> bool:
    return pin.type.object.endswith(".NiagaraParameterMap")


class _Stacks:
    def __init__(
        self,
        objects: Objects,
        source: Object | None,
        scripts: dict[str, Object | None],
        prefix: str,
    ) -> None:
        if not (stored := source and objects.at(source.get("NodeGraph"))):
            raise Malformed("NodeGraph")
        self._objects, self._scripts, self._prefix = objects, scripts, f"Constants.{prefix}"
        self._graph = objects.read_graph(stored)
        self._nodes, self._wires = self._graph.nodes, Wires(self._graph)
        self._overrides: dict[str, dict[str, Pin]] = {}
        self._constants: Values = {}
        self._seen = set[int]()

    def _stored(self, at: int) -> Object:
        return self._objects.by_number[self._nodes[at].export]

    def lines(self) -> list[Line]:
        if self._graph.problem:
            return [Line(f"<cannot be read: {printable(self._graph.problem)}>")]
        outputs = [
            at for at, node in enumerate(self._nodes) if node.class_name == "NiagaraNodeOutput"
        ]
        usages = {at: enum_entry(get(self._stored(at), "ScriptType", "")) for at in outputs}
        order = [*self._scripts, *sorted(usages.values())]
        return [
            self._stack(at, usages[at])
            for at in sorted(outputs, key=lambda at: order.index(usages[at]))
        ]

    def _chain(self, at: int) -> Iterator[int]:
        """Walk a stack backwards, since forwards it branches."""
        for _ in self._nodes:
            inputs = (pin for pin in self._nodes[at].pins if _is_map(pin) and not pin.is_output)
            if not (ends := [end for pin in inputs for end in self._wires.ends(pin)]):
                return
            yield (at := ends[0].node)
        raise Malformed("The stack is a circle")

    def _stack(self, output: int, usage: str) -> Line:
        script = self._scripts.get(
            get(self._stored(output), "ScriptTypeId", "")
        ) or self._scripts.get(usage)
        self._constants = _parameters(
            self._objects, struct(script or {}, "RapidIterationParameters")
        )
        chain = list(self._chain(output))[::-1]
        self._overrides = {}
        for at in chain:
            for pin in (
                self._nodes[at].pins if "ParameterMapSet" in self._nodes[at].class_name else ()
            ):
                if not (pin.is_output or _is_map(pin)) and "." in pin.name:
                    module, _, name = pin.name.partition(".")
                    self._overrides.setdefault(module, {})[name] = pin
        line = Line(printable(usage.removesuffix("Script")) + ":", name=usage)
        for at in (at for at in chain if self._nodes[at].class_name in _MODULES):
            node, (title, values) = self._nodes[at], self._call(at, 0)
            state = notes(["disabled" * (node.state is NodeState.DISABLED)])
            line.children += comments(node.comment)
            line.children.append(
                self._objects.line(title + state, values, name=plain(title), id=node.guid)
            )
        # What is left overrides an input of a module that is gone.
        left: Values = {
            Minor(f"{m}.{n}"): self._input(p, 0)
            for m, each in self._overrides.items()
            for n, p in each.items()
        }
        self._objects.add_to(line, left)
        line.is_minor = not line.children
        return line

    def _call(self, at: int, depth: int) -> tuple[str, Values]:
        """Return a module's or dynamic input's title, and its switches and set inputs."""
        objects, stored, values = self._objects, self._stored(at), Values()
        name, script = (
            objects.take(stored, "FunctionDisplayName", ""),
            get(stored, "FunctionScript", ""),
        )
        title = printable(name) + extra(
            f" ({printable(script)})" if script.startswith("/") and not objects.at(script) else ""
        )
        if self._nodes[at].class_name == "NiagaraNodeAssignment":
            title = "Set" + extra(f" ({printable(name)})")
        if at in self._seen or depth > DEEPEST:
            return title, {}
        self._seen.add(at)
        objects.drop(stored, "EnabledState", "NodeComment")
        for pin in self._nodes[at].pins:
            if not (pin.is_output or _is_map(pin)) and (pin.links or default_of(pin)):
                values[(str if pins.was_set(pin) or pin.links else Minor)(pin.name)] = self._input(
                    pin, depth
                )
        overrides, prefix = self._overrides.pop(name, {}), f"{self._prefix}{name}."
        for key in [key for key in self._constants if key.startswith(prefix)]:
            if key.removeprefix(prefix) not in overrides:
                values[key.removeprefix(prefix)] = objects.take(self._constants, key, object())
        values |= {key: self._input(pin, depth) for key, pin in overrides.items()}
        if code := objects.take(stored, "CustomHlsl", ""):
            values["CustomHlsl"] = code
        return title, values

    def _input(self, pin: Pin, depth: int) -> object:
        if not (ends := self._wires.ends(pin)):
            return Code(pins.value_of(self._objects, pin))
        at, node = ends[0].node, self._nodes[ends[0].node]
        if node.class_name in _MODULES:
            title, values = self._call(at, depth + 1)
            return {CLASS: Code(title), **values}
        if node.class_name == "NiagaraNodeInput":
            stored = self._stored(at)
            key = next((key for key in ("DataInterface", "ObjectAsset") if stored.get(key)), "")
            if key:
                return self._objects.take(stored, key, "")
        return Code(word(node.pins[ends[0].pin].name))
