"""Coverage-guided fuzzing of ueparse. Needs `pip install atheris`.

usage: python tests/fuzz.py [--compiled] -max_total_time=600

Coverage is that of the interpreted reader. With `--compiled`, the compiled one must agree with it.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ueparse"], exclude=["ueparse.properties.jit"]):
    import ueparse
    from mutants import built_registries, compiled_reader, read_deeply, registry_status
    from ueparse.properties.reader import Interpreted
    from ueparse.registry.layouts import MARKER

from corpus import sound_files

LARGEST_SEED = 30_000


def read(data, file, modes):
    file.write_bytes(data)
    if data.startswith(MARKER[:4]):
        registry_status(file)
        return
    (batch,) = ueparse.read_batches([str(file)])
    for table in batch.rows:
        table.validate(full=True)
    read_deeply(batch, 0, modes)


if __name__ == "__main__":
    seeds = Path(tempfile.mkdtemp())
    for number, path in enumerate(sound_files()):
        if path.stat().st_size < LARGEST_SEED:
            shutil.copyfile(path, seeds / str(number))
    for number, data in enumerate(built_registries()):
        (seeds / f"registry{number}").write_bytes(data)
    modes = [Interpreted]
    if "--compiled" in sys.argv:  # Numba cannot compile instrumented code, so another process does
        script = "import mutants; mutants.compiled_reader()"
        subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)
        modes.append(compiled_reader())
    target = Path(tempfile.mkdtemp(), "Fuzzed.uasset")
    # Atheris keeps the result of each NumPy comparison that it traces, about 7 MB a second.
    limits = ["-timeout=10", "-rss_limit_mb=8192"]
    atheris.Setup([*sys.argv, *limits, str(seeds)], lambda data: read(data, target, modes))
    atheris.Fuzz()
