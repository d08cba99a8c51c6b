"""Exports that hold tagged properties."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ueparse.builder.encoder import Encoder, int32
from ueparse.builder.tables import TableBuilder
from ueparse.builder.values import Properties
from ueparse.package import RF_CLASS_DEFAULT_OBJECT
from ueparse.versions import UE5

Components = Mapping[str, tuple[str, Properties]]
"""Each component's name, with its class and its properties."""


@dataclass
class _Object:
    properties: dict[str, object]
    rest: Callable[[], bytes]


def full_class_path(class_path: str, module: str = "Engine") -> str:
    return class_path if "." in class_path else f"/Script/{module}.{class_path}"


class ObjectBuilder(TableBuilder):
    def __init__(self, package: str, engine: str = "5.4") -> None:
        super().__init__(package, engine)
        self.encoder = Encoder(self)
        self._objects: dict[int, _Object] = {}

    def add_object(
        self,
        name: str,
        class_: str | int,
        properties: Properties | None = None,
        *,
        outer: int = 0,
        flags: int = 0,
        rest: Callable[[], bytes] = bytes,
    ) -> int:
        """Add an export of a class, given by path or index. `rest` gives what follows its tags."""
        if isinstance(class_, str):
            class_ = self.add_import(full_class_path(class_))
        index = self.add_export(name, class_, outer=outer, flags=flags)
        self._objects[index] = _Object(dict(properties or {}), rest)
        self._encode(index)  # so that a bad value fails here, and imports keep the callers' order
        return index

    def add_components(self, outer: int, components: Components) -> list[int]:
        return [
            self.add_object(name, class_path, properties, outer=outer)
            for name, (class_path, properties) in components.items()
        ]

    def add_instanced_mesh(
        self,
        actor: int,
        name: str,
        instances: int,
        properties: Properties | None = None,
        class_path: str = "InstancedStaticMeshComponent",
    ) -> int:
        size = 128 if self.versions.ue5 >= UE5.LARGE_WORLD_COORDINATES else 64
        data = int32(0, size, instances) + bytes(size * instances)  # no LODs, then the matrices
        return self.add_object(name, class_path, properties, outer=actor, rest=lambda: data)

    def set_rest(self, index: int, rest: Callable[[], bytes]) -> None:
        self._objects[index].rest = rest

    def properties(self, index: int) -> dict[str, object]:
        """An object's properties, which may be changed until the package is built."""
        return self._objects[index].properties

    def build(self) -> bytes:
        for index in self._objects:
            self._encode(index)
        return super().build()

    def _encode(self, index: int) -> None:
        export, content = self._exports[index - 1], self._objects[index]
        tags = self.encoder.export(content.properties)
        no_guid = b"" if export.row["flags"] & RF_CLASS_DEFAULT_OBJECT else int32(0)
        export.row["script_end"], export.data = len(tags), tags + no_guid + content.rest()
