"""One family's tokens in one block of a live comparison."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from inspector.analysis.compare.comparison import Comparison
from inspector.display.cells import Annotations, Cell, Look, shaded, token_cells

if TYPE_CHECKING:
    from inspector.analysis.compare.flags import Flagger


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

    def cells(self, look: Look, base: int, first: int) -> Iterator[Cell]:
        """`base` and `first` are as in `token_cells`."""
        tokenizer = self.block.tokenizers[self.family]
        tokens = self.block.tokens[self.family]
        return token_cells(tokenizer, tokens, self.block.data, look, self.annotations(), base=base, first=first)
