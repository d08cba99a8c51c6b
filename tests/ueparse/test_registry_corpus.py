"""Registries that real cooks wrote, against an independent reader and the engine's own listing."""

import csv
from collections import Counter, defaultdict
from functools import cache

import pytest

import mutants
from corpus import BUILDS, expected, needs_corpus, real_registries
from ueparse.registry import layouts, read_registry

pytestmark = needs_corpus
MOD = BUILDS / "mod-template/Saved/Cooked/WindowsNoEditor/fnaf9"
DEVELOPMENT = "Metadata/DevelopmentAssetRegistry.bin"


@cache
def by_package(file):
    """The registry, and for each package its row of `cooked`, its assets and its references."""
    registry = read_registry(file, self_references=True)
    rows = [{**row, "assets": [], "uses": []} for row in registry.cooked.to_pylist()]
    for key, table in [("assets", registry.assets), ("uses", registry.dependencies)]:
        for row in [] if table is None else table.to_pylist():
            rows[row["package_id"]][key].append(row)
    return registry, dict(zip(registry.packages["package"].to_pylist(), rows, strict=True))


def spot_check(registry, package, row):
    def targets(keep):
        if registry.dependencies is not None:
            return sorted(use["target"] for use in row["uses"] if keep(use))
        return None

    used = targets(lambda use: use["in_game"])
    editor_only = targets(lambda use: use["target"] not in used)
    assets = [
        {"name": a["name"], "class": a["class_path"] or a["class"], "tags": len(a["tag_keys"])}
        for a in row["assets"]
    ]
    has_guid = registry.has_sizes and registry.version < 20
    return {
        "package": package,
        "assets": sorted(assets, key=lambda asset: asset["name"]),
        "cooked_size": row["cooked_size"] if row["is_cooked"] else -1,
        "chunks": row["chunks"],
        "guid": (row["saved_id"] or bytes(16)).hex() if has_guid else None,
        "hard": targets(lambda use: use["hard"]),
        "soft": targets(lambda use: not use["hard"]),
        "editor_only": editor_only and sorted(set(editor_only)) if registry.has_in_game else None,
        "managed_by": row["managed_by"],
    }


@pytest.mark.parametrize("number", range(10))
@pytest.mark.slow
def test_every_expected_line_matches(number):
    assert len(expected("builds")) == 10
    line = expected("builds")[number]
    registry, packages = by_package(BUILDS / line["build"] / line["file"])
    rows = [row for row in packages.values() if row["assets"]]
    kinds = Counter(use["hard"] for row in packages.values() for use in row["uses"])
    has_graph = registry.dependencies is not None

    assert line == {
        "build": line["build"],
        "file": line["file"],
        "version": registry.version,
        "assets": len(registry.assets),
        "packages": len(rows),
        "cooked_packages": sum(row["is_cooked"] for row in rows),
        "cooked_size": sum(r["cooked_size"] or 0 for r in rows) if registry.has_sizes else None,
        "hard_edges": kinds[True] if has_graph else None,
        "soft_edges": kinds[False] if has_graph else None,
        "managed_packages": sum(bool(r["managed_by"]) for r in rows) if has_graph else None,
        "chunks": Counter(str(chunk) for row in rows for chunk in row["chunks"]),
        "spot_checks": [
            spot_check(registry, spot["package"], packages[spot["package"]])
            for spot in line["spot_checks"]
        ],
    }


def test_chunks_and_sizes_equal_the_engines_own_listing():
    with (MOD / "Metadata/AllChunksInfo.csv").open(encoding="utf-8", newline="") as listing:
        _, *lines = csv.reader(listing)
    _, packages = by_package(MOD / DEVELOPMENT)

    ours = [
        (chunk, package, asset["class"], row["cooked_size"])
        for package, row in packages.items()
        for asset in row["assets"]
        for chunk in row["chunks"]
    ]

    assert len(lines) == 719
    assert sorted(ours) == sorted((int(line[0]), line[1], line[2], int(line[4])) for line in lines)


def test_tags_of_every_kind_read_as_the_editor_writes_them():
    _, packages = by_package(BUILDS / "fixtures/UE5_8/AssetRegistry.bin")
    blueprint, generated = packages["/Game/Fixtures/Blueprints/BP_Components"]["assets"]
    tags = dict(zip(blueprint["tag_keys"], blueprint["tag_values"], strict=True))

    assert (blueprint["is_main"], generated["is_main"]) == (True, False)
    assert tags["ParentClass"] == "/Script/CoreUObject.Class'/Script/Engine.Actor'"
    assert tags["GeneratedClass"] == f"{generated['class_path']}'{generated['object_path']}'"
    assert tags["BlueprintType"] == "BPTYPE_Normal"


@pytest.mark.parametrize("game", ["grappling-hook/*/*/Win*/*", "platform-jump/*/*/*/*"])
def test_the_runtime_registry_is_the_cooked_part_of_the_development_one(game):
    (folder,) = BUILDS.glob(game)

    def tags(file):
        found = defaultdict(set)
        for package, row in by_package(folder / file)[1].items():
            for asset in row["assets"] * row["is_cooked"]:
                found[package] |= set(zip(asset["tag_keys"], asset["tag_values"], strict=True))
        return found

    runtime, development = tags("AssetRegistry.bin"), tags(DEVELOPMENT)

    assert runtime.keys() == development.keys()
    assert sum(map(len, runtime.values())) > 1000
    assert all(runtime[package] <= development[package] for package in runtime)


def test_construct_itself_parses_a_real_file_to_its_end():
    with (BUILDS / "fixtures/UE5_8/AssetRegistry.bin").open("rb") as file:
        parsed = layouts.registry(24, True).parse_stream(file)

        assert (len(parsed.assets), file.read()) == (306, b"")


def test_mutated_registries_are_read_or_refused(tmp_path):
    statuses = mutants.run_registries(real_registries(), tmp_path, count=200, seed=1)

    assert statuses["ok"] > 20
    assert statuses["damaged"] > 20
