"""A comparison for the terminal and for slides."""

from collections.abc import Iterable, Iterator

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment

from inspector.analysis.compare.comparison import Comparison, tokens_within
from inspector.display.cells import Look, View, shaded, table_header, token_cells
from inspector.display.compare.costs import summary
from inspector.display.compare.labels import Labels, Standing
from inspector.display.painting import painted_lines
from inspector.display.palette import DISPUTED_INKS
from inspector.display.ranks import priority_name
from inspector.display.rows import Row, bands, columns, wrapped
from inspector.display.text import chips, heading, plural, say, table
from inspector.engine.tokens import Tokens

_DISAGREEMENTS_LISTED = 20
_TOKENS_IN_A_CELL = 12


class ComparisonReport:
    """Each family's tokens, or else the aligned view; then the disagreements."""

    def __init__(self, comparison: Comparison, look: Look, *, aligned: bool = False) -> None:
        self._comparison = comparison
        self._look = look
        self._aligned = aligned
        self._names = [tokenizer.name for tokenizer in comparison.tokenizers]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        comparison = self._comparison
        for family, name in enumerate(self._names):
            detail = summary(comparison.costs[family], len(comparison.data), comparison.costs)
            if self._look.view is View.RANKS:
                detail += f" · {priority_name(comparison.tokenizers[family])}"
            yield heading(name, self._look.palette, detail)
            if not self._aligned:
                yield from self._tokens_of(family, options.max_width)
        if self._aligned:
            yield from self._bands(options.max_width)
        if len(self._names) > 1:
            yield from self._disagreements()

    def _painted(self, rows: Iterable[Row]) -> Iterator[Segment]:
        for row in rows:
            for line in painted_lines(row.cells, self._look):
                yield from line
                yield Segment.line()

    def _tokens_of(self, family: int, width: int) -> Iterator[Segment]:
        comparison = self._comparison
        look = self._look
        tokenizer = comparison.tokenizers[family]
        tokens = comparison.tokens[family]
        if look.view is View.TABLE:
            yield Segment(table_header(tokenizer), look.palette.on_base(look.palette.muted))
            yield Segment.line()
        cells = token_cells(tokenizer, tokens, comparison.data, look, shaded(comparison, family))
        yield from self._painted(wrapped(cells, width, wraps=look.view is not View.TABLE))
        yield Segment.line()

    def _bands(self, width: int) -> Iterator[Segment]:
        comparison = self._comparison
        look = self._look
        standings = []
        for tokenizer, cost in zip(comparison.tokenizers, comparison.costs):
            standings.append(Standing(tokenizer.name, cost, priority=priority_name(tokenizer)))
        labels = Labels(standings, look)
        annotations = [shaded(comparison, family) for family in range(len(standings))]
        stretches = columns(comparison, look, 0, 0, annotations)
        yield Segment.line()
        for row in bands(stretches, len(standings), labels.room_in(width), look):
            for line in labels.beside(row):
                yield from line
                yield Segment.line()

    def _disagreements(self) -> RenderResult:
        palette = self._look.palette
        spans = self._comparison.disagreements
        yield heading(plural(len(spans), "disagreement"), palette)
        if spans:
            rows = [self._disagreement_row(start, end) for start, end in spans[:_DISAGREEMENTS_LISTED]]
            yield table(["bytes", "kind", *self._names], rows, palette)
        left_out = len(spans) - _DISAGREEMENTS_LISTED
        if left_out > 0:
            yield say(f"…and {left_out:,} more; --format json lists them all.", palette.muted)

    def _disagreement_row(self, start: int, end: int) -> list[object]:
        row: list[object] = [f"{start}–{end}", self._comparison.kind(start, end)]
        for tokens in self._comparison.tokens:
            row.append(chips(_bytes_within(tokens, start, end), self._look.palette, inks=DISPUTED_INKS))
        return row


def _bytes_within(tokens: Tokens, start: int, end: int) -> list[bytes]:
    inside = tokens_within(tokens, start, end)
    shown = []
    for at in inside[:_TOKENS_IN_A_CELL]:
        token = tokens[at]
        # Of the tokens without width at the start, only a dummy prefix belongs to the text that follows.
        if token.end > start or token.bytes == b" ":
            shown.append(token.bytes)
    if len(inside) > _TOKENS_IN_A_CELL:
        shown.append("…".encode())
    return shown
