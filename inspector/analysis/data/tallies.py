"""What files cost, one by one and in all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from inspector.analysis.compare.costs import Cost, ratio_to_best


class Skipped(StrEnum):
    """Those that the user may want to put right come first."""

    UNREADABLE = "unreadable"
    NOT_UTF_8 = "not UTF-8"
    # Not valid in the encoding that was named, or that its byte-order mark says.
    WRONG_ENCODING = "wrong encoding"
    BROKEN_LINK = "broken link"
    NAMED_TWICE = "named twice"
    LINK = "link"
    PIPE = "pipe"
    SOCKET = "socket"
    DEVICE = "device"
    BINARY = "binary"
    EXCLUDED = "excluded"
    IGNORED = "ignored"
    VERSION_CONTROL = "version control"


@dataclass
class Tally:
    name: str
    # One for each column.
    costs: list[Cost]
    bytes: int = 0
    skipped: Skipped | None = None
    # More about why it was skipped.
    detail: str = ""
    is_folder: bool = False
    # How many files it adds up.
    file_count: int = 1
    # Its place in the listing: the files, and then what is left out.
    place: int = 0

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
    # With all that was skipped.
    files: list[Tally]
    total: Tally
    folders: list[Tally] = field(default_factory=list)
    baseline: Tally | None = None

    @property
    def counted(self) -> list[Tally]:
        return [tally for tally in self.files if not tally.skipped]

    @property
    def skipped(self) -> list[Tally]:
        return [tally for tally in self.files if tally.skipped]

    def largest_first(self) -> "Counts":
        """By the first column's tokens."""
        files = sorted(self.counted, key=_first_count, reverse=True)
        folders = sorted(self.folders, key=_first_count, reverse=True)
        return replace(self, files=files + self.skipped, folders=folders)


def _first_count(tally: Tally) -> int:
    return tally.costs[0].tokens


def sum_of(name: str, tallies: Sequence[Tally]) -> Tally:
    """Of one or more."""
    costs = []
    for column in zip(*[tally.costs for tally in tallies]):
        tokens, lost = zip(*column)
        costs.append(Cost(sum(tokens), sum(lost)))
    size = sum(tally.bytes for tally in tallies)
    return Tally(name, costs, size, file_count=sum(tally.file_count for tally in tallies))


def with_total(columns: list[str], files: list[Tally]) -> Counts:
    nothing = Tally("", [Cost(0, 0) for _ in columns], file_count=0)
    counted = [tally for tally in files if not tally.skipped]
    return Counts(columns, files, sum_of("total", [nothing, *counted]))
