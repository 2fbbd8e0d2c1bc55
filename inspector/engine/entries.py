"""Finding an entry's id."""

import struct
import sys
from array import array
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

from inspector.engine.spec import BaseModel
from inspector.errors import TokviewError

_PLACE_BYTES = 4
# The highest byte of a place is always zero.
_STORED_BYTES = 3
# One search takes as long as adding about this many keys to a dict.
_KEYS_ADDED_IN_A_SEARCH = 25

_numbers: list[int] = []


def numbered(keys: Sequence[str]) -> dict[str, int]:
    """Each key's place. All vocabularies share the int objects, which saves a third of the time and memory."""
    global _numbers
    # Replaced rather than extended, since another thread may be reading it.
    numbers = _numbers
    if len(numbers) < len(keys):
        numbers = [*numbers, *range(len(numbers), len(keys))]
        _numbers = numbers
    return dict(zip(keys, numbers))


def ids_by_entry(model: BaseModel) -> dict[str, int]:
    """The entries that text can be matched to. Of two with one spelling, the later one wins."""
    entries = model.entries
    if model.reserved:
        entries = ["" if id in model.reserved else entry for id, entry in enumerate(entries)]
    ids = numbered(entries)
    ids.pop("", None)
    return ids


def sort_order(places: dict[str, int]) -> bytes:
    """The places in the order of their keys, for a `Finder`. As in numbering.py, all the lowest bytes come first."""
    in_order = [places[key] for key in sorted(places)]
    data = struct.pack(f"<{len(in_order)}I", *in_order)
    return b"".join(data[byte::_PLACE_BYTES] for byte in range(_STORED_BYTES))


def _places_in(order: bytes) -> Sequence[int]:
    count = len(order) // _STORED_BYTES
    data = bytearray(count * _PLACE_BYTES)
    for byte in range(_STORED_BYTES):
        data[byte::_PLACE_BYTES] = order[byte * count : (byte + 1) * count]
    places = array("I", data)
    if sys.byteorder == "big":
        places.byteswap()
    return places


class Finder:
    """Finds a key's place, as `get` does in the dict that `build` makes.

    Making the dict of a large vocabulary takes far longer than encoding a page. So, given the keys' `sort_order`, this
    bisects that instead, until it has spent on searching about what the dict costs.
    """

    def __init__(self, build: Callable[[], dict[str, int]], keys: Sequence[str], order: bytes) -> None:
        self._build = build
        self._keys = keys
        self._order = _places_in(order)
        self._searches_left = len(self._order) // _KEYS_ADDED_IN_A_SEARCH
        # This becomes the dict's own method, so that a long text pays nothing for the choice.
        self.get: Callable[..., Any] = self._search
        self._places: dict[str, int] | None = None
        if not order:
            self.as_dict()

    def as_dict(self) -> dict[str, int]:
        if self._places is None:
            self._places = self._build()
            self.get = self._places.get
        return self._places

    def _search(self, key: str, default: int | None = None) -> int | None:
        if self._searches_left <= 0:
            return self.as_dict().get(key, default)
        self._searches_left -= 1
        try:
            at = bisect_left(self._order, key, key=self._keys.__getitem__)
        except IndexError:
            raise TokviewError("its stored sort order is corrupt") from None
        if at < len(self._order) and self._keys[self._order[at]] == key:
            return self._order[at]
        return default
