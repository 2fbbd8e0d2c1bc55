"""What files cost, one by one and in all."""

from dataclasses import dataclass
from enum import StrEnum

from inspector.analysis.compare.costs import Cost, ratio_to_best


class Skipped(StrEnum):
    BINARY = "binary"
    UNREADABLE = "unreadable"


@dataclass
class Tally:
    name: str
    # One for each column.
    costs: list[Cost]
    bytes: int = 0
    skipped: Skipped | None = None

    @property
    def tokens(self) -> list[int]:
        return [cost.tokens for cost in self.costs]

    @property
    def lost(self) -> list[int]:
        return [cost.lost for cost in self.costs]

    @property
    def bytes_per_token(self) -> list[float]:
        return [round(self.bytes / max(count, 1), 3) for count in self.tokens]

    @property
    def ratios(self) -> list[float | None]:
        return [ratio_to_best(cost, self.costs) for cost in self.costs]

    def add_to(self, column: int, cost: Cost) -> None:
        self.costs[column] = self.costs[column].plus(cost)


@dataclass
class Counts:
    # The families' names, then the labels of any estimates.
    columns: list[str]
    files: list[Tally]
    total: Tally


def with_total(columns: list[str], files: list[Tally]) -> Counts:
    total = Tally("total", [Cost(0, 0) for _ in columns])
    for tally in files:
        if not tally.skipped:
            for column, cost in enumerate(tally.costs):
                total.add_to(column, cost)
            total.bytes += tally.bytes
    return Counts(columns, files, total)
