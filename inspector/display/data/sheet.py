"""A table of names and figures that fits any terminal, at any length.

Rich's own table folds figures when they do not fit, and lays out only a few thousand rows a second.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.segment import Segment

from inspector.display.palette import Palette

_GAP = 2
# Names get at least this much room, if they need it.
_NARROWEST_NAMES = 24


class SheetCell(NamedTuple):
    # Already escaped.
    text: str
    style: str = ""


class Sheet:
    """The first column has names. Columns of figures that do not fit go on in another table below."""

    def __init__(self, headers: Sequence[str], rows: Sequence[Sequence[SheetCell]], palette: Palette) -> None:
        self._header = [SheetCell(header, palette.muted) for header in headers]
        self._rows = rows
        self._palette = palette
        self._widths = []
        for column in zip(self._header, *rows):
            self._widths.append(max(cell_len(cell.text) for cell in column))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for number, band in enumerate(self._bands(options.max_width)):
            if number:
                yield Segment.line()
            figures_width = sum(_GAP + self._widths[column] for column in band)
            names_width = max(min(self._widths[0], options.max_width - figures_width), 0)
            yield from self._line(console, self._header, band, names_width)
            yield Segment("─" * (names_width + figures_width), console.get_style(self._palette.rule or "none"))
            yield Segment.line()
            for row in self._rows:
                yield from self._line(console, row, band, names_width)

    def _bands(self, width: int) -> list[list[int]]:
        """The columns of each table."""
        room = width - min(self._widths[0], _NARROWEST_NAMES)
        bands: list[list[int]] = [[]]
        used = 0
        for column in range(1, len(self._widths)):
            needed = _GAP + self._widths[column]
            if bands[-1] and used + needed > room:
                bands.append([])
                used = 0
            bands[-1].append(column)
            used += needed
        return bands

    def _line(self, console: Console, row: Sequence[SheetCell], band: list[int], names_width: int) -> Iterator[Segment]:
        name = row[0]
        padding = names_width - cell_len(name.text)
        if padding >= 0:
            cells = [SheetCell(name.text + " " * padding, name.style)]
        else:
            # A long name stays whole, on a line of its own, so that it can be copied.
            cells = [name, SheetCell("\n" + " " * names_width)]
        for column in band:
            text, style = row[column]
            padding = _GAP + self._widths[column] - cell_len(text)
            cells.append(SheetCell(" " * padding + text, style))
        if not any(cell.style for cell in cells):
            yield Segment("".join(cell.text for cell in cells) + "\n")
            return
        for text, style in cells:
            yield Segment(text, console.get_style(style or "none"))
        yield Segment.line()
