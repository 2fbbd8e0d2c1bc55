"""Byte-pair encoding: join the pair of neighbours with the lowest rank, again and again, until no pair has one."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

NO_MERGE = 1 << 29
WINDOW = 48

Step = tuple[int, int]


def merge(
    symbols: list[str],
    ranks: Mapping[str, int],
    joint: str = "",
    limit: int = NO_MERGE,
    steps: list[Step] | None = None,
) -> list[str]:
    """Merge `symbols` in place, and note the place and rank of each merge in `steps`.

    A pair is looked up as left + joint + right. Of two pairs with one rank the left one goes first.
    Ranks from `limit` up are left out, as if the vocabulary ended there.

    >>> merge(list("lower"), {"lo": 0, "er": 1, "low": 2})
    ['low', 'er']
    """
    rank_of = ranks.get
    pair_ranks = [rank_of(f"{left}{joint}{right}", NO_MERGE) for left, right in pairwise(symbols)]
    while pair_ranks and (best := min(pair_ranks)) < limit:
        at = pair_ranks.index(best)
        if steps is not None:
            steps.append((at, best))
        symbols[at] = merged = symbols[at] + symbols.pop(at + 1)
        del pair_ranks[at]
        # Only the two pairs that touch the new symbol have changed.
        if at:
            pair_ranks[at - 1] = rank_of(f"{symbols[at - 1]}{joint}{merged}", NO_MERGE)
        if at < len(pair_ranks):
            pair_ranks[at] = rank_of(f"{merged}{joint}{symbols[at + 1]}", NO_MERGE)
    return symbols


def merge_in_windows(symbols: Sequence[str], merge_window: Callable[[tuple[str, ...]], list[str]]) -> list[str]:
    """The result of `merge` on a long piece, in near-linear time.

    A row of tokens is the encoding of its text exactly when each two neighbours, merged alone, come back as they are.
    So each window is merged together with the last few tokens before it, and if the first of those survives, all
    before it stands.

    >>> merge_in_windows("ab" * 30, lambda window: merge(list(window), {"ba": 0}))[:3]
    ['a', 'ba', 'ba']
    """
    tokens: list[str] = []
    for start in range(0, len(symbols), WINDOW):
        overlap = 2
        while True:
            kept = max(len(tokens) - overlap, 0)
            reach = sum(map(len, tokens[kept:])) if kept else start
            redone = merge_window(tuple(symbols[start - reach : start + WINDOW]))
            if not kept or redone[0] == tokens[kept]:
                break
            overlap *= 2
        tokens[kept:] = redone
    return tokens
