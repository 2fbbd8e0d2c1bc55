"""One family's tokens as cells to draw. A cell is a face together with its place in the text."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from functools import lru_cache, partial
from heapq import merge
from itertools import count, repeat
from operator import attrgetter, itemgetter
from typing import NamedTuple

from inspector.analysis.compare.comparison import Comparison, tokens_within
from inspector.display.faces import Face, Mark, PlacedFace, marked_token, plain_face
from inspector.display.palette import DARK, Ink, Palette
from inspector.display.ranks import priority_name, priority_text
from inspector.display.shades import inks_from
from inspector.engine.records import DROPPED
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens

_TABLE_COLUMNS = "{id:>7}  {rank:>10}  {offsets:<13}  "

# One unknown token can cover megabytes, of which this much is looked at.
LONGEST_SOURCE = 2000
_FACES_CACHED = 32768
_FLAG = plain_face(Mark.FLAG.value, Ink.FLAG)
_LIMIT = plain_face(f" {Mark.LIMIT} ", Ink.LIMIT)
# Past the end of any text: where the next flag is when none is left.
_NEVER = sys.maxsize
_NO_INDEX = -1


class View(StrEnum):
    """What is drawn for each token."""

    TEXT = "text"
    IDS = "ids"
    BYTES = "bytes"
    RANKS = "ranks"
    TABLE = "table"

    @property
    def has_captions(self) -> bool:
        """Whether a second line stands under the tokens."""
        return self in (View.IDS, View.BYTES, View.RANKS)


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
    # Quiet or strong, in a comparison of several families.
    shade: int | None = None
    underlined: bool = False


class Annotations(NamedTuple):
    """What is known of a family's tokens besides the tokens themselves."""

    # Given a token's index, the shades of the tokens from that one on.
    shades: Callable[[int], Iterator[int]] | None = None
    # The offsets at which flags start.
    flags: Sequence[int] = ()
    # The index of the first token that is over the limit.
    over_limit: int | None = None


_NO_ANNOTATIONS = Annotations()


def shaded(comparison: Comparison, family: int) -> Annotations:
    """A family that is alone has nothing to differ from, so its tokens keep their colours."""
    if len(comparison.tokens) == 1:
        return _NO_ANNOTATIONS
    return Annotations(partial(inks_from, comparison, family))


def table_header(tokenizer: Tokenizer) -> str:
    return _TABLE_COLUMNS.format(id="id", rank=priority_name(tokenizer), offsets="offsets") + "token  bytes"


def token_cells(
    tokenizer: Tokenizer,
    tokens: Tokens,
    data: bytes,
    look: Look,
    annotations: Annotations = _NO_ANNOTATIONS,
    *,
    base: int = 0,
    first: int = 0,
) -> Iterator[Cell]:
    """The cells from offset `first` on. Offsets that go in count from the start of `data`; `base` is added to them."""
    is_table = look.view is View.TABLE
    flags = annotations.flags
    next_flag = _flag_from(flags, first)
    for start, end, id, index, shade in _spans_from(tokens, first, annotations):
        cell_start = base + start
        cell_end = base + end
        if is_table:
            numbers = _table_numbers(tokenizer, id, cell_start, cell_end)
            yield Cell(numbers, cell_start, cell_end, cell_start)
        if index == annotations.over_limit:
            yield Cell(_LIMIT, cell_start, cell_end, base + max(start, first))
        if next_flag < end:
            yield Cell(_FLAG, cell_start, cell_end, base + max(start, first))
            next_flag = _flag_from(flags, end)
        source = data[start : min(end, start + LONGEST_SOURCE)]
        faces = _faces(tokenizer, id, source, look)
        if start < first:
            faces = _faces_from(faces, first - start)
        for at, face in faces:
            yield Cell(face, cell_start, cell_end, cell_start + at, shade)


def _spans_from(
    tokens: Tokens, offset: int, annotations: Annotations
) -> Iterable[tuple[int, int, int, int, int | None]]:
    """The start, end, id, index and shade of each token and stretch of dropped text. Bare tuples, since this is hot."""
    index = tokens_within(tokens, offset, offset).start
    shades = annotations.shades(index) if annotations.shades else repeat(None)
    kept = zip(tokens.starts[index:], tokens.ends[index:], tokens.ids[index:], count(index), shades)
    if not tokens.dropped:
        return kept
    dropped = ((start, end, DROPPED, _NO_INDEX, None) for start, end in tokens.dropped if end > offset)
    return merge(kept, dropped, key=itemgetter(0, 1))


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


def token_faces(tokenizer: Tokenizer, id: int, source: bytes, look: Look) -> Sequence[PlacedFace]:
    """`source` is the text that the token covers."""
    token = marked_token(tokenizer, id, source)
    has_bars = look.bars or look.palette.is_plain
    bar = Mark.BAR.value if has_bars else ""
    match look.view:
        case View.TEXT:
            return tuple(token.as_text(bar, escaped=look.escaped))
        case View.TABLE:
            return (PlacedFace(0, token.as_table_row(escaped=look.escaped)),)
        case _ if id == DROPPED:
            caption = ""
        case View.IDS:
            caption = str(id)
        case View.BYTES:
            # One more space parts the tokens more than their bytes.
            caption = token.data.hex(" ") + " "
        case View.RANKS:
            caption = priority_text(tokenizer, id)
    return (PlacedFace(0, token.over_caption(caption, bar, escaped=look.escaped)),)


_faces = lru_cache(maxsize=_FACES_CACHED)(token_faces)
