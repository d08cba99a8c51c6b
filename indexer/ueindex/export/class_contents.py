"""The members, tags and types of all the class views, from two passes and not several for each."""

from collections import defaultdict
from collections.abc import Collection
from functools import reduce
from operator import and_
from typing import NamedTuple

from ueindex.classes.names import CLASS_KEY
from ueindex.query.class_views import ClassView
from ueindex.query.columns import Columns
from ueindex.query.session import Session
from ueindex.values import value_types
from ueindex.values.class_defaults import declared_defaults
from ueindex.values.keys import Key
from ueindex.values.membership import Members


class Contents(NamedTuple):
    """What a class view holds."""

    classes: list[str]
    tags: Collection[str]
    """Their keys, as they are stored."""

    def view(self, session: Session, name: str) -> ClassView:
        members = Members(session, name, asset_classes=self.classes)
        return ClassView(session, "exported", Columns(session, members, self.tags))


class ExportedView(NamedTuple):
    name: str
    contents: Contents
    columns: dict[str, Key]

    def view(self, session: Session) -> ClassView:
        view = self.contents.view(session, self.name)
        view.columns = self.columns
        return view


def class_views(session: Session, names: Collection[str]) -> list[ExportedView]:
    contents, counted = _contents(session, names), []
    for name in names:
        view = contents[name].view(session, name)
        view.add_every_key()
        if session.uses_properties:
            view.add_computed()
        counted.append(ExportedView(name, contents[name], view.columns))
    if not session.uses_properties:
        _infer_types(session, counted)
    return counted


def _contents(session: Session, names: Collection[str]) -> dict[str, Contents]:
    ancestry, below = session.ancestry, defaultdict[str, list[str]](list)
    for path in ancestry.asset_classes:
        for name in ancestry.native_names(path):
            below[name.lower()].append(path)
    query = f"""SELECT class_key, list(key) FROM (
                    SELECT DISTINCT {CLASS_KEY} AS class_key, unnest(tag_keys) AS key
                    FROM asset_rows) GROUP BY 1"""
    tags, found = dict(session.rows(query)), {}
    for name in names:
        paths = ancestry.asset_classes if name.endswith("_C") else below[name.lower()]
        classes = [path for path in paths if ancestry.is_a(path, name)]
        found[name] = Contents(classes, {key for path in classes for key in tags.get(path, ())})
    return found


def _infer_types(session: Session, views: list[ExportedView]) -> None:
    declared = declared_defaults(session)
    untyped = [
        (view, column, key)
        for view in views
        for column, key in view.columns.items()
        if not key.type and key.name.lower() not in declared
    ]
    pairs = {(c, key.name.lower()) for view, _, key in untyped for c in view.contents.classes}
    wanted = session.load({"class_key": "VARCHAR", "key": "VARCHAR"}, pairs)
    masks = {
        (class_key, key): mask
        for class_key, key, mask in session.rows(
            f"""SELECT class_key, key, bit_and({value_types.fitting_types("value", "NULL")}) FROM (
                    SELECT DISTINCT * FROM (
                        SELECT class_key, lower(key) AS key, value FROM (
                            SELECT {CLASS_KEY} AS class_key, unnest(tag_keys) AS key,
                                   unnest(tag_values) AS value
                            FROM asset_rows))
                    SEMI JOIN {wanted} USING (class_key, key)) GROUP BY class_key, key"""
        )
    }
    for view, column, key in untyped:
        each = (masks.get((path, key.name.lower())) for path in view.contents.classes)
        if known := [mask for mask in each if mask is not None]:
            kind = value_types.inferred(reduce(and_, known))
            view.columns[column] = key._replace(type=kind, is_checked=True)
