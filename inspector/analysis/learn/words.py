"""The different words of a training text, and how often each occurs. A word is a piece, as bytes."""

from collections import Counter

from inspector.engine.cuts import in_chunks, passages
from inspector.engine.records import utf8
from inspector.engine.spec import Spec, Split, WordLevel
from inspector.engine.splitting import counted_pieces
from inspector.engine.tokenizer import Tokenizer
from inspector.progress import Progress, no_progress

_CHARACTERS_IN_A_BLOCK = 100_000


def counted_words(text: str, splits: tuple[Split, ...], progress: Progress = no_progress) -> dict[bytes, int]:
    """In the order in which they first occur.

    The text is split a block at a time. So its pieces are never all in memory, and a character that needs a slower
    form of the pattern slows only its own block.
    """
    if len(text) <= _CHARACTERS_IN_A_BLOCK or not splits:
        return _as_bytes(counted_pieces(text, splits))
    # This model takes each piece whole, so the text is cut only where a piece is sure to end.
    splitter = Tokenizer(Spec(model=WordLevel(entries=[]), splits=splits))
    pieces: Counter[str] = Counter()
    done = 0
    for passage in passages(splitter.cut_test("ordinary"), in_chunks(text, _CHARACTERS_IN_A_BLOCK)):
        progress("splitting", done, len(text))
        pieces.update(counted_pieces(passage.text, splits))
        done += len(passage.text)
    return _as_bytes(pieces)


def _as_bytes(pieces: Counter[str]) -> dict[bytes, int]:
    return {utf8(piece): times for piece, times in pieces.items()}
