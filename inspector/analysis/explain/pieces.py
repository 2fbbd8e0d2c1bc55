"""What reaches the model: the text after added tokens, normalisers and splits, with each piece's place."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from inspector.engine.pipeline import ending_in, join
from inspector.engine.records import DROPPED, record, unpack, width
from inspector.engine.spec import Specials
from inspector.engine.stages.stage import Stage
from inspector.engine.tokenizer import Tokenizer


class Piece(NamedTuple):
    """`text` is normalised; `start` and `end` are byte offsets into the original."""

    text: str
    start: int
    end: int
    added_id: int | None = None


def pieces_after(tokenizer: Tokenizer, stages: Sequence[Stage], text: str, *, by_word: bool = False) -> list[Piece]:
    """Runs the real stages, with a stand-in for the model that only notes what it is given."""
    seen: list[str] = []
    words = tokenizer.encoder.word_pattern() if by_word else None

    def note(piece: str) -> bytes:
        parts = list(filter(None, words.findall(piece))) if words else [piece]
        seen.extend(parts)
        # Ids below DROPPED stand for the noted pieces.
        return b"".join(record(DROPPED - n, width(part)) for n, part in enumerate(parts, len(seen) - len(parts) + 1))

    ids, widths = unpack(join(stages, ending_in(note)).run(text, tokenizer.stages.opening) if text else b"")
    return [
        Piece(seen[DROPPED - id - 1], end - size, end)
        if id < DROPPED
        else Piece(tokenizer.vocabulary.added[id].content, end - size, end, id)
        for id, size, end in zip(ids, widths, accumulate(widths))
        if id != DROPPED
    ]


def pieces_of(tokenizer: Tokenizer, text: str, specials: Specials = "parse", *, by_word: bool = False) -> list[Piece]:
    """With `by_word`, a piece is also cut at the spaces that no entry spans, which changes no id."""
    stages = tokenizer.stages
    return pieces_after(tokenizer, [*stages.before_splits(specials), *stages.splits], text, by_word=by_word)
