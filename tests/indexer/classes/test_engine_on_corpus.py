"""The engine stores no value that equals its default, so real packages can disprove ours."""

import math
import re

import pytest

import ueindex
from corpus import CORPUS, SHARED, needs_corpus
from projects import rows
from ueindex.classes import engine

FOLDERS = [CORPUS / name for name in ("gas-documentation", "als-refactored", "elementus")]
FOLDERS += sorted(folder for folder in (CORPUS / "samples").glob("*/") if folder.name != "cooked")
FOLDERS += sorted([*SHARED.glob("samples/*/"), *SHARED.glob("graph-samples/*/")])
FOLDERS = [folder for folder in FOLDERS if folder.name != "pcg-points"]  # no default applies there

STORED_WHOLE = re.compile(r".*\.([XYZWRGBA]|Pitch|Yaw|Roll)")
"""A vector, a rotator or a colour holds all its members once one differs."""
OLD_TAGS = {("Filter", "TF_Linear")}
"""Engines before 4.0 had this other name for the default, and the tag wins over ours."""

# A Blueprint's class stands for its parent. A template that no construction node owns overrides a
# parent Blueprint's, and is stored as it differs from that.
NATIVE_VALUES = """
    WITH typed AS (
        SELECT *, coalesce(if(role = 'defaults', replace(archetype, 'Default__', ''), NULL),
                           class_path) AS native FROM objects)
    SELECT o.package, o.object, o.name, o.native, holder.native, path, value
    FROM properties JOIN typed o USING (package, object)
    LEFT JOIN typed holder ON holder.package = o.package AND holder.object = o.outer
    WHERE value NOTNULL AND path NOT LIKE '%[%' AND o.native LIKE '/Script/%'
      AND coalesce(holder.native, '/Script/') LIKE '/Script/%'
      AND coalesce(o.archetype, '/Script/') LIKE '/Script/%'
      AND o.object_path NOT IN (SELECT value FROM properties
                                WHERE path LIKE 'Records[%].ComponentTemplate' AND value NOTNULL)
"""
UNSTORED_TAGS = """
    SELECT class, key, tags.value FROM tags JOIN assets USING (package)
    ANTI JOIN properties p ON p.package = tags.package AND path = key
    WHERE name = asset AND tags.value NOTNULL AND class_path LIKE '/Script/%'
"""


def is_same(text, default):
    try:
        return math.isclose(float(text), float(default), rel_tol=1e-6)
    except ValueError:
        return text.rpartition("::")[2].lower() == default.lower()


def supplied(name, class_path, holder, path):
    """The default that an object would get from the engine's tables, if any."""
    own, holder = (each and each.rpartition(".")[2] for each in (class_path, holder))
    if holder and not engine.find_class(holder):
        return None  # the project's constructor may have set it up
    if holder and engine.component_class(engine.lineage(holder), name):
        return engine.default_of(holder, f"{name}.{path}")
    return engine.default_of(own, path)


@needs_corpus
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
@pytest.mark.slow
def test_real_packages_store_no_default_and_no_tag_contradicts_one(folder):
    index = ueindex.open(folder)
    stored = {
        (package, place, path, value): is_same(value, default)
        for package, place, name, own, holder, path, value in rows(index.sql(NATIVE_VALUES))
        if not STORED_WHOLE.fullmatch(path) and (default := supplied(name, own, holder, path))
    }
    contradicted = {
        (key, value)
        for own, key, value in rows(index.sql(UNSTORED_TAGS))
        if (default := engine.default_of(own, key)) and not is_same(value, default)
    }

    assert stored
    assert [place for place, is_default in stored.items() if is_default] == []
    assert contradicted <= OLD_TAGS
