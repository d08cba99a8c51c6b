"""Build a project whose packages all refer to each other, to time the reference commands.

usage: connected_tree.py DEST COUNT

Package n is /Game/F<n // 500>/A<n>, padded to 4 and 7 digits. It has a hard reference to the next,
four to random packages, and one soft. One in a thousand is a map, and one in five a Blueprint.
"""

import random
import sys
from pathlib import Path

from ueparse.builder import PackageBuilder

REFERENCES = 6


def name_of(number: int) -> str:
    return f"/Game/F{number // 500:04}/A{number:07}"


def template(kind: str) -> bytes:
    """Building takes milliseconds, so it is done once, with names of the same length to replace."""
    builder = PackageBuilder("/Game/FSELF/ASELFONE")
    if kind == "Blueprint":
        builder.add_blueprint()
    else:
        builder.add_asset(kind)
    for slot in range(REFERENCES):
        add = builder.add_hard_reference if slot < REFERENCES - 1 else builder.add_soft_reference
        add(f"/Game/FSLOT/ASLOT{slot}xx")
    return builder.build()


def build(root: Path, count: int) -> None:
    templates = {kind: template(kind) for kind in ("World", "Blueprint", "StaticMesh")}
    chance = random.Random(0)
    root.mkdir(parents=True)
    (root / "Connected.uproject").write_text("{}")
    for number in range(count):
        kind = "StaticMesh" if number % 5 else "Blueprint" if number % 1000 else "World"
        name = name_of(number)
        data = templates[kind].replace(b"/Game/FSELF/ASELFONE", name.encode())
        data = data.replace(b"ASELFONE", name[-8:].encode())
        for slot, step in enumerate([1, *chance.sample(range(2, count), REFERENCES - 1)]):
            target = name_of((number + step) % count)
            data = data.replace(b"/Game/FSLOT/ASLOT%dxx" % slot, target.encode())
        file = root / f"Content{name[5:]}.{'umap' if kind == 'World' else 'uasset'}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    build(Path(sys.argv[1]), int(sys.argv[2]))
