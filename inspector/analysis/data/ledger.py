"""A row for each file or record, kept small enough that a million can be sorted between two keys."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from inspector.analysis.data.sets.results import KINDS, RowResult

# The columns of numbers. The families' tokens follow the last.
PLACE, SIZE, PROBLEMS, FIRST_FAMILY = range(4)
_UNKNOWN = -1
_ROWS_IN_A_PAGE = 64
_PAGES_KEPT = 256
# A sort key and a row's index share one number, since sorting numbers is several times as quick as `argsort`.
_INDEX_BITS = 28
_HIGHEST_KEY = (1 << 34) - 1
_RATIO_STEPS = 10_000
_BIT_OF_KIND = {kind: 1 << place for place, kind in enumerate(KINDS)}

Numbers = NDArray[np.int64]


class Order(NamedTuple):
    column: int = PLACE
    is_descending: bool = False
    # With another family's column, it is by how many times the larger of the two counts is the smaller.
    against: int | None = None


class PackedRows(NamedTuple):
    """Some rows, on their way from a job: what they are sorted by, and all the rest in compressed pages."""

    numbers: Numbers
    pages: list[bytes]

    @classmethod
    def of(cls, rows: Sequence[RowResult], family_count: int) -> "PackedRows":
        numbers = np.array(list(map(_numbers_of, rows)), np.int64).reshape(len(rows), FIRST_FAMILY + family_count)
        pages = []
        for start in range(0, len(rows), _ROWS_IN_A_PAGE):
            page = msgspec.msgpack.encode(rows[start : start + _ROWS_IN_A_PAGE])
            pages.append(zstandard.compress(page, level=1))
        return cls(numbers, pages)


def _numbers_of(row: RowResult) -> list[int]:
    size = row.size if any(row.measures) else _UNKNOWN
    numbers = [row.row, size, _bits_of(problem.kind for problem in row.problems)]
    for family in range(len(row.measures)):
        measure = row.longest(family)
        numbers.append(measure.tokens if measure else _UNKNOWN)
    return numbers


def _bits_of(kinds: Iterable[str]) -> int:
    bits = 0
    for kind in kinds:
        bits |= _BIT_OF_KIND[kind]
    return bits


class Ledger:
    """A row is known by its index, which counts in the order of arrival."""

    def __init__(self, family_count: int) -> None:
        # A column a row, with room to grow.
        self._numbers = np.zeros((FIRST_FAMILY + family_count, 0), np.int64)
        self._length = 0
        self._pages: list[bytes] = []
        self._page_starts: list[int] = []
        self._page = lru_cache(maxsize=_PAGES_KEPT)(self._unpacked_page)

    def __len__(self) -> int:
        return self._length

    def add(self, packed: PackedRows) -> None:
        end = self._length + len(packed.numbers)
        if end > self._numbers.shape[1]:
            grown = np.empty((len(self._numbers), 2 * end), np.int64)
            grown[:, : self._length] = self._numbers[:, : self._length]
            self._numbers = grown
        self._numbers[:, self._length : end] = packed.numbers.T
        self._pages += packed.pages
        self._page_starts += range(self._length, end, _ROWS_IN_A_PAGE)
        self._length = end

    def __getitem__(self, index: int) -> RowResult:
        page = bisect_right(self._page_starts, index) - 1
        return self._page(page)[index - self._page_starts[page]]

    def _unpacked_page(self, page: int) -> list[RowResult]:
        return msgspec.msgpack.decode(zstandard.decompress(self._pages[page]), type=list[RowResult])

    def _column(self, column: int) -> Numbers:
        return self._numbers[column, : self._length]

    def highest(self, column: int) -> int:
        return int(self._column(column).max(initial=0))

    def indexes(self, order: Order, kinds: Sequence[str] = ()) -> Numbers:
        """Of the rows with any of these kinds of problem, or of all. Those without a count come last either way."""
        values = self._values(order)
        keys = _HIGHEST_KEY - 1 - values if order.is_descending else values.copy()
        keys[values == _UNKNOWN] = _HIGHEST_KEY
        keyed = (keys << _INDEX_BITS) | np.arange(self._length)
        if kinds:
            keyed = keyed[self._column(PROBLEMS) & _bits_of(kinds) != 0]
        keyed.sort()
        return keyed & ((1 << _INDEX_BITS) - 1)

    def _values(self, order: Order) -> Numbers:
        values = self._column(order.column)
        if order.column == PROBLEMS:
            # The lowest bit is the gravest kind.
            return np.where(values == 0, _UNKNOWN, values & -values)
        if order.against is None:
            return values
        others = self._column(order.against)
        smaller = np.minimum(values, others)
        ratios = np.maximum(values, others) * _RATIO_STEPS // np.maximum(smaller, 1)
        return np.where(smaller > 0, np.minimum(ratios, _HIGHEST_KEY - 1), _UNKNOWN)
