"""`.uproject` and `.uplugin` files, read as leniently as the engine reads them."""

import json
import re
from pathlib import Path
from typing import Any, Final, NamedTuple, NoReturn

from ueindex.errors import ProjectError
from ueindex.project.files import DISK, FileTree, is_lfs_pointer

Descriptor = dict[str, Any]
PLUGIN_FOLDERS: Final = "AdditionalPluginDirectories"

_KEYS: Final = {
    key.lower(): key
    for key in (
        *(PLUGIN_FOLDERS, "EngineAssociation", "EngineVersion", "Plugins", "Name", "Enabled"),
        *("Optional", "CanContainContent", "CanContainVerse", "EnabledByDefault"),
        *("ExplicitlyLoaded", "BuiltInInitialFeatureState", "Modules"),
        "DisableEnginePluginsByDefault",
    )
}
"""We read these keys. The engine finds a key in any letter case."""
_BEYOND_JSON: Final = re.compile(
    r"""  "(?:[^"\\]|\\.)*+"? | [\[{]\s*+,  # passed over
        | (?P<word> \b(?:true|false|null)\b ) | (?P<comma> ,(?=\s*+[\]}]) )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


class PluginReference(NamedTuple):
    name: str
    is_enabled: bool
    is_optional: bool


def read_descriptor(file: Path, files: FileTree = DISK) -> Descriptor:
    text = files.read_text(file, errors="replace")  # a description may be in any code page
    if is_lfs_pointer(text):  # queries go on, and `pointers.py` tells of it
        return {"CanContainContent": True}
    try:
        descriptor = _parse(text)
    except (ValueError, RecursionError) as error:
        if re.search("^<{7} ", text, re.MULTILINE):
            raise ProjectError(f"{file}: It has a merge conflict. Resolve it.") from None
        raise ProjectError(f"{file}: This is not JSON ({error}). Correct it.") from None
    if not isinstance(descriptor, dict):
        raise ProjectError(f"{file}: It must be one JSON object, in {{ }}. Correct it.")
    if not _is_list_of(descriptor.get(PLUGIN_FOLDERS), str):
        raise ProjectError(f"{file}: Make {PLUGIN_FOLDERS} a list of paths.")
    plugins = descriptor.get("Plugins")
    if not _is_list_of(plugins, dict) or not all("Name" in plugin for plugin in plugins or ()):
        example = '{"Name": "Niagara", "Enabled": true}'
        raise ProjectError(f"{file}: Make Plugins a list of entries such as {example}.")
    return descriptor


def _parse(text: str) -> object:
    def as_json(found: re.Match[str]) -> str:
        return " " if found["comma"] else found[0].lower() if found["word"] else found[0]

    def respelt(pairs: list[tuple[str, object]]) -> Descriptor:
        return {_KEYS.get(key.lower(), key): value for key, value in pairs if value is not None}

    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is not a value")

    decoder = json.JSONDecoder(object_pairs_hook=respelt, parse_constant=refuse, strict=False)
    try:
        return decoder.decode(text)
    except ValueError:
        return decoder.decode(_BEYOND_JSON.sub(as_json, text))


def _is_list_of(value: object, kind: type) -> bool:
    return value is None or (isinstance(value, list) and all(isinstance(v, kind) for v in value))


def flag(descriptor: Descriptor, key: str, *, default: bool = False) -> bool:
    """The engine also takes a number, or a word in quotes."""
    value = descriptor.get(key, default)
    return value.lower() in ("true", "yes", "on", "1") if isinstance(value, str) else bool(value)


def plugin_references(descriptor: Descriptor) -> dict[str, PluginReference]:
    """Key them by lower-case name. Of two entries for one plugin, the first counts."""
    found = (
        PluginReference(str(entry["Name"]), flag(entry, "Enabled"), flag(entry, "Optional"))
        for entry in reversed(descriptor.get("Plugins", ()))
    )
    return {reference.name.lower(): reference for reference in found}
