"""Where two lists of ids part."""

from collections.abc import Sequence


def first_difference(first: Sequence[int], second: Sequence[int]) -> int | None:
    """The first index at which the lists differ, or at which only one of them has ended.

    >>> first_difference([1, 2, 3], [1, 5]), first_difference([1, 2, 3], [1, 2]), first_difference([1], [1])
    (1, 2, None)
    """
    for at, (one, other) in enumerate(zip(first, second)):
        if one != other:
            return at
    if len(first) == len(second):
        return None
    return min(len(first), len(second))
