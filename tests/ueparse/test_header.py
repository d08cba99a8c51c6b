"""The batch reader against the layouts, the builder and real files."""

import io

import pytest

import ueparse
from corpus import CORPUS, ENGINE_PROJECTS, needs_corpus, sound_files
from ueparse import layouts
from ueparse.builder import PackageBuilder
from ueparse.opaque import OPAQUE_TAGS
from ueparse.summary import Summary
from ueparse.versions import ENGINES


class ByLayouts:
    """One header, parsed by construct alone."""

    def __init__(self, path, versions):
        self.stream, v = io.BytesIO(path.read_bytes()), versions
        summary = self.summary = layouts.summary(v).parse_stream(self.stream)
        self.names = [row.text for row in self.table("name", layouts.name_entry(v))]
        self.imports = self.table("import", layouts.import_entry(v))
        self.exports = self.table("export", layouts.export_entry(v))
        self.soft = self.table("soft_reference", layouts.soft_reference(v))
        self.searchable = self.at(summary.get("searchable_names_offset"), layouts.SearchableNames)
        self.registry = self.at(summary.registry_offset, layouts.registry(v))
        self.end = self.stream.tell()

    def at(self, offset, layout):
        return self.stream.seek(offset) and layout.parse_stream(self.stream) if offset else []

    def table(self, name, entry):
        return self.at(
            self.summary.get(f"{name}_offset"), entry[self.summary.get(f"{name}_count", 0)]
        )

    def name(self, stored):
        return self.names[stored.index] + (f"_{stored.number - 1}" if stored.number else "")

    def package_of(self, row):
        stated = self.name(row.package_name) if "package_name" in row else "None"
        if stated != "None":
            return stated
        return self.package_of(self.imports[-row.outer - 1]) if row.outer else self.name(row.name)

    def in_game(self, bits, number):
        words = self.registry.get(bits, {}).get("words")
        return bool(words[number // 32] >> number % 32 & 1) if words else True

    def dependencies(self):
        found = {}
        for number, row in enumerate(self.imports):
            key = self.package_of(row), True
            found[key] = found.get(key, False) or self.in_game("import_in_game", number)
        for number, row in enumerate(self.soft):
            key = (self.name(row.name) if "name" in row else row.path.partition(".")[0]), False
            found[key] = found.get(key, False) or self.in_game("soft_reference_in_game", number)
        return {(*key, used) for key, used in found.items() if key[0] not in ("", "None")}


def by_file(table, count):
    files = [[] for _ in range(count)]
    for row in table.to_pylist():
        files[row.pop("file")].append(row)
    return files


@needs_corpus
@pytest.mark.slow
def test_batch_rows_equal_what_the_layouts_parse():
    paths, checked = sound_files(), 0
    for batch in ueparse.read_batches([str(path) for path in paths]):
        tables = [by_file(table, len(batch.paths)) for table in batch.rows[1:]]
        assert batch.problems == {}
        for position, (assets, tags, dependencies, searchable) in enumerate(
            zip(*tables, strict=True)
        ):
            package = batch.package(position)
            slow = ByLayouts(paths[checked], package.versions)
            checked += 1
            records = slow.registry.records
            assert slow.end == slow.summary.header_size
            for field in set(Summary._fields) & set(slow.summary) - {"compressed_chunks"}:
                assert getattr(package.summary, field) == slow.summary[field]
            assert package.names == slow.names
            assert [(i.name, i.outer) for i in package.imports] == [
                (slow.name(row.name), row.outer) for row in slow.imports
            ]
            assert [(e.name, e.serial_offset, e.serial_size) for e in package.exports] == [
                (slow.name(row.name), row.serial_offset, row.serial_size) for row in slow.exports
            ]
            assert [(a["object_path"], a["class"]) for a in assets] == [
                (record.object_path, record.class_name.rpartition(".")[2]) for record in records
            ]
            assert all(a["class_path"].endswith("." + a["class"]) for a in assets)
            assert [tuple(tag.values()) for tag in tags] == [
                (number, tag.key, None if tag.key in OPAQUE_TAGS else tag.value)
                for number, record in enumerate(records)
                for tag in record.tags
            ]
            assert {tuple(row.values()) for row in dependencies} == slow.dependencies()
            assert [row["name"] for row in searchable] == [
                slow.name(name) for owner in slow.searchable for name in owner.names
            ]
    assert checked == 1158


@needs_corpus
@pytest.mark.parametrize("project", ENGINE_PROJECTS)
def test_root_has_two_hard_references_and_one_soft(project):
    asset = ueparse.read(CORPUS / project / "Content/SimpleRefs/SimpleRefsRoot.uasset")

    assert [package for package in asset.imported_packages if package.startswith("/Game/")] == [
        "/Game/SimpleRefs/SimpleRefsDefaultsRef",
        "/Game/SimpleRefs/SimpleRefsGraphRef",
    ]
    own = "/Game/SimpleRefs/SimpleRefsRoot"  # some engines list it; only the indexer knows its name
    assert set(asset.soft_references) - {own} == {"/Game/SimpleRefs/SimpleRefsSoftRef"}


@needs_corpus
def test_real_thumbnails_are_the_images_they_claim_to_be():
    signatures = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8\xff"}
    found = [t for path in sound_files()[::5] for t in ueparse.read(path).package.thumbnails]

    assert {thumbnail.media_type for thumbnail in found} == set(signatures)
    assert all(each.image.startswith(signatures[each.media_type]) for each in found)


@pytest.mark.parametrize("engine", ENGINES)
def test_what_is_built_is_read_back(tmp_path, engine):
    builder = PackageBuilder("/Game/Rock_2", engine)
    tags = {"Empty": "", "Long key with spaces": "x" * 20_000, "Wide": "Größe 日本", "FiBData": "?"}
    builder.add_asset("Texture2D", tags)
    builder.add_hard_reference("/Game/Camera_1", in_game=False)
    builder.add_soft_reference("/Game/Étang")
    builder.add_thumbnail(b"\xff" * 40_000, 256, -128)
    versions = ENGINES[engine]

    read = ueparse.read(builder.write(tmp_path / "Rock_2.uasset"))

    (asset,) = read.assets
    assert (asset.name, asset.class_path) == ("Rock_2", "/Script/Engine.Texture2D")
    assert asset.tags == {**tags, "FiBData": None}
    assert read.engine == f"{engine}.0"
    assert ("/Game/Camera_1", True, versions.ue4 < 521) in read.dependencies
    assert read.soft_references == (["/Game/Étang"] if versions.ue4 >= 384 else [])
    assert [thumbnail[2:5] for thumbnail in read.package.thumbnails] == [(256, 128, "image/jpeg")]


def test_latin_1_and_unpaired_surrogates_become_text(tmp_path):
    builder = PackageBuilder("/Game/A")
    builder.add_asset("Texture2D", {"Short": "caf?", "Long": "a long caf? name", "Lone": "a\ud800"})
    file = tmp_path / "A.uasset"
    file.write_bytes(builder.build().replace(b"caf?", b"caf\xe9"))

    assert ueparse.read(file).assets[0].tags == {
        "Short": "café",
        "Long": "a long café name",
        "Lone": "a\ufffd",
    }


def test_searchable_names_carry_their_owner(tmp_path):
    builder = PackageBuilder("/Game/A")
    builder.add_asset("Blueprint")
    builder.add_searchable_name("/Script/GameplayTags.GameplayTag", "Door.Locked")
    builder.add_searchable_name("/Game/DT_Items.DT_Items", "Key_3")
    builder.add_thumbnail(bytes(30_000), 1, 1)

    assert ueparse.read(builder.write(tmp_path / "A.uasset")).searchable_names == [
        ("/Script/GameplayTags", "GameplayTag", "Door.Locked"),
        ("/Game/DT_Items", "DT_Items", "Key_3"),
    ]


def test_headers_that_overflow_the_buffer_go_into_further_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("ueparse.batch.loading._BUFFER_BYTES", 4096)
    sizes, paths = [10, 2000, 2000, 9000, 10], []
    for number, size in enumerate(sizes):
        builder = PackageBuilder(f"/Game/A{number}")
        builder.add_asset("Texture2D", {"Text": str(number) * size})
        paths.append(str(builder.write(tmp_path / f"A{number}.uasset")))

    batches = [batch.rows.tags["value"].to_pylist() for batch in ueparse.read_batches(paths)]

    assert len(batches) > 2
    assert [v for values in batches for v in values] == [str(n) * s for n, s in enumerate(sizes)]


@pytest.mark.parametrize("engine", ["4.27", "5.4"])
@pytest.mark.parametrize("letter", ["x", "日"])
def test_a_long_search_cache_is_not_loaded(tmp_path, engine, letter):
    tags = {"First": "1", "FiBData": letter * 50_000, "Last": "y" * 9000}
    builder = PackageBuilder("/Game/A", engine)
    builder.add_asset("DataAsset", tags=tags)
    file = builder.write(tmp_path / "A.uasset")
    (batch,) = ueparse.read_batches([str(file)])

    assert ueparse.read(file).assets[0].tags == {**tags, "FiBData": None}
    assert batch.tables.registry_end[0] < 15_000


def test_a_value_that_reads_like_the_search_cache_is_kept(tmp_path):
    tags = {"First": "FiBData", "K" * 4090: "y" * 9000}
    builder = PackageBuilder("/Game/A")
    builder.add_asset("DataAsset", tags)

    assert ueparse.read(builder.write(tmp_path / "A.uasset")).assets[0].tags == tags
