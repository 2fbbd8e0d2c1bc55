"""A normaliser, for many pieces: it rewrites one of each kind of stretch that may change, and copies the result."""

from abc import ABC, abstractmethod
from functools import partial
from itertools import chain, pairwise

import numpy as np

from inspector.engine.batch.characters import Characters, starts_character
from inspector.engine.batch.distinct import distinct
from inspector.engine.batch.pieces import BATCH_BYTES, Pieces, Run, run_filled, texts_of
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.batch.records import Edits, undo_edits
from inspector.engine.batch.stages.matching import Spans
from inspector.engine.records import Edit, utf8, width
from inspector.engine.stages.replacements import Rewritten
from inspector.engine.stages.rewrite import Rewriter
from inspector.engine.stages.stage import Position

_POSITIONS = {position.value: position for position in Position}
_NO_EDITS = Edits(*np.empty((len(Edits._fields), 0), np.intp))
_PART_BYTES = 1 << 18
_BYTES_TRIED = 400


class BatchRewriter(ABC):
    # Whether the stage acts on a piece's ends, so that a long piece cannot be rewritten in parts.
    takes_pieces_whole = False

    def __init__(self, stage: Rewriter) -> None:
        self._stage = stage

    @abstractmethod
    def suspects(self, pieces: Ragged) -> Spans:
        """Stretches that can each be rewritten alone, and outside which nothing changes. Each is in one piece."""

    def rewrite(self, stretch: str, position: Position) -> Rewritten:
        return self._stage.rewrite(stretch, position)

    def run(self, pieces: Pieces, rest: Run) -> Ragged:
        rewritten, all_edits = self._rewritten_in_parts(pieces)
        all_edits = [edits for edits in all_edits if len(edits.at)]
        if not all_edits:
            return rest(Pieces(rewritten, pieces.positions))
        # Only a lone piece has several parts, so every piece's first edit is in this one.
        edits = all_edits[0]
        # For `tokenizers`, what is left after a deletion no longer starts the text.
        opens_piece = np.append(True, np.diff(edits.piece) > 0)
        deletes_start = opens_piece & (edits.new == 0) & (edits.at == rewritten.edges[edits.piece])
        shortened = edits.piece[deletes_start]
        positions = pieces.positions.copy()
        positions[shortened[positions[shortened] == Position.TEXT_START]] = Position.PIECE_START
        return undo_edits(run_filled(rest, Pieces(rewritten, positions)), all_edits)

    def _rewritten_in_parts(self, pieces: Pieces) -> tuple[Ragged, list[Edits]]:
        """A lone piece of megabytes is taken in parts that the stage keeps apart."""
        data = pieces.data.values
        if len(pieces.data) > 1 or len(data) <= 2 * BATCH_BYTES or self.takes_pieces_whole:
            rewritten, edits = self._rewritten(pieces)
            return rewritten, [edits]
        partings = map(partial(self._parting_after, data), range(_PART_BYTES, len(data) - _PART_BYTES, _PART_BYTES))
        parts = []
        all_edits = []
        written = 0
        for start, end in pairwise([0, *filter(None, partings), len(data)]):
            part, edits = self._rewritten(Pieces(Ragged.one_row(data[start:end]), pieces.positions))
            parts.append(part.values)
            all_edits.append(edits._replace(at=edits.at + written).compact())
            written += len(part.values)
        # If no part has changed, a copy would only be held for as long as the later stages run.
        if written == len(data) and all(np.may_share_memory(part, data) for part in parts):
            return pieces.data, all_edits
        return Ragged.one_row(np.concatenate(parts)), all_edits

    def _parting_after(self, data: Array, offset: int) -> int | None:
        """An offset soon after this one at which the stage keeps the two sides apart, if there is one."""
        while not starts_character(data[offset : offset + 1]):
            offset += 1
        text = str(data[offset : offset + _BYTES_TRIED].data, "utf-8", "ignore")
        for at in range(1, len(text)):
            if self._stage.keeps_apart(text[at - 1], text[at]):
                return offset + width(text[:at])
        return None

    def _rewritten(self, pieces: Pieces) -> tuple[Ragged, Edits]:
        data = pieces.data
        suspects = self.suspects(data)
        starts, ends = suspects
        if not len(starts):
            return data, _NO_EDITS
        lengths = ends - starts
        owners = data.rows_holding(starts)
        rows, kinds = distinct(data.values, starts, lengths, pieces.positions[owners])
        texts = texts_of(Ragged.gathered(data.values, starts[rows], lengths[rows]))
        positions = map(_POSITIONS.__getitem__, pieces.positions[owners[rows]].tolist())
        new_texts, own_edits = zip(*map(self.rewrite, texts, positions))
        if list(new_texts) == texts:
            return data, _NO_EDITS
        replacements = Ragged.from_bytes(list(map(utf8, new_texts)))

        growth = edges_of(replacements.lengths[kinds] - lengths)
        new_edges = data.edges + growth[edges_of(np.bincount(owners, minlength=len(data)))]
        rewritten = Ragged(_spliced(data.values, suspects, replacements, kinds), new_edges)

        edits = _as_rows(own_edits).take(kinds)
        at, new, old = edits.values.T
        new_starts = starts + growth[:-1]
        return rewritten, Edits(at + new_starts.repeat(edits.lengths), new, old, owners.repeat(edits.lengths))


def stretches_around(characters: Characters, suspects: Array, follows_on: Array) -> Spans:
    """The stretches that hold these characters. One that `follows_on` is in one stretch with the one before."""
    if not len(suspects):
        return Spans(suspects, suspects)
    is_edge = np.append(~follows_on, [True])
    is_edge[characters.codes.edges] = True
    edges = np.flatnonzero(is_edge)
    holding = edges.searchsorted(suspects, side="right") - 1
    stretches = holding[np.diff(holding, prepend=-1) > 0]
    return Spans(characters.in_bytes(edges[stretches]), characters.in_bytes(edges[stretches + 1]))


def _as_rows(edits: tuple[list[Edit], ...]) -> Ragged:
    numbers = np.fromiter(chain.from_iterable(chain.from_iterable(edits)), np.intp)
    counts = np.fromiter(map(len, edits), np.intp)
    return Ragged(numbers.reshape(-1, len(Edit._fields)), edges_of(counts))


def _spliced(data: Array, spans: Spans, replacements: Ragged, kinds: Array) -> Array:
    """By turns the bytes that are kept and a replacement, taken from one array that holds both."""
    starts = np.empty(2 * len(kinds) + 1, np.intp)
    lengths = np.empty_like(starts)
    starts[0::2] = np.append(0, spans.ends)
    lengths[0::2] = np.append(spans.starts, len(data)) - starts[0::2]
    starts[1::2] = len(data) + replacements.edges[kinds]
    lengths[1::2] = replacements.lengths[kinds]
    return Ragged.gathered(np.concatenate([data, replacements.values]), starts, lengths).values
