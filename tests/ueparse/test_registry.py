"""Cooked registries of every version, built from the layout, and those that we refuse."""

import io
import struct

import duckdb
import pytest

import mutants
import ueparse
from projects import LFS_POINTER
from registries import ACTOR, PACKAGES, SAVED_ID, TAGS, USED, VERSIONS
from ueindex.store import schema
from ueparse import limits
from ueparse.builder import PackageBuilder
from ueparse.builder.registry import build_registry, large_registry
from ueparse.registry import layouts, read_registry

SOUND = build_registry(PACKAGES)


@pytest.fixture
def read(tmp_path):
    def read(data, **options):
        (tmp_path / "Registry.bin").write_bytes(data)
        return read_registry(tmp_path / "Registry.bin", **options)

    return read


def rows(table, *columns):
    return [tuple(row.values()) for row in table.select(columns or table.column_names).to_pylist()]


def tags_of(registry):
    return [dict(zip(*row, strict=True)) for row in rows(registry.assets, "tag_keys", "tag_values")]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_development_registry_of_each_version(read, version):
    registry = read(build_registry(PACKAGES, version))

    assert (registry.version, registry.has_sizes) == (version, True)
    assert registry.has_in_game == (version >= 7)
    assert rows(registry.packages, "package") == [
        ("/Game/BP_1",),
        ("/Game/石",),
        (ACTOR,),
        ("/Game/NoAsset",),
    ]
    assert rows(registry.packages, "ue4_version", "ue5_version")[0] == (
        522 if version >= 9 else None,
        1004 if version >= 11 else None,
    )
    saved_id = SAVED_ID if version >= 20 else SAVED_ID[:16]
    assert rows(registry.cooked) == [
        (0, True, 5_000_000_000, [2, 7], ["Label:Core", "Map:/Game/L"], saved_id),
        (1, True, 1000, [0], ["Map:/Game/L"], None),
        (2, False, None, [], [], None),
        (3, False, None, [], [], None),
    ]
    assert rows(registry.assets, "package_id", "record", "object_path", "is_main", "label") == [
        (0, 0, "/Game/BP_1.BP_1_C", False, None),
        (0, 1, "/Game/BP_1.BP_1", True, None),
        (1, 0, "/Game/石.石", True, None),
        (2, 0, "/Game/L.L:Level.A_1", True, "Door"),
    ]
    class_path = "/Script/Engine.Blueprint" if version >= 14 else None
    assert rows(registry.assets, "name", "class", "class_path")[1] == (
        "BP_1",
        "Blueprint",
        class_path,
    )
    assert tags_of(registry) == [{"Slot_1": "x y"}, {"FiBData": None}, TAGS, {"ActorLabel": "Door"}]
    assert set(rows(registry.dependencies)) == {
        (0, "/Game/石", True, True),
        (0, "/Game/石", False, True),
        (0, "/Script/Engine", True, True),
        *((0, used, n % 2 == 0, n % 3 > 0 or version < 7) for n, used in enumerate(USED)),
    }
    assert rows(registry.searchable_names) == [(0, "/Script/GameplayTags", "GameplayTag", "A.B")]
    assert sorted(rows(registry.management)) == [
        ("Label:Core", "/Game/BP_1", 0, True),
        ("Map:/Game/L", "/Game/BP_1", 0, False),
        ("Map:/Game/L", "/Game/石", 1, True),
    ]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_runtime_registry_says_what_it_lacks(read, version):
    registry = read(build_registry(PACKAGES, version, runtime=True))

    assert not registry.has_sizes
    assert (registry.dependencies, registry.searchable_names, registry.management) == (None,) * 3
    assert rows(registry.cooked) == [
        (0, True, None, [2, 7], None, None),
        (1, True, None, [0], None, None),
    ]
    assert tags_of(registry)[2] == TAGS


@pytest.mark.parametrize("version", VERSIONS)
def test_construct_itself_parses_what_the_builder_writes(version):
    stream = io.BytesIO(build_registry(PACKAGES, version))

    parsed = layouts.registry(version, False).parse_stream(stream)

    assert [record.disk_size for record in parsed.records] == [p.size for p in PACKAGES]
    assert stream.read() == b""


def test_a_file_of_5_2_written_out_by_hand(read):
    """No sample has these versions, and the builder shares the reader's layout."""
    names = [b"None", b"/Game", b"/Script/Engine", b"World", b"/Game/L", b"L", b"Key", b"Game"]

    def words(*numbers):
        return struct.pack(f"<{len(numbers)}I", *numbers)

    header = layouts.MARKER + words(17, 0)
    batch = words(len(names), len(b"".join(names))) + bytes(8 + 8 * len(names))
    batch += struct.pack(">8H", *map(len, names)) + b"".join(names)
    store = words(0x12345679, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 2, 3, 5, 4, 6, 4, 0x87654321)
    asset = (
        words(1, 1, 2, 3, 4, 5, 0, 0, 0x8000_0001) + words(1, 7, 1, 4, 5, 0) + words(1, 3, 0x200)
    )
    graph = words(1) + b"\1" + words(4, 1, 0, 8, 0, 0, 0)
    record = words(1, 4, 77, 0) + b"g" * 16 + words(1) + bytes(16) + words(1) + bytes(32)
    record += words(522, 1009, 0, 0, 1) + bytes(20) + words(1, 0x8000_0003, 1, 6) + b".umap\0"
    data = header + batch + store + asset + words(len(graph), 0) + graph + record

    registry = read(data, self_references=True)

    assert rows(registry.packages) == [(0, "/Game/L", "ok", 522, 1009)]
    assert rows(registry.cooked) == [(0, True, 77, [3], [], b"g" * 16)]
    assert tags_of(registry) == [{"Key": "/Script/Engine.World'/Game/L.L'"}]
    assert rows(registry.dependencies) == [(0, "/Game/L", True, False), (0, "/Game/L", False, True)]


def test_the_older_order_of_the_tag_store(read):
    assert tags_of(read(build_registry(PACKAGES, 8, texts_late=True)))[2] == TAGS


@pytest.mark.parametrize("version", [5, 8, 24])
def test_a_registry_of_nothing(read, version):
    registry = read(build_registry([], version))

    assert (len(registry.packages), len(registry.assets), len(registry.cooked)) == (0, 0, 0)


def test_the_tables_go_into_the_index_as_they_are(read):
    registry, database = read(large_registry(3000, 18_000)), duckdb.connect()
    for statement in schema.create_statements():
        database.execute(statement)
    tables = {
        "package_rows": registry.packages,
        "asset_rows": registry.assets.drop_columns("object_path"),
        "dependency_rows": registry.dependencies,
        "searchable_name_rows": registry.searchable_names,
    }

    for name, table in tables.items():
        database.register("incoming", table).execute(f"INSERT INTO {name} BY NAME FROM incoming")

    def count(rows):
        return database.sql(f"SELECT count(*) FROM {rows}").fetchall()[0][0]

    assert count("tags WHERE key = 'Source' AND contains(value, asset || '.fbx')") == 3000
    assert 17_000 < count("dependencies JOIN packages p ON target = p.package") <= 18_000


def patched(data, at, number):
    return data[:at] + struct.pack("<i", number) + data[at + 4 :]


def with_version(version):
    return patched(SOUND, 16, version)


ASSET_COUNT = SOUND.index(struct.pack("<I", layouts.STORE_END)) + 4
CONFLICT = b"<<<<<<< HEAD\n%b=======\n%b>>>>>>> other\n" % ((LFS_POINTER.encode(),) * 2)
BAD = {
    "empty": (b"", "damaged", "empty"),
    "text": (b"hello", "unsupported", "no asset registry.*DevelopmentAssetRegistry.bin"),
    "a package": (PackageBuilder("/Game/A").build(), "unsupported", "a package, not"),
    "lfs": (LFS_POINTER.encode(), "lfs_pointer", "git lfs pull"),
    "conflict": (CONFLICT, "damaged", "merge conflict"),
    "newer": (with_version(25), "unsupported", "version 25.*Upgrade ueindex"),
    "older": (with_version(4), "unsupported", "version 4.*4.20"),
    "no version": (with_version(-5), "damaged", "no engine writes"),
    "CRLF": (SOUND.replace(b"\n", b"\r\n"), "damaged", "converted to CRLF"),
    "cut in the marker": (SOUND[:9], "damaged", "cut short"),
    "cut in the records": (SOUND[:-1], "damaged", "records at .*cut short"),
    "bytes after the end": (SOUND + b"\0", "damaged", "left after"),
    "absurd name count": (patched(SOUND, 24, 2**31 - 1), "damaged", "name batch .*count"),
    "absurd asset count": (patched(SOUND, ASSET_COUNT, -1), "damaged", "assets at .*count"),
    "unknown name": (patched(SOUND, ASSET_COUNT + 12, 999), "damaged", "not in the name table"),
    "no end of the store": (patched(SOUND, ASSET_COUNT - 4, 0), "damaged", "garbled"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_registry_gets_a_cause_and_a_remedy(read, case):
    data, status, words = BAD[case]

    with pytest.raises(ueparse.AssetError, match=f"Registry.bin: .*{words}") as raised:
        read(data)

    assert raised.value.status == status


@pytest.mark.parametrize("version", [6, 24])
def test_a_registry_cut_anywhere_is_damaged(read, version):
    data = build_registry(PACKAGES, version)

    for size in range(1, len(data), 7):
        with pytest.raises(ueparse.AssetError, match="cut short"):
            read(data[:size])


def test_a_registry_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "COOKED_REGISTRY_BYTES", 100)

    with pytest.raises(ueparse.AssetError, match="limit of 100"):
        read(SOUND)


@pytest.mark.parametrize("name", ["absent.bin", "."])
def test_what_cannot_be_opened_is_unreadable(tmp_path, name):
    with pytest.raises(ueparse.AssetError, match="Cannot read"):
        read_registry(tmp_path / name)


@pytest.mark.slow
def test_mutants_of_every_version_are_read_or_refused(tmp_path):
    statuses = mutants.run_registries(mutants.built_registries(), tmp_path, count=600, seed=1)

    assert statuses["ok"] > 60
    assert statuses["damaged"] > 60
