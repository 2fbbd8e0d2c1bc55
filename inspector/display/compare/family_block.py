"""One family's tokens in one block of a live comparison, as cells.

A key changes one block, and only moves the others. So their cells are kept, with offsets that count from the block.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from inspector.analysis.compare.comparison import Comparison
from inspector.display.cells import Annotations, Cell, Look, View, shaded, token_cells

if TYPE_CHECKING:
    from inspector.analysis.compare.flags import Flagger

# Of a longer block, too little is on screen to be worth making all its cells.
_LONGEST_KEPT_BYTES = 4000
_BLOCKS_KEPT = 256
# Twice as quick as `Cell(…)`, and a key moves thousands.
_cell_of = partial(tuple.__new__, Cell)


class FamilyBlock(NamedTuple):
    block: Comparison
    family: int
    flagger: "Flagger | None"
    # The index of the first token that is over the limit, if it is in this block.
    over_limit: int | None

    def annotations(self) -> Annotations:
        annotations = shaded(self.block, self.family)._replace(over_limit=self.over_limit)
        if self.flagger is None:
            return annotations
        flags = self.flagger.flags(self.block.text, self.block.records[self.family])
        return annotations._replace(flags=[flag.start for flag in flags])

    def cells(self, look: Look, base: int, first: int) -> Iterable[Cell]:
        """`base` and `first` are as in `token_cells`. A table shows its offsets, so its cells cannot be moved."""
        if look.view is View.TABLE or len(self.block.data) > _LONGEST_KEPT_BYTES:
            return _fresh_cells(self, look, base, first)
        return (
            _cell_of((face, base + start, base + end, base + at, shade, underlined))
            for face, start, end, at, shade, underlined in _kept_cells(self, look, first)
        )


def _fresh_cells(subject: FamilyBlock, look: Look, base: int, first: int) -> Iterable[Cell]:
    block = subject.block
    tokenizer = block.tokenizers[subject.family]
    tokens = block.tokens[subject.family]
    return token_cells(tokenizer, tokens, block.data, look, subject.annotations(), base=base, first=first)


@lru_cache(maxsize=_BLOCKS_KEPT)
def _kept_cells(subject: FamilyBlock, look: Look, first: int) -> Sequence[Cell]:
    return list(_fresh_cells(subject, look, base=0, first=first))
