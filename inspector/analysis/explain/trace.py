"""How a text becomes its pieces, and each piece its ids."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from inspector.engine.pieces import Piece
from inspector.engine.spec import Specials, Split
from inspector.engine.splitting import matching_branch
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.traces import ModelTrace
from inspector.errors import TokviewError

# A step-by-step trace takes time in proportion to the square of this.
MAX_PIECE_BYTES = 5000
_CHARACTERS_AROUND = 2 * MAX_PIECE_BYTES


class Trace(NamedTuple):
    """One piece, and the `work` that a tokenizer's model did on it."""

    tokenizer: Tokenizer
    piece: Piece
    work: ModelTrace

    def bytes_after(self, moves: int) -> list[bytes]:
        symbols = self.work.symbols_after(moves)
        return list(map(self.tokenizer.vocabulary.bytes_of_symbol, symbols))


def trace_piece(tokenizer: Tokenizer, piece: Piece) -> Trace:
    size = piece.end - piece.start
    if piece.added_id is None and size > MAX_PIECE_BYTES:
        raise TokviewError(f"a piece of {size:,} bytes is too long to trace; the limit is {MAX_PIECE_BYTES:,}")
    return Trace(tokenizer, piece, tokenizer.trace(piece))


def parting_move(first: Trace, second: Trace) -> int | None:
    """The first merge after which the two hold different symbols, or 0 if they start differently."""
    previous = None
    for moves in count():
        ours = first.bytes_after(moves)
        if ours != second.bytes_after(moves):
            return moves
        if ours == previous:
            break
        previous = ours
    return None


class _Part(NamedTuple):
    """Of a larger piece: where it ends in the original, and where it begins in that piece's text."""

    end: int
    place: int


class Explanation:
    """A text at each stage of one tokenizer."""

    def __init__(self, tokenizer: Tokenizer, text: str, specials: Specials = "parse") -> None:
        self.tokenizer = tokenizer
        self.text = text
        self.specials: Specials = specials
        self.normalized = tokenizer.pieces(text, specials, split_count=0)
        self.pieces = tokenizer.pieces(text, specials, by_word=True)
        self._parts: dict[tuple[int, Piece], list[_Part]] = {}

    def index_at(self, offset: int) -> int:
        """Of the piece at a byte offset, or else of the last."""
        for index, piece in enumerate(self.pieces):
            if piece.end > offset:
                return index
        return len(self.pieces) - 1

    @cached_property
    def _pieces_by_split(self) -> list[list[Piece]]:
        """Before the first split, and after each."""
        found = [self.normalized]
        for done, _ in enumerate(self.tokenizer.spec.splits, 1):
            found.append(self.tokenizer.pieces(self.text, self.specials, split_count=done))
        return found

    def branches(self, piece: Piece) -> list[str | None]:
        """For each split, the branch of its pattern that cut this piece out; None for text left between matches."""
        if piece.added_id is not None:
            return []
        branches = []
        for done, step in enumerate(self.tokenizer.spec.splits):
            if isinstance(step, Split) and not step.on_spelling:
                branches.append(self._branch(step, done, piece))
        return branches

    def _branch(self, step: Split, done: int, piece: Piece) -> str | None:
        """`done` counts the steps before this one."""
        before = self._pieces_by_split[done]
        begun = bisect_right(before, piece.start, key=attrgetter("start"))
        whole = next(before[at] for at in reversed(range(begun)) if before[at].holds(piece))
        if (done, whole) not in self._parts:
            self._parts[done, whole] = _parts_of(whole, self._pieces_by_split[done + 1])
        parts = self._parts[done, whole]
        holder = bisect_left(parts, piece.end, key=attrgetter("end"))
        place = parts[min(holder, len(parts) - 1)].place if parts else 0
        # Matching first looks through all the text that it is given, so it gets only what is near.
        start = max(place - _CHARACTERS_AROUND, 0)
        return matching_branch(step, whole.text[start : place + _CHARACTERS_AROUND], place - start)


class TracedPiece(NamedTuple):
    explanation: Explanation
    # Among the explanation's pieces.
    place: int
    trace: Trace


def _parts_of(whole: Piece, pieces: list[Piece]) -> list[_Part]:
    """What a split made of `whole`, among all the pieces that it made.

    Offsets cannot tell their places, since they are into the original text and the split saw the normalised one.
    """
    first = bisect_left(pieces, whole.start, key=attrgetter("start"))
    end = bisect_right(pieces, whole.end, key=attrgetter("end"))
    parts = []
    place = 0
    for piece in pieces[first:end]:
        if piece.added_id is None:
            place = max(whole.text.find(piece.text, place), 0)
            parts.append(_Part(piece.end, place))
            place += len(piece.text)
    return parts
