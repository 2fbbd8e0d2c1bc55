"""What a data set's rows add up to. Its size follows the number of problems, not of rows."""

import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import ceil
from typing import NamedTuple

from inspector.analysis.chat.findings import ProblemKind
from inspector.analysis.chat.review import Entrant
from inspector.analysis.compare.costs import Cost, ratio_to_fewest
from inspector.analysis.data.sets.results import KINDS, Examined, Flaw, FlawKind, Measure, RowResult

# Details that differ only in numbers and quotations have one cause.
_PARTICULARS = re.compile(r"\d[\d, ]*|“.*”", re.DOTALL)
_MOST_CAUSES = 4
_OTHER_NOTES = "There are more kinds of note than are listed; --format jsonl has them all."
_MOST_NOTES = 20
_ROUND_STEPS = (1, 2, 5)


@dataclass
class FlawGroup:
    """The rows that have one kind of problem, or one note."""

    kind: str
    # The first row of each of the first few causes, with its detail.
    causes: dict[str, tuple[int, str]] = field(default_factory=dict)
    rows: "array[int]" = field(default_factory=lambda: array("I"))
    # How many of the rows have it in each family, by its index. None stands for any family.
    by_family: Counter[int | None] = field(default_factory=Counter)
    _last_row_of: dict[int | None, int] = field(default_factory=dict)

    def add(self, row: int, flaw: Flaw) -> None:
        family = flaw.family
        if len(self.causes) < _MOST_CAUSES:
            self.causes.setdefault(_cause_of(flaw), (row, flaw.detail))
        if not self.rows or self.rows[-1] != row:
            self.rows.append(row)
        if self._last_row_of.get(family) != row:
            self._last_row_of[family] = row
            self.by_family[family] += 1


class Bin(NamedTuple):
    """The rows with from `start` tokens up to, but not including, `end`."""

    start: int
    end: int
    # For each family.
    rows: list[int]


@dataclass
class Lengths:
    """Of the rows that one family could measure."""

    rows_by_length: Counter[int] = field(default_factory=Counter)
    total: int = 0
    lost: int = 0
    trained: int = 0
    # The tokens of the rows for which `trained` is known.
    masked_total: int = 0
    # The tokens of the rows that every other family could measure too.
    shared_total: int = 0

    def add(self, measure: Measure, *, is_shared: bool) -> None:
        if is_shared:
            self.shared_total += measure.tokens
        self.rows_by_length[measure.tokens] += 1
        self.total += measure.tokens
        self.lost += measure.lost
        if measure.trained is not None:
            self.trained += measure.trained
            self.masked_total += measure.tokens

    @property
    def rows(self) -> int:
        return self.rows_by_length.total()

    @property
    def longest(self) -> int | None:
        return max(self.rows_by_length, default=None)

    @property
    def trained_share(self) -> float | None:
        return self.trained / self.masked_total if self.masked_total else None

    def percentile(self, percent: int) -> int | None:
        """The least length that this many rows in a hundred do not exceed."""
        if not self.rows_by_length:
            return None
        lengths = sorted(self.rows_by_length)
        rows_up_to = list(accumulate(map(self.rows_by_length.__getitem__, lengths)))
        return lengths[bisect_left(rows_up_to, ceil(rows_up_to[-1] * percent / 100))]


class DataSummary:
    def __init__(self, names: Sequence[str], limits: Sequence[int | None]) -> None:
        self.names = names
        self.limits = limits
        self.lengths = [Lengths() for _ in names]
        self.rows = 0
        self.rows_with_problems = 0
        # In characters: of all the records, and of each field that is left out.
        self.size = 0
        self.unused_sizes: Counter[str] = Counter()
        # About the whole, and no one row.
        self.general_notes: list[str] = []
        self._problems: dict[str, FlawGroup] = {}
        self._notes: dict[str, FlawGroup] = {}

    @classmethod
    def of_nothing(cls, entrants: Sequence[Entrant]) -> "DataSummary":
        names = [tokenizer.name for tokenizer, _ in entrants]
        return cls(names, [options.limit_for(tokenizer) for tokenizer, options in entrants])

    def add(self, examined: Examined) -> None:
        self.size += examined.size
        self.unused_sizes.update(examined.unused_sizes)
        self.rows += len(examined.rows)
        for result in examined.rows:
            self._add_row(result)

    def _add_row(self, result: RowResult) -> None:
        is_shared = all(result.measures)
        for family, lengths in enumerate(self.lengths):
            if measure := result.longest(family):
                lengths.add(measure, is_shared=is_shared)
        if result.problems:
            self.rows_with_problems += 1
        for problem in result.problems:
            _join(self._problems, problem.kind, result.row, problem)
        for note in result.notes:
            cause = _cause_of(note)
            if cause in self._notes or len(self._notes) < _MOST_NOTES:
                _join(self._notes, cause, result.row, note)
            else:
                _join(self._notes, "", result.row, Flaw(note.kind, _OTHER_NOTES))

    @property
    def problems(self) -> list[FlawGroup]:
        return [self._problems[kind] for kind in KINDS if kind in self._problems]

    @property
    def notes(self) -> list[FlawGroup]:
        return list(self._notes.values())

    def over_limit(self, family: int) -> int:
        return self._rows_with(ProblemKind.TOO_LONG, family)

    def cut_off(self, family: int) -> int:
        return self._rows_with(FlawKind.REPLY_CUT_OFF, family)

    def unrendered(self, family: int) -> int:
        """The rows that are missing from this family's figures, since its template fails on them."""
        return self._rows_with(FlawKind.TEMPLATE_ERROR, family)

    def ratio_to_best(self, family: int) -> float | None:
        """Over the rows that every family could measure."""
        costs = [Cost(lengths.shared_total, lengths.lost) for lengths in self.lengths]
        if not any(cost.tokens for cost in costs):
            return None
        return ratio_to_fewest(costs[family], costs)

    def _rows_with(self, kind: str, family: int) -> int:
        group = self._problems.get(kind)
        return group.by_family[family] if group else 0

    def histogram(self, most_bins: int) -> list[Bin]:
        """The families share its bins. Where a few rows are far longer than the rest, the last bin takes them all."""
        measured = [lengths for lengths in self.lengths if lengths.rows]
        if not measured:
            return []
        usual = max(lengths.percentile(99) or 0 for lengths in measured)
        longest = max(lengths.longest or 0 for lengths in measured)
        width = _round_width((usual + 1) / most_bins)
        count = min(longest // width + 1, most_bins)
        bins = [Bin(place * width, (place + 1) * width, [0] * len(self.names)) for place in range(count)]
        for family, lengths in enumerate(self.lengths):
            for length, rows in lengths.rows_by_length.items():
                bins[min(length // width, count - 1)].rows[family] += rows
        bins[-1] = bins[-1]._replace(end=max(bins[-1].end, longest + 1))
        return bins


def _cause_of(flaw: Flaw) -> str:
    return _PARTICULARS.sub("", flaw.detail)


def _join(groups: dict[str, FlawGroup], key: str, row: int, flaw: Flaw) -> None:
    if key not in groups:
        groups[key] = FlawGroup(flaw.kind)
    groups[key].add(row, flaw)


def _round_width(least: float) -> int:
    """
    >>> [_round_width(least) for least in (0.3, 3, 17, 200, 501)]
    [1, 5, 20, 200, 1000]
    """
    power = 1
    while True:
        for step in _ROUND_STEPS:
            if step * power >= least:
                return step * power
        power *= 10
