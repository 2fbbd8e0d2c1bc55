"""The first stage at which two encodings of a text part."""

from collections.abc import Hashable, Iterable, Sequence
from enum import StrEnum
from itertools import accumulate

from inspector.engine.pieces import Piece
from inspector.engine.records import utf8
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer


class Phase(StrEnum):
    """The four parts of every encoding, in their order. Each may take several of the engine's stages."""

    ADDED_TOKENS = "added tokens"
    NORMALISER = "normaliser"
    SPLIT = "split"
    MODEL = "merges"


def first_stage_between(
    tokenizers: Sequence[Tokenizer], text: str, start: int, end: int, specials: Specials = "parse"
) -> Phase:
    """For tokenizers whose stages can all be run, within one stretch of the text."""
    sides = [_pieces_within(tokenizer, text, start, end, specials) for tokenizer in tokenizers]
    if _differ(_added_spans(pieces) for pieces in sides):
        return Phase.ADDED_TOKENS
    stretch = text.encode()[start:end].decode(errors="ignore")
    # Stripping takes off a dummy prefix, which is no rewriting of this stretch.
    if _differ(tokenizer.normalize(stretch).strip() for tokenizer in tokenizers):
        return Phase.NORMALISER
    if _differ(_inner_edges(pieces, start, end) for pieces in sides):
        return Phase.SPLIT
    return Phase.MODEL


def _differ(values: Iterable[Hashable]) -> bool:
    return len(set(values)) > 1


def _pieces_within(tokenizer: Tokenizer, text: str, start: int, end: int, specials: Specials) -> list[Piece]:
    pieces = tokenizer.pieces(text, specials, by_word=True)
    return [piece for piece in pieces if piece.start < end and piece.end > start]


def _added_spans(pieces: list[Piece]) -> tuple[tuple[int, int], ...]:
    return tuple((piece.start, piece.end) for piece in pieces if piece.added_id is not None)


def _inner_edges(pieces: list[Piece], start: int, end: int) -> frozenset[int]:
    edges = {piece.start for piece in pieces} | {piece.end for piece in pieces}
    return frozenset(edge for edge in edges if start < edge < end)


def first_stage_against(
    tokenizer: Tokenizer, text: str, theirs: Sequence[int], specials: Specials
) -> tuple[Phase, str]:
    """The same and the evidence for it, against an engine of which only the ids are known."""
    vocabulary = tokenizer.vocabulary
    for id in theirs:
        if not 0 <= id < vocabulary.size:
            return Phase.ADDED_TOKENS, f"their id {id} is outside this vocabulary"
        # A bare table keeps no added tokens, so another engine's BOS is such a slot.
        if not vocabulary.spelling(id):
            return Phase.ADDED_TOKENS, f"their id {id} is an empty slot in this vocabulary"

    pieces = tokenizer.pieces(text, specials)
    our_added = [piece.added_id for piece in pieces if piece.added_id is not None]
    if _matched_ids(tokenizer, our_added) != _matched_ids(tokenizer, theirs):
        return Phase.ADDED_TOKENS, "the two sides match different added tokens"

    our_pieces = [utf8(piece.text) for piece in pieces]
    their_tokens = [vocabulary.bytes_of(id) for id in theirs]
    if b"".join(our_pieces) != b"".join(their_tokens):
        return Phase.NORMALISER, "their ids spell another text, so they rewrite it otherwise or have another vocabulary"
    # No token crosses a split, so with our split each of our pieces would end where one of their tokens does.
    if not _ends(our_pieces) <= _ends(their_tokens):
        return Phase.SPLIT, "one of their tokens crosses the edge of a piece"
    return Phase.MODEL, "their tokens fit our pieces, so they merge otherwise or split more finely"


def _matched_ids(tokenizer: Tokenizer, ids: Iterable[int]) -> list[int]:
    """The added tokens among some ids, save the unknown token, which the model emits too."""
    unknown_id = tokenizer.spec.model.unknown_id
    return [id for id in ids if id in tokenizer.vocabulary.added and id != unknown_id]


def _ends(parts: list[bytes]) -> set[int]:
    return set(accumulate(map(len, parts)))
