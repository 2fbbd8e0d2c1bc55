"""The Unigram model, for many pieces.

Every path passes a place that no entry spans, so a long piece falls into rows that can be searched side by side, each
from a sum of zero. The true sum is rounded otherwise, which can only matter where two paths all but tie. A row with
such a close call is searched again by the plain loop, from the true sum of the tokens before it.
"""

import sys
from array import array
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from inspector.engine.batch.characters import Characters, text_of
from inspector.engine.batch.models.base import BatchModel, Cover
from inspector.engine.batch.models.trie import ROOT, Entries, Trie
from inspector.engine.batch.models.viterbi import Path, Scoring, followed_back, search
from inspector.engine.batch.ragged import Array, Ragged
from inspector.engine.batch.records import RECORD, unpacked
from inspector.engine.models.unigram import REBASE_BEYOND, UnigramEncoder

# A longer row would take more rounds than it is worth, and is searched plainly.
_LONGEST_ROW = 400
_LONGEST_UNDIVIDED = 32
_LETTERS_AT_ONCE = 1 << 16
# Each letter may round the sums of two paths, in the row alone and in the whole piece.
_ROUNDINGS_A_LETTER = 4


class _Progress(NamedTuple):
    path: Path
    # How many letters the path covers.
    size: int
    # The sum to go on from, which is zero if a piece has just ended.
    so_far: float


class BatchUnigram(BatchModel[UnigramEncoder]):
    def __init__(self, encoder: UnigramEncoder) -> None:
        super().__init__(encoder)
        model = encoder.model
        self._trie = Trie(encoder.columns, len(model.entries))
        # NO_ENTRY is -2, so as an index it finds the unknown score.
        scores = np.fromiter(chain(model.scores, [model.unknown_score, 0.0]), np.float64)
        self._largest_score = max(float(np.abs(scores).max()), 1)
        self._scoring = Scoring(scores, np.float64, _LONGEST_ROW)
        if model.single_precision:
            # No sum in such a row gets large enough to be rebased.
            longest_row = min(_LONGEST_ROW, int(REBASE_BEYOND / 2 / self._largest_score))
            self._scoring = Scoring(scores, np.float32, longest_row)

    def records(self, pieces: Ragged) -> Ragged:
        """A long piece comes alone. Its tokens are measured as they are found, so that only records are held whole."""
        if len(pieces) > 1 or self._model.byte_fallback:
            return super().records(pieces)
        characters = self.characters(pieces)
        numbers = array("i")
        for path, end in self._paths(self.letters(characters)):
            offsets = characters.in_bytes(np.append(path.starts, end))
            part = Ragged.one_row(pieces.values[offsets[0] : offsets[-1]])
            records = self.measured(part, path.ids, offsets[:-1] - offsets[0], doubtful=np.empty(0, np.intp)).values
            ids, widths = unpacked(records)
            if self._model.fuse_unknown and numbers and numbers[-2] == ids[0] == self._unknown:
                numbers[-1] += int(widths[0])
                records = records[1:]
            numbers.frombytes(records.tobytes())
        return Ragged.one_row(np.frombuffer(numbers, RECORD))

    def _paths(self, letters: Ragged) -> Iterator[tuple[Path, int]]:
        """The best path through all the letters, in parts, each with the place at which it ends."""
        start = 0
        so_far = 0.0
        while start < len(letters.values):
            path, size, so_far = self._first_rows(letters.after(start), so_far)
            for first in range(0, len(path.ids), _LETTERS_AT_ONCE):
                after = first + _LETTERS_AT_ONCE
                end = int(path.starts[after]) if after < len(path.ids) else size
                yield Path(path.ids[first:after], path.starts[first:after] + start), start + end
            start += size

    def tokens(self, pieces: Ragged, characters: Characters) -> Cover:
        letters = self.letters(characters)
        paths = [path for path, _ in self._paths(letters)]
        ids, starts = map(np.concatenate, zip(*paths))
        doubtful = np.empty(0, np.intp)
        if self._model.byte_fallback:
            # A literal `<unk>` may be fused with its neighbours.
            doubtful = letters.rows_holding(starts[ids == self._model.unknown_id])
        return Cover(ids, starts, doubtful)

    def _first_rows(self, letters: Ragged, so_far: float) -> _Progress:
        """Searches as many rows as are taken at once. `so_far` is the sum with which the first one starts."""
        size = min(len(letters.values), _LETTERS_AT_ONCE)
        found = list(self._trie.entries(letters, np.arange(size), np.full(size, ROOT)))
        edges = self._row_edges(letters, found, size)
        if len(edges) == 1:
            # No row ends within reach, so the plain loop takes all that is left of the first piece.
            size = int(letters.edges[1])
            return _Progress(self._searched_plainly(letters.values[:size], so_far), size, so_far=0.0)
        size = int(edges[-1])
        rows = Ragged(letters.values[:size], edges)
        # Two paths whose sums are further apart than this keep their order, whatever sum the row starts from.
        largest_sum = abs(so_far) + size * self._largest_score
        slack = _ROUNDINGS_A_LETTER * _LONGEST_ROW * largest_sum * sys.float_info.epsilon
        last, close_calls = search(rows, [entries.starting_before(size) for entries in found], self._scoring, slack)

        # A row that starts a piece does start from zero, save that the first here may only go on with one.
        piece_starts = letters.edges[letters.rows_holding(edges)]
        is_doubtful = np.zeros(len(rows), bool)
        is_doubtful[rows.rows_holding(close_calls)] = True
        is_doubtful[1:] &= (piece_starts < edges)[1:-1]
        is_doubtful |= rows.lengths > self._scoring.longest_row
        sums = _RunningSum(followed_back(rows, last), self._scoring.scores, so_far)
        for row in np.flatnonzero(is_doubtful).tolist():
            start, end = edges[row : row + 2]
            path = self._searched_plainly(rows.values[start:end], sums.up_to(start, piece_starts[row]), len(found))
            sums.take_instead(path.ids, end)
            lasts = np.append(start + path.starts[1:], end) - 1
            last.ids[lasts] = path.ids
            last.starts[lasts] = start + path.starts
        return _Progress(followed_back(rows, last), size, sums.up_to(size, piece_starts[-1]))

    def _row_edges(self, letters: Ragged, found: list[Entries], size: int) -> Array:
        """Each piece's edges, and the places in a longer piece that no entry spans.

        In single precision too many calls are close, so there a row is a whole piece.
        """
        is_edge = np.zeros(size + 1, bool)
        if not self.encoder.model.single_precision:
            ends = np.arange(1, size + 1)
            # Where the longest entry from each letter ends.
            reach = ends.copy()
            for length, starts, _ in found:
                reach[starts] = starts + length
            is_edge[1:] = np.maximum.accumulate(reach) == ends
            lengths_here = np.diff(np.minimum(letters.edges, size))
            is_edge[1:] &= (letters.lengths > _LONGEST_UNDIVIDED).repeat(lengths_here)
        is_edge[letters.edges[letters.edges <= size]] = True
        return np.flatnonzero(is_edge)

    def _searched_plainly(self, letters: Array, so_far: float, longest_entry: int = 0) -> Path:
        path = self.encoder.best_path(text_of(letters), so_far=so_far, longest_entry=longest_entry)
        lengths = np.fromiter(map(self.encoder.length_of, path), np.int32, len(path))
        return Path(np.frombuffer(path, np.int32), lengths.cumsum(dtype=np.int32) - lengths)


class _RunningSum:
    """The scores along a path, added one by one as the plain loop adds them. Each piece starts from zero."""

    def __init__(self, path: Path, scores: Array, so_far: float) -> None:
        self._path = path
        self._scores = scores
        self._total = so_far
        self._reached = 0

    def up_to(self, letter: int, piece_start: int) -> float:
        """The sum before this letter, whose piece starts at `piece_start`. The letters must be asked for in order."""
        if piece_start and piece_start >= self._reached:
            self._total = 0.0
            self._reached = piece_start
        first, after = self._path.starts.searchsorted([self._reached, letter])
        self.take_instead(self._path.ids[first:after], letter)
        return self._total

    def take_instead(self, ids: Array, letter: int) -> None:
        """These tokens lead to that letter."""
        self._total = float(np.append(self._total, self._scores[ids]).cumsum()[-1])
        self._reached = letter
