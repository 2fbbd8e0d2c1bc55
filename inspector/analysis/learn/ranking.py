"""Keeps the pairs of a corpus in order: the commonest first, and of equals the one that occurs first.

All occurrences of a pair come about at once, when the newer of its two tokens is made. After that it can only lose
some, so it can only fall in the order. Nothing need be kept up to date, then. A pair is counted again when it comes to
the top, and if it has lost nothing it truly is the best, since no other can be better than it is listed.
"""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from inspector.analysis.learn.corpus import Corpus, Numbers, Sites


class Candidate(NamedTuple):
    """A pair, as it was when it was last counted."""

    left: int
    right: int
    occurrences: int
    places: Numbers


class _Listed(NamedTuple):
    # The count is negated, since a heap gives its least first.
    negated_count: int
    first_place: int
    # No two have the same, so comparing never goes further.
    serial: int
    candidate: Candidate
    # The pairs that came about with this one, and are worse. Most are rare, and never get as far as the heap.
    behind: Iterator[Candidate] | None


class Ranking:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._heap: list[_Listed] = []
        self._serials = count()
        self.add(corpus.pairs_of_bytes())

    def add(self, sites: Sites) -> None:
        """Pairs that have just come about."""
        if len(sites.places):
            self._list_next(_NewPairs(self._corpus, sites).best_first())

    def take_best(self) -> Candidate | None:
        while self._heap:
            listed = heapq.heappop(self._heap)
            if listed.behind:
                self._list_next(listed.behind)
            pair = listed.candidate
            places = self._corpus.still_holding(pair.left, pair.right, pair.places)
            if len(places) == len(pair.places):
                return pair
            if len(places):
                self._list(Candidate(pair.left, pair.right, self._corpus.count(places), places))
        return None

    def leaders(self, wanted: int) -> list[Candidate]:
        """The best few, which stay in the ranking."""
        found: list[Candidate] = []
        while len(found) < wanted and (best := self.take_best()):
            found.append(best)
        for candidate in found:
            self._list(candidate)
        return found

    def _list_next(self, candidates: Iterator[Candidate]) -> None:
        if candidate := next(candidates, None):
            self._list(candidate, candidates)

    def _list(self, candidate: Candidate, behind: Iterator[Candidate] | None = None) -> None:
        first_place = int(candidate.places[0])
        listed = _Listed(-candidate.occurrences, first_place, next(self._serials), candidate, behind)
        heapq.heappush(self._heap, listed)


class _NewPairs:
    """Pairs that came about together. There can be millions, so they wait in arrays and not as objects."""

    def __init__(self, corpus: Corpus, sites: Sites) -> None:
        # Sorting brings each pair's places together, still in order.
        order = np.lexsort([_narrowed(sites.rights), _narrowed(sites.lefts)]).astype(np.int32)
        self._places = sites.places[order]
        lefts = sites.lefts[order]
        rights = sites.rights[order]
        changes = np.flatnonzero((lefts[1:] != lefts[:-1]) | (rights[1:] != rights[:-1])) + 1
        self._edges = np.concatenate([[0], changes, [len(order)]], dtype=np.int32)

        # From here on there is one item for each different pair.
        starts = self._edges[:-1]
        self._lefts = lefts[starts]
        self._rights = rights[starts]
        self._counts = np.add.reduceat(corpus.weights[self._places], starts, dtype=np.int64)
        self._ranked = np.lexsort([self._places[starts], -self._counts]).astype(np.int32)

    def best_first(self) -> Iterator[Candidate]:
        for at in self._ranked:
            places = self._places[self._edges[at] : self._edges[at + 1]]
            yield Candidate(int(self._lefts[at]), int(self._rights[at]), int(self._counts[at]), places)


def _narrowed(tokens: Numbers) -> Numbers:
    """NumPy sorts numbers of up to 16 bits in linear time."""
    return tokens.astype(np.min_scalar_type(tokens.max()), copy=False)
