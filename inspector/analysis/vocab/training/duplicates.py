"""Finds the rows that are most nearly the same, without comparing every pair.

Rows that no text ever reached all get the same updates, and so end up alike. A few of its columns, its sketch, are
enough to say whether a row has a near twin. Only the likeliest rows are then read whole, and compared with each other.
"""

import numpy as np
from numpy.typing import NDArray

from inspector.formats.weights.rows import Floats, RowReader

SKETCH_WIDTH = 32
GROUP_SIZE = 8
_ROWS_COMPARED = 512
_TINY = np.float32(1e-30)


def unit_rows(rows: Floats) -> Floats:
    """A row of zeros stays as it is."""
    lengths = np.sqrt(np.vecdot(rows, rows))
    units: Floats = rows / np.maximum(lengths, _TINY)[:, None]
    return units


def most_nearly_duplicate(reader: RowReader, sketches: Floats, eligible: NDArray[np.intp]) -> list[int]:
    """The tightest group among the eligible rows. It is only as tight as the model happens to have one."""
    if len(eligible) < GROUP_SIZE:
        return []
    likeness = _likeness_to_a_neighbour(sketches[eligible])
    likeliest = np.sort(eligible[np.argsort(-likeness, kind="stable")[:_ROWS_COMPARED]])
    units = unit_rows(reader.pick(likeliest.tolist()))
    cosines = units @ units.T
    to_furthest_of_group = np.sort(cosines, axis=1)[:, -GROUP_SIZE]
    centre = to_furthest_of_group.argmax()
    group: list[int] = likeliest[np.argsort(-cosines[centre], kind="stable")[:GROUP_SIZE]].tolist()
    return group


def _likeness_to_a_neighbour(sketches: Floats) -> Floats:
    """Near twins have the same signs in most columns, so sorting by the signs puts them side by side.

    One sign that differs early would part them, so they are sorted from the last column too. This changes `sketches`.
    """
    sketches -= sketches.mean(axis=0)
    sketches /= np.maximum(sketches.std(axis=0), _TINY)
    units = unit_rows(sketches)
    signs = np.packbits(units > 0, axis=1).T
    likeness = np.full(len(units), -1, np.float32)
    for keys in (signs, signs[::-1]):
        order = np.lexsort(keys)
        in_order = units[order]
        cosines = np.vecdot(in_order[:-1], in_order[1:])
        for side in (order[:-1], order[1:]):
            likeness[side] = np.maximum(likeness[side], cosines)
    return likeness
