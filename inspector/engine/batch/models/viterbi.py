"""Viterbi's search of `engine/models/unigram.py`, for many pieces laid end to end, a stretch of letters at a time."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from inspector.engine.batch.models import sums
from inspector.engine.batch.models.trie import ROOT, Entries, Trie
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.models.unigram import REBASE_BEYOND
from inspector.engine.numbering import NO_ENTRY
from inspector.engine.spec import Unigram

_LETTERS_AT_ONCE = 1 << 16
# A stretch has a score for each letter and each length, so with very long entries it is cut short.
_SCORES_AT_ONCE = 1 << 21
# A stretch ends where the sums are rebased. The next time is likely to be about as far off, so little more is taken.
_SPARE_SHARE = 1.125
_SPARE_LETTERS = 1 << 8


class Path(NamedTuple):
    """Tokens, the letter at which each starts, and that at which the last one ends."""

    ids: Array
    starts: Array
    end: int


class Viterbi:
    def __init__(self, model: Unigram, trie: Trie) -> None:
        self._trie = trie
        # NO_ENTRY is -2, so as an index it finds the unknown score.
        self._scores: Array = np.fromiter(chain(model.scores, [model.unknown_score, 0.0]), np.float64)
        # By id. They are noted as entries are found, which is quicker than measuring them all.
        self._lengths = np.ones(len(self._scores), np.int32)
        self._precision: type[np.floating] = np.float64
        self._limit = np.inf
        if model.single_precision:
            self._precision = np.float32
            self._limit = REBASE_BEYOND
            narrowed = self._scores.astype(np.float32)
            if np.array_equal(narrowed, self._scores):
                self._scores = narrowed

    def best_path(self, letters: Ragged) -> Iterator[Path]:
        """In parts, so that only a number for each letter is held whole."""
        # A file's scores may overflow, or be no numbers at all.
        with np.errstate(all="ignore"):
            last = self._last_tokens(letters)
        all_ids = last[self._followed_back(last)]
        del last
        start = 0
        for first in range(0, len(all_ids), _LETTERS_AT_ONCE):
            ids = all_ids[first : first + _LETTERS_AT_ONCE]
            edges = start + edges_of(self._lengths.take(ids))
            start = int(edges[-1])
            yield Path(ids, edges[:-1], start)

    def _last_tokens(self, letters: Ragged) -> Array:
        """For each place, the last token of the best path to it."""
        last = np.full(len(letters.values) + 1, NO_ENTRY, np.int32)
        # The best sums so far at `start` and the places after it, from entries that begin before it.
        pending = np.zeros(1, self._precision)
        start = 0
        rebased_at = 0
        wanted = _LETTERS_AT_ONCE
        while start < len(letters.values):
            rest = letters.after(start)
            if start in letters.edges:
                pending[0] = 0
            if abs(pending[0]) > self._limit:
                pending -= pending[0]
                wanted = int((start - rebased_at) * _SPARE_SHARE) + _SPARE_LETTERS
                rebased_at = start
            size = min(wanted, _LETTERS_AT_ONCE, len(rest.values))
            found = self._entries_in(rest, size)
            longest = max(found[-1].length, len(pending))
            size = min(size, _SCORES_AT_ONCE // longest + 1)
            pending = _padded(pending, longest)
            best = self._best_sums(rest, found, size, pending)
            pending = self._note_winners(found, best, pending, last[start:])
            start += len(best)
            wanted = max(wanted, start - rebased_at)
        return last

    def _entries_in(self, letters: Ragged, size: int) -> list[Entries]:
        """Those that start at the first so many letters, shortest first."""
        places = np.arange(size)
        singles, *longer = self._trie.entries(letters, places, np.full(size, ROOT))
        # A single character with no entry is still a way on.
        single_ids = np.full(size, NO_ENTRY, np.int32)
        single_ids[singles.starts] = singles.ids
        return [Entries(1, places, single_ids), *(entries for entries in longer if len(entries.ids))]

    def _best_sums(self, letters: Ragged, found: list[Entries], size: int, pending: Array) -> Array:
        """At the first so many letters, or only up to where the sums have to be rebased."""
        window_count = -(-size // sums.WINDOW)
        scores = np.full((sums.WINDOW, len(pending), window_count), -np.inf, self._scores.dtype)
        # Where each letter's score for a length of one is, in the flat array.
        cells = np.add.outer(np.arange(window_count), np.arange(sums.WINDOW) * scores[0].size).ravel()
        for entries in found:
            length, starts, ids = entries.starting_before(size)
            scores.ravel()[(length - 1) * window_count :][cells[starts]] = self._scores.take(ids)
        starts_piece = np.zeros(len(cells), bool)
        starts_piece[letters.edges[1 : letters.edges.searchsorted(size)]] = True
        # What fills out the last window gets sums of zero, which are within any limit.
        starts_piece[size:] = True
        return sums.best_sums(scores, starts_piece, pending, self._limit)[:size]

    def _note_winners(self, found: list[Entries], best: Array, pending: Array, last: Array) -> Array:
        """Writes in `last` the entries that go on from these sums and win. Gives the sums that are then pending."""
        reached = _padded(pending, len(best) + len(pending))
        # A tie goes to the entry that comes first, which is the longest.
        for entries in reversed(found):
            length, starts, ids = entries.starting_before(len(best))
            offers = (best.take(starts) + self._scores.take(ids)).astype(self._precision, copy=False)
            (wins,) = (offers > reached[length:].take(starts)).nonzero()
            winners = starts.take(wins)
            winning_ids = ids.take(wins)
            reached[length:][winners] = offers.take(wins)
            last[length:][winners] = winning_ids
            self._lengths[winning_ids] = length
        ahead = reached[len(best) :]
        furthest = np.flatnonzero(ahead > -np.inf).max(initial=0)
        return ahead[: furthest + 1]

    def _followed_back(self, last: Array) -> Array:
        """Whether a token of the best path ends at each place."""
        ends_token = np.zeros(len(last), bool)
        end = len(last) - 1
        while end > 0:
            first = max(end - _LETTERS_AT_ONCE, 0)
            lengths = self._lengths.take(last[first : end + 1]).tolist()
            marks = bytearray(len(lengths))
            at = end - first
            while at > 0:
                marks[at] = True
                at -= lengths[at]
            ends_token[first : end + 1] |= np.frombuffer(marks, bool)
            end = first + at
        return ends_token


def _padded(pending: Array, size: int) -> Array:
    """No entry has reached the places that are added."""
    padded = np.full(size, -np.inf, pending.dtype)
    padded[: len(pending)] = pending
    return padded
