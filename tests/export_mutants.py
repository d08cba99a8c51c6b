"""Seeded damage to the part of a package that lies beyond a scan."""

import random
import struct

import ueparse

_NUMBERS = (0, 1, 2, -1, -2, 255, 1 << 16, (1 << 31) - 1, -(1 << 31))


def mutants(original, folder, count, seed=5):
    """Damaged copies of a file whose headers still read. Each replaces the one before it."""
    data, summary = original.read_bytes(), ueparse.read(original).package.summary
    chance, copy = random.Random(seed), folder / original.name
    tables = range(summary.import_offset, summary.depends_offset)
    exports = range(summary.header_size, summary.bulk_data_offset - 4)
    for _ in range(count):
        damaged = bytearray(data)
        for _ in range(chance.choice((1, 4, 32))):
            at = chance.choice(tables if chance.random() < 0.02 else exports)
            number = chance.choice((*_NUMBERS, chance.randrange(summary.name_count)))
            patch = struct.pack("<i", number) if chance.random() < 0.5 else chance.randbytes(1)
            damaged[at : at + len(patch)] = patch
        copy.write_bytes(damaged)
        (batch,) = ueparse.read_batches([str(copy)])
        try:
            yield batch.package(0)
        except ueparse.AssetError:
            continue
