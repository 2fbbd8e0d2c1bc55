"""The merge loop of `engine/bpe.py`, for many rows of symbols at once.

In each round every row merges its best pair, and the two pairs that touch the new symbol are looked up. A row drops out
when it has no pair left. Nothing is ever moved: a symbol stays in the place of its first part, and links lead to its
neighbours.
"""

from typing import NamedTuple

import numpy as np

from inspector.engine.batch.models.columns import check_range, columns_of
from inspector.engine.batch.pairs import PairTable
from inspector.engine.batch.ragged import Array, Ragged

# A pair's key holds its rank, then its place, then the symbol that it makes. So the least key of a row is that of its
# best pair, and of two with one rank the left one.
# There is room for every id below MAX_SLOTS, and for every place in a slice of _SYMBOLS_AT_ONCE and its gaps.
_SYMBOL_BITS = 21
_PLACE_BITS = 20
_RANK_SHIFT = _SYMBOL_BITS + _PLACE_BITS
_SYMBOL_MASK = (1 << _SYMBOL_BITS) - 1
_PLACE_MASK = (1 << _PLACE_BITS) - 1
_RANKS_UP_TO = (1 << (63 - _RANK_SHIFT)) - 1
_NO_KEY = _RANKS_UP_TO << _RANK_SHIFT
# Beyond every id, and in no pair: a character that has no entry, and what stands between two rows.
NO_SYMBOL = _SYMBOL_MASK
# In the places of a symbol's parts after the first.
MERGED_AWAY = -1
# The arrays for this many symbols stay in the processor's cache.
_SYMBOLS_AT_ONCE = 1 << 17


class Merges(NamedTuple):
    """A column for each part of a merge. Symbols are ids."""

    lefts: Array
    rights: Array
    results: Array
    ranks: Array

    @classmethod
    def of(cls, columns: bytes, entry_count: int) -> "Merges":
        merges = cls(*columns_of(columns, len(cls._fields)))
        check_range(merges.results, 0, entry_count)
        check_range(merges.ranks, 0, _RANKS_UP_TO)
        return merges

    def only(self, chosen: Array) -> "Merges":
        return Merges(*(column[chosen] for column in self))


class Merger:
    def __init__(self, merges: Merges) -> None:
        self._table = PairTable(merges.lefts, merges.rights)
        # Filled in place, since fresh memory is much of what a first text costs.
        self._keys = np.full(len(merges.ranks) + 1, _NO_KEY, np.int64)
        np.left_shift(merges.ranks, _RANK_SHIFT, dtype=np.int64, out=self._keys[1:])
        self._keys[1:] |= merges.results

    def merged(self, rows: Ragged, log: list[Array] | None = None) -> Array:
        """For each place the symbol that starts there, or MERGED_AWAY. `log` gets the index of each merge made."""
        slices = rows.slices(_SYMBOLS_AT_ONCE)
        return np.concatenate([self._merged(rows.between(first, after), log) for first, after in slices])

    def _merged(self, rows: Ragged, log: list[Array] | None) -> Array:
        symbols = np.insert(rows.values, rows.edges, NO_SYMBOL)
        gaps = rows.edges + np.arange(len(rows.edges))
        places = np.arange(len(symbols))
        following = places + 1
        preceding = places - 1
        keys = self._keys_of(places[:-1], symbols[:-1], symbols[1:])

        starts = gaps[:-1]
        while True:
            # A row that has dropped out is searched along with the one before, to which it adds nothing.
            best = np.minimum.reduceat(keys, starts)
            (going,) = (best < _NO_KEY).nonzero()
            if len(going) < len(starts):
                if not len(going):
                    return np.delete(symbols, gaps)
                starts = starts[going]
                best = best[going]
            at = (best >> _SYMBOL_BITS) & _PLACE_MASK
            made = best & _SYMBOL_MASK
            gone = following[at]
            before = preceding[at]
            after = following[gone]
            if log is not None:
                log.append(self._table.find(symbols[at], symbols[gone]) - 1)
            symbols[at] = made
            symbols[gone] = MERGED_AWAY
            keys[gone] = _NO_KEY
            following[at] = after
            preceding[after] = at
            changed = np.concatenate((before, at))
            rights = np.concatenate((made, symbols[after]))
            keys[changed] = self._keys_of(changed, symbols[changed], rights)

    def _keys_of(self, places: Array, lefts: Array, rights: Array) -> Array:
        keys: Array = self._keys.take(self._table.find(lefts, rights))
        keys |= places << _SYMBOL_BITS
        return keys
