"""The engine's settings on which values in effect depend, as a project's .ini files leave them."""

import re
from collections.abc import Mapping
from typing import Final, NamedTuple

from ueindex.project.discovery import Project
from ueindex.project.ini import Setting, class_settings, effective_settings, merged, read_settings

_PRESETS: Final = """BlockAll BlockAllDynamic CharacterMesh Destructible IgnoreOnlyPawn
    InvisibleWall InvisibleWallDynamic NoCollision OverlapAll OverlapAllDynamic OverlapOnlyPawn Pawn
    PhysicsActor Ragdoll Spectator Trigger UI Vehicle"""
_PROFILE_REDIRECTS: Final = {
    "BlockingVolume": "InvisibleWall",
    "InterpActor": "IgnoreOnlyPawn",
    "StaticMeshComponent": "BlockAllDynamic",
    "SkeletalMeshActor": "PhysicsActor",
    "InvisibleActor": "InvisibleWallDynamic",
}
CUSTOM: Final = "Custom"
MASTER_SOUND_CLASS: Final = "/Engine/EngineSounds/Master"
_LOADING: Final = "au.streamcache.soundwavedefaultloadingbehavior"
_BEHAVIORS: Final = {"1": "RetainOnLoad", "2": "PrimeOnLoad", "3": "LoadOnDemand"}


class GameSettings(NamedTuple):
    profiles: dict[str, str | None]
    """The collision profile that a name in lower case loads as. None if that cannot be told."""
    has_all_profiles: bool
    """This is false for a plugin or a bare folder, whose project may define more."""
    sound_class: str | None
    """It is spelt as in the config, or is None if that leaves the engine's."""
    loading_behavior: str | None
    """A wave has this if it inherits none from a class. None means that it varies by device."""

    @classmethod
    def of(cls, project: Project) -> "GameSettings":
        lines = [line for line in class_settings(project) if line.config == "engine"]

        def of_key(section: str, key: str) -> list[Setting]:
            return [e for e in lines if (e.section, e.key) == (f"/script/engine.{section}", key)]

        classes = merged(of_key("audiosettings", "defaultsoundclassname"))
        return cls(
            _profiles(*(of_key("collisionprofile", k) for k in ("profiles", "profileredirects"))),
            any(name.endswith(".uproject") for name in project.files.entries(project.root)),
            classes[-1].value.strip('"') if classes else None,
            _loading_behavior(project),
        )


def _profiles(profiles: list[Setting], redirects: list[Setting]) -> dict[str, str | None]:
    names = _over({name: name for name in _PRESETS.split()}, profiles, "Name", "Name")
    moved = _over(_PROFILE_REDIRECTS, redirects, "OldName", "NewName")
    led_to = {old: new and names.get(new.lower(), CUSTOM) for old, new in moved.items()}
    return names | led_to | {"custom": CUSTOM, "none": CUSTOM}


def _over(
    engine: Mapping[str, str], lines: list[Setting], key: str, value: str
) -> dict[str, str | None]:
    """Apply these lines to the engine's array of structs, keyed by one member in lower case."""
    is_cleared = any(line.operator == "!" for line in lines)
    found: dict[str, str | None] = {} if is_cleared else {k.lower(): engine[k] for k in engine}
    # A line removes one of the engine's only if it repeats its text, which we do not have.
    removed = {line.member(key).lower() for line in lines if line.operator == "-"}
    found |= dict.fromkeys(removed & found.keys())
    return found | {
        line.member(key).lower(): line.member(value) or "None" for line in merged(lines)
    }


def _loading_behavior(project: Project) -> str | None:
    def named(line: Setting) -> str | None:
        text = f"{line.key}={line.value}"  # a device profile has it in the value
        return (found := re.search(rf'(?i){_LOADING}\s*=\s*"?(\w*)', text)) and found[1]

    in_effect = effective_settings(project, ("systemsettings", "consolevariables"), "engine")
    numbers = set(filter(None, map(named, in_effect))) or {"3"}
    numbers.update(filter(None, map(named, read_settings(project))))
    return _BEHAVIORS.get(numbers.pop()) if len(numbers) == 1 else None
