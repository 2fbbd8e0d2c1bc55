"""Lines as SVG. Tokens change colour thousands of times on a page, so a change is kept to a few bytes."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import regex
from rich.cells import cell_len
from rich.segment import Segment

from inspector.display.export.css import FONTS, ON_GRID, Css, Pen, as_markup, css_of
from inspector.display.palette import Palette

# In pixels. At this size a letter of DejaVu or Menlo is exactly as wide as a cell.
_CELL_WIDTH = 9
_CELL_HEIGHT = 20
_FONT_SIZE = 14.95
_BASELINE = 15
_UNDERLINE_DEPTH = 18.5
_MARGIN = 14
_MOVES_PACKED_TOGETHER = 20_000
_RUNS = regex.compile(
    rf"""
      (?P<on_grid>(?:{ON_GRID}(?!\p{{M}}))+)
    | [\p{{Arabic}}\p{{Hebrew}}\p{{Devanagari}}\p{{Thai}}\p{{M}}]+  # letters that are shaped together
    | [━█]+                                                         # a bar
    | \X
    """,
    regex.VERBOSE,
)


class _Run(NamedTuple):
    text: str
    column: int
    pen: Pen


def _left_of(column: int) -> int:
    return _MARGIN + column * _CELL_WIDTH


class _Strokes:
    """Level lines of one thickness, as one path for each colour."""

    def __init__(self, thickness: int) -> None:
        self._thickness = thickness
        self._moves: dict[str, list[str]] = defaultdict(list)
        # A long text has millions of moves, so the earlier ones are kept compressed.
        self._packed: dict[str, list[bytes]] = defaultdict(list)
        self._ends: dict[str, tuple[int, float]] = {}

    def add(self, colour: str, left: int, y: float, length: int) -> None:
        """A path moves on from where it last ended, which takes fewer digits."""
        last_x, last_y = self._ends.get(colour, (0, 0))
        moves = self._moves[colour]
        if (left, y) != (last_x, last_y):
            moves.append(f"m{left - last_x} {y - last_y:g}")
        moves.append(f"h{length}")
        self._ends[colour] = left + length, y
        if len(moves) >= _MOVES_PACKED_TOGETHER:
            self._packed[colour].append(zlib.compress("".join(moves).encode()))
            moves.clear()

    def pieces(self) -> Iterator[str]:
        for colour, moves in self._moves.items():
            yield f'<path fill="none" stroke="{colour}" stroke-width="{self._thickness}" d="'
            for packed in self._packed[colour]:
                yield zlib.decompress(packed).decode()
            yield "".join(moves) + '"/>\n'


def _attributes(pen: Pen, colour_around: str) -> str:
    attributes = ""
    if pen.colour != colour_around:
        attributes += f' fill="{pen.colour}"'
    if pen.bold:
        attributes += ' font-weight="bold"'
    if pen.italic:
        attributes += ' font-style="italic"'
    return attributes


def _held_to(columns: int) -> str:
    return f' textLength="{columns * _CELL_WIDTH}" lengthAdjust="spacingAndGlyphs"'


def _svg_line(runs: Sequence[_Run], baseline: int, palette: Palette) -> str:
    """All of a line that is on the grid, as one text. No run starts or ends with a space."""
    ((commonest, _),) = Counter(run.pen.colour for run in runs).most_common(1)
    first_column = runs[0].column
    reached = first_column
    content = ""
    for pen, alike in groupby(runs, attrgetter("pen")):
        text = ""
        for run in alike:
            text += " " * (run.column - reached) + as_markup(run.text)
            reached = run.column + len(run.text)
        attributes = _attributes(pen, commonest)
        content += f"<tspan{attributes}>{text}</tspan>" if attributes else text
    place = f'x="{_left_of(first_column)}" y="{baseline}"{_held_to(reached - first_column)}'
    # Chrome does not inherit this from the root, and would close up the spaces.
    return f'<text xml:space="preserve" {place}{_attributes(Pen(commonest), palette.text)}>{content}</text>'


def _svg_off_grid(run: _Run, baseline: int, palette: Palette) -> str:
    place = f'x="{_left_of(run.column)}" y="{baseline}"'
    columns = cell_len(run.text)
    # One wide character fits its two cells in any font.
    if len(run.text) > 1 or columns == 1:
        place += _held_to(columns)
    return f"<text {place}{_attributes(run.pen, palette.text)}>{as_markup(run.text)}</text>"


def _svg_texts(line: Sequence[Segment], baseline: int, palette: Palette) -> Iterator[str]:
    on_grid = []
    start = 0
    for segment in line:
        pen = css_of(segment.style, palette).pen
        for found in _RUNS.finditer(segment.text):
            column = start + cell_len(segment.text[: found.start()])
            if not found["on_grid"]:
                yield _svg_off_grid(_Run(found[0], column, pen), baseline, palette)
            elif text := found[0].strip():
                on_grid.append(_Run(text, column + found[0].index(text), pen))
        start += segment.cell_length
    if on_grid:
        yield _svg_line(on_grid, baseline, palette)


def _add_fills(
    line: Sequence[Segment], top: int, backgrounds: _Strokes, underlines: _Strokes, palette: Palette
) -> None:
    left = _MARGIN
    for css, alike in groupby(line, lambda segment: _fill_of(segment, palette)):
        width = _columns_in(list(alike)) * _CELL_WIDTH
        if css.background != palette.background:
            backgrounds.add(css.background, left, top + _CELL_HEIGHT // 2, width)
        if css.underlined:
            underlines.add(css.pen.colour, left, top + _UNDERLINE_DEPTH, width)
        left += width


def _fill_of(segment: Segment, palette: Palette) -> Css:
    """The pen matters here only if it underlines."""
    css = css_of(segment.style, palette)
    if css.underlined:
        return css
    return Css(Pen(palette.text), css.background)


def _columns_in(line: Sequence[Segment]) -> int:
    return sum(segment.cell_length for segment in line)


def as_svg(lines: Sequence[Sequence[Segment]], palette: Palette) -> str:
    return "".join(svg_pieces(lines, palette))


def _top_of(row: int) -> int:
    return _MARGIN + row * _CELL_HEIGHT


def svg_pieces(lines: Iterable[Sequence[Segment]], palette: Palette) -> Iterator[str]:
    """It reads the lines twice. Backgrounds come first, so that none covers a letter that overhangs its cell."""
    backgrounds = _Strokes(_CELL_HEIGHT)
    underlines = _Strokes(1)
    rows = 0
    columns = 0
    for line in lines:
        _add_fills(line, _top_of(rows), backgrounds, underlines, palette)
        columns = max(columns, _columns_in(line))
        rows += 1
    width = _left_of(columns) + _MARGIN
    height = _top_of(rows) + _MARGIN
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="{FONTS}" font-size="{_FONT_SIZE}" fill="{palette.text}" direction="ltr" '
        f'style="font-variant-ligatures:none;font-kerning:none">\n'
        f'<rect width="100%" height="100%" rx="8" fill="{palette.background}"/>\n'
    )
    yield from backgrounds.pieces()
    yield from underlines.pieces()
    for row, line in enumerate(lines):
        for element in _svg_texts(line, _top_of(row) + _BASELINE, palette):
            yield element + "\n"
    yield "</svg>\n"
