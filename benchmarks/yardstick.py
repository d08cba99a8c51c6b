"""The unit Y: the least that a Python program must do to look into every package of a tree.

usage: python benchmarks/yardstick.py TREE
"""

import os
import sys

HEAD = 16 * 1024


def visit(folder: str) -> None:
    for entry in list(os.scandir(folder)):
        if entry.is_dir():
            visit(entry.path)
        elif entry.name.endswith((".uasset", ".umap")):
            entry.stat()
            with open(entry.path, "rb", buffering=0) as package:
                package.read(HEAD)


if __name__ == "__main__":
    visit(sys.argv[1])
