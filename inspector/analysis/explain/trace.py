"""How a text becomes its pieces, and each piece its ids."""

from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

from inspector.engine.pieces import Piece
from inspector.engine.spec import Specials, Split
from inspector.engine.splitting import matching_branch
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.traces import ModelTrace
from inspector.errors import TokviewError

# A step-by-step trace takes time in proportion to the square of this.
MAX_PIECE_BYTES = 5000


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


class Explanation:
    """A text at each stage of one tokenizer."""

    def __init__(self, tokenizer: Tokenizer, text: str, specials: Specials = "parse") -> None:
        self.tokenizer = tokenizer
        self.text = text
        self.specials: Specials = specials
        self.normalized = tokenizer.pieces(text, specials, split_count=0)
        self.pieces = tokenizer.pieces(text, specials, by_word=True)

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
        for step, (before, after) in zip(self.tokenizer.spec.splits, pairwise(self._pieces_by_split)):
            if isinstance(step, Split) and not step.on_spelling:
                whole = next(each for each in reversed(before) if each.holds(piece))
                branches.append(matching_branch(step, whole.text, _place_in(whole, after, piece)))
        return branches


def _place_in(whole: Piece, parts: list[Piece], piece: Piece) -> int:
    """Where in the text of `whole` the part that holds `piece` begins.

    Offsets cannot tell, since they are into the original text and the split saw the normalised one.
    """
    place = 0
    for part in parts:
        if part.added_id is not None or not whole.holds(part):
            continue
        place = max(whole.text.find(part.text, place), 0)
        if part.holds(piece):
            break
        place += len(part.text)
    return place
