"""A bad file gets a status, a cause and a remedy, and fails alone."""

import os
import pickle
import struct

import pytest

import mutants
import ueparse
from corpus import needs_corpus, sound_files
from projects import LFS_POINTER
from ueparse import layouts, limits
from ueparse.builder import PackageBuilder
from ueparse.compiled import offsets


def texture(**tags):
    builder = PackageBuilder("/Game/T")
    builder.add_asset("Texture2D", {"Dimensions": "64x64", **tags})
    return builder


def patched(data, offset, number):
    return data[:offset] + struct.pack("<i", number) + data[offset + 4 :]


def with_summary(**fields):
    builder = texture()
    layout, data = layouts.summary(builder.versions), builder.build()
    summary = layout.build({**layout.parse(data), **fields})
    return summary + data[len(summary) :]


def with_first_import(field, number):
    builder = texture()
    data, versions = builder.build(), builder.versions
    start = layouts.summary(versions).parse(data).import_offset
    return patched(data, start + offsets(layouts.import_entry(versions))[field], number)


SOUND = texture().build()
BAD = {
    "empty": (b"", "damaged", "empty"),
    "text": (b"hello, this is not a package", "damaged", "does not start like"),
    "lfs": (LFS_POINTER.encode(), "lfs_pointer", "git lfs pull"),
    "lfs with CRLF": (LFS_POINTER.replace("\n", "\r\n").encode(), "lfs_pointer", "git lfs pull"),
    "newer than any engine": (patched(SOUND, 16, 0x3F40D), "damaged", "no engine writes"),
    "unversioned": (with_summary(ue4=0, ue5=0), "cooked", "source assets"),
    "no editor data": (with_summary(flags=layouts.PKG_FILTER_EDITOR_ONLY), "cooked", "cooked"),
    "newer file version": (patched(SOUND, 16, 1019), "unsupported", "Upgrade ueindex"),
    "newer summary": (patched(SOUND, 4, -10), "unsupported", "Upgrade ueindex"),
    "compressed": (
        with_summary(flags=layouts.PKG_STORE_COMPRESSED, compressed_chunks=[bytes(16)]),
        "unsupported",
        "compressed",
    ),
    "UE3": (patched(SOUND, 4, 868), "unsupported", "older than"),
    "cut in the magic": (SOUND[:6], "damaged", "cut short"),
    "cut in the summary": (SOUND[:90], "damaged", "cut short"),
    "cut in the tables": (SOUND[:500], "damaged", "cut short"),
    "cut after the header": (SOUND[:-5], "damaged", "cut short"),
    "huge name count": (with_summary(name_count=2**31 - 1), "damaged", "do not fit"),
    "negative import count": (with_summary(import_count=-1), "damaged", "import table"),
    "negative name offset": (with_summary(name_offset=-4000), "damaged", "name table"),
    "registry past the header": (with_summary(registry_offset=10**9), "damaged", "outside"),
    "unknown name": (with_first_import("name_index", 999), "damaged", "not in the name table"),
    "loop among outers": (with_first_import("outer", -2), "damaged", "loop"),
    "unknown outer": (with_first_import("outer", -99), "damaged", "not in the tables"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_is_explained_and_leaves_its_neighbours_alone(tmp_path, case):
    data, status, words = BAD[case]
    good, bad = tmp_path / "good.uasset", tmp_path / "bad.uasset"
    good.write_bytes(SOUND)
    bad.write_bytes(data)

    (batch,) = ueparse.read_batches([str(good), str(bad), str(good)])

    assert batch.rows.tags["file"].to_pylist() == [0, 2]
    assert list(batch.problems) == [1]
    error = pickle.loads(pickle.dumps(batch.problems[1]))
    assert error.status == status
    assert words in error.explanation
    assert str(error).startswith(str(bad))
    with pytest.raises(ueparse.AssetError, match=words):
        ueparse.read(bad)


@pytest.mark.parametrize("name", ["absent.uasset", "."])
def test_what_cannot_be_opened_is_unreadable(tmp_path, name):
    with pytest.raises(ueparse.AssetError) as raised:
        ueparse.read(tmp_path / name)
    assert raised.value.status == "unreadable"


@pytest.mark.parametrize(
    ("limit", "value"), [("HEADER_BYTES", 20_000), ("STRING_BYTES", 20_000), ("TABLE_ROWS", 3)]
)
def test_a_file_over_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    file = texture(Notes="x" * 30_000).write(tmp_path / "T.uasset")
    monkeypatch.setattr(limits, limit, value)

    with pytest.raises(ueparse.AssetError, match=f"limit of {value}"):
        ueparse.read(file)


@pytest.mark.parametrize(("depth", "is_read"), [(200, True), (300, False)])
def test_outers_may_nest_up_to_the_limit(tmp_path, depth, is_read):
    builder = texture()
    builder.add_import("/Game/Deep.Deep:" + ".".join(["Part"] * depth))

    (batch,) = ueparse.read_batches([str(builder.write(tmp_path / "T.uasset"))])

    assert ("/Game/Deep" in batch.rows.dependencies["target"].to_pylist()) == is_read
    assert bool(batch.problems) != is_read


def test_a_file_that_changes_while_it_is_read_is_read_again(tmp_path, monkeypatch):
    file = texture(Version="old").write(tmp_path / "T.uasset")
    real_read, saves = os.read, [texture(Version="newer").build()]

    def read_during_a_save(descriptor, size):
        data = real_read(descriptor, size)
        if saves:
            file.write_bytes(saves.pop())
        return data

    monkeypatch.setattr(os, "read", read_during_a_save)

    assert ueparse.read(file).assets[0].tags["Version"] == "newer"


@needs_corpus
@pytest.mark.slow
def test_mutated_real_files_never_crash_or_disturb_sound_ones(tmp_path):
    statuses = mutants.run(sound_files(), tmp_path, count=3000, seed=1)

    assert statuses["ok"] > 300
    assert statuses["damaged"] > 300
