"""A pane's rows, put together from snippets that are kept from key to key.

A key changes one block, and only moves the others. So each block is wrapped on its own, from the column in which it
starts and with offsets that count from its own start. A row that is made of the same snippets as before, wherever they
have moved to, is neither wrapped nor painted again.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from rich.segment import Segment

from inspector.display.cells import Cell, Look, View
from inspector.display.compare.family_block import FamilyBlock
from inspector.display.painting import painted_lines
from inspector.display.rows import Row, padding, wrapped
from inspector.text.buffer import Span

# Of a longer block, too little is on screen to be worth making all its cells.
_LONGEST_KEPT_BYTES = 4000
_BLOCKS_KEPT = 512
_ROWS_KEPT = 512


class PlacedBlock(NamedTuple):
    """`base` and `first` are as in `token_cells`."""

    block: FamilyBlock
    base: int
    first: int


@dataclass(eq=False, slots=True)
class _Snippet:
    """The part of one row that lies in one block."""

    cells: Sequence[Cell]
    # False if it goes on with the row that the block before left unfinished.
    starts_row: bool
    # The column in which the row can go on, or 0 after a line end.
    next_column: int


class _JoinedCells:
    """A row's cells. They are moved to their places in the text only when they are read."""

    def __init__(self) -> None:
        self.snippets: list[_Snippet] = []
        self._bases: list[int] = []

    def add(self, snippet: _Snippet, base: int) -> None:
        self.snippets.append(snippet)
        self._bases.append(base)

    def __iter__(self) -> Iterator[Cell]:
        for snippet, base in zip(self.snippets, self._bases):
            for face, start, end, at, shade, underlined in snippet.cells:
                yield Cell(face, base + start, base + end, base + at, shade, underlined)

    @property
    def end(self) -> int:
        return self._bases[-1] + self.snippets[-1].cells[-1].end

    def touches(self, span: Span) -> bool:
        start, end = span
        first_start = self._bases[0] + self.snippets[0].cells[0].start
        return first_start < end and start <= self.end

    def row_until(self, end: int) -> Row:
        start = self._bases[0] + self.snippets[0].cells[0].at
        return Row(start, end, self)


def rows_of_blocks(blocks: Iterable[PlacedBlock], look: Look, width: int) -> Iterator[Row]:
    """The same rows as `wrapped` makes of all their cells."""
    if look.view is View.TABLE:
        # A table shows its offsets, so its cells cannot be moved.
        cells = chain.from_iterable(block.cells(look, base, first) for block, base, first in blocks)
        return wrapped(cells, width, wraps=False)
    return _joined_rows(blocks, look, width)


def _joined_rows(blocks: Iterable[PlacedBlock], look: Look, width: int) -> Iterator[Row]:
    row = _JoinedCells()
    column = 0
    for block, base, first in blocks:
        for snippet in _snippets_of(block, look, first, width, column):
            if snippet.starts_row and row.snippets:
                yield row.row_until(base + snippet.cells[0].at)
                row = _JoinedCells()
            row.add(snippet, base)
            column = snippet.next_column
    if row.snippets:
        yield row.row_until(row.end)


def _snippets_of(block: FamilyBlock, look: Look, first: int, width: int, column: int) -> Iterable[_Snippet]:
    if len(block.block.data) > _LONGEST_KEPT_BYTES:
        return _snippets(block.cells(look, base=0, first=first), width, column)
    return _kept_snippets(block, look, first, width, column)


@lru_cache(maxsize=_BLOCKS_KEPT)
def _kept_snippets(block: FamilyBlock, look: Look, first: int, width: int, column: int) -> Sequence[_Snippet]:
    return list(_snippets(_kept_cells(block, look, first), width, column))


@lru_cache(maxsize=_BLOCKS_KEPT)
def _kept_cells(block: FamilyBlock, look: Look, first: int) -> Sequence[Cell]:
    return list(block.cells(look, base=0, first=first))


def _snippets(cells: Iterable[Cell], width: int, column: int) -> Iterator[_Snippet]:
    """Padding stands in for what the blocks before have put in the first row."""
    is_going_on = column > 0
    if is_going_on:
        cells = chain([padding(column, at=0)], cells)
    for row in wrapped(cells, width):
        own_cells = list(row.cells)
        if is_going_on:
            del own_cells[0]
        if own_cells:
            next_column = 0 if own_cells[-1].face.ends_row else row.width
            yield _Snippet(own_cells, starts_row=not is_going_on, next_column=next_column)
        is_going_on = False


def painted_row(row: Row, look: Look, lit: Span) -> Sequence[list[Segment]]:
    """The same lines as `painted_lines` gives."""
    if isinstance(row.cells, _JoinedCells) and not row.cells.touches(lit):
        return _unlit_lines(tuple(row.cells.snippets), look)
    return painted_lines(row.cells, look, lit)


@lru_cache(maxsize=_ROWS_KEPT)
def _unlit_lines(snippets: tuple[_Snippet, ...], look: Look) -> Sequence[list[Segment]]:
    cells = chain.from_iterable(snippet.cells for snippet in snippets)
    return painted_lines(list(cells), look)
