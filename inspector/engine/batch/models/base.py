"""What the batch form of every model shares: from pieces to letters, and from tokens to records."""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from inspector.engine.alphabet import BYTE_COUNT
from inspector.engine.batch.characters import Characters
from inspector.engine.batch.pieces import Pieces, run_in_slices, texts_of
from inspector.engine.batch.ragged import Array, Ragged, edges_of, ranges
from inspector.engine.batch.records import RECORD, packed
from inspector.engine.models import Encoder
from inspector.engine.numbering import NO_ENTRY
from inspector.engine.records import DROPPED

Plain = TypeVar("Plain", bound=Encoder)

_BYTES_AT_ONCE = 1 << 18


class Cover(NamedTuple):
    """Tokens that cover the pieces: the id of each, and the character that it starts at."""

    ids: Array
    starts: Array
    # Pieces with something so rare in them that it is left to the plain model. Their tokens here mean nothing.
    doubtful: Array


def encoded_plainly(encoder: Encoder, pieces: Ragged) -> Ragged:
    return Ragged.from_bytes(list(map(encoder.encode, texts_of(pieces))), RECORD)


class BatchModel(ABC, Generic[Plain]):
    def __init__(self, encoder: Plain) -> None:
        self.encoder = encoder
        self._model = encoder.model
        self._unknown = DROPPED if self._model.unknown_id is None else self._model.unknown_id
        self._byte_ids = np.array([encoder.byte_ids.get(byte, NO_ENTRY) for byte in range(BYTE_COUNT)], np.int32)

    @abstractmethod
    def tokens(self, pieces: Ragged, characters: Characters) -> Cover:
        """The model's own work. Text with no entry gets NO_ENTRY, which `measured` then deals with."""

    def letters(self, codes: Ragged) -> Ragged:
        """The codes of the pieces as entries spell them."""
        if self._model.byte_level or not self._model.space:
            return codes
        mark = ord(self._model.space)
        marked = codes.values.astype(np.promote_types(codes.values.dtype, np.min_scalar_type(mark)))
        marked[marked == ord(" ")] = mark
        return Ragged(marked, codes.edges)

    def run(self, pieces: Pieces) -> Ragged:
        return run_in_slices(lambda some: self.records(some.data), pieces, _BYTES_AT_ONCE)

    def records(self, pieces: Ragged) -> Ragged:
        characters = self.characters(pieces)
        ids, starts, doubtful = self.tokens(pieces, characters)
        return self.measured(pieces, ids, characters.in_bytes(starts), doubtful)

    def characters(self, pieces: Ragged) -> Characters:
        if self._model.byte_level:
            return Characters.bytes_of(pieces)
        return Characters.of(pieces)

    def measured(self, pieces: Ragged, ids: Array, starts: Array, doubtful: Array) -> Ragged:
        """As `PieceEncoder.records`, for tokens that start at these offsets."""
        offsets = np.append(starts, len(pieces.values))
        if self._model.byte_fallback:
            ids, offsets, lacking = self._fallen_back(pieces, ids, offsets)
            doubtful = np.concatenate([doubtful, lacking])
        ids = np.where(ids == NO_ENTRY, self._unknown, ids)
        if self._model.fuse_unknown:
            ids, offsets = self._fused(pieces, ids, offsets)
        records = Ragged(packed(ids, np.diff(offsets)), offsets.searchsorted(pieces.edges))
        if not len(doubtful):
            return records
        doubtful = np.unique(doubtful)
        return records.with_rows(doubtful, encoded_plainly(self.encoder, pieces.take(doubtful)))

    def _fallen_back(self, pieces: Ragged, ids: Array, offsets: Array) -> tuple[Array, Array, Array]:
        """A token for each byte of the text that has no entry. Also gives the pieces for which that is not enough."""
        is_missing = ids == NO_ENTRY
        counts = np.where(is_missing, np.diff(offsets), 1)
        starts = ranges(offsets[:-1], counts, edges_of(counts))
        ids = ids.repeat(counts)
        missing = np.flatnonzero(ids == NO_ENTRY)
        data = pieces.values[starts[missing]]
        ids[missing] = self._byte_ids[data]
        # A space falls back to the bytes of its mark.
        is_lacking = (ids[missing] == NO_ENTRY) | (data == ord(" "))
        return ids, np.append(starts, offsets[-1]), pieces.rows_holding(starts[missing[is_lacking]])

    def _fused(self, pieces: Ragged, ids: Array, offsets: Array) -> tuple[Array, Array]:
        is_unknown = ids == self._unknown
        is_kept = np.ones(len(offsets), bool)
        is_kept[1:-1] = ~(is_unknown[1:] & is_unknown[:-1])
        is_kept[offsets.searchsorted(pieces.edges)] = True
        return ids[is_kept[:-1]], offsets[is_kept]
