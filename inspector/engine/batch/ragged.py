"""Rows of different lengths in one array: the bytes of many pieces, or their records."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]

# Gathering takes an index of 8 bytes for each value.
_GATHERED_AT_ONCE = 1 << 18


def edges_of(lengths: Array) -> Array:
    """
    >>> edges_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    edges = np.zeros(len(lengths) + 1, np.intp)
    np.cumsum(lengths, out=edges[1:])
    return edges


def ranges(starts: Array, lengths: Array, edges: Array) -> Array:
    """Every place in some ranges, one range after another. `edges` are those of the lengths.

    >>> ranges(np.array([10, 4]), np.array([2, 3]), np.array([0, 2, 5])).tolist()
    [10, 11, 4, 5, 6]
    """
    places = np.repeat(starts - edges[:-1], lengths)
    places += np.arange(len(places))
    return places


@dataclass(frozen=True)
class Ragged:
    """Row n is `values[edges[n] : edges[n + 1]]`. The rows cover all the values."""

    values: Array
    edges: Array

    @classmethod
    def from_bytes(cls, rows: Sequence[bytes], dtype: DTypeLike = np.uint8) -> "Ragged":
        values = np.frombuffer(b"".join(rows), dtype)
        sizes = np.fromiter(map(len, rows), np.intp, len(rows))
        return cls(values, edges_of(sizes // values.itemsize))

    @classmethod
    def one_row(cls, values: Array) -> "Ragged":
        return cls(values, np.array([0, len(values)]))

    @classmethod
    def gathered(cls, values: Array, starts: Array, lengths: Array) -> "Ragged":
        """A row for each of these ranges of the values. They may overlap, and be in any order."""
        edges = edges_of(lengths)
        if len(starts) == 1:
            return cls(values[starts[0] : starts[0] + lengths[0]], edges)
        if edges[-1] <= 2 * _GATHERED_AT_ONCE:
            return cls(values.take(ranges(starts, lengths, edges), axis=0), edges)
        rows = cls(np.empty((edges[-1], *values.shape[1:]), values.dtype), edges)
        for first, after in rows.slices(_GATHERED_AT_ONCE):
            some = cls.gathered(values, starts[first:after], lengths[first:after])
            rows.values[edges[first] : edges[after]] = some.values
        return rows

    @classmethod
    def joined(cls, parts: Iterable["Ragged"]) -> "Ragged":
        """The rows of one after those of another."""
        values, lengths = zip(*((part.values, part.lengths) for part in parts))
        return cls(np.concatenate(values), edges_of(np.concatenate(lengths)))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def starts(self) -> Array:
        return self.edges[:-1]

    @cached_property
    def lengths(self) -> Array:
        lengths: Array = self.edges[1:] - self.edges[:-1]
        return lengths

    def take(self, rows: Array) -> "Ragged":
        return Ragged.gathered(self.values, self.edges[rows], self.lengths[rows])

    def between(self, first: int, after: int) -> "Ragged":
        edges = self.edges[first : after + 1]
        return Ragged(self.values[edges[0] : edges[-1]], edges - edges[0])

    def after(self, place: int) -> "Ragged":
        """The values from this place on. The row that holds it is cut short."""
        later_edges = self.edges[self.edges.searchsorted(place, side="right") :]
        return Ragged(self.values[place:], np.append(0, later_edges - place))

    def grouped(self, row_edges: Array) -> "Ragged":
        """The rows from each of these to the next become one.

        >>> Ragged.from_bytes([b"a", b"bc", b"d"]).grouped(np.array([0, 2, 2, 3])).as_bytes()
        [b'abc', b'', b'd']
        """
        return Ragged(self.values, self.edges[row_edges])

    def with_rows(self, rows: Array, replacements: "Ragged") -> "Ragged":
        """A copy in which each of these rows has its replacement, which may be of another length."""
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(rows))
        return Ragged.joined([self, replacements]).take(order)

    def rows_holding(self, places: Array) -> Array:
        return self.edges.searchsorted(places, side="right") - 1

    def slices(self, size: int) -> Iterator[tuple[int, int]]:
        """Runs of rows that hold about this many values: the first row, and the one after the last.

        A row that is longer than that stands alone.
        """
        at_steps = self.rows_holding(np.arange(size, len(self.values), size))
        long_rows = np.flatnonzero(self.lengths > size)
        cuts = {0, len(self), *at_steps.tolist(), *long_rows.tolist(), *(long_rows + 1).tolist()}
        return pairwise(sorted(cuts))

    def as_bytes(self) -> list[bytes]:
        # Values that are all of a bytes object need no copy, which counts where one piece has megabytes of records.
        data: object = self.values.base
        if not isinstance(data, bytes) or len(data) != self.values.nbytes:
            data = self.values.tobytes()
        offsets = self.edges * self.values.itemsize
        return [data[start:end] for start, end in pairwise(offsets.tolist())]
