"""Fills a ledger from a folder or a data set, a step at a time, for a screen to follow."""

import os
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from inspector.analysis.chat.findings import ProblemKind
from inspector.analysis.chat.review import Entrant
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.data.count import finished_tallies
from inspector.analysis.data.files import list_files
from inspector.analysis.data.folders import folder_totals
from inspector.analysis.data.ledger import PackedRows
from inspector.analysis.data.sets.layouts import LayoutOptions, Shape, UnclearLayout, choose_shape, possible_shapes
from inspector.analysis.data.sets.results import Examined, Flaw, FlawKind, Measure, RowResult, printable
from inspector.analysis.data.sets.scan import DataSet
from inspector.analysis.data.sets.summary import DataSummary
from inspector.analysis.data.tallies import Tally
from inspector.catalog.files import naming

_SECONDS_BETWEEN_STEPS = 0.25


class FirstLook(NamedTuple):
    """What a data set's first rows show."""

    file_format: str
    # None if the user has to choose.
    shape: Shape | None
    possible_shapes: list[Shape]


class Step(NamedTuple):
    # The rows since the last step.
    packed: PackedRows
    summary: DataSummary
    # From 0 to 1.
    share: float
    # The totals of a folder's folders, which come with its last step.
    folders: PackedRows | None = None


def first_look_at(path: Path) -> FirstLook:
    data_set = DataSet(path)
    shapes = possible_shapes(data_set.sample)
    with naming(path):
        try:
            shape = choose_shape(data_set.sample, LayoutOptions())
        except UnclearLayout:
            if not shapes:
                raise
            shape = None
    return FirstLook(data_set.source.format, shape, shapes)


def data_set_steps(path: Path, shape: Shape, entrants: Sequence[Entrant]) -> Iterator[Step]:
    data_set = DataSet(path)
    return _steps(data_set.examined(shape, entrants), DataSummary.of_nothing(entrants), data_set.source.size)


def folder_steps(path: Path, lineup: Lineup, limit: int | None) -> Iterator[Step]:
    with naming(path):
        listing = list_files([path])

    tallies: list[Tally] = []

    def batches() -> Iterator[Examined]:
        for step in finished_tallies(listing, lineup):
            tallies.extend(step.tallies)
            yield Examined([_row_of(tally, path, limit) for tally in step.tallies], step.done)

    names = [tokenizer.name for tokenizer in lineup.tokenizers]
    summary = DataSummary(names, [limit] * len(names))
    summary.general_notes = listing.notes
    yield from _steps(batches(), summary, listing.size)

    tallies.sort(key=attrgetter("place"))
    rows = []
    for place, total in enumerate(folder_totals(listing.files, tallies)):
        total.place = place
        rows.append(_row_of(total, path, limit))
    yield Step(PackedRows.of([], len(names)), summary, 1, PackedRows.of(rows, len(names)))


def _steps(batches: Iterator[Examined], summary: DataSummary, size: int) -> Iterator[Step]:
    rows: list[RowResult] = []
    due = 0.0
    for examined in batches:
        summary.add(examined)
        rows += examined.rows
        if monotonic() >= due:
            yield Step(PackedRows.of(rows, len(summary.names)), summary, examined.bytes_read / max(size, 1))
            rows = []
            due = monotonic() + _SECONDS_BETWEEN_STEPS
    yield Step(PackedRows.of(rows, len(summary.names)), summary, 1)


def _row_of(tally: Tally, folder: Path, limit: int | None) -> RowResult:
    name = os.path.relpath(tally.name, folder)
    if tally.is_folder:
        name += os.sep
    row = RowResult(tally.place + 1, None, [], [], [], printable(name), tally.bytes, os.fsencode(tally.name))
    if tally.skipped:
        reason = f"{tally.skipped}: {tally.detail}" if tally.detail else tally.skipped
        row.problems.append(Flaw(FlawKind.SKIPPED, printable(reason)))
        row.measures = [[] for _ in tally.costs]
        return row
    for family, cost in enumerate(tally.costs):
        row.measures.append([Measure(cost.tokens, None, cost.lost)])
        if limit and cost.tokens > limit:
            detail = f"{cost.tokens:,} tokens, where the limit is {limit:,}"
            row.problems.append(Flaw(ProblemKind.TOO_LONG, detail, family))
    return row


def examples_in(path: Path, row: int, shape: Shape) -> list[str]:
    """Each as a screen takes it: messages as JSON, or else the text."""
    return [example.as_text() for example in DataSet(path).examples_in(row, shape)]


def next_step(steps: Iterator[Step]) -> Step | None:
    return next(steps, None)
