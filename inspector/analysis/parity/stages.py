"""The first stage at which two encodings of a text part."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import accumulate

from inspector.analysis.explain.pieces import Piece, pieces_of
from inspector.engine.records import utf8
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer


class Stage(StrEnum):
    ADDED_TOKENS = "added tokens"
    NORMALISER = "normaliser"
    SPLIT = "split"
    MODEL = "merges"


def first_stage_between(
    tokenizers: Sequence[Tokenizer], text: str, start: int, end: int, specials: Specials = "parse"
) -> Stage:
    """For tokenizers whose stages can all be run, within one stretch of the text."""

    def within(pieces: list[Piece]) -> list[Piece]:
        return [piece for piece in pieces if piece.start < end and piece.end > start]

    split = [within(pieces_of(tokenizer, text, specials, by_word=True)) for tokenizer in tokenizers]
    if len({tuple((p.start, p.end) for p in pieces if p.added_id is not None) for pieces in split}) > 1:
        return Stage.ADDED_TOKENS
    stretch = text.encode()[start:end].decode(errors="ignore")
    if len({tokenizer.stages.normalize(stretch).strip() for tokenizer in tokenizers}) > 1:
        return Stage.NORMALISER
    edges = {frozenset(edge for p in pieces for edge in (p.start, p.end) if start < edge < end) for pieces in split}
    return Stage.SPLIT if len(edges) > 1 else Stage.MODEL


def first_stage_against(
    tokenizer: Tokenizer, text: str, theirs: Sequence[int], specials: Specials
) -> tuple[Stage, str]:
    """For an engine of which only the ids are known, read with this tokenizer's vocabulary."""
    vocabulary = tokenizer.vocabulary
    if outside := [id for id in theirs if not 0 <= id < vocabulary.size]:
        return Stage.ADDED_TOKENS, f"their id {outside[0]} is outside this vocabulary"
    pieces = pieces_of(tokenizer, text, specials)
    ours = [piece.added_id for piece in pieces if piece.added_id not in (None, tokenizer.spec.model.unknown_id)]
    if ours != [id for id in theirs if id in vocabulary.added and id != tokenizer.spec.model.unknown_id]:
        return Stage.ADDED_TOKENS, "the two sides match different added tokens"
    their_bytes = list(map(vocabulary.bytes_of, theirs))
    if b"".join(their_bytes) != utf8("".join(piece.text for piece in pieces)):
        return Stage.NORMALISER, "their ids spell another text, so they rewrite it otherwise or have another vocabulary"
    if not set(accumulate(len(utf8(piece.text)) for piece in pieces)) <= set(accumulate(map(len, their_bytes))):
        return Stage.SPLIT, "one of their tokens crosses the edge of a piece"
    return Stage.MODEL, "their tokens fit our pieces, so they merge otherwise or split more finely"
