"""Has Numba compile `format` as it stands. Only a large job imports this."""

from collections.abc import Callable
from functools import partial
from typing import Any, Final

import numba
from numba import types
from numba.extending import intrinsic

from ueparse.properties.format.state import State
from ueparse.properties.jit.state import Compiled

_ARGUMENTS: Final = (types.int64,) * 4


@intrinsic
def _run(_: Any, address: Any, job: Any, first: Any, second: Any) -> Any:
    from ueparse.properties.jit.compiler import lower_run

    return types.int64(*_ARGUMENTS), lower_run


def _entry(address: int, job: int, first: int, second: int) -> int:
    result: int = _run(address, job, first, second)
    return result


def load(folder: str) -> Callable[[list[str]], State]:
    """Load the compiled reader from `folder`, compiling it into there first if need be."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
    try:
        entry = numba.njit(cache=True, no_cfunc_wrapper=True)(_entry)
    finally:
        numba.config.CACHE_DIR = usual
    return partial(Compiled, entry.compile(_ARGUMENTS))
