"""The columns of a DataTable: one for each field of its rows."""

import re
from functools import cached_property

from ueindex.classes.names import is_generated, package_of
from ueindex.query.columns import Columns
from ueindex.session import objects
from ueindex.sql.quoting import is_one_of
from ueindex.values.keys import ANY_ELEMENT, COLLISION_PREFIX, EXTRA_COLUMNS, OWN_COLUMNS, Key
from ueindex.values.stored_keys import stored_keys


class RowColumns(Columns):
    are_fields = True

    @cached_property
    def tags(self) -> dict[str, Key]:
        """A struct has a column for each member, and an array or a set also a list."""
        stored = stored_keys(self._session, self.members.certain())
        every = (*stored, *self._fields())
        paths = {re.sub(r"\[\d+\]", ANY_ELEMENT, path, count=1) for path in every}
        plain = (path for path in paths if path and "[" not in path.replace(ANY_ELEMENT, "", 1))
        return {path.lower(): Key.stored(path) for path in sorted(plain, key=str.lower)}

    def _fields(self) -> list[str]:
        """Of a struct that was made in the editor, a row stores only what differs."""
        session = self._session
        paths = session.rows(f"SELECT DISTINCT class_key {self.members.certain().select()}")
        structs = [
            session.redirects.package(package_of(path)).lower()
            for (path,) in paths
            if is_generated(path)
        ]
        ids = f"SELECT package_id FROM package_rows WHERE {is_one_of('lower(package)', structs)}"
        objects.read_assets(session, ids)
        query = f"SELECT path FROM property_rows WHERE role = 'defaults' AND package_id IN ({ids})"
        return [path for (path,) in session.rows(query)]

    @cached_property
    def plain(self) -> tuple[str, ...]:
        heads = {key.head.lower(): key.head for key in self.tags.values()}
        for taken in filter(None, map(heads.get, OWN_COLUMNS)):
            self._session.notice(
                f"{self.class_name} has a field {taken}, which is the column "
                f"{COLLISION_PREFIX}{taken}. The column {taken.lower()} is that of the row."
            )
        return (*OWN_COLUMNS, *(name for name in EXTRA_COLUMNS if name not in heads))

    def column(self, key: Key) -> str:
        return key.column if key.head.lower() in OWN_COLUMNS else key.name

    def find(self, name: str, *, loosely: bool = False) -> Key | None:
        lowered = name.lower()
        return self.tags.get(lowered) or self.tags.get(lowered.removeprefix(COLLISION_PREFIX))

    def engine_property(self, name: str) -> None:
        """What the engine's classes have says nothing of a struct."""

    @property
    def subject(self) -> str:
        return f"row of {self.class_name}"
