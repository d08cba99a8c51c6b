"""The header reader. It works on many files at once; one file is a batch of one."""

from ueparse.batch.headers import Batch, Rows, read_batches, read_each

__all__ = ["Batch", "Rows", "read_batches", "read_each"]
