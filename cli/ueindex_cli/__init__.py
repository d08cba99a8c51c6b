"""The `ueindex` command: parse options, call the API, print."""

import os
import sys

INTERRUPTED = 130


def main() -> None:
    try:
        from ueindex.workers import trim_start_up

        trim_start_up()
        from ueindex_cli.app import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    # Everything is flushed and closed by now, and unloading DuckDB and Arrow is slow.
    os._exit(code)
