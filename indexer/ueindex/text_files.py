"""Files that people write for us. `files.py` writes theirs."""

import json
from pathlib import Path

from ueindex.errors import ConfigError


def decode(data: bytes, source: object, errors: str = "strict") -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark."""
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{source}:{line}: This is not UTF-8. Save the file as UTF-8.") from None


def read_text(file: Path, errors: str = "strict") -> str:
    try:
        return decode(file.read_bytes(), file, errors)
    except OSError as error:
        raise ConfigError(f"{file}: Cannot read it ({error.strerror}). Check the path.") from None
