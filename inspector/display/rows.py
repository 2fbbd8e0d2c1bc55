"""Lays cells out in rows: one family's flowing like text, or all families' in aligned bands."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from textwrap import wrap
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from inspector.analysis.compare.comparison import Comparison
from inspector.display.cells import Annotations, Cell, Look, token_cells
from inspector.display.escape import Part
from inspector.display.faces import Face, face_of, plain_face
from inspector.display.palette import Ink

_WIDEST_CHARACTER = 2
# In bytes. A view can scroll into a longer column, which may be higher than the screen.
_LONGEST_SHOWN_WHOLE = 200
# Padding starts and ends here, outside the text, so it is never lit or pointed at.
NOWHERE = -1

# The cells of each family, for one stretch between boundaries that all families share.
Column = Sequence[Iterable[Cell]]


class Row(NamedTuple):
    """The bytes from `start` up to `end`, and in an aligned view the family whose row this is."""

    start: int
    end: int
    # They can be read any number of times.
    cells: Iterable[Cell]
    family: int | None = None

    @property
    def width(self) -> int:
        return sum(cell.face.width for cell in self.cells)


_EMPTY_ROW = Row(0, 0, ())


def wrapped(cells: Iterable[Cell], width: int, *, wraps: bool = True) -> Iterator[Row]:
    """A row ends at a line end and, if it `wraps`, before a cell that would not fit."""
    if wraps:
        cells = _no_wider_than(cells, width)
    row: list[Cell] = []
    used = 0
    follows_line_end = False
    for cell in cells:
        face = cell.face
        overflows = wraps and used + face.width > width
        if row and (follows_line_end or overflows):
            yield Row(row[0].at, cell.at, row)
            row = []
            used = 0
        row.append(cell)
        used += face.width
        follows_line_end = face.ends_row
    if row:
        yield Row(row[0].at, row[-1].end, row)


def _no_wider_than(cells: Iterable[Cell], width: int) -> Iterator[Cell]:
    for cell in cells:
        if cell.face.width <= width:
            yield cell
        else:
            for face in chopped(cell.face, width):
                yield cell._replace(face=face)


def chopped(face: Face, width: int) -> Iterator[Face]:
    """A face that is wider than a row, as a face for each row. One column is kept for the gap."""
    text = "".join(part.text for part in face.parts)
    room = max(width - 1, _WIDEST_CHARACTER)
    lines = zip_longest(chop_cells(text, room) or [""], wrap(face.caption, room), fillvalue="")
    *full_lines, (last_text, last_caption) = lines
    for line, caption in full_lines:
        yield _line_of(face, line, caption, ends_row=True, gap="")
    yield _line_of(face, last_text, last_caption, ends_row=face.ends_row, gap=face.gap[:1])


def _line_of(face: Face, text: str, caption: str, *, ends_row: bool, gap: str) -> Face:
    parts = [Part(text, faint=False)]
    if caption:
        gap = gap.ljust(len(caption) + len(gap) - cell_len(text))
    return face_of(parts, face.ink, rewritten=face.rewritten, ends_row=ends_row, gap=gap)._replace(caption=caption)


class _CellQueue:
    """One family's cells, handed out a stretch at a time."""

    def __init__(self, cells: Iterator[Cell]) -> None:
        self._cells = cells
        self._next = next(cells, None)

    def take_before(self, offset: int) -> Iterator[Cell]:
        while self._next and self._next.start < offset:
            yield self._next
            self._next = next(self._cells, None)


def in_columns(cells_by_family: Iterable[Iterator[Cell]], ends: Iterable[int]) -> Iterator[Column]:
    """A column can be megabytes long, so its cells are made as they are read. Read all before the next column."""
    queues = list(map(_CellQueue, cells_by_family))
    for end in ends:
        yield [queue.take_before(end) for queue in queues]


def columns(
    comparison: Comparison, look: Look, base: int, first: int, annotations: Sequence[Annotations]
) -> Iterator[Column]:
    """The column that holds offset `first`, and those after it. `base` is as in `token_cells`."""
    boundaries = comparison.shared_boundaries
    # The very end of the text belongs to the last column.
    following = min(bisect_right(boundaries, first), len(boundaries) - 1)
    cells_by_family = []
    start = boundaries[following - 1]
    if first - start > _LONGEST_SHOWN_WHOLE:
        start = first
    for tokenizer, tokens, own in zip(comparison.tokenizers, comparison.tokens, annotations):
        cells = token_cells(tokenizer, tokens, comparison.data, look, own, base=base, first=start)
        cells_by_family.append(cells)
    ends = boundaries[following:]
    # So do the tokens without width that stand there, such as EOS.
    ends[-1] += 1
    return in_columns(cells_by_family, (base + end for end in ends))


class _Band:
    """A row for each family, filled from the left and always of equal width."""

    def __init__(self, families: int) -> None:
        self._rows: list[list[Cell]] = [[] for _ in range(families)]
        self.width = 0

    def add(self, pieces: Sequence[Row], widths: Sequence[int], padded_width: int) -> None:
        """Lengthen each family's row by its piece, and pad it."""
        for cells, piece, width in zip(self._rows, pieces, widths):
            cells.extend(piece.cells)
            if width < padded_width:
                cells.append(padding(padded_width - width, at=piece.start))
        self.width += padded_width

    def rows(self) -> Iterator[Row]:
        """Each family's row, and then a blank one."""
        every_cell = chain.from_iterable(self._rows)
        in_text = [cell for cell in every_cell if cell.start != NOWHERE]
        start = min(cell.at for cell in in_text)
        end = max(cell.end for cell in in_text)
        for family, cells in enumerate(self._rows):
            yield Row(start, end, cells, family)
        yield Row(start, end, [])


def bands(stretches: Iterable[Column], families: int, width: int, look: Look) -> Iterator[Row]:
    """Band after band, in which the boundaries that all families share line up:

    123│   ·cats│
    1│2│3│ ·cats│
    """
    # A token with a caption brings its own space.
    space = 0 if look.view.has_captions else 1
    band = _Band(families)
    follows_line_end = False
    for column in stretches:
        joiner = _LineJoiner()
        for pieces in _wrapped_together(map(joiner.unbroken, column), width - 1):
            widths = [piece.width for piece in pieces]
            overflows = band.width + max(widths) > width
            if band.width and (follows_line_end or overflows):
                yield from band.rows()
                band = _Band(families)
            band.add(pieces, widths, max(widths) + space)
            follows_line_end = False
        if joiner.has_met_line_end:
            follows_line_end = True
    if band.width:
        yield from band.rows()


def _wrapped_together(column: Iterable[Iterable[Cell]], width: int) -> Iterator[Sequence[Row]]:
    """A column in slices that fit the width, each with a piece for every family. Most columns are one slice."""
    each_family = [wrapped(cells, width) for cells in column]
    return zip_longest(*each_family, fillvalue=_EMPTY_ROW)


class _LineJoiner:
    """Inside a column a line end breaks no row, since the families may not agree on where it falls."""

    has_met_line_end = False

    def unbroken(self, cells: Iterable[Cell]) -> Iterator[Cell]:
        for cell in cells:
            if cell.face.ends_row:
                self.has_met_line_end = True
                yield cell._replace(face=cell.face._replace(ends_row=False))
            else:
                yield cell


def padding(width: int, at: int) -> Cell:
    return Cell(_blank(width), NOWHERE, NOWHERE, at)


@lru_cache(maxsize=256)
def _blank(width: int) -> Face:
    return plain_face(" " * width, Ink.PLAIN, faint=True)
