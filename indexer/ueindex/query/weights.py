"""What `size` and the report weigh a package by: its file, its cooked size, or an estimate."""

from ueindex.errors import QueryError
from ueindex.query.session import Session
from ueindex.reporter import count_of
from ueindex.session.catalog import COOKED_ROWS
from ueindex.session.cooked_sizes import sized_packages
from ueindex.values import values
from ueindex.values.keys import Key
from ueindex.values.membership import of_classes
from ueindex.values.subjects import Subjects


def weighed_packages(session: Session, estimate: bool) -> str:
    """Select `package_rows`. With `estimate`, a texture's `size` is its `EstimatedBytes`."""
    if not estimate:
        return sized_packages(session)
    if session.has(COOKED_ROWS):
        raise QueryError("A build has the real sizes, so it needs no estimate. Remove --estimate.")
    classes, _ = session.ancestry.classes_within("Texture2D")
    textures = f"is_main AND {of_classes(sorted(classes))}"
    found, (size,) = values.resolve(session, Subjects(textures), [Key.stored("EstimatedBytes")])
    ((unknown,),) = session.rows(f"SELECT count(*) FROM {found} WHERE {size.text} IS NULL")
    if unknown:
        session.notice(
            f"No estimate for {count_of(unknown, 'texture')} of the project; the size on disk "
            "stands in. To list them: "
            'ueindex sql "SELECT package FROM Texture2D WHERE EstimatedBytes IS NULL"'
        )
    return f"""(SELECT p.* REPLACE (coalesce({size.text}::BIGINT, p.size) AS size)
                FROM package_rows p LEFT JOIN {found} USING (package_id))"""
