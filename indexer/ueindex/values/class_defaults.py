"""What a class gives an object where no package stores a value: the config's word, or the C++'s."""

from collections.abc import Callable
from functools import cache
from typing import Final, NamedTuple

from ueindex.classes.defaults import Default, Defaults
from ueindex.classes.lineage import Lineage, Nearest
from ueindex.classes.names import short_name
from ueindex.session.base import BaseSession
from ueindex.values.keys import ANY_ELEMENT
from ueindex.values.unknown import Unknown

DECLARED: Final = "default"
"""This is the source of a default that the config declares."""


class Found(NamedTuple):
    """A value as text, or else why it is unknown."""

    value: str | None
    source: str | None
    type: str | None = None
    """Only a stored value has a type."""
    unknown: Unknown | None = None


def known_defaults(session: BaseSession) -> Defaults:
    """Return the defaults of the engine and of the project's C++."""
    return session.cached(_known_defaults)


def _known_defaults(session: BaseSession) -> Defaults:
    return Defaults(session.ancestry, session.declarations)


def declared_defaults(session: BaseSession) -> dict[str, dict[str, str]]:
    """Return the config's defaults by lower-case key, then by lower-case class."""
    found: dict[str, dict[str, str]] = {}
    for owner, values in session.declarations.defaults.items():
        for name, value in values.items():
            found.setdefault(name.lower(), {})[short_name(owner).lower()] = value
    return found


class ClassDefaults:
    """Get it with `session.cached`."""

    def __init__(self, session: BaseSession) -> None:
        self._ancestry, self._known = session.ancestry, known_defaults(session)
        self._declarers = {key: _nearest(by) for key, by in declared_defaults(session).items()}
        self.of, self._changed = cache(self._of), cache(self._changed_in)
        self._sections = cache(self._sections_with)

    def declared(self, class_path: str, key: str) -> Found | None:
        """Return the config's default, unless a nearer class's constructor sets the value."""
        lineage, nearest = self._ancestry.lineage(class_path), self._declarers.get(key.lower())
        value, declarer = (nearest and nearest(lineage)) or (None, lineage)
        if value is None:
            return None
        if declarer.depth < lineage.native.depth:
            setter = self._known.of(self._ancestry.named(lineage.native.name), key).set_by
            if setter in lineage.natives[: lineage.native.depth - declarer.depth]:
                return None
        return Found(value, DECLARED)

    def changed_on_load(self, class_path: str, key: str) -> Found | None:
        """Return an unknown if C++ may change even a stored value. A declared default ends it."""
        native = self._ancestry.lineage(class_path).native
        found = native.link.origin != "engine" and self._changed(native, key)
        return found if found and not self.declared(class_path, key) else None

    def _changed_in(self, native: Lineage, key: str) -> Found | None:
        path = key.partition(ANY_ELEMENT)[0]
        default = self._known.changed_on_load(self._ancestry.named(native.name), path)
        return default and _found(default, key)

    def configured(self, lineage: Lineage | None, key: str) -> tuple[Found, Lineage] | None:
        """Return the value of the nearest Blueprint whose own .ini section sets it."""
        nearest = lineage and lineage is not lineage.native and self._sections(key)
        return nearest(lineage) if nearest else None

    def _sections_with(self, key: str) -> Nearest[tuple[Found, Lineage]] | None:
        blueprints, path = self._known.blueprints_in_ini(), key.partition(ANY_ELEMENT)[0]

        def configured(each: Lineage) -> tuple[Found, Lineage] | None:
            is_named = each.link.path.lower() in blueprints
            default = self._known.configured(each.link.path, path) if is_named else None
            return (_found(default, key), each) if default else None

        return Nearest(configured) if blueprints else None

    def is_set_by_owner(self, class_path: str, key: str) -> bool:
        """Tell whether a class's C++ sets, or may set, this property of its component."""
        lineage = self._ancestry.lineage(class_path)
        is_made = self._known.component_class(class_path, key.partition(".")[0])
        return bool(
            is_made and not lineage.lacks_blueprint and self._known.of(class_path, key).set_by
        )

    def of_row(self, struct: str, key: str) -> Found:
        """Return the default of a field that a C++ struct gained after its table was saved."""
        default = self._known.of_struct(struct, key.partition(ANY_ELEMENT)[0])
        if not default or self.declared(struct, key):
            return self.of(struct, key)
        return _found(default, key)

    def _of(self, class_path: str, key: str, component_class: str | None = None) -> Found:
        """If the key starts with a component, `component_class` may give its class."""
        if declared := self.declared(class_path, key):
            return declared
        default = self._known.of(class_path, key.partition(ANY_ELEMENT)[0])
        head, _, rest = key.partition(".")
        # What is declared of a component's class holds, unless its owner sets another value.
        if rest.lower() in self._declarers and default.cause != "blueprint" and not default.set_by:
            made = component_class or self._known.component_class(class_path, head)
            if made and (declared := self.declared(made, rest)):
                return declared
        return _found(default, key)


def _found(default: Default, key: str) -> Found:
    """Where the key lists an array's elements, the default is of its length."""
    if ANY_ELEMENT in key and default.value is not None:
        default = default._replace(value="[]") if default.value == "0" else Default(None)
    if default.value is not None:
        return Found(default.value, default.source)
    why = Unknown(default.cause, key, default.owner, default.place)
    return Found(None, default.source, unknown=why)


def _nearest(by_class: dict[str, str]) -> Callable[[Lineage], tuple[str | None, Lineage] | None]:
    def declared(each: Lineage) -> tuple[str | None, Lineage] | None:
        name = each.name.lower()
        value = by_class.get(name, by_class.get(name.removesuffix("_c")))
        # A parent Blueprint that we cannot read may override what is declared above it.
        is_unread = each.link.origin == "blueprint" and not each.link.is_direct
        return (value, each) if value is not None or is_unread else None

    return Nearest(declared)
