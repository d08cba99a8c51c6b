"""A cook's registry in place of a project."""

import csv
import os

import pytest

import ueindex
from cooking import DEVELOPMENT, cook, cooked
from corpus import BUILDS, expected, needs_corpus
from projects import LFS_POINTER, rows
from ueindex.session.sources import registry_rows

MOD = BUILDS / "mod-template/Saved/Cooked/WindowsNoEditor/fnaf9"
CELL = "/Game/L/_Generated_/Cell"
PACKAGES = [
    cooked("/Game/L", 10, "World"),
    cooked(CELL, 200, "World", hard=["/Game/T"]),
    cooked("/Game/__ExternalActors__/L/0/AB/CD", -1, "Actor", hard=["/Game/T", "/Game/Uncooked"]),
    cooked("/Game/T", 3000, tags={"Dimensions": "64x64", "Mood": "Calm"}),
]


@pytest.fixture
def file(tmp_path):
    return cook(tmp_path / "Build.bin", *PACKAGES)


@needs_corpus
@pytest.mark.parametrize("number", range(10))
@pytest.mark.slow
def test_every_expected_line_matches(number):
    line = expected("builds")[number]
    index = ueindex.open(BUILDS / line["build"] / line["file"])

    def ask(query):
        try:
            return rows(index.sql(query))
        except ueindex.QueryError as error:
            if "This registry holds no" not in str(error):
                raise
            return None

    def differs(query, *keys):
        wanted = tuple(line[key] for key in keys)
        return ask(query) != (None if None in wanted else [wanted])

    edges = (
        "SELECT count() FILTER (kind = 'hard'), count() FILTER (kind = 'soft') FROM dependencies"
    )
    counts = (
        "SELECT count(), count(DISTINCT package), (SELECT sum(is_cooked) FROM cooked) FROM assets"
    )
    assert not differs(counts, "assets", "packages", "cooked_packages")
    assert not differs("SELECT sum(cooked_size) FROM cooked", "cooked_size")
    assert not differs(edges, "hard_edges", "soft_edges")
    assert not differs("SELECT count() FROM cooked WHERE managed_by <> []", "managed_packages")
    chunks = ask("SELECT c::VARCHAR, count() FROM cooked, unnest(chunks) t(c) GROUP BY 1")
    assert dict(chunks) == line["chunks"]
    found = {row["package"]: row for row in index.sql("FROM cooked").to_pylist()}
    uses = ask("SELECT package, kind, target FROM dependencies")
    for spot in line["spot_checks"]:
        row = found[spot["package"]]
        assert (row.get("cooked_size") if row["is_cooked"] else -1) == spot["cooked_size"]
        assert (row["chunks"], row.get("managed_by")) == (spot["chunks"], spot["managed_by"])
        for kind in ("hard", "soft"):
            assert (uses and sorted(u[2] for u in uses if u[:2] == (row["package"], kind))) == spot[
                kind
            ]


@needs_corpus
def test_the_command_gives_the_engines_own_listing_of_chunks(cli):
    query = """SELECT unnest(chunks), package, a.class, cooked_size
               FROM cooked JOIN assets a USING (package)"""
    done = cli("sql", query, "--format", "csv", "--project", MOD / DEVELOPMENT)
    _, *listed = csv.reader((MOD / "Metadata/AllChunksInfo.csv").read_text("utf-8").splitlines())
    _, *ours = csv.reader(done.stdout.splitlines())

    assert len(ours) == 719
    assert sorted(ours) == sorted([*line[:3], line[4]] for line in listed)


def test_it_answers_like_a_project(file, notices):
    index = ueindex.open(file, reporter=notices)

    assert index.find("Mood=Calm cooked_size>2999")["package"].to_pylist() == ["/Game/T"]
    assert "Dimensions" in index.tags("Texture2D")["key"].to_pylist()
    assert index.why("L", "T")["package"].to_pylist() == ["/Game/L", CELL, "/Game/T"]
    assert CELL in index.refs("T", reverse=True).rows["package"].to_pylist()
    assert rows(index.heaviest().select(["package", "bytes", "unknown"])) == [("/Game/L", 3210, 0)]


@pytest.mark.parametrize(
    ("options", "question", "what"),
    [
        ({}, lambda index: index.sql("FROM properties"), "properties"),
        ({}, lambda index: index.find("Type=Texture2D NeverStream=true"), "properties"),
        ({}, lambda index: index.find(columns=["file"]), "names of files"),
        ({}, lambda index: index.sql("SELECT file FROM Texture2D"), "names of files"),
        ({}, lambda index: index.sql("FROM missing_references"), "what is missing"),
        ({}, lambda index: index.sql("FROM changed_since_cook"), "editor packages"),
        ({}, lambda index: index.sql("FROM StaticMeshComponent"), "objects inside"),
        ({}, lambda index: index.unused(), "needs a project"),
        ({"version": 6}, lambda index: index.refs("L", in_game=True), "only the editor"),
        ({"runtime": True}, lambda index: index.sql("SELECT sum(size) FROM packages"), "sizes"),
        ({"runtime": True}, lambda index: index.find("cooked_size>0"), "sizes"),
        ({"runtime": True}, lambda index: index.size("L"), "references"),
        ({"runtime": True}, lambda index: index.refs(tag="A.B"), "references"),
        ({"runtime": True}, lambda index: index.why_cooked("T"), "primary assets"),
    ],
)
def test_what_it_does_not_hold_is_refused(tmp_path, options, question, what):
    index = ueindex.open(cook(tmp_path / "Build.bin", *PACKAGES, **options))

    with pytest.raises(ueindex.UeindexError, match=rf"Build\.bin: .*{what}"):
        question(index)


def test_its_export_answers_and_refuses_alike(file, tmp_path):
    exported = ueindex.open(ueindex.open(file).export(tmp_path / "out"))
    runtime = cook(tmp_path / "Runtime.bin", *PACKAGES, runtime=True)
    without = ueindex.open(ueindex.open(runtime).export(tmp_path / "without"))
    query = "FROM cooked ORDER BY package"

    assert rows(exported.sql(query)) == rows(ueindex.open(file).sql(query))
    assert exported.size("L").bytes == 3210
    assert str(tmp_path) not in (tmp_path / "without/_ueindex.json").read_text()
    for refused in ("SELECT sum(cooked_size) FROM cooked", "FROM dependencies"):
        with pytest.raises(ueindex.QueryError, match="holds no"):
            without.sql(refused)


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda data: data[:-9], "cut short"),
        (lambda data: data[:16] + b"\x19" + data[17:], "version 25.*Upgrade"),
        (lambda _: LFS_POINTER.encode(), "git lfs pull"),
        (lambda _: b"", "empty"),
    ],
)
def test_a_bad_file_is_refused(file, edit, problem):
    file.write_bytes(edit(file.read_bytes()))

    with pytest.raises(ueindex.ProjectError, match=rf"Build\.bin: .*{problem}"):
        ueindex.open(file).sql("FROM cooked")


def test_it_is_read_once_and_again_when_it_or_its_copy_changes(file, tmp_path, monkeypatch):
    reads, read = [], registry_rows.read_registry
    monkeypatch.setattr(
        registry_rows, "read_registry", lambda *a, **k: reads.append(a) or read(*a, **k)
    )
    index = ueindex.open(file, index=tmp_path / "cache/index.duckdb")

    def largest():
        return rows(index.sql("SELECT max(cooked_size) FROM cooked"))[0][0], len(reads)

    assert largest() == largest() == (3000, 1)
    before = file.stat()
    cook(file, *PACKAGES[:3], cooked("/Game/T", 4000, tags=PACKAGES[3].assets[0].tags))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (file.stat().st_size, largest()) == (before.st_size, (4000, 2))
    (copy,) = (tmp_path / "cache").iterdir()
    sealed = copy.stat()
    copy.write_bytes(copy.read_bytes()[:12_288].ljust(sealed.st_size, b"x"))
    os.utime(copy, ns=(sealed.st_atime_ns, sealed.st_mtime_ns))
    assert largest() == (4000, 3)


def test_no_output_takes_its_place(file):
    with pytest.raises(ueindex.StoreError, match="asset registry"):
        ueindex.Index.write_changes(ueindex.Index.compare(file, file), file, "markdown")
