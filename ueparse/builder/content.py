"""Whole assets: plain ones, tables, maps, external actors and Blueprints."""

from collections.abc import Mapping

from ueparse.builder.encoder import int32, string
from ueparse.builder.graphs import GraphBuilder, pin_type
from ueparse.builder.maps import MapBuilder
from ueparse.builder.objects import Components, ObjectBuilder, full_class_path
from ueparse.builder.values import Enum, Guid, Name, Properties, Raw, Ref, Struct
from ueparse.package import RF_CLASS_DEFAULT_OBJECT, RF_PUBLIC

_RF_ASSET = RF_PUBLIC | 0x2
_RF_ARCHETYPE = RF_PUBLIC | 0x20


class PackageBuilder(ObjectBuilder):
    """Collects assets, objects and references, then lays them out as `engine` would.

    A bare class name is taken from /Script/Engine.
    """

    def add_asset(
        self,
        class_path: str,
        tags: Mapping[str, object] | None = None,
        name: str = "",
        *,
        properties: Properties | None = None,
        components: Components | None = None,
    ) -> int:
        """Add an export and its registry record. Returns its index.

        `name` defaults to the package's own. An external actor gives its whole object path.
        """
        name = name or self.asset_name
        outer_path, _, short_name = name.rpartition(".")
        self.add_record(name, full_class_path(class_path), tags or {})
        outer = self.add_import(outer_path, "/Script/Engine.Level") if outer_path else 0
        index = self.add_object(short_name, class_path, properties, outer=outer, flags=_RF_ASSET)
        self.add_components(index, components or {})
        return index

    @property
    def asset_name(self) -> str:
        return self.package.rpartition("/")[2]

    def add_map(self, tags: Mapping[str, object] | None = None) -> MapBuilder:
        """Add a World and its level. Write the package as a `.umap`."""
        return MapBuilder(self, self.add_asset("World", tags))

    def add_external_actor(
        self,
        map_package: str,
        class_path: str,
        name: str,
        *,
        label: str = "",
        properties: Properties | None = None,
        components: Components | None = None,
    ) -> int:
        path = f"{map_package}.{map_package.rpartition('/')[2]}:PersistentLevel.{name}"
        labelled = {"ActorLabel": label or name}
        stored = {**labelled, **(properties or {})}
        return self.add_asset(class_path, labelled, path, properties=stored, components=components)

    def add_data_table(self, row_struct: str, rows: Mapping[str, Properties]) -> int:
        """`row_struct` is an object path, such as /Script/Game.WeaponRow."""
        struct = Ref(self.add_import(row_struct, "/Script/CoreUObject.ScriptStruct"))
        tags = {"RowStructure": row_struct if self.tags_hold_paths else row_struct.split(".")[-1]}
        self.add_record(self.asset_name, "/Script/Engine.DataTable", tags)
        encoded = [self.encoder.name(key) + self.encoder.tag_list(row) for key, row in rows.items()]
        data = int32(len(rows)) + b"".join(encoded)
        return self.add_object(
            self.asset_name, "DataTable", {"RowStruct": struct}, flags=_RF_ASSET, rest=lambda: data
        )

    def add_string_table(self, namespace: str, entries: Mapping[str, str]) -> int:
        index = self.add_asset("StringTable")
        rows = b"".join(string(key) + string(source) for key, source in entries.items())
        self.set_rest(index, lambda: string(namespace) + int32(len(entries)) + rows + int32(0))
        return index

    def add_blueprint(
        self,
        parent: str = "Actor",
        *,
        native_parent: str = "",
        defaults: Properties | None = None,
        components: Components | None = None,
        native_components: Components | None = None,
        inherited_components: Components | None = None,
        blueprint_type: str = "Normal",
        class_path: str = "Blueprint",
        tags: Mapping[str, object] | None = None,
    ) -> "BlueprintBuilder":
        """Add a Blueprint, its generated class and its default object.

        A `parent` such as /Game/BP_Base.BP_Base_C is a Blueprint; its `native_parent` is Actor
        unless given. `inherited_components` are overrides of those that such a parent adds.
        """
        parent, name = full_class_path(parent), f"{self.asset_name}_C"
        native = parent if parent.startswith("/Script/") else "Actor"
        metaclass = "/Script/Engine.BlueprintGeneratedClass"
        if class_path.endswith(("AnimBlueprint", "WidgetBlueprint")):
            module = "UMG" if class_path.endswith("WidgetBlueprint") else "Engine"
            metaclass = f"/Script/{module}.{class_path.rpartition('.')[2]}GeneratedClass"
        shared = {
            "ParentClass": self._class_tag(parent, metaclass),
            "NativeParentClass": self._class_tag(full_class_path(native_parent or native), ""),
            "BlueprintType": f"BPTYPE_{blueprint_type}",
        }
        own = {"GeneratedClass": self._class_tag(f"{self.package}.{name}", metaclass)}
        index = self.add_asset(class_path, {**shared, **own, **(tags or {})})
        self.add_record(name, metaclass, shared)
        generated = self.add_object(name, metaclass, flags=RF_PUBLIC)
        parent_index = self.add_import(parent, "" if parent == native else metaclass)
        self.properties(index).update(ParentClass=Ref(parent_index), GeneratedClass=Ref(generated))
        if blueprint_type != "Normal":
            self.properties(index)["BlueprintType"] = Enum(shared["BlueprintType"])
        flags = _RF_ARCHETYPE | RF_CLASS_DEFAULT_OBJECT
        default_object = self.add_object(f"Default__{name}", generated, defaults, flags=flags)
        self.add_components(default_object, native_components or {})
        self._add_construction_script(generated, components or {})
        self._add_overrides(generated, inherited_components or {})
        return BlueprintBuilder(self, index)

    def _class_tag(self, path: str, metaclass: str) -> str:
        metaclass = "/Script/CoreUObject.Class" if path.startswith("/Script/") else metaclass
        return f"{metaclass if self.tags_hold_paths else metaclass.rpartition('.')[2]}'{path}'"

    def _add_templates(self, generated: int, components: Components) -> dict[Name, Ref]:
        return {
            Name(name): Ref(
                self.add_object(f"{name}_GEN_VARIABLE", *spec, outer=generated, flags=_RF_ARCHETYPE)
            )
            for name, spec in components.items()
        }

    def _add_construction_script(self, generated: int, components: Components) -> None:
        if not components:
            return
        script = self._add_class_part(generated, "SimpleConstructionScript", {})
        nodes: list[Ref] = []
        for name, template in self._add_templates(generated, components).items():
            node = {"ComponentTemplate": template, "InternalVariableName": name}
            index = self.add_object(f"SCS_Node_{len(nodes)}", "SCS_Node", node, outer=script)
            nodes.append(Ref(index))
        self.properties(script).update(RootNodes=nodes, AllNodes=nodes)

    def _add_overrides(self, generated: int, components: Components) -> None:
        records = [
            {"ComponentTemplate": template, "ComponentKey": {"SCSVariableName": name}}
            for name, template in self._add_templates(generated, components).items()
        ]
        if records:
            self._add_class_part(generated, "InheritableComponentHandler", {"Records": records})

    def _add_class_part(self, generated: int, name: str, properties: Properties) -> int:
        index = self.add_object(name, name, properties, outer=generated)
        self.properties(generated)[name] = Ref(index)
        return index


class BlueprintBuilder:
    """Adds graphs and variables to the Blueprint at export `index`."""

    def __init__(self, package: ObjectBuilder, index: int) -> None:
        self.package, self.index = package, index

    def _append(self, key: str, value: object) -> None:
        properties = self.package.properties(self.index)
        earlier = properties.get(key)
        properties[key] = [*(earlier if isinstance(earlier, list) else []), value]

    def _graph(self, key: str, name: str) -> GraphBuilder:
        graph = GraphBuilder(self.package, name, self.index)
        self._append(key, Ref(graph.index))
        return graph

    def event_graph(self, name: str = "EventGraph") -> GraphBuilder:
        return self._graph("UbergraphPages", name)

    def function(self, name: str, *, pure: bool = False) -> GraphBuilder:
        """Add a function graph, whose `entry` is its first node."""
        graph = self._graph("FunctionGraphs", name)
        graph.add_function_entry(name, pure)
        return graph

    def macro(self, name: str) -> GraphBuilder:
        """Add a macro graph with an `entry` and an `exit`, for the pins `execute` and `then`."""
        graph = self._graph("MacroGraphs", name)
        graph.add_tunnels()
        return graph

    def variable(
        self, name: str, category: str = "float", flags: int = 0x5, guid: str = ""
    ) -> None:
        type_ = Raw("EdGraphPinType", pin_type(self.package, category))
        members = {"VarName": Name(name), "VarType": type_, "PropertyFlags": flags}
        members |= {"VarGuid": Guid(guid)} if guid else {}
        self._append("NewVariables", Struct("BPVariableDescription", members))

    def binding(self, widget: str, property_name: str, function: str) -> None:
        names = {"PropertyName": Name(property_name), "FunctionName": Name(function)}
        self._append("Bindings", Struct("DelegateEditorBinding", {"ObjectName": widget, **names}))
