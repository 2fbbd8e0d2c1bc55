"""A budget in tokens, and what is over it."""

from typing import NamedTuple

from inspector.analysis.data.tallies import Counts, Tally


class Budget(NamedTuple):
    tokens: int
    # Otherwise it holds for folders and the total as well.
    is_per_file: bool = False

    def over(self, tally: Tally, *, is_sum: bool = False) -> list[bool]:
        """For each column."""
        applies = not (is_sum and self.is_per_file)
        return [applies and count > self.tokens for count in tally.tokens]

    def files_over(self, counts: Counts) -> list[Tally]:
        return [tally for tally in counts.counted if any(self.over(tally))]

    def is_exceeded(self, counts: Counts) -> bool:
        return any(self.over(counts.total, is_sum=True)) or bool(self.files_over(counts))
