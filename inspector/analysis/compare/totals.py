"""What a stretch of text adds up to, and the sums over many blocks of it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.costs import Cost

_BLOCKS_IN_A_BATCH = 128


class Totals(NamedTuple):
    size: int
    costs: list[Cost]
    disagreements: int

    @classmethod
    def of(cls, comparison: Comparison) -> "Totals":
        return cls(len(comparison.data), comparison.costs, len(comparison.disagreements))

    @classmethod
    def of_nothing(cls, families: int) -> "Totals":
        return cls(0, [Cost(0, 0)] * families, 0)

    def plus(self, *others: "Totals") -> "Totals":
        sizes, costs, disagreements = zip(self, *others)
        by_family = zip(*costs)
        return Totals(sum(sizes), list(map(_sum_of_costs, by_family)), sum(disagreements))

    def minus(self, other: "Totals") -> "Totals":
        costs = list(map(Cost.minus, self.costs, other.costs))
        return Totals(self.size - other.size, costs, self.disagreements - other.disagreements)


def _sum_of_costs(costs: Sequence[Cost]) -> Cost:
    tokens, lost = zip(*costs)
    return Cost(sum(tokens), sum(lost))


class Countable(Protocol):
    totals: Totals | None


class _Batch(NamedTuple):
    blocks: Sequence[Countable]
    totals: Totals


class RunningTotals:
    """Sums over blocks. 50 MB is 30,000 of them, too many to add up for every key, so the sums of batches are kept.

    An edit puts new blocks in the place of old ones, so a batch's sum holds for as long as it has the same blocks.
    """

    def __init__(self, blocks: Sequence[Countable], nothing: Totals) -> None:
        self._blocks = blocks
        self._nothing = nothing
        # By the index of the first block.
        self._batches: dict[int, _Batch] = {}

    def between(self, first: int, after: int) -> Totals | None:
        """None if one of these blocks is not counted."""
        parts = []
        for totals in self._parts(first, after):
            if totals is None:
                return None
            parts.append(totals)
        return self._nothing.plus(*parts)

    def locate(self, family: int, token: int) -> tuple[int, int] | None:
        """The index of the block that holds a family's token, and the token's index there. None if it is not known."""
        index = 0
        while (batch := self._sum_of_batch(index)) and batch.costs[family].tokens <= token:
            token -= batch.costs[family].tokens
            index += _BLOCKS_IN_A_BATCH
        while index < len(self._blocks) and (totals := self._blocks[index].totals):
            if token < totals.costs[family].tokens:
                return index, token
            token -= totals.costs[family].tokens
            index += 1
        return None

    def _parts(self, first: int, after: int) -> Iterator[Totals | None]:
        """Whole batches where they fit, and single blocks around them."""
        index = first
        while index < after:
            if index % _BLOCKS_IN_A_BATCH == 0 and index + _BLOCKS_IN_A_BATCH <= after:
                yield self._sum_of_batch(index)
                index += _BLOCKS_IN_A_BATCH
            else:
                yield self._blocks[index].totals
                index += 1

    def _sum_of_batch(self, first: int) -> Totals | None:
        """None if the batch is not full, or not all counted."""
        blocks = self._blocks[first : first + _BLOCKS_IN_A_BATCH]
        known = self._batches.get(first)
        if known and known.blocks == blocks:
            return known.totals
        counted = [block.totals for block in blocks if block.totals]
        if len(counted) < _BLOCKS_IN_A_BATCH:
            return None
        totals = self._nothing.plus(*counted)
        self._batches[first] = _Batch(blocks, totals)
        return totals
