"""The one resolver of old names: what a stored package, class, property or value is called today.

It knows the redirects of the project's config and `.ini` files, the redirectors in its content,
and the engine's own renames.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Final, get_args

from ueindex.classes import engine
from ueindex.classes.engine import old_names
from ueindex.classes.redirectors import Redirector
from ueindex.project.redirects import LONGEST_REDIRECTION, Kind, Name, Redirect, Renames

_REFERENCE: Final = re.compile(r"""^([^']*'"?)?(.*?)("?')?$""", re.DOTALL)
_TYPE_KINDS: Final[tuple[Kind, ...]] = ("class", "struct", "enum")


class Redirects:
    """Each method gives a name back as it is where no redirect applies, or one only removes it."""

    def __init__(
        self,
        redirects: Sequence[Redirect],
        is_class: Callable[[str], bool],
        redirectors: Callable[[], list[Redirector]],
    ) -> None:
        """`is_class` tells whether a class exists, given its short name."""
        self.declared, self._is_class, self._redirectors = redirects, is_class, redirectors
        self.packages = Renames(r for r in redirects if r.kind == "package")
        """The redirects of packages, with those that declare one to be gone."""
        redirects = [redirect for redirect in redirects if redirect.new]
        self._instances = Renames(r for r in redirects if r.is_instance_only and r.kind == "class")
        self._renames: dict[Kind, Renames] = {
            kind: Renames(r for r in redirects if r.kind == kind and not r.is_instance_only)
            for kind in get_args(Kind)
        }
        # A redirect may name the property's owner as it was called at the time.
        properties = self._renames["property"].redirects
        self._renames["property"] = Renames([*properties, *map(self._with_owner, properties)])
        self._components = self._value_changes("class")
        self._enum_values = self._value_changes("enum")

    def _with_owner(self, redirect: Redirect) -> Redirect:
        old = Name.of(redirect.old)
        if not old.outer or redirect.old != redirect.old_text:
            return redirect
        owner = self._renamed(Name(old.package, "", old.outer), ("class", "struct"))
        return redirect._replace(old=str(Name(owner.package, owner.object, old.object)))

    def _value_changes(self, kind: Kind) -> dict[str, dict[str, str]]:
        """Map each old name, then the present class or enum, to the new name."""
        changes: dict[str, dict[str, str]] = {}
        for redirect in self._renames[kind].redirects:
            owner = self._renamed(Name.of(redirect.new), (kind,)).object.lower()
            for old, new in redirect.value_changes:
                changes.setdefault(_bare(old).lower(), {}).setdefault(owner, _bare(new))
        return changes

    def _renamed(self, name: Name, kinds: Iterable[Kind]) -> Name:
        for kind in kinds:
            renames = self._renames[kind]
            if (new := renames.rename(name)) and new != name:
                name = self._last_of_chain(new, renames) if kind == "class" else new
                break
        moved = name.package and self._renames["package"].apply(name.package)
        return name._replace(package=moved) if moved else name

    def _last_of_chain(self, name: Name, renames: Renames) -> Name:
        """Follow a class that was renamed twice, unless another class has its middle name."""
        seen = {name}
        while (new := renames.rename(name)) and new not in seen and not self._is_class(name.object):
            if len(seen) == LONGEST_REDIRECTION:
                break
            seen.add(name := new)
        return name

    @cached_property
    def redirectors(self) -> dict[str, Redirector]:
        """Return the redirectors by their package in lower case."""
        return {each.package.lower(): each for each in self._redirectors()}

    def package(self, name: str) -> str:
        """Return the package that loads in its place. Redirects come before redirectors."""
        return self._past_redirectors(self.packages.apply(name) or name)

    def _past_redirectors(self, package: str) -> str:
        for _ in range(LONGEST_REDIRECTION):
            redirector = self.redirectors.get(package.lower())
            if not redirector or not redirector.destination:
                break
            package = self.packages.apply(redirector.destination) or redirector.destination
        return package

    def past_redirectors(self, text: str) -> str:
        """Follow redirectors, for a reference to which the redirects have been applied."""
        before, path, after = _REFERENCE.findall(text)[0]
        old, dot, inner = path.partition(".")
        if (new := self._past_redirectors(old)) == old:
            return text
        # An asset is named after its package, and so are a Blueprint's class and its defaults.
        old_name, new_name = (each.rpartition("/")[2] for each in (old, new))
        named = rf"(?i)^(Default__)?{re.escape(old_name)}(?=(_C)?(:|$))"
        inner = re.sub(named, lambda found: (found[1] or "") + new_name, inner)
        return f"{before}{new}{dot}{inner}{after}"

    def class_of_object(self, path: str) -> str:
        name = self._renamed(old := Name.of(path), ("class",))
        name = self._instances.rename(name) or name
        new = old_names.current("instance class", name.object)
        if new != name.object and (
            not name.package or engine.has_module(name.package.rpartition("/")[2])
        ):
            name = name._replace(object=new)
        return path if name == old else str(name)

    def reference(self, text: str) -> str:
        """Rename a type's short name or a path, bare or as in `Class'/Script/Game.Gun'`."""
        before, path, after = _REFERENCE.findall(text)[0]
        new = self._renamed(old := Name.of(path), (*_TYPE_KINDS, "object"))
        return text if new == old else before + (str(new) if old.package else new.object) + after

    def property(self, owners: Iterable[str], name: str) -> str:
        """`owners` are a struct, or a class and its ancestors. An empty one stands for any."""
        for owner in map(Name.of, owners):
            if new := self._renames["property"].rename(Name(owner.package, owner.object, name)):
                return new.object
        return name

    def component(self, owners: Iterable[str], name: str, class_path: str) -> str:
        """A redirect may name the component's own class, or one of its `owners`."""
        by_class = self._components.get(name.lower(), {})
        names = (by_class.get(Name.of(each).object.lower()) for each in (class_path, *owners))
        by_engine = old_names.current("subobject", name, Name.of(class_path).object)
        return next(filter(None, names), by_engine)

    def enum_value(self, text: str, enums: Sequence[str]) -> str:
        """`enums` are those that it may belong to, if the text does not say; if none, any."""
        prefix, _, value = text.rpartition("::")
        by_enum = self._enum_values.get(value.lower(), {})
        current = [
            self._renamed(Name.of(e), ("enum",)).object for e in ([prefix] if prefix else enums)
        ]
        values = [by_enum.get(enum.lower()) for enum in current] or list(by_enum.values())
        value = next(filter(None, values), value)
        return f"{current[0]}::{value}" if prefix else value

    @staticmethod
    def engine_value(text: str) -> str:
        """Rename an enum's value by the engine's own redirects. A plain word tells no enum."""
        prefix, _, value = text.rpartition("::")
        enums = old_names.enums_by_old_value().get(value.lower(), [])
        enum = old_names.current("enum", prefix)
        if prefix:
            return f"{enum}::{old_names.current('enum value', value, enum)}"
        return old_names.current("enum value", value, enums[0]) if enums and "_" in value else text

    def former_names(self, names: Collection[str]) -> set[str] | None:
        """Return what files may call the properties or components of these lower-case names.

        None if a wildcard could stand for any.
        """
        redirects = self._renames["property"].redirects
        if any(each.old != each.old_text for each in redirects):
            return None
        pairs = [(Name.of(each.old).object, Name.of(each.new).object) for each in redirects]
        pairs += [(old, new) for old, by in self._components.items() for new in by.values()]
        pairs += old_names.pairs("subobject")
        return {
            old.lower() for old, new in pairs if new.lower() in names
        } | old_names.former_properties(names)

    # Patterns with which a database finds the few rows that the methods above may change.

    def reference_pattern(self) -> str:
        kinds: tuple[Kind, ...] = (*_TYPE_KINDS, "object", "package")
        return _any_of(word for kind in kinds for word in self._old_words(kind))

    def property_pattern(self) -> str:
        return _any_of(self._old_words("property"))

    def component_pattern(self) -> str:
        names = (*self._components, *(old for old, _ in old_names.pairs("subobject")))
        return _any_of(rf"^{re.escape(name)}$" for name in names)

    def enum_pattern(self) -> str:
        values = (rf"(^|::){re.escape(value)}($|\])" for value in self._enum_values)
        return _any_of((*values, *self._old_words("enum")))

    def renames_content(self) -> bool:
        """Tell whether a reference to an asset may change, and not just one to a type."""
        packages = self._renames["package"].redirects
        return bool(self._renames["object"]) or any("/Script/" not in r.old for r in packages)

    def _old_words(self, kind: Kind) -> list[str]:
        words = []
        for redirect in self._renames[kind].redirects:
            if redirect.old != redirect.new:
                name = Name.of(redirect.old_text)
                word = re.escape(name.object or ("" if kind == "property" else name.package))
                is_whole = redirect.old == redirect.old_text
                words.append(rf"(^|\W){word}($|\W)" if is_whole else word or ".")
        return words


def _bare(value: str) -> str:
    return value.rpartition("::")[2]


def _any_of(patterns: Iterable[str]) -> str:
    return "|".join(sorted(set(patterns)))
