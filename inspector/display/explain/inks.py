"""Colours for symbols. A symbol keeps its own for as long as it lasts, and never shares it with a neighbour."""

from collections.abc import Iterable, Sequence

from inspector.display.palette import TOKEN_COLOURS, ink_beside
from inspector.engine.traces import MergeTrace


class MergeInks:
    """A new symbol avoids its two neighbours' colours, and any later neighbour avoids its own in turn.

    If it can, it takes the colour of its longer half, so that it is seen to grow.
    """

    def __init__(self, work: MergeTrace) -> None:
        self._merges = work.merges
        self.of_leaves = [at % TOKEN_COLOURS for at in range(len(work.symbols))]
        self.of_merges: list[int] = []
        inks = self.of_leaves.copy()
        for made in work.merges:
            halves = inks[made.at : made.at + 2]
            if len(made.right) > len(made.left):
                halves.reverse()
            neighbours = inks[max(made.at - 1, 0) : made.at] + inks[made.at + 2 : made.at + 3]
            ink = next(ink for ink in [*halves, *range(TOKEN_COLOURS)] if ink not in neighbours)
            inks[made.at : made.at + 2] = [ink]
            self.of_merges.append(ink)

    def after(self, moves: int) -> list[int]:
        inks = self.of_leaves.copy()
        for made, ink in zip(self._merges[:moves], self.of_merges):
            inks[made.at : made.at + 2] = [ink]
        return inks


def inks_by_start(starts: Iterable[int]) -> Sequence[int]:
    """For a path. A token's colour follows from the path up to it, so it stays as the path grows.

    >>> inks_by_start([0, 1, 6, 8])
    [0, 1, 2, 3]
    """
    inks: list[int] = []
    for start in starts:
        ink = start % TOKEN_COLOURS
        if inks and ink == inks[-1]:
            ink = ink_beside(ink)
        inks.append(ink)
    return inks
