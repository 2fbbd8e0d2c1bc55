"""Byte-pair encoding: join the pair of neighbours with the lowest rank, again and again, until no pair has one."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

# Higher than any real rank.
NO_MERGE = 1 << 29
# How many new symbols a window takes in.
WINDOW = 48
_FIRST_OVERLAP = 2


class Merge(NamedTuple):
    """Two neighbours joined. `at` is the place of the left one."""

    at: int
    left: str
    right: str
    rank: int


class Ranks(Protocol):
    """A dict will do."""

    def get(self, pair: str, default: int, /) -> int: ...


def merge(
    symbols: list[str],
    ranks: Ranks,
    joint: str = "",
    limit: int = NO_MERGE,
    log: list[Merge] | None = None,
) -> list[str]:
    """Merge `symbols` in place, and note each merge in `log`.

    A pair is looked up as left + joint + right. Of two pairs with one rank the left one goes first.
    Ranks from `limit` up are left out, as if the vocabulary ended there.

    >>> merge(list("lower"), {"lo": 0, "er": 1, "low": 2})
    ['low', 'er']
    """
    # Most of all encoding time is spent here, so the method is looked up once.
    rank_of = ranks.get
    pair_ranks = [rank_of(f"{left}{joint}{right}", NO_MERGE) for left, right in pairwise(symbols)]
    while pair_ranks:
        best = min(pair_ranks)
        if best >= limit:
            break
        at = pair_ranks.index(best)
        if log is not None:
            log.append(Merge(at, symbols[at], symbols[at + 1], best))
        merged = symbols[at] + symbols.pop(at + 1)
        symbols[at] = merged
        del pair_ranks[at]
        # Only the two pairs that touch the new symbol have changed.
        if at:
            before = symbols[at - 1]
            pair_ranks[at - 1] = rank_of(f"{before}{joint}{merged}", NO_MERGE)
        if at < len(pair_ranks):
            after = symbols[at + 1]
            pair_ranks[at] = rank_of(f"{merged}{joint}{after}", NO_MERGE)
    return symbols


def merge_in_windows(symbols: Sequence[str], merge_window: Callable[[tuple[str, ...]], list[str]]) -> list[str]:
    """The result of `merge` on a long piece, in near-linear time.

    It rests on the neighbour rule: a row of tokens is what merging gives for its text exactly when each two
    neighbours, merged alone, come back as they are. For until some merge crosses the edge between two tokens, each
    token is built just as it would be alone. Which of two neighbours merges next depends only on the ranks of their
    own pairs; merges elsewhere may come in between, but change none of those. So the first merge to cross an edge
    would also cross it with only those two tokens there, and the other way round.

    Say the text so far gave A B C D. Merge the symbols of C D again, with the next window after them. If that gives
    C X Y, then A B C X Y is right: A B and B C were neighbours in one result of merging, C X and X Y in another.
    If C does not come back, reach further back and try again.

    >>> merge_in_windows("ab" * 30, lambda window: merge(list(window), {"ba": 0}))[:3]
    ['a', 'ba', 'ba']
    """
    tokens: list[str] = []
    for start in range(0, len(symbols), WINDOW):
        overlap = _FIRST_OVERLAP
        while True:
            kept = max(len(tokens) - overlap, 0)
            redo_from = 0
            if kept:
                # Each symbol is one character, save the first and last of a piece, which can carry a word's marks.
                redo_from = start - sum(map(len, tokens[kept:]))
            redone = merge_window(tuple(symbols[redo_from : start + WINDOW]))
            if not kept or redone[0] == tokens[kept]:
                break
            overlap *= 2
        tokens[kept:] = redone
    return tokens
