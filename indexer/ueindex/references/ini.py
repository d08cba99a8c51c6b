"""Moved to `ueindex.project.ini`."""

from ueindex.project.ini import Setting, ini_files, read_settings

__all__ = ["Setting", "ini_files", "read_settings"]
