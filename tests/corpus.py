"""The real packages in ../shared, which the repository does not hold."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
SHARED = REPOSITORY.parent / "shared"
CORPUS = SHARED / "corpus"
BUILDS = CORPUS / "builds"
ENGINE_PROJECTS = sorted(f"versions/{folder.name}" for folder in CORPUS.glob("versions/UE*"))


def needs(present, what):
    """Skip without `what`, except under .ci/run, where its absence fails the test."""
    required = bool(os.environ.get("UEINDEX_REQUIRE_ALL"))
    return pytest.mark.skipif(not present and not required, reason=f"needs {what}")


needs_corpus = needs(CORPUS.is_dir(), "the real packages in ../shared/corpus")


@cache
def expected(name):
    """The lines of a file in ../shared/expected."""
    lines = (SHARED / "expected" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def sound_files():
    lines = expected("packages")
    return [CORPUS / line["project"] / line["file"] for line in lines if line["status"] == "ok"]


def real_registries():
    return [(BUILDS / line["build"] / line["file"]).read_bytes() for line in expected("builds")]
