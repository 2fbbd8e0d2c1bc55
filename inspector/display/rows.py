"""Lays cells out in rows: one family's flowing like text, or all families' in aligned bands."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len, chop_cells, set_cell_size

from inspector.analysis.compare.comparison import Comparison
from inspector.display.cells import Cell, Look, shape_of, token_cells
from inspector.display.escape import one_line
from inspector.display.palette import Ink

_LONGEST_NAME = 14


class Row(NamedTuple):
    """The bytes from `start` up to `end`, and in an aligned view the family whose row this is."""

    start: int
    end: int
    cells: Sequence[Cell]
    family: int | None = None


def _chopped(cell: Cell, width: int) -> Iterator[Cell]:
    shape = cell.shape
    lines = chop_cells("".join(text for text, _ in shape.parts), max(width - 1, 2)) or [""]
    for number, line in enumerate(lines, 1):
        is_last = number == len(lines)
        ending = (shape.ends_row, shape.gap[:1]) if is_last else (True, "")
        yield cell._replace(shape=shape_of([(line, False)], shape.ink, shape.rewritten, *ending))


def wrapped(cells: Iterable[Cell], width: int, *, wraps: bool = True) -> Iterator[Row]:
    row: list[Cell] = []
    used = 0
    for whole in cells:
        for cell in (whole,) if whole.shape.width <= width or not wraps else _chopped(whole, width):
            if row and (row[-1].shape.ends_row or (wraps and used + cell.shape.width > width)):
                yield Row(row[0].at, cell.at, row)
                row, used = [], 0
            row.append(cell)
            used += cell.shape.width
    if row:
        yield Row(row[0].at, row[-1].end, row)


def _padding(text: str, at: int, faint: bool = True) -> Cell:
    # Its span is empty and out of the way, so it is never lit or pointed at.
    return Cell(shape_of([(text, faint)], Ink.PLAIN), -1, -1, at)


def columns(
    comparison: Comparison, look: Look, base: int, first: int, flags: Sequence[Sequence[int]]
) -> Iterator[list[list[Cell]]]:
    """For each stretch between shared boundaries, every family's cells."""
    bounds = comparison.shared_boundaries
    index = min(bisect_right(bounds, first), len(bounds) - 1) - 1
    streams = [
        token_cells(
            tokenizer,
            tokens,
            comparison.data,
            look,
            base=base,
            first=bounds[index],
            disputes=comparison.disagreements,
            flags=starts,
        )
        for tokenizer, tokens, starts in zip(comparison.tokenizers, comparison.tokens, flags)
    ]
    waiting = [next(stream, None) for stream in streams]
    for bound in bounds[index + 1 :]:
        column: list[list[Cell]] = [[] for _ in streams]
        for family, stream in enumerate(streams):
            while (cell := waiting[family]) and (cell.start < base + bound or bound == bounds[-1]):
                column[family].append(cell)
                waiting[family] = next(stream, None)
        yield column


def bands(stretches: Iterable[list[list[Cell]]], names: Sequence[str], width: int) -> Iterator[Row]:
    """A row for each family and a blank one, again and again. Shared boundaries fall in the same column."""
    name_width = min(max(map(cell_len, names), default=0), _LONGEST_NAME)
    labels = [set_cell_size(one_line(name), name_width) + " " for name in names]
    room = max(width - name_width - 1, 4)
    band: list[list[Cell]] = [[] for _ in names]
    used = 0

    def finished() -> Iterator[Row]:
        cells = [cell for row in band for cell in row if cell.start >= 0]
        start, end = min(cell.at for cell in cells), max(cell.end for cell in cells)
        yield from (Row(start, end, [_padding(labels[n], start), *row], n) for n, row in enumerate(band))
        yield Row(start, end, [])

    for stretch in stretches:
        unbroken = [[c._replace(shape=c.shape._replace(ends_row=False)) for c in cells] for cells in stretch]
        ends_line = any(cell.shape.ends_row for cells in stretch for cell in cells)
        for part in zip_longest(*(wrapped(cells, room - 1) for cells in unbroken), fillvalue=Row(0, 0, [])):
            widths = [sum(cell.shape.width for cell in row.cells) for row in part]
            if used and used + max(widths) > room:
                yield from finished()
                band, used = [[] for _ in names], 0
            for cells, row, taken in zip(band, part, widths):
                cells += [*row.cells, _padding(" " * (max(widths) - taken + 1), row.start)]
            used += max(widths) + 1
        if ends_line and used:
            used = room
    if used:
        yield from finished()
