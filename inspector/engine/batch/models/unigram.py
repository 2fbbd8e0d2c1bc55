"""The Unigram model, for many pieces: Viterbi's search of `engine/models/unigram.py`, a place of every row a round."""

from array import array
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from inspector.engine.batch.characters import Characters, text_of
from inspector.engine.batch.models.base import BatchModel, Cover
from inspector.engine.batch.models.trie import ROOT, Entries, Trie
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.batch.records import RECORD, unpacked
from inspector.engine.models.unigram import REBASE_BEYOND, UnigramEncoder
from inspector.engine.numbering import NO_ENTRY

# A longer row would take more rounds than it is worth, and is searched plainly.
_LONGEST_ROW = 400
_LETTERS_AT_ONCE = 1 << 16


class _Path(NamedTuple):
    """Tokens, and the letter at which each starts."""

    ids: Array
    starts: Array


class BatchUnigram(BatchModel[UnigramEncoder]):
    def __init__(self, encoder: UnigramEncoder) -> None:
        super().__init__(encoder)
        model = encoder.model
        self._trie = Trie(encoder.columns, len(model.entries))
        # NO_ENTRY is -2, and so finds the score that stands second from the end.
        self._scores = np.fromiter(chain(model.scores, [model.unknown_score, 0.0]), np.float64)
        self._precision = np.float32 if model.single_precision else np.float64
        # The plain model asks the same of its list of scores, which is many times slower.
        own_scores = self._scores[:NO_ENTRY]
        self._adds_exactly = not model.single_precision and (own_scores.astype(np.float32) == own_scores).all()
        self._longest_row = _LONGEST_ROW
        if model.single_precision:
            # No sum in such a row gets large enough to be rebased.
            self._longest_row = min(_LONGEST_ROW, int(REBASE_BEYOND / 2 / max(np.abs(self._scores).max(), 1)))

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

    def _paths(self, letters: Ragged) -> Iterator[tuple[_Path, int]]:
        """The best path through all the letters, in parts, each with the place at which it ends."""
        start = 0
        while start < len(letters.values):
            path, size = self._first_rows(letters.after(start))
            for first in range(0, len(path.ids), _LETTERS_AT_ONCE):
                after = first + _LETTERS_AT_ONCE
                end = int(path.starts[after]) if after < len(path.ids) else size
                yield _Path(path.ids[first:after], path.starts[first:after] + start), start + end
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

    def _first_rows(self, letters: Ragged) -> tuple[_Path, int]:
        """The path through as many rows as are searched at once, and how many letters they have."""
        size = min(len(letters.values), _LETTERS_AT_ONCE)
        found = list(self._trie.entries(letters, np.arange(size), np.full(size, ROOT)))
        edges = self._row_edges(letters, found, size)
        if len(edges) == 1:
            size = int(letters.edges[1])
            return self._searched_plainly(letters.values[:size]), size
        size = int(edges[-1])
        rows = Ragged(letters.values[:size], edges)
        last = self._last_tokens(rows, [entries.starting_before(size) for entries in found])
        for row in np.flatnonzero(rows.lengths > self._longest_row).tolist():
            start, end = edges[row : row + 2]
            path = self._searched_plainly(rows.values[start:end])
            lasts = np.append(start + path.starts[1:], end) - 1
            last.ids[lasts] = path.ids
            last.starts[lasts] = start + path.starts
        return _followed_back(rows, last), size

    def _row_edges(self, letters: Ragged, found: list[Entries], size: int) -> Array:
        """Every path passes a place that no entry spans. If sums are exact, each side of it can be searched alone."""
        if not self._adds_exactly:
            return letters.edges[: letters.edges.searchsorted(size, side="right")]
        ends = np.arange(1, size + 1)
        reach = ends.copy()
        for length, starts, _ in found:
            reach[starts] = starts + length
        return np.append(0, ends[np.maximum.accumulate(reach) == ends])

    def _searched_plainly(self, letters: Array) -> _Path:
        path = self.encoder.best_path(text_of(letters))
        lengths = np.fromiter(map(self.encoder.length_of, path), np.int32, len(path))
        return _Path(np.frombuffer(path, np.int32), lengths.cumsum(dtype=np.int32) - lengths)

    def _last_tokens(self, rows: Ragged, found: list[Entries]) -> _Path:
        """For each letter, the last token of the best path that ends with it."""
        size = len(rows.values)
        singles, *longer = found
        # A single character with no entry is still a way on.
        last = _Path(np.full(size, NO_ENTRY, np.int32), np.arange(size))
        last.ids[singles.starts] = singles.ids
        longest_first = [*reversed(longer), Entries(1, last.starts, last.ids)]
        starts = np.concatenate([entries.starts for entries in longest_first])
        lasts = np.concatenate([entries.starts + (entries.length - 1) for entries in longest_first])
        ids = np.concatenate([entries.ids for entries in longest_first])

        # A round takes the entries that end equally far into their rows.
        depth_of = np.arange(size) - rows.starts.repeat(rows.lengths)
        depths = np.minimum(depth_of, self._longest_row).astype(np.uint16)[lasts]
        rounds = edges_of(np.bincount(depths))[: self._longest_row + 1].tolist()
        order = depths.argsort(kind="stable")[: rounds[-1]]
        starts = starts[order]
        lasts = lasts[order]
        ids = ids[order]

        # The best score up to each letter. Before a row's first letter it is the zero at the end.
        best = np.full(size + 1, -np.inf, self._precision)
        best[size] = 0
        before = np.where(depth_of[starts] > 0, starts - 1, size)
        scores = self._scores[ids]
        sums = np.zeros(len(ids), self._precision)
        for first, after in pairwise(rounds):
            sums[first:after] = best[before[first:after]] + scores[first:after]
            np.maximum.at(best, lasts[first:after], sums[first:after])

        # Of those with the best sum the longest comes first, and so is written last.
        winners = np.flatnonzero(sums == best[lasts])[::-1]
        last.starts[lasts[winners]] = starts[winners]
        last.ids[lasts[winners]] = ids[winners]
        return last


def _followed_back(rows: Ragged, last: _Path) -> _Path:
    """The best path through each row, given the last token of the best path to each letter."""
    ends_token = np.zeros(len(rows.values), bool)
    at = rows.edges[1:] - 1
    firsts = rows.starts
    while len(at):
        ends_token[at] = True
        at = last.starts[at] - 1
        going = at >= firsts
        at = at[going]
        firsts = firsts[going]
    return _Path(last.ids[ends_token], last.starts[ends_token])
