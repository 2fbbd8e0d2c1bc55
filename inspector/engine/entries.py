"""Finding an entry's id."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

from inspector.engine.planes import as_planes, from_planes
from inspector.engine.spec import BaseModel
from inspector.errors import TokviewError

# The highest byte of a place is always zero.
_STORED_BYTES = 3
# One search takes as long as adding about this many keys to a dict.
_KEYS_ADDED_IN_A_SEARCH = 60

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
    """The places in the order of their keys, for a `Finder`."""
    return as_planes([places[key] for key in sorted(places)], _STORED_BYTES)


class Finder:
    """Finds a key's place, as `get` does in the dict that `build` makes.

    Making the dict of a large vocabulary takes far longer than encoding a page. So, given the keys' `sort_order`, this
    bisects that instead, until it has spent on searching about what the dict costs.
    """

    def __init__(self, build: Callable[[], dict[str, int]], keys: Sequence[str], order: bytes) -> None:
        self._build = build
        self._keys = keys
        self._order = from_planes(order, _STORED_BYTES)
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
