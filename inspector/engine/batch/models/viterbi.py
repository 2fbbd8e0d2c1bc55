"""Viterbi's search of `engine/models/unigram.py`, for many rows of letters: a place of every row a round."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inspector.engine.batch.models.trie import Entries
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.numbering import NO_ENTRY


class Path(NamedTuple):
    """Tokens, and the letter at which each starts."""

    ids: Array
    starts: Array


class Search(NamedTuple):
    # For each letter, the last token of the best path that ends with it.
    last: Path
    # The letters at which another path came within the slack of the best.
    close_calls: Array


class Scoring(NamedTuple):
    # By id. NO_ENTRY is -2, and so finds the score that stands second from the end.
    scores: Array
    precision: type[np.floating]
    # Letters further into a row are not searched.
    longest_row: int


def search(rows: Ragged, found: list[Entries], scoring: Scoring, slack: float) -> Search:
    """Each row's sum starts from zero."""
    size = len(rows.values)
    singles, *longer = found
    # A single character with no entry is still a way on.
    last = Path(np.full(size, NO_ENTRY, np.int32), np.arange(size))
    last.ids[singles.starts] = singles.ids
    longest_first = [*reversed(longer), Entries(1, last.starts, last.ids)]
    starts = np.concatenate([entries.starts for entries in longest_first])
    lasts = np.concatenate([entries.starts + (entries.length - 1) for entries in longest_first])
    ids = np.concatenate([entries.ids for entries in longest_first])

    # A round takes the entries that end equally far into their rows.
    depth_of = np.arange(size) - rows.starts.repeat(rows.lengths)
    depths = np.minimum(depth_of, scoring.longest_row).astype(np.uint16)[lasts]
    rounds = edges_of(np.bincount(depths))[: scoring.longest_row + 1].tolist()
    order = depths.argsort(kind="stable")[: rounds[-1]]
    starts = starts[order]
    lasts = lasts[order]
    ids = ids[order]

    # The best score up to each letter. Before a row's first letter it is the zero at the end.
    best = np.full(size + 1, -np.inf, scoring.precision)
    best[size] = 0
    before = np.where(depth_of[starts] > 0, starts - 1, size)
    scores = scoring.scores[ids]
    sums = np.zeros(len(ids), scoring.precision)
    for first, after in pairwise(rounds):
        sums[first:after] = best[before[first:after]] + scores[first:after]
        np.maximum.at(best, lasts[first:after], sums[first:after])

    # Of those with the best sum the longest comes first, and so is written last.
    behind = best[lasts] - sums
    winners = np.flatnonzero(behind == 0)[::-1]
    last.starts[lasts[winners]] = starts[winners]
    last.ids[lasts[winners]] = ids[winners]
    return Search(last, close_calls=np.flatnonzero(np.bincount(lasts[behind <= slack]) > 1))


def followed_back(rows: Ragged, last: Path) -> Path:
    """The best path through each row."""
    ends_token = np.zeros(len(rows.values), bool)
    at = rows.edges[1:] - 1
    firsts = rows.starts
    while len(at):
        ends_token[at] = True
        at = last.starts[at] - 1
        going = at >= firsts
        at = at[going]
        firsts = firsts[going]
    return Path(last.ids[ends_token], last.starts[ends_token])
