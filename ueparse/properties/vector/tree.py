"""The paths and rows that a walk finds, in no order until the end."""

from typing import Final

import numpy as np
import pyarrow as pa

from ueparse import limits
from ueparse.batch.kernel import Mask, distinct
from ueparse.batch.strings import Ints
from ueparse.properties.vector.data import Values
from ueparse.properties.vector.strings import (
    NULL,
    Strings,
    decimal,
    generations,
    joined,
    text_array,
)

NODES_AT_ONCE: Final = 600_000
"""Each takes some 200 bytes until its row is made."""
_DEEPEST: Final = 8 * limits.PROPERTY_DEPTH


class TooManyNodes(Exception):
    """Fewer exports have to be walked at once."""


class Tree:
    """A node is a step from its parent, such as `.X` or `[2]`. Text is an id in `strings`."""

    def __init__(self, strings: Strings, owners: int) -> None:
        self.strings, self._may_refuse = strings, owners > 1
        self._parents: list[Ints] = []
        self._steps: list[Ints] = []
        self._count = 0
        self._is_given_up = np.zeros(0, np.bool_)
        self._places = np.zeros(0, np.int64)
        self._rows: list[tuple[Ints, Ints, Ints, Ints, Ints, Ints]] = []
        self.add_nodes(np.full(owners, NULL), strings.constant(""))  # an owner is its own node

    def expect(self, nodes: int) -> None:
        """For the walk, whose work is cheap to redo. What a decoder has read is always kept."""
        if self._may_refuse and self._count + nodes > NODES_AT_ONCE:
            raise TooManyNodes

    def add_nodes(self, parent: Ints, step: Ints | int) -> Ints:
        self._parents.append(parent)
        self._steps.append(np.full(len(parent), step) if isinstance(step, int) else step)
        self._count += len(parent)
        if self._count >= len(self._is_given_up):
            self._is_given_up = np.append(self._is_given_up, np.zeros(self._count + 1, np.bool_))
        return np.arange(self._count - len(parent), self._count)

    def add_elements(self, parent: Ints, place: Ints) -> Ints:
        if (count := int(place.max(initial=0)) + 1) > len(self._places):
            self._places = self.strings.add(joined("[", decimal(np.arange(count)), "]"))
        return self.add_nodes(parent, self._places[place])

    def add_rows(self, values: Values, kind: str | Ints, text: Ints) -> None:
        """Rows that a decoder made have the tag `NULL`, and always count."""
        kinds = np.full(len(text), self.strings.constant(kind)) if isinstance(kind, str) else kind
        self._rows.append((values.node, values.tag, values.owner, values.at, kinds, text))

    def give_up(self, tags: Ints) -> None:
        """Leave these tags to their decoders. What was found in them does not count."""
        self._is_given_up[tags] = True

    def is_given_up(self, tags: Ints) -> Mask:
        return self._is_given_up[tags]

    def rows(self) -> tuple[Ints, pa.Array, pa.Array, pa.Array]:
        """The owner, path, type and value of each, in the order in which they are stored."""
        empty = (np.zeros(0, np.int64),) * 6
        node, tag, owner, at, kind, text = map(np.concatenate, zip(empty, *self._rows, strict=True))
        rows = np.flatnonzero((tag == NULL) | ~(self._is_given_up[tag] | self._is_given_up[owner]))
        rows = rows[np.argsort((owner << 32 | at)[rows], kind="stable")]
        place, texts = self._paths()
        kind_examples, kinds = distinct(kind[rows])
        return (
            owner[rows],
            _encoded(place[node[rows]], texts),
            _encoded(kinds, self.strings[kind[rows[kind_examples]]]),
            self.strings[text[rows]],
        )

    def _paths(self) -> tuple[Ints, pa.Array]:
        """For each node, the place of its path. Most share one, which is spelt out once."""
        parent, step = np.concatenate(self._parents), np.concatenate(self._steps)
        place, levels = np.zeros(len(parent), np.int64), generations(parent, _DEEPEST)
        found, start = [text_array([""])], 0
        for level in levels[1:]:
            above = place[parent[level]] - start
            examples, which = distinct(above << 32 | step[level])
            steps = self.strings[step[level[examples]]]
            start += len(found[-1])
            found.append(joined(found[-1].take(above[examples]), steps))
            place[level] = start + which
        return place, pa.concat_arrays(found)


def _encoded(places: Ints, texts: pa.Array) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(places.astype(np.int32), texts.cast(pa.string()))
