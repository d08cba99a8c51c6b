"""A small file beside the index that says which generation is current and what it holds."""

import json
import os
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Final, NamedTuple

_SIGNATURE: Final = b"ueindex manifest\n"


class Manifest(NamedTuple):
    format: str
    root: str
    file: str
    """The name of the current generation."""
    seal: list[int]
    """The file's size and time as we left it. A crash or another program's edit changes them."""
    statuses: dict[str, int]
    collisions: list[list[str]]
    """Groups of files that give one package name."""
    tag_keys: list[str]
    """Every spelling of a key that the index has held. A query finds a tag in any case by it."""
    wasted: int
    """How many packages were replaced since the file was last compacted."""
    compact_size: int
    """The file's size just after it was compacted, plus any details filled in since."""
    revision: str
    """This changes whenever the packages or their ids do."""
    folders: Sequence[int]
    digests: Sequence[int]
    """For each of `folders`, the sum of its files' stamps."""


def seal_of(file: Path) -> list[int]:
    try:
        stat = file.stat()
    except OSError:
        return []
    pending_edits = Path(f"{file}.wal").exists()  # we write no log, so this one is not ours
    return [stat.st_size, stat.st_mtime_ns, pending_edits]


def is_manifest(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(_SIGNATURE)) == _SIGNATURE
    except OSError:
        return False


def load(path: Path) -> Manifest | None:
    """Read a manifest. Return None if it is missing or damaged."""
    try:
        data = path.read_bytes().removeprefix(_SIGNATURE)
        if zlib.crc32(data[4:]) != int.from_bytes(data[:4]):
            return None
        text, _, packed = data[4:].partition(b"\n")
        numbers = array("q", packed)
        half = len(numbers) // 2
        return Manifest(**json.loads(text), folders=numbers[:half], digests=numbers[half:])
    except (OSError, ValueError, TypeError):
        return None


def save(path: Path, manifest: Manifest) -> None:
    fields = manifest._asdict()
    packed = array("q", fields.pop("folders")) + array("q", fields.pop("digests"))
    body = json.dumps(fields).encode() + b"\n" + packed.tobytes()
    draft = Path(f"{path}.new")
    draft.write_bytes(_SIGNATURE + zlib.crc32(body).to_bytes(4) + body)
    os.replace(draft, path)
