"""The WordPiece model, for many words: the longest entry at every place, and then the chain of them through each."""

import numpy as np

from inspector.engine.batch.characters import Characters
from inspector.engine.batch.models.base import BatchModel, Cover, encoded_plainly
from inspector.engine.batch.models.trie import ROOT, Trie
from inspector.engine.batch.ragged import Array, Ragged
from inspector.engine.models.wordpiece import WordPieceEncoder
from inspector.engine.numbering import NO_ENTRY


class BatchWordPiece(BatchModel[WordPieceEncoder]):
    def __init__(self, encoder: WordPieceEncoder) -> None:
        super().__init__(encoder)
        self._trie = Trie(encoder.columns, len(encoder.model.entries))
        # Inside a word, a walk begins where the mark `##` leads.
        self._inner_root = self._trie.node_of(encoder.model.continuing)

    def records(self, pieces: Ragged) -> Ragged:
        """A long piece comes alone. The plain model sees at once that it is too long to be a word."""
        if len(pieces) == 1:
            return encoded_plainly(self.encoder, pieces)
        return super().records(pieces)

    def tokens(self, pieces: Ragged, characters: Characters) -> Cover:
        words = self.letters(characters.codes)
        ids, lengths = self._longest_entries(words)
        is_start = np.zeros(len(ids), bool)
        is_unknown = np.zeros(len(words), bool)
        if self.encoder.model.max_length is not None:
            is_unknown = words.lengths > self.encoder.model.max_length

        rows = np.flatnonzero(~is_unknown)
        at = words.edges[rows]
        while len(rows):
            is_start[at] = True
            steps = lengths[at]
            is_unknown[rows[steps == 0]] = True
            at += steps
            going = (steps > 0) & (at < words.edges[rows + 1])
            rows = rows[going]
            at = at[going]

        # If any part of a word has no entry, the whole word is unknown.
        is_start &= ~is_unknown.repeat(words.lengths)
        is_start[words.starts] = True
        ids[words.starts[is_unknown]] = NO_ENTRY
        starts = np.flatnonzero(is_start)
        return Cover(ids[starts], starts, doubtful=np.empty(0, np.intp))

    def _longest_entries(self, words: Ragged) -> tuple[Array, Array]:
        """The id and the length of the one at each place. The length is 0 where there is none."""
        size = len(words.values)
        if self._inner_root is None:
            starts = words.starts
            roots = np.full(len(starts), ROOT)
        else:
            starts = np.arange(size)
            roots = np.full(size, self._inner_root)
            roots[words.starts] = ROOT
        ids = np.full(size, NO_ENTRY)
        lengths = np.zeros(size, np.intp)
        for found in self._trie.entries(words, starts, roots):
            ids[found.starts] = found.ids
            lengths[found.starts] = found.length
        return ids, lengths
