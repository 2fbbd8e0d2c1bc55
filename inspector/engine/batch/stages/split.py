"""A split, for many pieces.

A search costs far more a character than anything else here. So the text is first cut wherever the plain stage can prove
from two neighbours that a piece ends. That gives words, most of them many times over, and only one of each is searched.
"""

from functools import lru_cache, partial

import numpy as np

from inspector.engine.batch.characters import Characters, is_mostly_ascii, looked_up, starts_character
from inspector.engine.batch.pieces import OPEN, Pieces, Run, marks_to_edges, run_once_each, run_open
from inspector.engine.batch.ragged import Array, Ragged
from inspector.engine.batch.stages.matching import Spans, batch_matcher_for
from inspector.engine.records import DROPPED
from inspector.engine.spec import Split
from inspector.engine.stages.split import Splitter
from inspector.engine.stages.stage import Position

# The number of a pair of classes has to fit in 16 bits.
_MOST_CLASSES = 255


class BatchSplitter:
    def __init__(self, step: Split) -> None:
        self._step = step
        self._splitter = Splitter(step)
        self._matcher = batch_matcher_for(step.pattern, on_spelling=step.on_spelling)
        # For each class on the left and each on the right. Class 0 is none.
        self._is_sure_cut = np.zeros((1, 1), bool)

    def run(self, pieces: Pieces, rest: Run) -> Ragged:
        # As for the plain stage, whatever follows a cut starts a piece.
        positions = np.where(pieces.positions == Position.MIDDLE, Position.PIECE_START, pieces.positions)
        words, first_words = Pieces(pieces.data, positions).cut(self._sure_edges(pieces.data))
        return run_once_each(partial(self._run_words, rest=rest), words).grouped(first_words)

    def _sure_edges(self, pieces: Ragged) -> Array:
        """The pieces' edges, and the offsets at which the classes of two neighbours prove that a piece ends."""
        by_byte = not self._step.on_spelling and is_mostly_ascii(pieces.values)
        if by_byte:
            characters = Characters.bytes_of(pieces)
            classes = self._matcher.classes.by_byte(pieces.values)
        else:
            characters = self._matcher.characters(pieces)
            classes = self._matcher.classes[characters.codes.values]
        if len(self._matcher.examples) > _MOST_CLASSES:
            return pieces.edges
        table = self._sure_cuts()
        pairs = classes[:-1] * len(table)
        pairs += classes[1:]
        is_edge = np.empty(len(classes) + 1, bool)
        is_edge[1:-1] = looked_up(table.ravel(), pairs)
        if by_byte:
            is_edge[:-1] &= starts_character(pieces.values)
        is_edge[characters.codes.edges] = True
        return characters.in_bytes(np.flatnonzero(is_edge))

    def _sure_cuts(self) -> Array:
        """The table is made again whenever a text has brought new classes."""
        examples = self._matcher.examples
        if len(self._is_sure_cut) <= len(examples):
            table = np.zeros((len(examples) + 1, len(examples) + 1), bool)
            for number, left in enumerate(examples, 1):
                table[number, 1:] = [self._cuts_between(left, right) for right in examples]
            self._is_sure_cut = table
        return self._is_sure_cut

    def _cuts_between(self, left: str, right: str) -> bool:
        return self._splitter.keeps_apart(left, right) and self._splitter.always_cuts(left, right)

    def _run_words(self, words: Pieces, rest: Run) -> Ragged:
        matches = self._matcher.matches(words.data)
        parts, first_parts = words.cut(marks_to_edges(words.data, *self._cuts(matches)))
        ids = np.full(len(parts.data), OPEN, np.int32)
        if self._step.behavior == "remove":
            is_match = np.zeros(len(ids), bool)
            filled = matches.starts[matches.starts < matches.ends]
            is_match[parts.data.edges.searchsorted(filled)] = True
            ids[is_match != self._step.invert] = DROPPED
        return run_open(rest, parts, ids).grouped(first_parts)

    def _cuts(self, matches: Spans) -> list[Array]:
        """See `Splitter` for the behaviours."""
        starts, ends = matches
        match self._step.behavior:
            case "isolate" | "remove":
                return [starts, ends]
            case "join-runs":
                is_gap = ends[:-1] != starts[1:]
                return [starts[:1], ends[:-1][is_gap], starts[1:][is_gap], ends[-1:]]
            case "join-previous":
                return [starts if self._step.invert else ends]
            case "join-next":
                return [ends if self._step.invert else starts]


batch_splitter_for = lru_cache(maxsize=256)(BatchSplitter)
