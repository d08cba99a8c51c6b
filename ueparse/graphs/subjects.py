"""What the editor adds to a node's title: its state machine, cached pose, animation or struct.

Only drawings need it, so it is not read with the graph.
"""

from contextlib import suppress
from typing import Final

from ueparse.graphs.context import Context
from ueparse.graphs.model import Graph
from ueparse.package import Package
from ueparse.properties.lookup import indexes, members, plain
from ueparse.properties.values import BAD_OBJECT, Members

_NAMES: Final = ("cachename", "nameofcache", "statealiasname", "slotname", "modelnodepath", "layer")
_OBJECTS: Final = ("editorstatemachinegraph", "sequence", "blendspace", "structtype", "enum")
_BONE: Final = "bonetomodify"
_SAVED_POSE: Final = "savecachedposenode"
_WANTED: Final = frozenset((*_NAMES, *_OBJECTS, _SAVED_POSE, "node"))


def read_subjects(package: Package, own_package: str, graph: Graph) -> dict[int, str]:
    """By the node's position. One that cannot be decoded has none, and keeps its plain title."""
    subjects = {}
    with package.reader() as read:
        context = Context(package, read, own_package)
        for position, node in enumerate(graph.nodes):
            with suppress(*BAD_OBJECT):
                if not node.member:
                    subjects[position] = _subject(context, node.export)
    return subjects


def _subject(context: Context, export: int) -> str:
    stored = context.reader.look_up(export, _WANTED)
    for saved in indexes(stored, _SAVED_POSE):  # its name is newer than the user's copy of it
        stored = context.reader.look_up(saved, _WANTED)
    return _named(context, stored) or _named(context, members(stored, "node"))


def _named(context: Context, stored: Members) -> str:
    names = [plain(stored, key, "") for key in _NAMES]
    names += [
        context.package.outer_and_name(at)[1] for key in _OBJECTS for at in indexes(stored, key)
    ]
    names.append(plain(members(stored, _BONE), "bonename", ""))
    return next((name for name in names if name not in ("", "None")), "")
