"""When the reader is compiled, and what its cache survives."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import ueindex
from ueindex.scan.details import compiling
from ueparse.properties.reader import Interpreted

pytestmark = pytest.mark.slow  # they wait for the compiler

LOADED = "import sys; {}; print('numba' in sys.modules)"


@pytest.fixture
def cache(compiled, compiled_cache, tmp_path, monkeypatch):
    """The reader's folder, in a copy of a cache that has it."""
    shutil.copytree(compiled_cache, tmp_path / "cache")
    monkeypatch.setenv("UEINDEX_CACHE_DIR", str(tmp_path / "cache"))
    (folder,) = (each for each in (tmp_path / "cache").iterdir() if each.is_dir())
    return folder


def loads_numba(code):
    command = [sys.executable, "-c", LOADED.format(code)]
    return subprocess.run(command, capture_output=True, check=True).stdout.strip() == b"True"


def test_a_small_job_never_imports_numba(cache, sample):
    asked = "i.sql('FROM properties'); i.sql('FROM texts'); i.grep('Fire'); i.check()"

    assert not loads_numba(f"import ueindex; i = ueindex.open({str(sample)!r}); {asked}")


def test_a_large_job_has_the_rows_of_a_small_one(cache, sample, monkeypatch, notices):
    queries = [f"FROM {table} ORDER BY ALL" for table in ("properties", "texts", "blueprint_calls")]
    small = list(map(ueindex.open(sample, index=sample / "a.duckdb").sql, queries))
    monkeypatch.setattr(compiling, "WORTH_LOADING", 0)
    monkeypatch.setattr(Interpreted, "__init__", None)
    large = ueindex.open(sample, index=sample / "b.duckdb", reporter=notices)

    assert list(map(large.sql, queries)) == small
    assert "Compiling" not in notices


@pytest.mark.parametrize("name", ["*.nbc", "*.nbi", "checksum"])
@pytest.mark.parametrize("harm", ["flip", "cut", "delete"])
def test_a_damaged_or_unfinished_cache_is_not_run(cache, name, harm):
    (file,) = cache.rglob(name)
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data if harm == "flip" else data[:20])
    if harm == "delete":
        file.unlink()

    assert compiling.reader_for(1000) is Interpreted


def test_of_two_first_runs_one_compiles(cache, monkeypatch, notices):
    kept = shutil.move(cache, cache.with_name("kept"))
    cache.mkdir()
    (cache / "half.nbc").write_bytes(b"left by a run that was killed")
    load = compiling.cache(lambda folder: shutil.copytree(kept, folder, dirs_exist_ok=True))
    monkeypatch.setattr(compiling, "_load", load)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(compiling.compile_reader, [notices] * 2))

    assert len(notices.messages) == 1
    assert not (cache / "half.nbc").exists()
    assert compiling.reader_for(1000) is not Interpreted


def test_without_numba_or_a_cache_the_reader_is_interpreted(tmp_path, monkeypatch, notices):
    (tmp_path / "file").touch()
    monkeypatch.setenv("UEINDEX_CACHE_DIR", str(tmp_path / "file/cache"))
    compiling.compile_reader(notices)
    assert compiling.reader_for(1000) is Interpreted

    monkeypatch.setenv("UEINDEX_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compiling, "find_spec", lambda name: None)
    monkeypatch.setattr(compiling, "_name", compiling._name.__wrapped__)
    compiling.compile_reader(notices)
    assert compiling.reader_for(1000) is Interpreted
    assert not notices.messages
