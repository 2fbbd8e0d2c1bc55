"""The disagreements of a text of any length, in order. A short text has them from a `Comparison`, without NumPy."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Protocol

from inspector.analysis.compare.comparison import Comparison, Kind
from inspector.analysis.compare.encoded import EncodedText
from inspector.engine.bulk import LONG_TEXT_BYTES


class DisputeBatch(NamedTuple):
    """Some disagreements, as a list for each of their fields."""

    starts: list[int]
    ends: list[int]
    kinds: list[Kind]


class Disputes(Protocol):
    def count(self) -> int: ...

    def batches(self) -> Iterator[DisputeBatch]:
        """None of them is empty."""

    def stretches(self) -> Iterator[tuple[int, bool]]:
        """From each shared boundary to the next: where that is, and whether the stretch is a disagreement."""


class _ShortDisputes:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison

    def count(self) -> int:
        return len(self._comparison.disagreements)

    def batches(self) -> Iterator[DisputeBatch]:
        for start, end in self._comparison.disagreements:
            yield DisputeBatch([start], [end], [self._comparison.kind(start, end)])

    def stretches(self) -> Iterator[tuple[int, bool]]:
        disputed = set(self._comparison.disagreements)
        for start, end in pairwise(self._comparison.shared_boundaries):
            yield end, (start, end) in disputed


def is_long(text: EncodedText) -> bool:
    return len(text.data) >= LONG_TEXT_BYTES


def disputes_of(text: EncodedText) -> Disputes:
    if not is_long(text):
        return _ShortDisputes(text.whole())
    from inspector.analysis.compare.long.disputes import LongDisputes

    return LongDisputes(text)
