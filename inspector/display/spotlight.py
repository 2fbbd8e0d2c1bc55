"""A short text's tokens in Compare's quiet shades, with the few that a step is about in strong ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from rich.segment import Segment

from inspector.display.cells import Annotations, Look, token_cells
from inspector.display.painting import painted_lines
from inspector.display.palette import QUIET_INKS
from inspector.display.rows import Row, wrapped
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens


@dataclass(frozen=True)
class Spotlight:
    tokenizer: Tokenizer
    data: bytes
    tokens: Tokens
    # The inks of the tokens that stand out, by their indexes.
    strong: Mapping[int, int]

    def rows(self, look: Look, width: int, first: int = 0) -> Iterator[Row]:
        """From the offset `first` on."""
        cells = token_cells(self.tokenizer, self.tokens, self.data, look, Annotations(self._inks_from), first=first)
        return wrapped(cells, width)

    def lines(self, look: Look, width: int, first: int = 0) -> Iterator[list[Segment]]:
        for row in self.rows(look, width, first):
            yield from painted_lines(row.cells, look)

    def stands_out_within(self, look: Look, width: int, row_count: int) -> bool:
        """Whether a strong token is in the first rows."""
        end = max((row.end for row in islice(self.rows(look, width), row_count)), default=0)
        return any(self.tokens.starts[index] < end for index in self.strong)

    def _inks_from(self, first: int) -> Iterator[int]:
        """A quiet shade goes by where a token starts, so that one merge does not swap the shades of all after it."""
        for index in range(first, len(self.tokens)):
            quiet = QUIET_INKS[self.tokens.starts[index] % 2]
            yield self.strong.get(index, quiet)
