"""Small procedural pictures that stand in for the editor's thumbnails."""

import math
import struct
import zlib

SIDE = 64


def planks(x, y):
    frame = max(abs(x), abs(y)) > 0.8 or abs(x - y) < 0.16
    return 0.45 if frame else 0.3 if (y * 2.5) % 1 < 0.1 else 0.72 + 0.06 * math.sin(9 * x + 40 * y)


def bricks(x, y):
    row = math.floor(y * 3)
    return 0.2 if (y * 3) % 1 < 0.15 or (x * 1.5 + row / 2) % 1 < 0.08 else 0.6 + row % 3 / 12


def ripples(x, y):
    return 0.6 + 0.25 * math.sin(7 * x + 2 * math.sin(5 * y))


def sphere(x, y):
    depth = 0.68 - x * x - y * y
    return max(0.15, 0.9 * math.sqrt(depth) - 0.45 * (x + y)) if depth > 0 else 0


def cube(x, y):
    slope = abs(x) * 0.5
    if abs(x) > 0.68 or not slope - 0.8 < y < 0.8 - slope:
        return 0
    return 0.95 if y < -0.12 - slope else 0.65 if x < 0 else 0.4


def barrel(x, y):
    radius = 0.58 - 0.2 * y * y
    if abs(x) > radius or abs(y) > 0.8:
        return 0
    return (0.5 if 0.38 < abs(y) < 0.5 else 0.9) * (0.3 + 0.7 * math.cos(x / radius + 0.4))


def png(shade, colour):
    """`shade(x, y)` gives a brightness from 0 to 1, for x and y from -1 to 1."""
    steps = [(2 * n + 1) / SIDE - 1 for n in range(SIDE)]
    pixels = b"".join(
        bytes([0, *(min(max(round(31 * shade(x, y)), 0), 31) for x in steps)]) for y in steps
    )
    palette = bytes(28 + (part - 28) * level // 31 for level in range(32) for part in colour)
    chunks = {
        b"IHDR": struct.pack(">2I5B", SIDE, SIDE, 8, 3, 0, 0, 0),
        b"PLTE": palette,
        b"IDAT": zlib.compress(pixels, 0),  # uncompressed, so that every zlib gives these bytes
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)
        for kind, data in chunks.items()
    )
