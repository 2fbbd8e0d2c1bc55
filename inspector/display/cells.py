"""One family's tokens as cells to draw. A cell is a face together with its place in the text."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from heapq import merge
from operator import attrgetter, itemgetter
from typing import NamedTuple

from rich.segment import Segment

from inspector.analysis.compare.comparison import tokens_within
from inspector.display.faces import Face, Mark, PlacedFace, marked_token, plain_face
from inspector.display.palette import DARK, TOKEN_COLOURS, Ink, Palette
from inspector.engine.records import DROPPED
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Span

_TABLE_COLUMNS = "{id:>7}  {rank:>7}  {offsets:<13}  "
TABLE_HEADER = _TABLE_COLUMNS.format(id="id", rank="rank", offsets="offsets") + "token  bytes"

# One unknown token can cover megabytes, of which this much is looked at.
_LONGEST_SOURCE = 2000
_FACES_CACHED = 32768
_FLAG = plain_face(Mark.FLAG.value, Ink.FLAG)
# Past the end of any text: where the next flag or dispute is when none is left.
_NEVER = sys.maxsize
_NO_DISPUTE = (_NEVER, _NEVER)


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


class Cell(NamedTuple):
    face: Face
    # The token's span, and the place in it where this cell begins.
    start: int
    end: int
    at: int
    disputed: bool = False


def priority_text(tokenizer: Tokenizer, id: int) -> str:
    """The merge rank, or the score where a model has no ranks."""
    rank = tokenizer.vocabulary.rank(id)
    if rank is not None:
        return str(rank)
    score = tokenizer.vocabulary.score(id)
    if score is None:
        return "–"
    if score % 1 == 0:
        return f"{score:.0f}"
    return f"{score:.2f}"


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
    is_table = look.view is View.TABLE
    # Tokens, disputes and flags are all in order, so one walk through the text meets them all.
    disputes_ahead = _disputes_from(disputes, first)
    dispute_start, dispute_end = next(disputes_ahead, _NO_DISPUTE)
    next_flag = _flag_from(flags, first)
    for start, end, id in _spans_from(tokens, first):
        while dispute_end <= start:
            dispute_start, dispute_end = next(disputes_ahead, _NO_DISPUTE)
        disputed = dispute_start <= start < end
        cell_start = base + start
        cell_end = base + end
        if is_table:
            numbers = _table_numbers(tokenizer, id, cell_start, cell_end)
            yield Cell(numbers, cell_start, cell_end, cell_start)
        if next_flag < end:
            yield Cell(_FLAG, cell_start, cell_end, base + max(start, first))
            next_flag = _flag_from(flags, end)
        source = data[start : min(end, start + _LONGEST_SOURCE)]
        faces = _faces(tokenizer, id, source, look)
        if start < first:
            faces = _faces_from(faces, first - start)
        for at, face in faces:
            yield Cell(face, cell_start, cell_end, cell_start + at, disputed)


def _spans_from(tokens: Tokens, offset: int) -> Iterable[tuple[int, int, int]]:
    """The start, end and id of each token and each stretch of dropped text. Bare tuples, since this is hot."""
    index = tokens_within(tokens, offset, offset).start
    kept = zip(tokens.starts[index:], tokens.ends[index:], tokens.ids[index:])
    if not tokens.dropped:
        return kept
    dropped = ((start, end, DROPPED) for start, end in tokens.dropped if end > offset)
    return merge(kept, dropped)


def _disputes_from(disputes: Sequence[Span], offset: int) -> Iterator[Span]:
    end_of = itemgetter(1)
    index = bisect_right(disputes, offset, key=end_of)
    return iter(disputes[index:])


def _flag_from(flags: Sequence[int], offset: int) -> int:
    index = bisect_left(flags, offset)
    if index == len(flags):
        return _NEVER
    return flags[index]


def _faces_from(faces: Sequence[PlacedFace], offset: int) -> Sequence[PlacedFace]:
    """For a token whose first lines have scrolled away: the face that holds the offset, and those after it."""
    begun = bisect_right(faces, offset, key=attrgetter("at"))
    return faces[max(begun - 1, 0) :]


def _table_numbers(tokenizer: Tokenizer, id: int, start: int, end: int) -> Face:
    offsets = f"{start}–{end}"
    if id == DROPPED:
        text = _TABLE_COLUMNS.format(id="dropped", rank="", offsets=offsets)
    else:
        text = _TABLE_COLUMNS.format(id=id, rank=priority_text(tokenizer, id), offsets=offsets)
    return plain_face(text, Ink.PLAIN)


@lru_cache(maxsize=_FACES_CACHED)
def _faces(tokenizer: Tokenizer, id: int, source: bytes, look: Look) -> Sequence[PlacedFace]:
    """`source` is the text that the token covers."""
    token = marked_token(tokenizer, id, source)
    match look.view:
        case View.TEXT:
            gap = ""
            if look.bars or look.palette.is_plain:
                gap = Mark.BAR.value
            return tuple(token.as_text(gap, escaped=look.escaped))
        case View.TABLE:
            face = token.as_table_row(escaped=look.escaped)
        case _ if id == DROPPED:
            face = token.as_mark_alone()
        case View.IDS:
            face = token.as_caption(str(id))
        case View.BYTES:
            face = token.as_caption(token.data.hex(" "))
        case View.RANKS:
            face = token.as_caption(priority_text(tokenizer, id))
    return (PlacedFace(0, face),)


def paint(cells: Iterable[Cell], palette: Palette, lit: Span = (0, 0)) -> list[Segment]:
    """One row of cells in colour, with the tokens that touch the span `lit` highlighted."""
    lit_start, lit_end = lit
    segments: list[Segment] = []
    previous_ink = None
    shade = 0
    for face, start, end, _, disputed in cells:
        # Neighbours never share a colour, or they would look like one token.
        ink = face.ink
        if ink == previous_ink and ink < TOKEN_COLOURS:
            ink = (ink + 1) % TOKEN_COLOURS
        previous_ink = ink
        # A token without width, such as BOS, is lit with the span that starts where it stands.
        touches_lit = start < lit_end and (end > lit_start or start == lit_start)
        # Shade 0 is unlit. Lit neighbours take shades 1 and 2 in turn.
        if touches_lit and ink != Ink.FLAG:
            shade = shade % len(palette.lit) + 1
        else:
            shade = 0
        segments += _segments(face, ink, disputed, shade, palette)
    return segments


@lru_cache(maxsize=_FACES_CACHED)
def _segments(face: Face, ink: int, disputed: bool, shade: int, palette: Palette) -> tuple[Segment, ...]:
    segments = []
    for text, faint in face.parts:
        style = palette.style(ink, faint, disputed, shade, face.rewritten)
        segments.append(Segment(text, style))
    if face.gap:
        segments.append(Segment(face.gap, palette.style(Ink.PLAIN, faint=True)))
    return tuple(segments)
