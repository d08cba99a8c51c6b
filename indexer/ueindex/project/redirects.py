"""Core Redirects: the new names that a project's `.ini` files give to what its assets store."""

import re
from collections.abc import Iterable, Iterator
from typing import Final, Literal, NamedTuple, get_args

from ueindex.project.config import CONFIG_NAME
from ueindex.project.discovery import Project
from ueindex.project.ini import Setting, effective_settings

Kind = Literal["package", "class", "struct", "enum", "property", "object"]

WILDCARD: Final = "..."
LONGEST_REDIRECTION: Final = 32
_KINDS: Final[dict[str, Kind]] = {f"{kind}redirects": kind for kind in get_args(Kind)}
_SECTION, _LEGACY_SECTION = "coreredirects", "/script/engine.engine"
_WORD: Final = r'\s*"?([^"(),]*?)"?\s*'
_VALUE_CHANGE: Final = re.compile(rf"\({_WORD},{_WORD}\)")


class Name(NamedTuple):
    """`/Script/Game.Weapon.Damage` in parts. Any may be empty."""

    package: str
    outer: str
    object: str

    @classmethod
    def of(cls, text: str) -> "Name":
        package, _, rest = text.partition(".") if "/" in text else ("", "", text)
        outer, _, name = rest.replace(":", ".").rpartition(".")
        return cls(package, outer, name)

    def __str__(self) -> str:
        inner = ":".join(filter(None, (self.outer, self.object)))
        return ".".join(filter(None, (self.package, inner)))


class Redirect(NamedTuple):
    old: str
    """With `...` at either end where other text may stand."""
    new: str
    """This is empty for what is declared to be gone."""
    kind: Kind = "package"
    value_changes: tuple[tuple[str, str], ...] = ()
    """Old and new names of an enum's values, or of a class's components."""
    is_instance_only: bool = False
    """The old class still exists, and only its objects become objects of the new one."""

    @property
    def old_text(self) -> str:
        return self.old.removeprefix(WILDCARD).removesuffix(WILDCARD)


class Renames:
    """Redirects of one kind. As in the engine, a name takes one step, by its closest match."""

    def __init__(self, redirects: Iterable[Redirect]) -> None:
        self.redirects = list(redirects)
        self._exact: dict[str, list[tuple[Name, Name]]] = {}
        self._partial: list[tuple[re.Pattern[str], Redirect]] = []
        for redirect in sorted(self.redirects, key=lambda redirect: -len(redirect.old)):
            if redirect.old_text == redirect.old:
                old = Name.of(redirect.old.lower())
                pair = old, Name.of(redirect.new)
                self._exact.setdefault(old.object or old.package, []).append(pair)
            else:
                self._partial.append((_pattern(redirect), redirect))

    def __bool__(self) -> bool:
        return bool(self.redirects)

    def rename(self, name: Name) -> Name | None:
        """Return None if no redirect matches. A part that `name` lacks matches any."""
        for old, new in self._exact.get((name.object or name.package).lower(), ()):
            if all(not (a and b) or a == b.lower() for a, b in zip(old, name, strict=True)):
                if new.package or not any(new):
                    return new
                return Name(name.package, new.outer or name.outer, new.object)
        for pattern, redirect in self._partial:
            is_whole = redirect.kind == "package" or not redirect.old_text.isidentifier()
            text = ".".join(filter(None, name)) if is_whole else name.object
            text, count = pattern.subn(redirect.new.replace("\\", r"\\"), text)
            if count and not redirect.new:
                return Name("", "", "")
            if count:
                return Name.of(text) if is_whole else name._replace(object=text)
        return None

    def apply(self, text: str) -> str | None:
        """Return the new name, empty if the thing is gone, or None if no redirect matches."""
        new = self.rename(Name.of(text))
        return None if new is None else str(new)

    def chain(self, text: str) -> Iterator[str]:
        """Yield each later name, where a new name is redirected in its turn."""
        for _ in range(LONGEST_REDIRECTION):
            if not (text := self.apply(text) or ""):
                return
            yield text


def _pattern(redirect: Redirect) -> re.Pattern[str]:
    start = "" if redirect.old.startswith(WILDCARD) else "^"
    end = "" if redirect.old.endswith(WILDCARD) else "$"
    return re.compile(start + re.escape(redirect.old_text) + end, re.IGNORECASE)


def redirects_in_config(project: Project) -> Iterator[Redirect]:
    if not project.files.find(project.root, CONFIG_NAME):
        return
    from ueindex.project.reference_settings import settings_of

    for pair in settings_of(project.config).redirects.items():
        old, new = (name.replace("\\", "/") for name in pair)
        if not old[:1] == new[:1] == "/" or old.endswith("/") != new.endswith("/"):
            raise project.config.error(
                ("references", "redirects", pair[0]),
                "A redirect takes two packages such as /Game/A, or two folders ending in /.",
            )
        yield Redirect(old + WILDCARD if old.endswith("/") else old, new)


def redirects_in_ini(project: Project) -> Iterator[Redirect]:
    for setting in effective_settings(project, (_SECTION, _LEGACY_SECTION)):
        found = _current(setting) if setting.section == _SECTION else _legacy(setting)
        yield from (redirect for redirect in found if redirect.old_text)


def _current(setting: Setting) -> Iterator[Redirect]:
    kind, old, new = _KINDS.get(setting.key), setting.member("OldName"), setting.member("NewName")
    changes = re.split(r"ValueChanges\s*=", setting.value, maxsplit=1, flags=re.IGNORECASE)[1:]
    pairs = tuple(_VALUE_CHANGE.findall(changes[0])) if changes else ()
    is_removed = setting.is_set("Removed")
    if not kind or not (new or pairs or is_removed):
        return
    new = "" if is_removed else new or old
    if setting.is_set("MatchSubstring"):
        old = WILDCARD + Redirect(old, new).old_text + WILDCARD
    elif (WILDCARD in old) != setting.is_set("MatchWildcard"):
        return  # the engine takes neither one without the other
    yield Redirect(old, new, kind, pairs, setting.is_set("InstanceOnly"))


def _legacy(setting: Setting) -> Iterator[Redirect]:
    """Read the forms from before 4.16, which the engine and its templates still use."""

    def pair(word: str) -> tuple[str, str]:
        return setting.member(f"Old{word}"), setting.member(f"New{word}")

    match setting.key:
        case "activeclassredirects" if all(subobject := pair("SubobjName")):
            owner = setting.member("OldClassName")
            yield Redirect(owner, owner, "class", (subobject,))
        case "activeclassredirects" if all(names := pair("ClassName")):
            if setting.is_set("InstanceOnly"):
                yield Redirect(*names, "class", is_instance_only=True)
            elif not setting.member("ObjectName"):
                yield Redirect(*names, "class")
                yield Redirect(*names, "enum" if names[1].startswith("E") else "struct")
        case "activestructredirects" if all(names := pair("StructName")):
            yield Redirect(*names, "struct")
        case "activegamenameredirects" if all(names := pair("GameName")):
            old, new = (name if "/" in name else f"/Script/{name}" for name in names)
            yield Redirect(old, new)
        case "activepluginredirects" if all(names := pair("PluginName")):
            yield Redirect(f"{WILDCARD}/{names[0]}/{WILDCARD}", f"/{names[1]}/")
        case "knownmissingpackages":
            yield Redirect(setting.member("PackageName"), "")
        case "taggedpropertyredirects" if all(names := pair("PropertyName")):
            yield Redirect(f"{setting.member('ClassName')}.{names[0]}", names[1], "property")
        case "enumredirects" if all(names := pair("EnumEntry")):
            enum = setting.member("EnumName")
            yield Redirect(enum, enum, "enum", (names,))
