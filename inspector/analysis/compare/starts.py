"""Where each block of a text starts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain


class Starts:
    """A key moves all the starts after it, and 50 MB has 30,000. So the move is only noted, and added on reading.

    The starts from index `_first_moved` on lie `_moved_by` further than they are stored. Only an edit elsewhere has to
    go through those that lie between the two places.

    >>> starts = Starts()
    >>> starts.replace(0, 1, [0, 10, 20])
    >>> starts.move(1, by=5)
    >>> list(starts), starts.index_at(15)
    ([0, 15, 25], 1)
    """

    def __init__(self) -> None:
        self._stored = [0]
        self._first_moved = 1
        self._moved_by = 0

    def __len__(self) -> int:
        return len(self._stored)

    def __getitem__(self, index: int) -> int:
        if index < self._first_moved:
            return self._stored[index]
        return self._stored[index] + self._moved_by

    def __iter__(self) -> Iterator[int]:
        moved = map(self._moved_by.__add__, self._stored[self._first_moved :])
        return chain(self._stored[: self._first_moved], moved)

    def index_at(self, offset: int) -> int:
        """Of the last start that is not after an offset."""
        after = bisect_right(self._stored, offset, hi=self._first_moved)
        if after == self._first_moved:
            after = bisect_right(self._stored, offset - self._moved_by, lo=self._first_moved)
        return after - 1

    def replace(self, first: int, after: int, starts: Sequence[int]) -> None:
        if first >= self._first_moved:
            self._stored[first:after] = [start - self._moved_by for start in starts]
            return
        self._begin_move_at(max(after, self._first_moved))
        self._stored[first:after] = starts
        self._first_moved += len(starts) - (after - first)

    def move(self, first: int, by: int) -> None:
        """The starts from this index on."""
        self._begin_move_at(first)
        self._moved_by += by

    def _begin_move_at(self, index: int) -> None:
        """It changes only how the starts are stored."""
        if index > self._first_moved:
            between = slice(self._first_moved, index)
            change = self._moved_by
        else:
            between = slice(index, self._first_moved)
            change = -self._moved_by
        self._stored[between] = [start + change for start in self._stored[between]]
        self._first_moved = index
