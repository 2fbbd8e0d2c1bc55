"""The Unigram model, for many pieces."""

from array import array

import numpy as np

from inspector.engine.batch.characters import Characters, codes_of, starts_character
from inspector.engine.batch.models.base import BatchModel, Cover
from inspector.engine.batch.models.trie import Trie
from inspector.engine.batch.models.viterbi import Viterbi
from inspector.engine.batch.ragged import Array, Ragged
from inspector.engine.batch.records import RECORD, unpacked
from inspector.engine.models.unigram import UnigramEncoder

_LONGEST_CHARACTER = 4


class BatchUnigram(BatchModel[UnigramEncoder]):
    def __init__(self, encoder: UnigramEncoder) -> None:
        super().__init__(encoder)
        self._viterbi = Viterbi(encoder.model, Trie(encoder.columns, len(encoder.model.entries)))

    def records(self, pieces: Ragged) -> Ragged:
        """A long piece comes alone. Its tokens are measured as they are found, so that only records are held whole."""
        if len(pieces) > 1 or self._model.byte_fallback:
            return super().records(pieces)
        numbers = array("i")
        data = pieces.values
        for path in self._viterbi.best_path(self.letters(self._codes_of(data))):
            offsets = self._offsets_in(data, np.append(path.starts, path.end) - path.starts[0])
            part = Ragged.one_row(data[: offsets[-1]])
            data = data[offsets[-1] :]
            records = self.measured(part, path.ids, offsets[:-1], doubtful=np.empty(0, np.intp)).values
            ids, widths = unpacked(records)
            if self._model.fuse_unknown and numbers and numbers[-2] == ids[0] == self._unknown:
                numbers[-1] += int(widths[0])
                records = records[1:]
            numbers.frombytes(records.tobytes())
        return Ragged.one_row(np.frombuffer(numbers, RECORD))

    def _codes_of(self, data: Array) -> Ragged:
        if self._model.byte_level:
            return Ragged.one_row(data)
        codes = codes_of(str(data.data, "utf-8"))
        return Ragged.one_row(codes.astype(np.min_scalar_type(codes.max())))

    def _offsets_in(self, data: Array, places: Array) -> Array:
        """Of some letters near the start. Those of all the letters would take 8 bytes each."""
        if self._model.byte_level:
            return places
        head = data[: places[-1] * _LONGEST_CHARACTER]
        offsets: Array = np.flatnonzero(np.append(starts_character(head), True))[places]
        return offsets

    def tokens(self, pieces: Ragged, characters: Characters) -> Cover:
        letters = self.letters(characters.codes)
        paths = list(self._viterbi.best_path(letters))
        ids = np.concatenate([path.ids for path in paths])
        starts = np.concatenate([path.starts for path in paths])
        doubtful = np.empty(0, np.intp)
        if self._model.byte_fallback:
            # A literal `<unk>` may be fused with its neighbours.
            doubtful = letters.rows_holding(starts[ids == self._model.unknown_id])
        return Cover(ids, starts, doubtful)
