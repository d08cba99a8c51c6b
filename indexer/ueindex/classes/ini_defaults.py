"""What the project's .ini files give to a `UPROPERTY(Config)`, over its constructor's value."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from ueindex.classes import engine
from ueindex.classes.names import bare_path, package_of, short_name
from ueindex.project.ini import Setting, merged
from ueindex.project.struct_text import parse

if TYPE_CHECKING:
    from ueindex.classes.cpp.model import Class, Property

UNSEEN: Final = "lets an .ini file set it"
_INHERITED_CONFIGS: Final = {
    **dict.fromkeys(("Actor", "ActorComponent", "SceneComponent"), "engine"),
    **dict.fromkeys(("Pawn", "Character", "PlayerController", "HUD", "GameInstance"), "game"),
    **dict.fromkeys(("GameModeBase", "GameMode"), "game"),
}
"""The config of a class that names none, by its parent in the engine."""
_UNREAD: Final = "?"
"""The operator of a line whose effect we cannot tell."""
_SECRET: Final = re.compile(r"key$|secret|token|password|credential|auth")
_BOOLEANS: Final = dict.fromkeys(("true", "yes", "on", "1"), "True")
_BOOLEANS.update(dict.fromkeys(("false", "no", "off", "0"), "False"))


class Asked(NamedTuple):
    path: str
    """It is in lower case."""
    name: str
    """This names the property that the path starts with."""
    kind: str
    """This is the property's type, if known."""
    values: Collection[str]
    """These are the values of its enum."""
    is_array: bool
    blueprint: str
    """The path of a Blueprint's class, where only that one's section counts."""


class Found(NamedTuple):
    value: str | None
    place: str
    owner: str
    """The class whose section it is in."""
    reason: str = "may set it"
    """This says why there is no value."""


class Sections:
    """The lines that name a class, by its short name or a Blueprint's path, and by their key."""

    def __init__(self, settings: Iterable[Setting]) -> None:
        self._lines: dict[tuple[str, str], list[Setting]] = {}
        for each in settings:
            owner = short_name(each.section) if each.section.startswith("/script/") else None
            each = each._replace(operator=_UNREAD) if each.is_indexed else each
            self._lines.setdefault((owner or each.section, each.key), []).append(each)

    def owners(self) -> set[str]:
        return {owner for owner, _ in self._lines}

    def _of(self, owner: str, key: str) -> list[Setting]:
        return self._lines.get((owner.lower(), key.lower()), [])

    def of_project(
        self,
        asked: Asked,
        declared: "Property",
        classes: Sequence["Class"],
        parent: str,
        modules: Collection[str],
    ) -> Found | None:
        """Look up a property that one of `classes` declares. They come nearest first."""
        last = next(n for n, each in enumerate(classes) if declared in each.properties)
        first = last if declared.is_global_config else 0
        if any(each.is_per_object_config for each in classes):
            place = f"{classes[last].file}:{declared.line}"
            return None if asked.blueprint else Found(None, place, classes[last].name, UNSEEN)
        named = (each.config.lower() for each in classes[first:] if each.config)
        config, key = next(named, _INHERITED_CONFIGS.get(parent)), declared.config_key or asked.name
        if asked.blueprint:
            lines = {} if declared.is_global_config else {"": self._of(asked.blueprint, key)}
        else:
            lines = {
                each.name: list(_in_module(self._of(each.name, key), each.file, modules))
                for each in classes[first : last + 1]
            }
        lines = {n: [e for e in found if config in (None, e.config)] for n, found in lines.items()}
        found, is_sure = _nearest(asked, lines), config and declared.config_key
        return found if is_sure or not found else found._replace(value=None)

    def of_engine(self, asked: Asked, natives: Sequence[str], parent: str) -> Found | None:
        """Look up any other property. Only the line itself says that a file may set it."""
        owners = [asked.blueprint] if asked.blueprint else natives
        lines = {owner: self._of(owner, asked.name) for owner in owners}
        if not (found := _nearest(asked, lines)):
            return None
        # The engine's own files may add to an array, or have a section for a nearer class.
        is_unsure = asked.is_array or any(each.operator for each in lines[found.owner])
        is_unsure |= found.owner in engine.lineage(parent)[1:]
        # The table has no default for what a file may set, so this line may well do nothing.
        is_unsure |= engine.default_of(parent, asked.path) not in (None, found.value)
        owner = "" if asked.blueprint else found.owner
        return found._replace(value=None if is_unsure else found.value, owner=owner)

    def as_record(self, is_wanted: Callable[[str], bool]) -> list[list[object]]:
        """Return the lines for an export. Unwanted ones lose their values, which may be secret."""
        record: list[list[object]] = []
        for (owner, key), lines in self._lines.items():
            is_shown = is_wanted(owner) and not _SECRET.search(key)
            record += (
                [*(e if is_shown else e._replace(operator=_UNREAD, value=""))] for e in lines
            )
        return record


def _in_module(lines: Sequence[Setting], file: str, modules: Collection[str]) -> Iterator[Setting]:
    """A class is in the module that one of its file's folders is named after."""
    folders = file.lower().split("/")[:-1]
    for line in lines:
        if package_of(line.section).rpartition("/")[2] in folders:
            yield line
        elif not any(module in folders for module in modules):
            yield line._replace(operator=_UNREAD)


def _nearest(asked: Asked, by_owner: dict[str, list[Setting]]) -> Found | None:
    """Find the value, given each class's lines for one key, nearest first."""
    for owner, lines in by_owner.items():
        if not lines:
            continue
        values = merged(lines)
        is_read = len({each.config for each in lines}) == 1 and "[" not in asked.path
        is_read &= all(each.operator != _UNREAD for each in lines)
        if not values or not is_read or (len(values) > 1 and not asked.is_array):
            return Found(None, lines[-1].place, owner)
        tree = str(len(values)) if asked.is_array else _parsed(values[-1].value, asked)
        for step in asked.path.split(".")[1:]:
            if isinstance(tree, dict):
                if (tree := {name.lower(): v for name, v in tree.items()}.get(step)) is None:
                    break  # it keeps the value that it had
            elif step != "keyname":  # a key is written as its bare name
                tree = None
        else:
            value = _stored(tree, asked.kind, asked.values) if isinstance(tree, str) else None
            return Found(value, values[-1].place, owner)
    return None


def _parsed(text: str, asked: Asked) -> object:
    """A bare string is all of its line, whatever commas and brackets it has."""
    if "." not in asked.path and not text.startswith(('"', "(", "NSLOCTEXT(", "INVTEXT(")):
        return text
    try:
        return parse(text)
    except ValueError:
        return None


def _stored(text: str, kind: str, values: Collection[str]) -> str | None:
    """Spell a line's value as a package would store it."""
    from ueindex.classes.cpp import literals

    if text.startswith("LOCTABLE("):
        return None
    if values or kind == "enum":
        name = text.rpartition("::")[2]
        found = (each for each in values or [name] if each.lower() == name.lower())
        return next(found, None) if name.isidentifier() else None
    if kind == "boolean" or (not kind and text.lower() in ("true", "false")):
        return _BOOLEANS.get(text.lower())
    if kind == "reference" or (not kind and "'/" in text):
        path = bare_path(text) or "None"
        return path if path == "None" or (path.startswith("/") and "." in path) else None
    if kind in ("integer", "length", "float"):
        return literals.stored_as("float" if kind == "float" else "int64", text)
    if kind in ("name", "string", "text", ""):
        return text or literals.ZEROS.get(kind)
    return None
