"""What a project's device profiles, and the engine's, do to the size of each group of textures."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Final, NamedTuple

from ueindex.errors import QueryError
from ueindex.project.discovery import Project
from ueindex.project.ini import Setting, effective_settings, ini_files, parse

_FILE: Final = re.compile(r"(?:platforms/\w+/)?config/(?:\w+/)?(\w+)deviceprofiles\.ini")
_SECTION: Final = re.compile(r"^\s*\[(\w+) DeviceProfile\]", re.IGNORECASE | re.MULTILINE)
_GLOBAL: Final = ("globaldefaults deviceprofile", "/script/engine.texturelodsettings")
_PLATFORMS: Final = {
    **dict.fromkeys(("Windows", "Mac", "Linux", "Android", "IOS"), ""),
    **dict.fromkeys(("WindowsClient", "WindowsServer", "WindowsNoEditor"), "Windows"),
    "TVOS": "IOS",
}
"""The engine's profiles that a cook goes by, each with its base."""
_DEVICES: Final = ("Android_Low", "Android_Mid", "Android_High")
_DEVICE_OF: Final = re.compile(r"(android|oculus|meta_)|(ip(?:hone|ad|od))|(windows)")
"""The engine's other profiles, by how their names start."""


class Group(NamedTuple):
    """The defaults are those of a field that an entry omits, and of a group that none lists."""

    MinLODSize: float = 1
    MaxLODSize: float = 4096
    LODBias: float = 0
    MaxLODSize_VT: float = 0
    LODBias_VT: float = 0
    Downscale: float = 1
    has_mipmaps: bool = True


_ENGINE: Final = {
    **{
        f"{kind}{part}": Group(MaxLODSize=16384)
        for kind in ("world", "character", "weapon", "vehicle")
        for part in ("", "normalmap", "specular")
    },
    **dict.fromkeys(
        (
            *("cinematic", "effects", "effectsnotfiltered", "lightmap", "mobileflattened"),
            *("pixels2d", "rendertarget", "shadowmap", "skybox"),
            *("terrain_heightmap", "terrain_weightmap"),
        ),
        Group(MaxLODSize=16384),
    ),
    "ui": Group(MaxLODSize=16384, has_mipmaps=False),
    "bokeh": Group(MaxLODSize=256),
    **dict.fromkeys(("8bitdata", "16bitdata"), Group(has_mipmaps=False)),
}
"""Groups are keyed by lower-case name, without `TEXTUREGROUP_`."""


class TextureSettings(NamedTuple):
    """This is plain data, so that an export can hold it."""

    profiles: Mapping[str, Mapping[str, Sequence[Any]]] = {}
    """For each profile, the groups that differ from the engine's."""
    has_virtual_textures: bool = True
    is_ue4: bool = False
    profile: str | None = None
    """An export was made under this profile."""

    @classmethod
    def of(cls, project: Project) -> "TextureSettings":
        lines = effective_settings(project, ["/script/engine.renderersettings"], "engine")
        values = [line.value.lower() for line in lines if line.key == "r.virtualtextures"]
        return cls(
            _Profiles(project).changed_groups(),
            values[-1] in ("true", "1") if values else project.is_lone_plugin,
            str(project.descriptor.get("EngineAssociation")).startswith("4."),
        )

    def groups(self, profile: str) -> dict[str, Group]:
        """An unknown profile is refused."""
        if not self.profiles:
            raise QueryError("This holds no device profiles. Ask the project, or export it again.")
        for name, changed in self.profiles.items():
            if name.lower() == profile.strip().lower():
                return _ENGINE | {group: Group(*fields) for group, fields in changed.items()}
        known = ", ".join(sorted(self.profiles, key=str.lower))
        raise QueryError(f"There is no device profile named {profile}. Name one of {known}.")

    def mipmaps_only(self) -> dict[str, Group]:
        """With no profile named, groups have mipmaps as on Windows, and no limits."""
        groups = self.groups("Windows") if self.profiles else _ENGINE
        return {name: UNLIMITED._replace(has_mipmaps=g.has_mipmaps) for name, g in groups.items()}


UNLIMITED: Final = Group(MaxLODSize=2**32)


class _Profiles:
    def __init__(self, project: Project) -> None:
        self._names = {name.lower(): name for name in (*_PLATFORMS, *_DEVICES)}
        self._lines: dict[str, list[Setting]] = {}
        found = (
            (_FILE.fullmatch(name.lower()), name, file) for name, file in ini_files(project).items()
        )
        files = sorted(
            (kind[1] != "default", name, kind[1], file) for kind, name, file in found if kind
        )
        for _, name, config, file in files:
            text = project.files.read_text(file, errors="replace")
            self._names |= {own.lower(): own for own in _SECTION.findall(text)}
            for line in parse(name, text):
                owner = (
                    "" if line.section in _GLOBAL else line.section.removesuffix(" deviceprofile")
                )
                self._lines.setdefault(owner, []).append(line._replace(config=config))
        self._names.pop("globaldefaults", None)

    def changed_groups(self) -> dict[str, dict[str, Group]]:
        return {
            spelt: {g: own for g, own in self._groups(name).items() if own != _ENGINE.get(g)}
            for name, spelt in self._names.items()
        }

    def _value(self, profile: str, key: str) -> str | None:
        lines = [line for line in self._lines.get(profile, ()) if line.key == key]
        return lines[-1].value.strip('"').lower() if lines else None

    def _chain(self, profile: str) -> list[str]:
        """It and its bases, nearest first."""
        chain: list[str] = []
        while profile and profile not in chain:
            chain.append(profile)
            if (base := self._value(profile, "baseprofilename")) is None:
                device = _DEVICE_OF.match(profile)
                guess = ("android", "ios", "windows")[(device.lastindex or 1) - 1] if device else ""
                base = _PLATFORMS.get(self._names.get(profile, ""), guess).lower()
            profile = base
        return chain

    def _groups(self, profile: str) -> dict[str, Group]:
        """The cook goes by the platform's profile. A device's own can only lower the limits."""
        chain = self._chain(profile)
        platforms = {*map(str.lower, _PLATFORMS), self._value(profile, "devicetype")}
        at = next((n for n, name in enumerate(chain) if name in platforms), len(chain) - 1)
        cooked = self._inherited(chain[at:], chain)
        for name, own in self._inherited(chain, chain).items():
            group = cooked.get(name, Group())
            limits = [limit for limit in (group.MaxLODSize_VT, own.MaxLODSize_VT) if limit]
            cooked[name] = group._replace(
                MaxLODSize=min(group.MaxLODSize, own.MaxLODSize),
                MaxLODSize_VT=min(limits, default=0),
            )
        return cooked

    def _inherited(self, chain: Sequence[str], configs: Sequence[str]) -> dict[str, Group]:
        """An entry replaces its group whole. A platform's file holds for that platform alone."""
        groups = dict(_ENGINE)
        for profile in ("", *reversed(chain)):
            own: dict[str, Group] = {}
            for line in self._lines.get(profile, ()):
                if line.key != "texturelodgroups" or not (
                    profile or line.config in ("default", *configs)
                ):
                    continue
                name = line.member("Group").lower().removeprefix("texturegroup_")
                if line.operator == "!":
                    own = {} if profile else dict.fromkeys(_ENGINE, Group())
                elif line.operator != "-":
                    own[name] = _group(line)
                elif own.get(name) == _group(line):
                    del own[name]
            groups |= own
        return groups


def _group(line: Setting) -> Group:
    stated: dict[str, Any] = {
        name: float(text)
        for name in Group._fields
        if re.fullmatch(r"-?\d+\.?\d*", text := line.member(name))
    }
    stated["has_mipmaps"] = not line.member("MipGenSettings").lower().endswith("nomipmaps")
    return Group(**stated)
