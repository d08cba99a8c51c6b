"""One version of a package: what its header says, and where the rest is."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Final, NamedTuple

import msgspec
import pyarrow as pa

import ueparse
from ueindex.classes.names import bare_path, package_of
from ueindex.git.lfs import read_pointer
from ueindex.outline.reading import stated_package
from ueindex.project.discovery import long_path
from ueindex.project.state import Lacking
from ueindex.scan.reading import maps_of
from ueparse.batch.main_asset import LABEL_TAGS, is_main

Fact = tuple[str, str, str, str]
"""Its aspect, object, key and value."""
_COMPANION: Final = re.compile(r"\w*GeneratedClass|ObjectRedirector")


class Version(NamedTuple):
    package: str
    file: str | None = None
    """This is the name that the user knows it by."""
    size: int | None = None
    checksum: str | None = None
    problem: str | None = None
    name: str | None = None
    class_name: str | None = None
    label: str | None = None
    map: str | None = None
    destination: str | None = None
    facts: str = "[]"
    """Each `Fact` of its header, as JSON, which is quick to compare and small to keep."""
    path: str | None = None
    """Where to read it, if it is a file."""
    rows: str | None = None
    """Its objects and their properties as JSON, if it is part of an export."""

    @property
    def extension(self) -> str:
        return posixpath.splitext(self.file or "")[1].lower()


def versions_of(files: Sequence[tuple[str, str | None, Path | Lacking]]) -> Iterator[Version]:
    """Read the headers, given each file's package, its name, and where its bytes are."""
    present = [(Version(p, f, path=long_path(at))) for p, f, at in files if isinstance(at, Path)]
    yield from (Version(p, f, problem=at.problem) for p, f, at in files if isinstance(at, Lacking))
    done = 0
    for batch in ueparse.read_batches([each.path or "" for each in present]):
        yield from _of_batch(batch, present[done : (done := done + len(batch.paths))])


def versions_as_saved(
    contents: Sequence[Path | Lacking | None], otherwise: str
) -> list[Version | None]:
    """Read versions of one package, each under the name that it was saved as, if it states one."""
    stated = [_package_stated_in(each) if isinstance(each, Path) else None for each in contents]
    otherwise = next(filter(None, stated), otherwise)
    return [
        next(versions_of([(name or otherwise, None, content)])) if content else None
        for name, content in zip(stated, contents, strict=True)
    ]


def _package_stated_in(path: Path) -> str | None:
    """Return what a file was saved as, which tells its references to itself from the others."""
    try:
        return stated_package(ueparse.read(long_path(path.absolute())))
    except ueparse.AssetError:
        return None  # the comparison will say why


def _of_batch(batch: ueparse.Batch, versions: list[Version]) -> Iterator[Version]:
    rows, packages = batch.rows, pa.array([each.package for each in versions], pa.string())
    main = is_main(rows.assets["file"].to_numpy(), rows.assets["name"].combine_chunks(), packages)
    maps = maps_of(packages, rows.assets.filter(main)).to_pylist()
    tables = rows.assets.append_column("is_main", pa.array(main)), *rows[2:]
    by_file = [defaultdict[int, list[dict[str, Any]]](list) for _ in tables]
    for table, grouped in zip(tables, by_file, strict=True):
        for row in table.to_pylist():
            grouped[row["file"]].append(row)
    for at, (version, engine) in enumerate(
        zip(versions, rows.packages["engine"].to_pylist(), strict=True)
    ):
        stat, path = batch.stats[at], Path(version.path or "")
        version = version._replace(size=stat and stat.st_size, map=maps[at])
        with suppress(OSError), path.open("rb") as content:
            pointer = read_pointer(path) if at in batch.problems else None
            checksum, size = pointer or (
                hashlib.file_digest(content, "sha256").hexdigest(),
                version.size,
            )
            version = version._replace(checksum=checksum, size=size)
        if at in batch.problems:
            yield version._replace(problem=batch.problems[at].explanation)
        else:
            yield _described(version, engine, *(grouped[at] for grouped in by_file))


def _described(version: Version, engine: str | None, *tables: list[dict[str, Any]]) -> Version:
    assets, tags, dependencies, names = tables
    main = next((each for each in assets if each["is_main"]), {})
    own = {each["key"]: each["value"] for each in tags if each["record"] == main.get("record")}
    companions = [
        a["record"]
        for a in assets
        if a is not main and a["name"].endswith("_C") and _COMPANION.fullmatch(a["class"])
    ]
    facts: list[Fact] = [("engine", "", "", engine)] if engine else []
    facts += (
        ("asset", a["name"], "", a["class_path"] or a["class"])
        for a in assets
        if a["record"] not in companions
    )
    for tag in tags:
        if not (tag["record"] in companions and own.get(tag["key"], ()) == tag["value"]):
            value = "(not text)" if tag["value"] is None else tag["value"]
            facts.append(("tag", assets[tag["record"]]["name"], tag["key"], value))
    kinds = defaultdict[str, list[str]](list)
    for each in sorted(dependencies, key=lambda each: not each["hard"]):
        if each["target"].lower() != version.package.lower():
            kinds[each["target"]].append(
                ("hard" if each["hard"] else "soft") + " (editor only)" * (not each["in_game"])
            )
    facts += (("reference", "", target, ", ".join(said)) for target, said in kinds.items())
    facts += (("name", each["owner"] or "", each["name"], "used") for each in names)
    destination = None
    if (
        main.get("class") == "ObjectRedirector"
    ):  # old engines wrote no tag, but it imports nothing else
        imported = (target for target in sorted(kinds) if not target.startswith("/Script/"))
        destination = package_of(bare_path(own.get("DestinationObject") or "")) or next(
            imported, None
        )
    place = main.get("object_path") or ""
    return version._replace(
        name=main.get("name"),
        class_name=main.get("class"),
        label=next((own[key] for key in LABEL_TAGS if key in own), None),
        map=version.map or (package_of(place) if place.startswith("/") and ":" in place else None),
        destination=destination,
        facts=msgspec.json.encode(sorted(facts)).decode(),
    )
