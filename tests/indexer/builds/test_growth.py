"""Comparing two builds."""

import io
import re

import pytest

from cooking import cook, cooked
from projects import rows
from ueindex import Index, QueryError


@pytest.fixture
def compare(tmp_path):
    return lambda old, new, **options: Index.compare(
        cook(tmp_path / "old.bin", *old, **options), cook(tmp_path / "new.bin", *new)
    )


def chains(changes):
    found = rows(changes.select(["name", "chain"]))
    return {name[6:]: [s.removeprefix("/Game/") for s in chain] for name, chain in found if chain}


def test_growth_by_folder_class_chunk_and_package(compare):
    same = [cooked("/Game/Same", 7), cooked("/Game/Maps/L", 1, "World")]
    old = [
        cooked("/Game/A/B/C/Grown", 100),
        cooked("/Game/A/B/Gone", 30, "SoundWave", chunks=[1]),
        cooked("/Game/Moved", 5),
        cooked("/Game/Maps/L/_Generated_/X", 9, "World"),
        cooked("/Game/Listed", -1),
    ]
    new = [
        cooked("/game/a/b/c/GROWN", 150),
        cooked("/Game/A/B/Gone", -1, "SoundWave"),
        cooked("/Game/Moved", 5, chunks=[2]),
        cooked("/Game/Maps/L/_Generated_/Y", 8, "World"),
        cooked("/Game/Listed", 1000, chunks=[0, 2]),
    ]
    changes = compare(same + old, same + new)

    assert rows(changes.select(["level", "name", "change", "growth"])) == [
        ("total", "total", "grown", 1019),
        ("folder", "/Game", "grown", 1000),
        ("folder", "/game/a/b", "grown", 20),
        ("folder", "/Game/Maps", "shrunk", -1),
        ("class", "Texture2D", "grown", 1050),
        ("class", "World", "shrunk", -1),
        ("class", "SoundWave", "removed", -30),
        ("chunk", "0", "grown", 1044),
        ("chunk", "2", "added", 1005),
        ("chunk", "1", "removed", -30),
        ("package", "/Game/Listed", "added", 1000),
        ("package", "/game/a/b/c/GROWN", "grown", 50),
        ("package", "/Game/Moved", "other chunks", 0),
        ("package", "/Game/Maps/L", "shrunk", -1),
        ("package", "/Game/A/B/Gone", "removed", -30),
    ]
    assert Index.verdict(changes).has_changes
    assert not Index.verdict(compare(old, old)).has_changes


def test_the_chain_that_pulled_a_package_in(compare):
    new = [
        cooked(
            "/Game/L", class_name="World", hard=["/Game/T", "/Game/BP"], editor_only=["/Game/T"]
        ),
        cooked("/Game/BP", soft=["/Game/Sub"], hard=["/Game/Icon"], editor_only=["/Game/Icon"]),
        cooked("/Game/Sub", class_name="World"),
        cooked("/Game/Sub/_Generated_/Cell", class_name="World", hard=["/Game/T"]),
        cooked("/Game/DLC", managed_by={"Label:Extra": True}, hard=["/Game/Hat"]),
        cooked("/Game/Ping", hard=["/Game/Pong"]),
        cooked("/Game/Pong", hard=["/Game/Ping"]),
        *map(cooked, ["/Game/T", "/Game/Icon", "/Game/Hat"]),
    ]
    found = chains(compare([cooked("/Game/L", class_name="World"), cooked("/Game/BP")], new))

    assert found["T"] == ["L", "BP", "Sub", "Sub/_Generated_/Cell", "T"]
    assert found["Icon"] == ["L", "BP", "Icon"]
    assert found["Hat"] == ["Label:Extra", "DLC", "Hat"]
    assert sorted([len(found["Ping"]), len(found["Pong"])]) == [1, 2]


def test_markdown_fits_a_comment_and_names_stay_text(compare):
    names = [f"/Game/@me|`<b>{n}/{'Long' * 50}" for n in range(300)]
    chained = [cooked(name, 1 + n, soft=names[n + 1 : n + 2]) for n, name in enumerate(names)]
    changes, out = compare([cooked("/Game/Old")], chained), io.StringIO()
    Index.write_changes(changes, out, "markdown")
    text = out.getvalue()

    assert len(text) < 65_536
    shown = len(re.findall(r"^\| `.* \| `Texture2D` \| \+", text, re.MULTILINE))
    assert f"And {300 - shown} more.\n\n**Removed**: 1 package" in text
    assert "@me" not in re.sub(r"`[^`\n]*`", "", re.sub(r"`` .*? ``", "", text))
    assert chains(changes)[names[-1][6:]][:2] == ["...", names[-32][6:]]


def test_a_registry_without_sizes_or_another_kind_of_file_is_refused(compare, project, tmp_path):
    with pytest.raises(QueryError, match=r"old\.bin: This registry holds no sizes"):
        compare([cooked("/Game/A")], [cooked("/Game/A")], runtime=True)
    with pytest.raises(QueryError, match="registries of two builds"):
        Index.compare(tmp_path / "new.bin", project.asset("/Game/A"))
