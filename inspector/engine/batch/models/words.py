"""Cuts long pieces into the words of `PieceEncoder.word_pattern`, many of which are alike."""

import numpy as np

from inspector.engine.batch.characters import Characters
from inspector.engine.batch.pieces import Pieces, Run, run_once_each
from inspector.engine.batch.ragged import Array, Ragged
from inspector.engine.models import Encoder


def run_by_word(encoder: Encoder, rest: Run, pieces: Pieces) -> Ragged:
    edges = _word_edges(encoder, pieces.data)
    if edges is None:
        return rest(pieces)
    words, first_words = pieces.cut(edges)
    return run_once_each(rest, words).grouped(first_words)


def _word_edges(encoder: Encoder, data: Ragged) -> Array | None:
    """None if each piece is one word."""
    is_space = data.values == ord(" ")
    starts_word = np.zeros(len(is_space) + 1, bool)
    starts_word[1:-1] = is_space[1:] & ~is_space[:-1]
    starts_word[data.edges] = False
    # The joiners take a while to find, and after a split at spaces they are never needed.
    if not starts_word.any() or encoder.word_joiners is None:
        return None
    if encoder.word_joiners:
        starts_word[_ends_of(encoder.word_joiners, data)] = False
    starts_word[data.edges] = True
    return np.flatnonzero(starts_word)


def _ends_of(joiners: str, pieces: Ragged) -> Array:
    characters = Characters.of(pieces)
    places = np.flatnonzero(np.isin(characters.codes.values, list(map(ord, joiners))))
    return characters.in_bytes(places + 1)
