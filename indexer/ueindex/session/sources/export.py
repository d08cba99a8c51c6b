"""A source that is an export, which needs no project."""

import os
import re
import tempfile
from pathlib import Path

import duckdb

from ueindex.classes.declarations import Declarations
from ueindex.errors import ProjectError, QueryError
from ueindex.scan.details import CHECKSUMS, OBJECT_CLASSES, PROPERTIES
from ueindex.session.catalog import COOKED_ROWS
from ueindex.session.sources.export_folder import HEADER_ROWS, read_contents
from ueindex.session.sources.source import Source
from ueindex.sql.quoting import literal
from ueindex.store import database, schema
from ueparse.versions import UE5

_OLD_EXTERNALS = f"""SELECT package_id FROM package_rows
                     WHERE map NOTNULL AND ue5_version < {UE5.EXTERNAL_IN_GAME_FLAGS}"""
"""An export of 0.2.0 trusted the used-in-game flags of these packages, which are unreliable."""


class ExportSource(Source):
    """Rebuilds the index's own tables from the published ones, so every query works alike."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.facts = folder, {}
        self.recorded = contents = read_contents(folder)
        self._details = [
            d for d in (PROPERTIES, CHECKSUMS) if f"{d.name}.parquet" in contents["files"]
        ]
        self.tables = {*HEADER_ROWS, *(detail.table for detail in self._details)}
        if "objects.parquet" in contents["files"]:
            self.tables.add(OBJECT_CLASSES.table)
        self.ready = {
            name: (f"FROM {self._parquet(name)}", ignoring_case)
            for name, ignoring_case in contents.get("tables", {}).items()
        }
        self.lacking = {
            name: f"{folder}: This export is of a registry, which holds no {name}."
            for name in contents.get("lacking", ())
        }
        if "cooked.parquet" in contents["files"]:
            self.tables.add(COOKED_ROWS)
            if "dependencies.parquet" not in contents["files"]:  # of a runtime registry
                self.tables -= {"dependency_rows", "searchable_name_rows"}
        self.declarations = Declarations.recorded(contents)
        scratch = Path(tempfile.gettempdir(), f"ueindex-{os.urandom(8).hex()}")
        self.connection = database.connect(scratch)
        keys = f"SELECT DISTINCT key FROM {self._parquet('tags')} ORDER BY 1"
        try:
            for statement in self._statements():
                self.connection.execute(statement)
            self.make_views()
            self.tag_keys = [key for (key,) in self.connection.execute(keys).fetchall()]
            self.statuses = dict(self.connection.execute(schema.STATUSES).fetchall())
        except duckdb.Error as error:
            problem = f"The export is damaged ({str(error).splitlines()[0]})"
            raise ProjectError(f"{folder}: {problem}. Export again.") from None

    def _parquet(self, name: str) -> str:
        pattern = re.sub(r"[*?\[]", r"[\g<0>]", str(self._folder / f"{name}.parquet"))
        return f"read_parquet({literal(pattern)}, hive_partitioning = false)"

    def _statements(self) -> list[str]:
        # Colliding files share a package name; the first readable one stands for it.
        ids = """(SELECT package, arg_min(package_id, (status <> 'ok', package_id)) AS package_id
                  FROM package_rows GROUP BY package)"""

        def keyed(name: str) -> str:
            return f"{self._parquet(name)} JOIN {ids} USING (package)"

        objects = "SELECT DISTINCT package_id, object, role, object AS name FROM ueindex_values"
        if OBJECT_CLASSES.table in self.tables:
            objects = f"SELECT * EXCLUDE (package) FROM {keyed('objects')}"
        values = """SELECT package_id, number, path, type, value
                    FROM ueindex_values JOIN object_rows o USING (package_id, object)"""
        details = {
            PROPERTIES: f"""
                CREATE VIEW ueindex_values AS
                SELECT package_id, object, role, path, type, coalesce(value, problem) AS value
                FROM {keyed("properties")};
                CREATE TABLE object_rows (package_id INTEGER, {schema.TABLES["object_rows"]});
                INSERT INTO object_rows BY NAME
                SELECT *, row_number() OVER () AS number, false AS is_graph_node FROM ({objects});
                CREATE VIEW object_class_rows AS
                SELECT DISTINCT package_id, class FROM object_rows WHERE class IS NOT NULL;
                CREATE VIEW value_rows AS {values} WHERE o.role <> 'inner';
                CREATE VIEW inner_value_rows AS {values} WHERE o.role = 'inner'""",
            CHECKSUMS: f"""CREATE VIEW checksum_rows AS SELECT package_id, checksum
                FROM {self._parquet("checksums")} JOIN package_rows USING (package, file)""",
        }
        views = {
            "dependency_rows": f"""
                SELECT package_id, target, kind = 'hard' AS hard,
                       in_game IS NOT false OR package_id IN ({_OLD_EXTERNALS}) AS in_game
                FROM {keyed("dependencies")} WHERE kind <> 'external'""",
            "searchable_name_rows": f"""SELECT package_id, owner_package, owner, name
                FROM {keyed("searchable_names")}""",
            COOKED_ROWS: f"FROM {self._parquet('cooked')}",
        }
        return [
            f"""CREATE TABLE package_rows AS
                SELECT row_number() OVER ()::INTEGER AS package_id, *
                FROM {self._parquet("packages")}""",
            f"""CREATE TABLE asset_rows AS
                SELECT package_id, name, class, class_path, label, is_main, tag_keys, tag_values,
                       row_number() OVER (PARTITION BY package_id ORDER BY NOT is_main, name)
                           AS record
                FROM {keyed("assets")} LEFT JOIN (
                    SELECT package, asset AS name, list(key) AS tag_keys, list(value) AS tag_values
                    FROM {self._parquet("tags")} GROUP BY package, asset
                ) USING (package, name)""",
            *(
                f"CREATE VIEW {name} AS {rows}"
                for name, rows in views.items()
                if name in self.tables
            ),
            *(details[detail] for detail in self._details),
        ]

    def refusal(self, what: str) -> QueryError:
        remedy = "Ask the project itself."
        if what == PROPERTIES.name:
            remedy = (
                "What is not a tag of every asset asked about may be a property. Export with "
                "--properties, name one class, as in Type=+StaticMesh, or ask the project."
            )
        elif what.isidentifier() and not self.ready:
            remedy = "Export with --properties and this version, or ask the project itself."
        return QueryError(
            f"{self._folder}: This export holds no {what}, and the query needs them. {remedy}"
        )
