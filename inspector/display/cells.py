"""One family's tokens as cells to draw."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from heapq import merge
from operator import itemgetter
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from inspector.analysis.compare.comparison import tokens_within
from inspector.display.escape import Part, label_parts
from inspector.display.palette import DARK, TOKEN_COLOURS, Ink, Palette
from inspector.engine.records import DROPPED
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Span

MARKS = {"special": "◆", "normalised": "≈", "unknown": "?", "dropped": "∅", "flag": "⚑", "bar": "│"}
TABLE_HEADER = f"{'id':>7}  {'rank':>7}  {'offsets':<13}  token  bytes"
_LONGEST_SOURCE = 2000


class View(StrEnum):
    """What is drawn for each token."""

    TEXT = "text"
    IDS = "ids"
    BYTES = "bytes"
    RANKS = "ranks"
    TABLE = "table"


class Look(NamedTuple):
    palette: Palette = DARK
    view: View = View.TEXT
    escaped: bool = False
    bars: bool = False


class Shape(NamedTuple):
    """What is drawn for a token, or for one line of a token that has line ends in it."""

    parts: tuple[Part, ...]
    width: int
    ink: int
    rewritten: bool = False
    ends_row: bool = False
    gap: str = ""


class Cell(NamedTuple):
    shape: Shape
    # The token's span, and the place in it where this cell begins.
    start: int
    end: int
    at: int
    disputed: bool = False


def shape_of(parts: Iterable[Part], ink: int, rewritten: bool = False, ends_row: bool = False, gap: str = "") -> Shape:
    parts = tuple(parts)
    return Shape(parts, sum(cell_len(text) for text, _ in parts) + len(gap), ink, rewritten, ends_row, gap)


_FLAG = shape_of([(MARKS["flag"], False)], Ink.FLAG)


def priority_text(tokenizer: Tokenizer, id: int) -> str:
    """The merge rank, or the score where a model has no ranks."""
    rank, score = tokenizer.vocabulary.rank(id), tokenizer.vocabulary.score(id)
    return (
        str(rank)
        if rank is not None
        else "–"
        if score is None
        else f"{score:.0f}"
        if score % 1 == 0
        else f"{score:.2f}"
    )


def _lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        end = data.find(b"\n", at) + 1 or len(data)
        yield at, data[at:end]
        at = end


@lru_cache(maxsize=32768)
def _shapes(tokenizer: Tokenizer, id: int, source: bytes, look: Look) -> tuple[tuple[int, Shape], ...]:
    """Each shape of a token, with its offset in `source`, the text that the token covers."""
    vocabulary, view = tokenizer.vocabulary, look.view
    data = source if id == DROPPED else vocabulary.bytes_of(id)
    ink, mark = id % TOKEN_COLOURS, ""
    if id == DROPPED:
        ink, mark = Ink.DROPPED, MARKS["dropped"] if source.strip() else ""
    elif id == tokenizer.spec.model.unknown_id and data != source:
        ink, mark = Ink.UNKNOWN, MARKS["unknown"]
    elif id in vocabulary.added:
        ink, mark = Ink.SPECIAL, MARKS["special"]
    elif data != source:
        mark = MARKS["normalised"]
    marks, rewritten = [(mark, True)] * bool(mark), mark == MARKS["normalised"]
    if view is View.TEXT:
        gap = MARKS["bar"] if look.bars or look.palette.is_plain else ""
        if data == source:
            return tuple(
                (
                    at,
                    shape_of(
                        [*marks[: not at], *label_parts(line, look.escaped)],
                        ink,
                        False,
                        line.endswith(b"\n"),
                        gap * (at + len(line) == len(data)),
                    ),
                )
                for at, line in _lines(data)
            )
        # Rows follow the lines of the text, even where the normaliser has taken the line ends away.
        leading = source[: len(source) - len(source.lstrip())] if source.strip() else b""
        breaks = [
            (at, shape_of([("↵", True)], Ink.DROPPED, ends_row=True)) for at, line in _lines(leading) if b"\n" in line
        ]
        shape = shape_of([*marks, *label_parts(data, look.escaped)], ink, rewritten, source.endswith(b"\n"), gap)
        return (*breaks, (leading.rfind(b"\n") + 1, shape))
    if id == DROPPED and view is not View.TABLE:
        return ((0, shape_of(marks, ink, ends_row=b"\n" in source, gap=" " * bool(marks))),)
    if view is View.TABLE:
        return (
            (0, shape_of([*marks, *label_parts(data, look.escaped)], ink, rewritten, True, f"  {data[:40].hex(' ')}")),
        )
    shown = str(id) if view is View.IDS else data.hex(" ") if view is View.BYTES else priority_text(tokenizer, id)
    return ((0, shape_of([*marks, (shown, False)], ink, rewritten, source.endswith(b"\n"), " ")),)


def token_cells(
    tokenizer: Tokenizer,
    tokens: Tokens,
    data: bytes,
    look: Look,
    *,
    base: int = 0,
    first: int = 0,
    disputes: Sequence[Span] = (),
    flags: Sequence[int] = (),
) -> Iterator[Cell]:
    """The cells from offset `first` on. Offsets that go in count from the start of `data`; `base` is added to them."""
    skip = tokens_within(tokens, first, first).start
    spans: Iterable[tuple[int, int, int]] = zip(tokens.starts[skip:], tokens.ends[skip:], tokens.ids[skip:])
    if tokens.dropped:
        spans = merge(spans, ((start, end, DROPPED) for start, end in tokens.dropped if end > first))
    ahead = iter(disputes[bisect_left(disputes, first + 1, key=itemgetter(1)) :])
    dispute, flag = next(ahead, None), bisect_left(flags, first)
    for start, end, id in spans:
        while dispute and dispute[1] <= start:
            dispute = next(ahead, None)
        disputed = dispute is not None and dispute[0] <= start < end
        if look.view is View.TABLE:
            numbers = ("dropped", "") if id == DROPPED else (id, priority_text(tokenizer, id))
            lead = f"{numbers[0]:>7}  {numbers[1]:>7}  {f'{base + start}–{base + end}':<13}  "
            yield Cell(shape_of([(lead, False)], Ink.PLAIN), base + start, base + end, base + start)
        if flag < len(flags) and flags[flag] < end:
            flag = bisect_left(flags, end)
            yield Cell(_FLAG, base + start, base + end, base + max(start, first))
        shapes = _shapes(tokenizer, id, data[start : min(end, start + _LONGEST_SOURCE)], look)
        if start < first:
            shapes = shapes[max(bisect_left(shapes, first - start + 1, key=itemgetter(0)) - 1, 0) :]
        for at, shape in shapes:
            yield Cell(shape, base + start, base + end, base + start + at, disputed)


@lru_cache(maxsize=32768)
def _segments(shape: Shape, ink: int, disputed: bool, lit: int, palette: Palette) -> tuple[Segment, ...]:
    segments = [Segment(text, palette.style(ink, faint, disputed, lit, shape.rewritten)) for text, faint in shape.parts]
    return (*segments, Segment(shape.gap, palette.style(Ink.PLAIN, True))) if shape.gap else tuple(segments)


def paint(cells: Iterable[Cell], palette: Palette, lit: Span = (0, 0)) -> list[Segment]:
    """A token's colour comes from its id, so that it stays put while the text around it is edited."""
    segments: list[Segment] = []
    previous, shade, (lit_start, lit_end) = -1, 0, lit
    for shape, start, end, _, disputed in cells:
        ink = shape.ink
        if ink == previous and ink < TOKEN_COLOURS:
            ink = (ink + 1) % TOKEN_COLOURS
        previous = ink
        is_lit = start < lit_end and (end > lit_start or start == lit_start) and ink != Ink.FLAG
        shade = shade % 2 + 1 if is_lit else 0
        segments += _segments(shape, ink, disputed, shade, palette)
    return segments
