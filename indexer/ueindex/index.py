"""The Python API: one object with a method for each command."""

from ueindex.export.api import Exporting
from ueindex.query.api import Queries


class Index(Queries, Exporting):
    """A project's index, or an export of one. Make it with `ueindex.open`."""
