"""What changed between two package files, two exports, or two versions in git."""

from ueindex.diff.api import compare

__all__ = ["compare"]
