"""A row of cells in colour."""

from collections.abc import Iterable
from functools import lru_cache

from rich.segment import Segment

from inspector.display.cells import Cell, Look
from inspector.display.faces import Face
from inspector.display.palette import STRONG_INKS, TOKEN_COLOURS, Ink, Palette, ink_beside
from inspector.text.buffer import Span

NOTHING_LIT = (0, 0)
_FACES_CACHED = 32768
# Signs beside a token, and the numbers in a table.
_NEVER_LIT = (Ink.FLAG, Ink.LIMIT, Ink.PLAIN)


def painted_lines(cells: Iterable[Cell], look: Look, lit: Span = NOTHING_LIT) -> list[list[Segment]]:
    """The tokens, and under them their captions if the view has any."""
    tokens = paint(cells, look.palette, lit)
    if not look.view.has_captions:
        return [tokens]
    return [tokens, _paint_captions(cells, look.palette, lit)]


def _is_lit(cell: Cell, lit: Span) -> bool:
    """A token without width, such as BOS, is lit with the span that starts where it stands."""
    lit_start, lit_end = lit
    return cell.start < lit_end and (cell.end > lit_start or cell.start == lit_start)


def paint(cells: Iterable[Cell], palette: Palette, lit: Span = NOTHING_LIT) -> list[Segment]:
    """The tokens that touch the span `lit` are highlighted."""
    segments: list[Segment] = []
    ink = None
    # 0 is none. Lit neighbours take highlights 1 and 2 in turn.
    highlight = 0
    previous = None
    _, lit_end = lit
    for cell in cells:
        face, start, _, at, shade, underlined = cell
        is_same_token = at > start and _is_like(previous, cell)
        if ink is None or not is_same_token:
            ink = _ink_after(ink, cell)
            # After a key most cells that are painted lie past the cursor, which the first test tells without a call.
            is_lit = start < lit_end and _is_lit(cell, lit) and ink not in _NEVER_LIT
            highlight = highlight % len(palette.lit) + 1 if is_lit else 0
        # Where another colour covers a strong shade, an underline says what the shade would have said.
        hides_strong_shade = shade in STRONG_INKS and (highlight > 0 or ink not in STRONG_INKS)
        segments += _segments(face, ink, underlined or hides_strong_shade, highlight, palette)
        previous = cell
    return segments


def _is_like(previous: Cell | None, cell: Cell) -> bool:
    """A token with line ends in it is several cells, which in a band stand side by side."""
    return previous is not None and previous.start == cell.start and previous.face.ink == cell.face.ink


def _ink_after(previous: int | None, cell: Cell) -> int:
    """Neighbours never share a colour, or they would look like one token."""
    ink = cell.face.ink
    if cell.shade and ink < TOKEN_COLOURS:
        ink = cell.shade
    if ink == previous:
        return ink_beside(ink)
    return ink


@lru_cache(maxsize=_FACES_CACHED)
def _segments(face: Face, ink: int, underlined: bool, highlight: int, palette: Palette) -> tuple[Segment, ...]:
    segments = []
    for text, faint in face.parts:
        style = palette.style(ink, faint, underlined, highlight, face.rewritten)
        segments.append(Segment(text, style))
    if face.gap:
        segments.append(Segment(face.gap, palette.style(Ink.PLAIN, faint=True)))
    return tuple(segments)


def _paint_captions(cells: Iterable[Cell], palette: Palette, lit: Span) -> list[Segment]:
    """Where the families agree, the captions are as quiet as the tokens."""
    segments = []
    for cell in cells:
        if _is_lit(cell, lit):
            style = palette.on_base(palette.text, bold=True)
        elif cell.shade is None or cell.shade in STRONG_INKS:
            style = palette.base
        else:
            style = palette.on_base(palette.muted)
        segments.append(Segment(cell.face.caption.ljust(cell.face.width), style))
    return segments
