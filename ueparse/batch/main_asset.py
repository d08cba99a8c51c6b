"""Which of a package's assets stands for it, and what an actor is called."""

from typing import Any, Final

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ueparse.batch.kernel import Mask, mask_of

LABEL_TAGS: Final = ("ActorLabel", "FolderLabel")


def is_main(owner: NDArray[Any], names: pa.Array, packages: pa.StringArray) -> Mask:
    """Mark each package's main asset: its namesake, or else the first that is no generated class.

    For each asset, `owner` is its package's position in `packages`.
    """
    main: Mask = np.bincount(owner, minlength=1)[owner] == 1
    shared = np.flatnonzero(~main)
    if not len(shared):
        return main
    owner, names = owner[shared], names.take(shared)
    parts = pc.split_pattern(packages.take(owner), "/", max_splits=1, reverse=True)
    stems = parts.values.take(parts.offsets.to_numpy()[1:] - 1)
    other_name = mask_of(pc.not_equal(pc.utf8_lower(names), pc.utf8_lower(stems)))
    order = np.lexsort((mask_of(pc.ends_with(names, "_C")), other_name, owner))
    main[shared[order[np.diff(owner[order], prepend=-1) > 0]]] = True
    return main
