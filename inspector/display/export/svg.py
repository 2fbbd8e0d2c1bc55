"""Lines as SVG. Tokens change colour thousands of times on a page, so a change is kept to a few bytes."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import regex
from rich.cells import cell_len
from rich.segment import Segment

from inspector.display.export.css import FONTS, ON_GRID, SEGMENTS_CACHED, Css, Pen, as_markup, css_of
from inspector.display.export.spool import head_then_body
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


class _Shape(NamedTuple):
    """A segment, wherever it stands. The columns of its runs count from its start."""

    columns: int
    fill: Css
    on_grid: list[_Run]
    off_grid: list[_Run]


def _shape_of(palette: Palette, segment: Segment) -> _Shape:
    css = css_of(segment.style, palette)
    # The pen matters to a fill only if it underlines.
    fill = css if css.underlined else Css(Pen(palette.text), css.background)
    shape = _Shape(segment.cell_length, fill, [], [])
    for found in _RUNS.finditer(segment.text):
        column = cell_len(segment.text[: found.start()])
        if not found["on_grid"]:
            shape.off_grid.append(_Run(found[0], column, css.pen))
        elif text := found[0].strip():
            shape.on_grid.append(_Run(text, column + found[0].index(text), css.pen))
    return shape


def _svg_texts(line: Sequence[_Shape], baseline: int, palette: Palette) -> Iterator[str]:
    on_grid = []
    start = 0
    for shape in line:
        for text, column, pen in shape.off_grid:
            yield _svg_off_grid(_Run(text, start + column, pen), baseline, palette)
        for text, column, pen in shape.on_grid:
            on_grid.append(_Run(text, start + column, pen))
        start += shape.columns
    if on_grid:
        yield _svg_line(on_grid, baseline, palette)


def _top_of(row: int) -> int:
    return _MARGIN + row * _CELL_HEIGHT


class _Picture:
    """It writes the texts of lines, and gathers what goes before them: the size, and the fills."""

    def __init__(self, palette: Palette) -> None:
        self._palette = palette
        self._backgrounds = _Strokes(_CELL_HEIGHT)
        self._underlines = _Strokes(1)
        self._rows = 0
        self._right = _MARGIN

    def head(self) -> Iterator[str]:
        """Backgrounds come first, so that none covers a letter that overhangs its cell."""
        width = self._right + _MARGIN
        height = _top_of(self._rows) + _MARGIN
        yield (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'font-family="{FONTS}" font-size="{_FONT_SIZE}" fill="{self._palette.text}" direction="ltr" '
            f'style="font-variant-ligatures:none;font-kerning:none">\n'
            f'<rect width="100%" height="100%" rx="8" fill="{self._palette.background}"/>\n'
        )
        yield from self._backgrounds.pieces()
        yield from self._underlines.pieces()

    def body(self, lines: Iterable[Sequence[Segment]]) -> Iterator[str]:
        shape_of = lru_cache(SEGMENTS_CACHED)(partial(_shape_of, self._palette))
        for line in lines:
            shapes = list(map(shape_of, line))
            top = _top_of(self._rows)
            self._rows += 1
            self._add_fills(shapes, top)
            yield "".join(element + "\n" for element in _svg_texts(shapes, top + _BASELINE, self._palette))
        yield "</svg>\n"

    def _add_fills(self, line: Sequence[_Shape], top: int) -> None:
        left = _MARGIN
        for css, alike in groupby(line, attrgetter("fill")):
            width = sum(map(attrgetter("columns"), alike)) * _CELL_WIDTH
            if css.background != self._palette.background:
                self._backgrounds.add(css.background, left, top + _CELL_HEIGHT // 2, width)
            if css.underlined:
                self._underlines.add(css.pen.colour, left, top + _UNDERLINE_DEPTH, width)
            left += width
        self._right = max(self._right, left)


def as_svg(lines: Sequence[Sequence[Segment]], palette: Palette) -> str:
    return "".join(svg_pieces(lines, palette))


def svg_pieces(lines: Iterable[Sequence[Segment]], palette: Palette) -> Iterator[str]:
    picture = _Picture(palette)
    return head_then_body(picture.head, picture.body(lines))
