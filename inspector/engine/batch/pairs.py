"""Finds many pairs of numbers in a list of pairs at once: two symbols that merge, or a trie's node and a letter."""

import numpy as np

from inspector.engine.batch.distinct import STIR
from inspector.engine.batch.ragged import Array

_HALF_BITS = 32
# With this many slots for each pair, or up to twice as many, few pairs share one.
_SLOTS_A_PAIR = 3


class PairTable:
    """A pair's hash names a slot, which holds its number. Pairs count from 1, and 0 is none.

    Of pairs that share a slot the first has it, and the slot is marked with a minus. The others are searched for in a
    sorted list. So filling the table takes one pass, and most lookups one step.
    """

    def __init__(self, lefts: Array, rights: Array) -> None:
        self._keys = np.empty(len(lefts) + 1, np.int64)
        self._keys[0] = -1
        keys = _keys(lefts, rights, out=self._keys[1:])
        bits = (_SLOTS_A_PAIR * len(keys) + 1).bit_length()
        self._shift = np.uint64(64 - bits)
        slots = self._slots(keys)
        numbers = np.arange(1, len(keys) + 1, dtype=np.int32)
        self._numbers = np.zeros(1 << bits, np.int32)
        # The last write to a slot stands, so going backwards gives it to the first pair.
        self._numbers[slots[::-1]] = numbers[::-1]
        crowded_out = np.flatnonzero(self._numbers[slots] != numbers)
        self._numbers[slots[crowded_out]] *= -1
        others = crowded_out[keys[crowded_out].argsort()]
        self._other_keys = keys[others]
        self._other_numbers = numbers[others]

    def _slots(self, keys: Array) -> Array:
        hashes = keys.view(np.uint64) * STIR
        hashes >>= self._shift
        slots: Array = hashes.view(np.int64)
        return slots

    def find(self, lefts: Array, rights: Array) -> Array:
        """The number of each pair, or 0. Neither half may be negative."""
        keys = _keys(lefts, rights)
        marked = self._numbers.take(self._slots(keys))
        numbers = np.abs(marked, dtype=np.intp)
        is_found = self._keys.take(numbers) == keys
        numbers = np.where(is_found, numbers, 0)
        # Shared, and not found. For truth values `a > b` is `a & ~b`, in one step.
        (unsure,) = ((marked < 0) > is_found).nonzero()
        if len(unsure):
            wanted = keys[unsure]
            places = self._other_keys.searchsorted(wanted)
            is_other = self._other_keys.take(places, mode="clip") == wanted
            numbers[unsure[is_other]] = self._other_numbers[places[is_other]]
        return numbers


def _keys(lefts: Array, rights: Array, out: Array | None = None) -> Array:
    keys: Array = np.left_shift(lefts, _HALF_BITS, dtype=np.int64, out=out)
    keys |= rights
    return keys
