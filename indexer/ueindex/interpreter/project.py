"""All that a run asks of the index. Packages are read from their files, as they are needed."""

from typing import NamedTuple

import ueparse
from ueindex.classes.names import package_of, short_name
from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.references.naming import indexed_file, resolve_asset
from ueindex.values.class_defaults import ClassDefaults, declared_defaults, known_defaults
from ueindex.values.old_defaults import OLD_DEFAULTS
from ueparse.graphs import Unread


class Found(NamedTuple):
    name: str
    package: ueparse.Package


class Packages:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._found: dict[str, Found | str] = {}
        self._names = session.redirects

    def current(self, path: str) -> str:
        """Return the path of a class or an asset, once redirects and redirectors apply."""
        if not path.startswith("/"):
            return path
        return self._names.past_redirectors(self._names.reference(path))

    def current_property(self, class_path: str, name: str) -> str:
        if self._names.property([""], name) == name:
            return name
        owners, _ = self._session.ancestry.owners(self.current(class_path))
        return self._names.property(owners, name)

    def current_member(self, struct: str, name: str) -> str:
        if not struct or self._names.property([""], name) == name:
            return name
        return self._names.property(
            self._session.ancestry.owners(self.current(struct), is_struct=True)[0], name
        )

    def current_entry(self, enum: str, name: str) -> str:
        return self._names.enum_value(name, [enum])

    def parent_of(self, package: str, stated: str) -> str | None:
        """Return the package of a Blueprint's parent, unless that is written in C++."""
        return self._session.ancestry.parent_blueprint(package, stated)

    def find(self, name: str) -> Found | str:
        """Return the package that a path or a short name means, or why it cannot be had."""
        name = self.current(name)
        key = package_of(name).lower() if name.startswith("/") else name.lower()
        if key.startswith("/script/"):
            return f"{short_name(name)} is written in C++."
        if key not in self._found:
            try:
                self._found[key] = self.read(package_of(name) if name.startswith("/") else name)
            except QueryError as error:
                self._found[key] = str(error)
        return self._found[key]

    def read(self, name: str) -> Found:
        package = resolve_asset(self._session, name)
        if package.lower() in self._names.redirectors:
            package = resolve_asset(self._session, self._names.package(package))
        file = indexed_file(self._session, package).file
        try:
            return Found(package, ueparse.read(self._session.path_of(file)).package)
        except ueparse.AssetError as error:
            raise QueryError(f"{file}: {error.explanation}") from None

    def native_class(self, name: str) -> str:
        """Refuses a name that no class is known to have."""
        return name if name.startswith("/") else self._session.ancestry.require(name)

    def is_a(self, class_path: str, ancestor: str) -> bool | None:
        return self._session.ancestry.is_a(
            self.current(class_path), short_name(self.current(ancestor))
        )

    def changed_on_load(self, class_path: str, variable: str) -> str | None:
        """Return the line of C++ that may do so, whatever is stored."""
        defaults = self._session.cached(ClassDefaults)
        found = defaults.changed_on_load(self.current(class_path), variable)
        return found.unknown.place if found and found.unknown else None

    def configured(self, blueprint: str, variable: str) -> dict[str, str | Unread]:
        """Return, as a stored value, what the Blueprint's own section of an .ini file gives it."""
        lineage = self._session.ancestry.lineage(self.current(blueprint))
        nearest = self._session.cached(ClassDefaults).configured(lineage, variable)
        if not nearest or nearest[1] is not lineage:
            return {}
        value, source, *_ = nearest[0]
        return {variable.lower(): Unread(source or "") if value is None else value}

    def default(self, class_path: str, variable: str) -> str | dict[str, str] | None:
        """Return the value, or a struct's members, from the config, the C++ or the engine."""
        session, path, start = self._session, self.current(class_path), f"{variable.lower()}."
        defaults = session.cached(ClassDefaults)
        if variable.lower() in OLD_DEFAULTS:  # it depends on which packages are old
            return None
        if (value := defaults.of(path, variable).value) is not None:
            return value
        keys = {*declared_defaults(session), *known_defaults(session).names(path)}
        found = {
            key[len(start) :]: defaults.of(path, key).value for key in keys if key.startswith(start)
        }
        return {member: text for member, text in found.items() if text is not None} or None
