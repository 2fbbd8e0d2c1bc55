"""Merges long rows as windows that overlap, since a row takes a round for each of its merges.

Two windows are joined at a token that both have in the same place. By the neighbour rule (see `engine/bpe.py`) that is
exact: every two neighbours of the joined row were neighbours in the result of one window.

    left window   A B C D e
    right window      c D E F
    joined        A B C D E F

Two windows that share no token become one, and are merged again. In a run of one character the next window then
fails too, and so does each after it. So with every try the new window takes in more of those that follow.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inspector.engine.batch.models.merging import MERGED_AWAY, Merger
from inspector.engine.batch.ragged import Array, Ragged, edges_of, ranges

OVERLAP = 32
STRIDE = 2 * OVERLAP
_GROWTH = 4
# A round costs about as much as this many merges of the plain loop.
_ROWS_WORTH_A_BATCH = 40
_LONGEST_IN_A_BATCH = 512


class _Windows(NamedTuple):
    """Places in the rows. A window that `follows` starts OVERLAP before the end of the one before it."""

    starts: Array
    ends: Array
    follows: Array


def merged_in_windows(rows: Ragged, merger: Merger, merge_plainly: Callable[[Ragged], Array]) -> Array:
    """As `Merger.merged`, which `merge_plainly` also gives."""
    if rows.lengths.max() <= STRIDE + OVERLAP:
        return merger.merged(rows)
    windows = _windows_of(rows)
    symbols = _symbols_in(rows, windows.starts, windows.ends)
    merged = Ragged(merger.merged(symbols), symbols.edges)
    reach = 1
    while True:
        followers = np.flatnonzero(windows.follows)
        is_shared = _shared_tokens(merged, followers)
        unjoined = followers[~is_shared.any(axis=1)]
        if not len(unjoined):
            return _joined(merged, followers, is_shared.argmax(axis=1))
        firsts = np.flatnonzero(~(_are_taken_in(windows, unjoined, reach)))
        reach *= _GROWTH
        lasts = np.append(firsts[1:], len(merged)) - 1
        windows = _Windows(windows.starts[firsts], windows.ends[lasts], windows.follows[firsts])
        grown = np.flatnonzero(lasts > firsts)
        symbols = _symbols_in(rows, windows.starts[grown], windows.ends[grown])
        is_worth_a_batch = len(grown) >= _ROWS_WORTH_A_BATCH and symbols.lengths.max() <= _LONGEST_IN_A_BATCH
        merge_again = merger.merged if is_worth_a_batch else merge_plainly
        merged = merged.take(firsts).with_rows(grown, Ragged(merge_again(symbols), symbols.edges))


def _are_taken_in(windows: _Windows, unjoined: Array, reach: int) -> Array:
    """Whether each window is among the `reach` in its row that begin with an unjoined one."""
    numbers = np.arange(len(windows.follows))
    last_unjoined = np.full(len(numbers), -1)
    last_unjoined[unjoined] = unjoined
    last_unjoined = np.maximum.accumulate(last_unjoined)
    first_of_row = np.maximum.accumulate(np.where(windows.follows, 0, numbers))
    are_taken_in: Array = (last_unjoined > first_of_row) & (numbers < last_unjoined + reach)
    return are_taken_in


def _windows_of(rows: Ragged) -> _Windows:
    counts = np.maximum((rows.lengths - OVERLAP + STRIDE - 1) // STRIDE, 1)
    numbers = ranges(np.zeros_like(counts), counts, edges_of(counts))
    starts = rows.starts.repeat(counts) + numbers * STRIDE
    ends = np.minimum(starts + STRIDE + OVERLAP, rows.edges[1:].repeat(counts))
    return _Windows(starts, ends, numbers > 0)


def _symbols_in(rows: Ragged, starts: Array, ends: Array) -> Ragged:
    return Ragged.gathered(rows.values, starts, ends - starts)


def _shared_tokens(merged: Ragged, followers: Array) -> Array:
    """A row for each overlap: whether both windows have the same token at each place in it."""
    places = merged.edges[followers, np.newaxis] + np.arange(OVERLAP)
    in_right = merged.values[places]
    in_left = merged.values[places - OVERLAP]
    is_shared: Array = (in_left == in_right) & (in_right != MERGED_AWAY)
    return is_shared


def _joined(merged: Ragged, followers: Array, joints: Array) -> Array:
    """Each overlap is there twice, side by side. From the joint on the left copy goes, and up to it the right one."""
    doubled = (merged.edges[followers] - OVERLAP + joints)[:, np.newaxis] + np.arange(OVERLAP)
    return np.delete(merged.values, doubled)
