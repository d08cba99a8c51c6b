"""Classic maps, which hold their actors themselves."""

from collections.abc import Sequence

from ueparse.builder.encoder import int32, string
from ueparse.builder.objects import Components, ObjectBuilder
from ueparse.builder.values import Properties, Ref, SoftRef
from ueparse.versions import Custom


class MapBuilder:
    """Adds actors and sublevels to the World at export `world`."""

    def __init__(self, package: ObjectBuilder, world: int) -> None:
        self.package, self.world = package, world
        self._actors: list[int] = []
        self._sublevels: list[int] = []
        owner = b"" if package.has(Custom.PLAIN_ACTOR_LIST) else int32(world + 1)
        self.level = package.add_object(
            "PersistentLevel",
            "Level",
            outer=world,
            rest=lambda: owner + _list(self._actors) + string("unreal"),
        )
        package.set_rest(world, lambda: int32(self.level, 0) + _list(self._sublevels))

    def add_actor(
        self,
        class_path: str,
        name: str,
        *,
        label: str = "",
        properties: Properties | None = None,
        components: Components | None = None,
        is_live: bool = True,
    ) -> int:
        """Add an actor and return its index. Its root is by default its first component."""
        stored = {"ActorLabel": label or name, **(properties or {})}
        index = self.package.add_object(name, class_path, stored, outer=self.level)
        if parts := self.package.add_components(index, components or {}):
            self.package.properties(index).setdefault("RootComponent", Ref(parts[0]))
        if is_live:
            self._actors.append(index)
        return index

    def add_sublevel(self, package: str, class_path: str = "LevelStreamingDynamic") -> int:
        name = f"{class_path.rpartition('.')[2]}_{len(self._sublevels)}"
        stored = {"WorldAsset": SoftRef(f"{package}.{package.rpartition('/')[2]}")}
        self._sublevels.append(self.package.add_object(name, class_path, stored, outer=self.world))
        return self._sublevels[-1]


def _list(indexes: Sequence[int]) -> bytes:
    return int32(len(indexes), *indexes)
