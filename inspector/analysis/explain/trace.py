"""How one piece became its ids, recorded from the code that encodes it."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from inspector.analysis.explain.pieces import Piece, pieces_after, pieces_of
from inspector.engine.bpe import Step
from inspector.engine.models import BpeEncoder, UnigramEncoder, WordPieceEncoder
from inspector.engine.models.merging import WORD_START
from inspector.engine.models.unigram import Edge
from inspector.engine.models.wordpiece import Attempt
from inspector.engine.spec import Specials
from inspector.engine.stages.split import Splitter
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import kept_ids
from inspector.errors import TokviewError

# A step-by-step trace takes time in proportion to the square of this.
MAX_PIECE_BYTES = 5000
_PATHS_SHOWN = 5


class Frame(NamedTuple):
    """The symbols between two merges. `winner` is the place of the next merge, if there is one."""

    symbols: list[str]
    ranks: list[int | None]
    winner: int | None


class Path(NamedTuple):
    edges: tuple[Edge, ...]
    score: float


class Cut(NamedTuple):
    """A split pattern, and the branch of it that matched; None for text left between matches."""

    pattern: str
    branch: str | None


@dataclass
class Trace:
    tokenizer: Tokenizer
    piece: Piece
    ids: list[int]
    symbols: list[str] = field(default_factory=list)
    # BPE's merges, WordPiece's lookups or Unigram's candidates, whichever the model has.
    steps: list[Step] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    # The id of a slot that spells the whole piece, though merging stops short of it.
    unreached_id: int | None = None
    decided_by_lookup: bool = False

    def bytes_of(self, symbol: str) -> bytes:
        return self.tokenizer.vocabulary.bytes_of_entry(symbol.removeprefix(WORD_START) or symbol)

    def id_of(self, symbol: str) -> int | None:
        encoder = self.tokenizer.encoder
        return (encoder.symbol_ids if isinstance(encoder, BpeEncoder) else encoder.ids).get(symbol)

    def shown_rank(self, rank: int) -> int:
        return rank - getattr(self.tokenizer.spec.model, "rank_offset", 0)

    def symbols_after(self, count: int) -> list[str]:
        symbols = self.symbols.copy()
        for at, _ in self.steps[:count]:
            symbols[at] += symbols.pop(at + 1)
        return symbols

    def frame(self, count: int) -> Frame:
        symbols, encoder = self.symbols_after(count), self.tokenizer.encoder
        assert isinstance(encoder, BpeEncoder)
        ranks = (encoder.ranks.get(left + encoder.joint + right) for left, right in pairwise(symbols))
        winner = self.steps[count][0] if count < len(self.steps) else None
        return Frame(symbols, [None if rank is None else self.shown_rank(rank) for rank in ranks], winner)

    def best_paths(self, end: int) -> list[Path]:
        """Unigram's few best ways through the candidates, up to one character of the piece."""
        reaching: dict[int, list[Path]] = {0: [Path((), 0.0)]}
        for edge in self.edges:
            longer = [Path((*path.edges, edge), path.score + edge.score) for path in reaching.get(edge.start, ())]
            reaching[edge.end] = sorted([*reaching.get(edge.end, ()), *longer], key=lambda p: -p.score)[:_PATHS_SHOWN]
        return reaching.get(end, [])


def trace_piece(tokenizer: Tokenizer, piece: Piece) -> Trace:
    if piece.added_id is not None:
        return Trace(tokenizer, piece, [piece.added_id])
    if piece.end - piece.start > MAX_PIECE_BYTES:
        raise TokviewError(
            f"a piece of {piece.end - piece.start:,} bytes is too long to trace; the limit is {MAX_PIECE_BYTES:,}"
        )
    encoder = tokenizer.encoder
    spelled = encoder.spell(piece.text)
    trace = Trace(tokenizer, piece, kept_ids(encoder.encode(piece.text)), list(spelled))
    if isinstance(encoder, BpeEncoder):
        trace.symbols = encoder.symbols(spelled)
        if len(encoder.merge(trace.symbols.copy(), trace.steps)) > 1 and not encoder.model.word_end:
            trace.unreached_id = encoder.ids.get(spelled)
            trace.decided_by_lookup = encoder.looked_up(spelled) is not None
    elif isinstance(encoder, WordPieceEncoder):
        encoder.longest_matches(spelled, trace.attempts)
    elif isinstance(encoder, UnigramEncoder):
        encoder.best_path(spelled, trace.edges)
    return trace


def parting_step(first: Trace, second: Trace) -> int | None:
    """The first merge after which the two hold different symbols, or 0 if they start differently."""
    for count in range(max(len(first.steps), len(second.steps)) + 1):
        ours, theirs = ([trace.bytes_of(symbol) for symbol in trace.symbols_after(count)] for trace in (first, second))
        if ours != theirs:
            return count
    return None


class Explanation:
    """A text at each stage of one tokenizer."""

    def __init__(self, tokenizer: Tokenizer, text: str, specials: Specials = "parse") -> None:
        self.tokenizer, self.text = tokenizer, text
        self.specials: Specials = specials
        self._head = tokenizer.stages.before_splits(specials)
        self.normalized = pieces_after(tokenizer, self._head, text)
        self.pieces = pieces_of(tokenizer, text, specials, by_word=True)

    def index_at(self, offset: int) -> int:
        return next((at for at, piece in enumerate(self.pieces) if piece.end > offset), len(self.pieces) - 1)

    @cached_property
    def _before_each_split(self) -> list[list[Piece]]:
        splits = self.tokenizer.stages.splits
        return [pieces_after(self.tokenizer, [*self._head, *splits[:n]], self.text) for n in range(len(splits) + 1)]

    def cuts(self, piece: Piece) -> list[Cut]:
        """What each split did to make this piece."""
        cuts = []
        for splitter, (before, after) in zip(self.tokenizer.stages.splits, pairwise(self._before_each_split)):
            if piece.added_id is None and isinstance(splitter, Splitter) and not splitter.step.on_spelling:
                whole = next(p for p in reversed(before) if p.start <= piece.start and piece.end <= p.end)
                place = 0
                for part in (p for p in after if whole.start <= p.start and p.end <= whole.end and p.added_id is None):
                    place = max(whole.text.find(part.text, place), 0)
                    if part.start <= piece.start and piece.end <= part.end:
                        break
                    place += len(part.text)
                cuts.append(Cut(splitter.step.pattern.source, splitter.matcher.branch_at(whole.text, place)))
        return cuts
