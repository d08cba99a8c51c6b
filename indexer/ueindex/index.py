"""The Python API: one object with a method for each command."""

from ueindex.blueprints.api import Blueprints
from ueindex.diff.api import Comparisons
from ueindex.export.api import Exporting
from ueindex.query.api import Queries
from ueindex.references.api import References
from ueindex.report.api import Reports
from ueindex.rules.api import Checks


class Index(Queries, Exporting, References, Comparisons, Checks, Blueprints, Reports):
    """A project's index, or an export of one. Make it with `ueindex.open`."""
