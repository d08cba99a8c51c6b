"""The pictures that the editor stores in packages, as small JPEGs, within a budget."""

import io
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Final, NamedTuple

import ueparse
from ueindex.query.session import Session
from ueindex.report.assets import ROWS
from ueindex.workers import Pool

_FULL_SIDE, _SMALL_SIDE = 256, 128
_FULL_SIZE_BYTES: Final = 9000
"""About what a picture takes in the page. If all cannot have that, they are made smaller."""
_BYTES_PER_LOOK: Final = 1000
"""Bounds the files that are opened where few have a picture."""
_MARKUP_BYTES: Final = 60
_LARGEST_STORED_SIDE: Final = 2048
_FILES_PER_TASK: Final = 100
_FIRST_ROUND, _ROUND, _SPARE = 380, 1200, 20


class Wanted(NamedTuple):
    row: int
    name: str
    path: str


@dataclass
class Thumbnails:
    pictures: dict[int, str] = field(default_factory=dict)
    """Base64, by row."""
    absent: list[int] = field(default_factory=list)
    """The rows whose packages store none."""
    damaged: list[int] = field(default_factory=list)
    left_out: int = 0
    """How many packages the budget did not reach."""
    size: int = 0


def collect(session: Session, budget: int, jobs: int | None) -> Thumbnails:
    """Packages with findings come first, the gravest leading, and then the heaviest."""
    candidates = f"FROM {ROWS} WHERE status = 'ok' AND map IS NULL"
    ((total,),) = session.rows(f"SELECT count(*) {candidates}")
    rows = session.rows(
        f"""SELECT row, coalesce(name, ''), file {candidates}
            ORDER BY gravest NULLS LAST, size DESC, row LIMIT {-(-budget // _BYTES_PER_LOOK)}"""
    )
    read = partial(_read_all, _FULL_SIDE if total * _FULL_SIZE_BYTES <= budget else _SMALL_SIDE)
    found, start = Thumbnails(left_out=total), 0
    with Pool(jobs) as pool:
        pool.grow(min(len(rows), _ROUND) // (2 * _FILES_PER_TASK))
        while start < len(rows):
            # Read little more than the rest of the budget is likely to take.
            likely = (budget - found.size) * start // found.size if found.size else _FIRST_ROUND
            end = start + min(likely + _SPARE, _ROUND)
            wanted = [Wanted(r, n, session.path_of(f)) for r, n, f in rows[start:end]]
            tasks = [wanted[n:][:_FILES_PER_TASK] for n in range(0, len(wanted), _FILES_PER_TASK)]
            start = end
            pictures = {row: each for part in pool.run(read, tasks) for row, each in part.items()}
            for row, _, _ in wanted:
                if row not in pictures:
                    found.damaged.append(row)
                elif not (picture := pictures[row]):
                    found.absent.append(row)
                elif found.size + len(picture) + _MARKUP_BYTES > budget:
                    return found
                else:
                    found.pictures[row] = picture
                    found.size += len(picture) + _MARKUP_BYTES
                found.left_out -= 1
    return found


def _read_all(side: int, files: Sequence[Wanted]) -> dict[int, str]:
    """Empty text for a package with no picture, and no entry if it cannot be read."""
    pictures, headers = {}, ueparse.read_each([wanted.path for wanted in files])
    for (row, name, _), (batch, position) in zip(files, headers, strict=True):
        try:
            stored = batch.package(position).thumbnails
        except ueparse.AssetError:
            continue
        if not stored:
            pictures[row] = ""
            continue
        own = max(stored, key=lambda thumbnail: thumbnail.object_path.lower() == name.lower())
        if jpeg := _as_jpeg(own.image, side):
            pictures[row] = b64encode(jpeg).decode()
    return pictures


def _as_jpeg(stored: bytes, side: int) -> bytes | None:
    """None unless the bytes really are a PNG or a JPEG of a sensible size."""
    from PIL import Image

    try:
        image: Image.Image = Image.open(io.BytesIO(stored), formats=("PNG", "JPEG"))
        if max(image.size) > _LARGEST_STORED_SIDE:
            return None
        image.draft("RGB", (side, side))
        if image.mode in ("RGB", "RGBA"):
            # The editor gives its BGRA pixels to both encoders as RGBA, and draws no alpha.
            blue, green, red, *_ = image.split()
            image = Image.merge("RGB", (red, green, blue))
        image = image.convert("RGB")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        return None
    out = io.BytesIO()
    image.reduce(-(-max(image.size) // side)).save(out, "JPEG", quality=80, optimize=True)
    return out.getvalue()
