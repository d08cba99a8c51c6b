"""The rows of DataTables, as subjects whose class is their table's row struct."""

from functools import cached_property

from ueindex.classes.names import TAG, short_name
from ueindex.errors import QueryError
from ueindex.session import objects
from ueindex.sql.quoting import literal
from ueindex.values.membership import Members, doubt_about_class, of_classes


class TableRows(Members):
    """The rows of the tables that have this name or package, or else this row struct."""

    inner_kind = None
    may_be_inner = True
    assets = "false"

    @cached_property
    def _tables(self) -> list[tuple[int, str]]:
        """Return the `package_id` and the class of each table."""
        session, name = self._session, literal(self.class_name.lower())
        of_class = of_classes(session.ancestry.classes_within("DataTable")[0])
        struct = f"regexp_extract(lower({TAG.format(literal('RowStructure'))}), '[^.]*$')"
        found = session.rows(
            f"""SELECT {name} IN (lower(name), lower(package)), package_id, class
                FROM asset_rows JOIN package_rows USING (package_id)
                WHERE {of_class} AND {name} IN (lower(name), lower(package), {struct})"""
        )
        named = [(number, class_) for is_named, number, class_ in found if is_named]
        return named or [(n, class_) for _, n, class_ in found if not self._is_composite(class_)]

    def _is_composite(self, class_name: str) -> bool:
        """A composite table's file has a copy of its parents' rows, which loading replaces."""
        return bool(self._session.ancestry.is_a(short_name(class_name), "CompositeDataTable"))

    @property
    def exists(self) -> bool:
        return bool(self._tables)

    def require_held(self) -> None:
        session, name = self._session, self.class_name
        if any(self._is_composite(class_name) for _, class_name in self._tables):
            raise QueryError(
                f"{name} is a composite table, whose rows come from others. "
                "Ask those, or name their row struct for the rows of them all."
            )
        session.require_held("objects")
        if not self.reads_objects:
            raise QueryError(f"The rows of {name} are properties, and only tags are at hand here.")

    def objects(self, packages: str = objects.EVERY_PACKAGE, *, may_doubt: bool = True) -> str:
        """Select the rows. A table that is partly unread stands for the rows that it hides."""
        tables = f"""SELECT package_id FROM package_rows WHERE {objects.within(packages)}
                     AND package_id IN {[number for number, _ in self._tables]}"""
        objects.read_assets(self._session, tables)
        return f"""
            WITH stored AS (FROM property_rows WHERE package_id IN ({tables}))
            SELECT o.* REPLACE (if(is_doubtful, NULL, row_struct) AS class_path,
                                regexp_extract(row_struct, '[^.]*$') AS class), is_doubtful
            FROM (FROM object_rows WHERE package_id IN ({tables})) o
            LEFT JOIN (SELECT package_id, any_value(value) AS row_struct FROM stored
                       WHERE role = 'asset' AND path = 'RowStruct' GROUP BY 1) USING (package_id),
            (SELECT row_struct ISNULL OR (package_id, number) IN (
                SELECT (package_id, number) FROM stored WHERE path = '') AS is_doubtful)
            WHERE role = 'row' OR is_doubtful AND role = 'asset'"""

    def doubtful(self, packages: str | None = None) -> str | None:
        rows = self._session.temporary(self._with_objects(packages).where("is_doubtful").select())
        doubt = doubt_about_class(self._session, rows)
        return doubt and f"SELECT *, {doubt} AS doubt FROM {rows}"
