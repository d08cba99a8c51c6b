"""One use of each command, as words for the command line and as a call of the Python API."""

from collections.abc import Callable
from pathlib import Path

import ueindex

FIND = "Type=StaticMesh Triangles>500 LODs<2"
_SQL = "SELECT class, count(*) FROM assets GROUP BY 1"
_ENTRY = "UserConstructionScript"
_LARGEST = """SELECT package, file FROM Blueprint
              WHERE NativeParentClass LIKE '%Character%' ORDER BY file_size DESC, package LIMIT 1"""


def every_command(
    index: ueindex.Index, tree: Path, out: Path
) -> list[tuple[list[object], Callable[[], object]]]:
    asset, file = index.sql(_LARGEST).to_pylist()[0].values()
    target = index.refs(asset).rows["package"][0].as_py()
    return [
        (["scan"], index.scan),
        (["find", FIND], lambda: index.find(FIND)),
        (["sql", _SQL], lambda: index.sql(_SQL)),
        (["tags", "Texture2D"], lambda: index.tags("Texture2D")),
        (["grep", "Health"], lambda: index.grep("Health")),
        (["refs", asset], lambda: index.refs(asset)),
        (["why", asset, target], lambda: index.why(asset, target)),
        (["size", asset], lambda: index.size(asset)),
        (["unused", "--undecided"], lambda: index.unused(undecided=True)),
        (["inspect", file], lambda: index.inspect(tree / file)),
        (["show", asset], lambda: index.show(asset)),
        (["graph", asset, "--svg", out / "a.svg"], lambda: index.draw_graph(asset)),
        (["run", asset, _ENTRY], lambda: index.run(asset, _ENTRY)),
        (["diff", "--staged"], lambda: index.diff(staged=True)),
        (["log", asset], lambda: index.log(asset)),
        (["rules"], index.rules),
        (["check"], index.check),
        (["check", "--staged"], lambda: index.check(staged=True)),
        (["export", out / "export"], lambda: index.export(out / "export")),
        (["report", "-o", out / "a.html"], lambda: index.report(out / "a.html")),
    ]
