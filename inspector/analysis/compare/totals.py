"""What a stretch of text adds up to, and the sums over many blocks of it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.costs import Cost

_BLOCKS_BETWEEN_CHECKPOINTS = 32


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


class RunningTotals:
    """Sums over blocks. 50 MB is 30,000 of them, too many to add up for every key, so it keeps checkpoints."""

    def __init__(self, blocks: Sequence[Countable], nothing: Totals) -> None:
        self._blocks = blocks
        self._nothing = nothing
        # Number n is the sum of the first n × _BLOCKS_BETWEEN_CHECKPOINTS blocks.
        self._checkpoints = [nothing]

    def forget_from(self, index: int) -> None:
        """This block has been replaced. Those that are not counted need no notice, as no checkpoint is past them."""
        del self._checkpoints[index // _BLOCKS_BETWEEN_CHECKPOINTS + 1 :]

    def between(self, first: int, after: int) -> Totals | None:
        """None if a block that it takes to tell is not counted."""
        if after - first <= _BLOCKS_BETWEEN_CHECKPOINTS:
            return self._added_to(self._nothing, first, after)
        before_first = self._before(first)
        before_end = self._before(after)
        if before_first is None or before_end is None:
            return None
        return before_end.minus(before_first)

    def _before(self, index: int) -> Totals | None:
        number = index // _BLOCKS_BETWEEN_CHECKPOINTS
        while len(self._checkpoints) <= number:
            after = len(self._checkpoints) * _BLOCKS_BETWEEN_CHECKPOINTS
            checkpoint = self._added_to(self._checkpoints[-1], after - _BLOCKS_BETWEEN_CHECKPOINTS, after)
            if checkpoint is None:
                return None
            self._checkpoints.append(checkpoint)
        return self._added_to(self._checkpoints[number], number * _BLOCKS_BETWEEN_CHECKPOINTS, index)

    def _added_to(self, earlier: Totals, first: int, after: int) -> Totals | None:
        counted = [block.totals for block in self._blocks[first:after] if block.totals]
        if len(counted) < after - first:
            return None
        return earlier.plus(*counted)
