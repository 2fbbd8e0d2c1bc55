"""Our tokens over theirs, each with its id, in bands as wide as the screen."""

from collections.abc import Iterator
from itertools import cycle, zip_longest
from typing import NamedTuple

from rich.text import Text

from inspector.analysis.parity.alignment import Column, Spelled
from inspector.analysis.parity.side_by_side import SideBySide
from inspector.display.palette import DISPUTED_INKS, QUIET_INKS, Palette
from inspector.display.text import chip, say

# Two for each side, and a blank one.
BAND_LINES = 5
_LABEL_WIDTH = 10
# A wider token is cut short, and a column of more tokens is dealt out into several, so that any can start a band.
_WIDEST_TOKEN = 32
_MOST_TOKENS_IN_A_COLUMN = 4
_MARK = "▼ first difference"
_MARK_AT_THE_EDGE = "first difference ▼"


class Bands(NamedTuple):
    lines: list[Text]
    # The line at which the band with the first difference starts.
    first_difference: int


class _Side(NamedTuple):
    """Two lines of one width."""

    tokens: Text
    ids: Text


class _Cell(NamedTuple):
    ours: _Side
    theirs: _Side
    agrees: bool

    @property
    def width(self) -> int:
        return max(self.ours.tokens.cell_len, self.theirs.tokens.cell_len)


def bands(result: SideBySide, width: int, palette: Palette) -> Bands:
    room = max(width - _LABEL_WIDTH, 1)
    lines: list[Text] = []
    marked_line = None
    index = result.start
    if index:
        lines += [say(f"… {index:,} equal tokens before these", palette.muted), Text()]
    for band in _wrapped(_cells(result.columns, room, palette), room):
        if marked_line is None and not all(cell.agrees for cell in band):
            marked_line = len(lines)
            lines.append(_mark(band, room, palette))
        lines += _band_lines(band, palette)
    if result.has_more:
        lines.append(say("… the rest is not shown", palette.muted))
    return Bands(lines, marked_line or 0)


def _cells(columns: list[Column], room: int, palette: Palette) -> Iterator[_Cell]:
    quiet = cycle(QUIET_INKS[:2])
    our_strong = cycle(DISPUTED_INKS)
    their_strong = cycle(DISPUTED_INKS)

    def cell(column: Column, *, agrees: bool) -> _Cell:
        if agrees:
            side = _side(column.ours, quiet, palette.muted, palette)
            return _Cell(side, side, agrees=True)
        style = f"bold {palette.warning}"
        ours = _side(column.ours, our_strong, style, palette)
        return _Cell(ours, _side(column.theirs, their_strong, style, palette), agrees=False)

    for column in columns:
        if max(len(column.ours), len(column.theirs)) <= _MOST_TOKENS_IN_A_COLUMN:
            whole = cell(column, agrees=column.agrees)
            if whole.width <= room:
                yield whole
                continue
        for ours, theirs in zip_longest(column.ours, column.theirs):
            yield cell(Column([ours] if ours else [], [theirs] if theirs else []), agrees=column.agrees)


def _side(tokens: list[Spelled], inks: Iterator[int], id_style: str, palette: Palette) -> _Side:
    side = _Side(Text(), Text())
    edge = "│" if palette.is_plain else ""
    for token in tokens:
        ink = next(inks)
        drawn = chip(token.bytes or "⟦?⟧".encode(), palette, ink)
        drawn.truncate(_WIDEST_TOKEN, overflow="ellipsis")
        number = str(token.id)
        width = max(drawn.cell_len + len(edge), len(number) + 1)
        side.tokens.append(drawn)
        side.tokens.append(" " * (width - drawn.cell_len - len(edge)), palette.style(ink))
        side.tokens.append(edge, palette.muted)
        side.ids.append(number.ljust(width), id_style)
    return side


def _wrapped(cells: Iterator[_Cell], room: int) -> Iterator[list[_Cell]]:
    band: list[_Cell] = []
    used = 0
    for cell in cells:
        if band and used + cell.width > room:
            yield band
            band = []
            used = 0
        band.append(cell)
        used += cell.width
    if band:
        yield band


def _mark(band: list[_Cell], room: int, palette: Palette) -> Text:
    first = [cell.agrees for cell in band].index(False)
    indent = sum(cell.width for cell in band[:first])
    mark = _MARK
    if indent + len(mark) > room:
        mark = _MARK_AT_THE_EDGE
        indent -= len(mark) - 1
    return Text(" " * (_LABEL_WIDTH + indent) + mark, f"bold {palette.warning}")


def _band_lines(band: list[_Cell], palette: Palette) -> list[Text]:
    def line(label: str, parts: list[Text]) -> Text:
        whole = Text(no_wrap=True, overflow="crop")
        whole.append(label.ljust(_LABEL_WIDTH), palette.muted)
        for part, cell in zip(parts, band):
            whole.append(part)
            whole.append(" " * (cell.width - part.cell_len))
        return whole

    return [
        line("ours", [cell.ours.tokens for cell in band]),
        line("", [cell.ours.ids for cell in band]),
        line("theirs", [cell.theirs.tokens for cell in band]),
        line("", [cell.theirs.ids for cell in band]),
        Text(),
    ]
