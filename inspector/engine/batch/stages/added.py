"""Added tokens, for many pieces. The plain stage looks through one of each kind of stretch that may hold some."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from inspector.engine.alphabet import BYTE_COUNT
from inspector.engine.batch.characters import Characters, byte_pairs, looked_up, starts_character
from inspector.engine.batch.distinct import distinct
from inspector.engine.batch.pieces import OPEN, Pieces, Run, run_open, texts_of
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.batch.stages.matching import Spans
from inspector.engine.batch.stages.rewrite import stretches_around
from inspector.engine.records import width
from inspector.engine.stages.added import AddedTokens
from inspector.engine.stages.stage import Position

# The id, the start and the end.
_NUMBERS_A_TOKEN = 3


class BatchAddedTokens:
    def __init__(self, stage: AddedTokens) -> None:
        self._stage = stage
        texts = Ragged.from_bytes(list(map(str.encode, stage.tokens)))
        pairs = byte_pairs(texts.values)
        # For each two bytes: whether a token can start with them, and whether one can hold them.
        self._opens = np.zeros(BYTE_COUNT * BYTE_COUNT, bool)
        self._opens[pairs[texts.starts]] = True
        # A token of one byte starts whatever follows it.
        self._opens.reshape(BYTE_COUNT, -1)[texts.values[texts.starts[texts.lengths == 1]]] = True
        self._is_held = np.zeros_like(self._opens)
        self._is_held[np.delete(pairs, texts.edges[1:] - 1)] = True
        if any(token.lstrip or token.rstrip or token.single_word for token in stage.tokens.values()):
            # These look at their neighbours, so the stretch is the whole piece.
            self._is_held[:] = True

    def run(self, pieces: Pieces, rest: Run) -> Ragged:
        data = pieces.data
        starts, ends = self._suspects(data)
        if not len(starts):
            return rest(pieces)
        lengths = ends - starts
        rows, kinds = distinct(data.values, starts, lengths)
        found = self._tokens_in(Ragged.gathered(data.values, starts[rows], lengths[rows])).take(kinds)
        if not len(found.values):
            return rest(pieces)
        spans = found.values[:, 1:] + starts.repeat(found.lengths)[:, np.newaxis]
        tokens_before = found.edges[starts.searchsorted(data.edges)]

        # A piece becomes text, a token, text and so on, and then the texts that are empty go.
        # With the token <s>, "a<s>" has the edges 0 1 4 4 and the ids OPEN <s> OPEN, and loses its last part.
        edges = np.insert(spans.ravel(), 2 * tokens_before, data.edges)
        then_text = np.stack([found.values[:, 0], np.full(len(spans), OPEN)], axis=1)
        ids = np.insert(then_text.ravel(), 2 * tokens_before[:-1], OPEN)
        first_parts = 2 * tokens_before + np.arange(len(data.edges))
        positions = np.full(len(ids), Position.PIECE_START, np.uint8)
        positions[first_parts[:-1]] = pieces.positions
        kept = np.flatnonzero((ids != OPEN) | (np.diff(edges) > 0))
        parts = Ragged(data.values, np.append(edges[kept], edges[-1]))
        return run_open(rest, Pieces(parts, positions[kept]), ids[kept]).grouped(kept.searchsorted(first_parts))

    def _suspects(self, pieces: Ragged) -> Spans:
        """The stretches in which a token may start. Each ends between two bytes that no token holds side by side."""
        pairs = byte_pairs(pieces.values)
        openings = np.flatnonzero(looked_up(self._opens, pairs))
        if not len(openings):
            return Spans(openings, openings)
        follows_on = np.roll(looked_up(self._is_held, pairs), 1) | ~starts_character(pieces.values)
        return stretches_around(Characters.bytes_of(pieces), openings, follows_on)

    def _tokens_in(self, stretches: Ragged) -> Ragged:
        """A row for each stretch, with the numbers of each of its tokens."""
        tokens = [list(self._in_bytes(text)) for text in texts_of(stretches)]
        numbers: Array = np.array(list(chain.from_iterable(tokens)), np.intp)
        counts = np.fromiter(map(len, tokens), np.intp)
        return Ragged(numbers.reshape(-1, _NUMBERS_A_TOKEN), edges_of(counts))

    def _in_bytes(self, text: str) -> Iterator[tuple[int, int, int]]:
        offset = 0
        for id, start, end in self._stage.parts(text):
            size = width(text[start:end])
            if id is not None:
                yield id, offset, offset + size
            offset += size
