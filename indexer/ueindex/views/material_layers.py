"""The layers of each material and instance, once an instance's are matched with its parent's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Final, NamedTuple

from ueindex.query.session import Session
from ueindex.views.material_graph import MaterialGraph

_LISTS: Final = "Layers|Blends|LayerGuids|LayerLinkStates|LayerNames|DeletedParentLayerGuids"
_ELEMENT: Final = rf"^(?:DefaultLayers|StaticParameters).*\.({_LISTS})\[(\d+)\]$"
_NO_STATE: Final = "Uninitialized"

Lists = Mapping[str, dict[int, str]]
"""What a package stores of its layers: each array, by its name."""


class _Layer(NamedTuple):
    id: str
    """The id is the same in each instance that has the layer from its parent."""
    guid: str
    name: str
    function: str | None
    blend: str | None


def layers(session: Session, stored: str) -> str:
    """Return a table of the layers and blends of each `package_id`, given `values_of`.

    Each has its `layer_id`, its `layer` as users see it (NULL if it has vanished), the `stated`
    layer by which the package's overrides name it, and the `reference` to its function.
    """
    graph, lists = session.cached(MaterialGraph), defaultdict[int, Lists](lambda: defaultdict(dict))
    # UE4 stores a copy of the parent's layers in an instance that does not override them.
    for package, name, position, value in session.rows(
        f"""SELECT package_id, unnest(regexp_extract(path, '{_ELEMENT}', ['list', 'position'])),
                   value
            FROM {stored} WHERE regexp_matches(path, '{_ELEMENT}') AND package_id NOT IN (
                SELECT package_id FROM {stored}
                WHERE path LIKE '%MaterialLayersParameters[0].bOverride' AND value = 'False')"""
    ):
        lists[package][name][int(position)] = value
    holders = session.load({"holder": "INTEGER"}, zip(lists))
    own = f"SELECT holder AS package_id, holder, 0 AS distance FROM {holders}"
    nearest = graph.inherited(own) if lists else own
    above = dict(
        session.rows(
            f"""SELECT p.package_id, holder FROM {graph.parents} p
                JOIN ({nearest}) n ON n.package_id = used WHERE p.package_id IN (FROM {holders})"""
        )
    )
    stacks, rows = dict[int, list[_Layer]](), list[tuple[object, ...]]()
    for start in lists:
        chain, package = dict[int, None](), start
        while package in lists and package not in stacks and package not in chain:
            chain[package], package = None, above.get(package, -1)
        for package in reversed(chain):
            stated, stacks[package] = _matched(
                package, lists[package], stacks.get(above.get(package, -1))
            )
            rows += ((package, *row) for row in _rows(stated, stacks[package]))
    texts = dict.fromkeys(("layer_id", "layer", "stated", "reference"), "VARCHAR")
    table = session.load({"holder": "INTEGER", **texts}, rows)
    return session.temporary(
        f"""SELECT package_id, layer_id, layer, if(distance = 0, stated, layer) AS stated, reference
            FROM ({nearest}) JOIN {table} USING (holder)"""
    )


def _matched(
    package: int, lists: Lists, parents: Sequence[_Layer] | None
) -> tuple[list[_Layer], list[_Layer]]:
    """Return the layers as they are stored, and as they are once loaded."""
    stated, loaded, free = list[_Layer](), list[_Layer](), list(parents or ())
    for n, function in sorted(lists["Layers"].items()):
        guid, name = lists["LayerGuids"].get(n, ""), lists["LayerNames"].get(n, "")
        state = lists["LayerLinkStates"].get(n) or _NO_STATE
        same = [each for each in free if guid and each.guid == guid]
        if not same and state.endswith(_NO_STATE):  # older files go by the name
            same = [each for each in free if not n or (each.name == name and (name or not guid))]
        own = _Layer(f"{package}:{n}", guid, name, function, lists["Blends"].get(n - 1))
        if same:
            own = own._replace(id=same[0].id, guid=same[0].guid)
            free.remove(same[0])
        stated.append(own)
        loaded += same[:1] if state.endswith("LinkedToParent") and parents is not None else [own]
    states = lists["LayerLinkStates"].values()
    if not parents or not states or any(state.endswith(_NO_STATE) for state in map(str, states)):
        return stated, loaded
    # A layer that the parent has gained goes after the one that it follows there.
    place, deleted = 0, lists["DeletedParentLayerGuids"].values()
    for layer in parents[1:]:
        if layer.id in (ids := [each.id for each in loaded]):
            place = ids.index(layer.id)
        elif layer.guid not in deleted:
            loaded.insert(place := place + 1, layer)
    return stated, loaded


def _rows(stated: Sequence[_Layer], loaded: Sequence[_Layer]) -> Iterator[tuple[str | None, ...]]:
    before, after = ({each.id: n for n, each in enumerate(stack)} for stack in (stated, loaded))
    for each in {each.id: each for each in (*stated, *loaded)}.values():
        # The first layer has no blend, so blend 0 is the second layer's.
        for kind, shift, function in (("Layer", 0, each.function), ("Blend", 1, each.blend)):
            indexes = (places.get(each.id, -1) - shift for places in (after, before))
            names = (f"{kind}Parameter {n}" if n >= 0 else None for n in indexes)
            yield f"{kind} {each.id}", *names, function
