"""Converts a config of the ResScannerUE plugin into rules."""

from ueindex.rules.resscanner.converting import convert

__all__ = ["convert"]
