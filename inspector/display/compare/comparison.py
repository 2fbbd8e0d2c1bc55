"""A comparison for the terminal and for slides. Its lines are made as they are read, so a text may be of any length."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment

from inspector.analysis.compare.disputes import Disputes
from inspector.analysis.compare.encoded import EncodedFamily, EncodedText
from inspector.analysis.compare.kinds import Kind
from inspector.display.cells import Annotations, Cell, Look, View, table_header, token_cells
from inspector.display.compare.costs import summary
from inspector.display.compare.labels import Labels, Standing
from inspector.display.compare.uncoloured import uncoloured_lines
from inspector.display.painting import painted_lines
from inspector.display.palette import DISPUTED_INKS
from inspector.display.ranks import priority_name
from inspector.display.rows import Row, bands, in_columns, wrapped
from inspector.display.shades import inks_in_order
from inspector.display.text import chips, heading, plural, say, table

_DISAGREEMENTS_LISTED = 20
_TOKENS_IN_A_CELL = 12


class ComparisonReport:
    """Each family's tokens, or else the aligned view; then the disagreements."""

    def __init__(self, text: EncodedText, look: Look, *, aligned: bool = False) -> None:
        self._text = text
        self._look = look
        self._aligned = aligned
        self._names = [tokenizer.name for tokenizer in text.tokenizers]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        text = self._text
        is_coloured = console.color_system is not None
        for family in text.families:
            detail = summary(family.cost, len(text.data), text.costs)
            if self._look.view is View.RANKS:
                detail += f" · {priority_name(family.tokenizer)}"
            yield heading(family.tokenizer.name, self._look.palette, detail)
            if not self._aligned:
                yield from self._tokens_of(family, options.max_width, is_coloured=is_coloured)
        if self._aligned:
            yield from self._bands(options.max_width, is_coloured=is_coloured)
        if len(self._names) > 1:
            yield from self._disagreements()

    @cached_property
    def _disputes(self) -> Disputes:
        return Disputes(self._text)

    def _cells(self, family: EncodedFamily, *, is_coloured: bool) -> Iterator[Cell]:
        data = self._text.data
        annotations = Annotations()
        # A family that is alone has nothing to differ from, so its tokens keep their colours.
        if is_coloured and len(self._names) > 1:
            inks = inks_in_order(data, self._disputes.stretches(), family.token_starts())
            # Each page takes up where the last left off.
            annotations = Annotations(lambda _first_index: inks)
        for page in family.pages():
            tokens = family.tokens_in(page)
            covered = data[page.start : page.end]
            yield from token_cells(family.tokenizer, tokens, covered, self._look, annotations, base=page.start)

    def _painted(self, rows: Iterable[Row]) -> Iterator[Segment]:
        for row in rows:
            for line in painted_lines(row.cells, self._look):
                yield from line
                yield Segment.line()

    def _tokens_of(self, family: EncodedFamily, width: int, *, is_coloured: bool) -> Iterator[Segment]:
        look = self._look
        is_table = look.view is View.TABLE
        if is_table:
            yield Segment(table_header(family.tokenizer), look.palette.on_base(look.palette.muted))
            yield Segment.line()
        if is_coloured or is_table:
            cells = self._cells(family, is_coloured=is_coloured)
            yield from self._painted(wrapped(cells, width, wraps=not is_table))
        else:
            yield from map(Segment, uncoloured_lines(family, self._text.data, look, width))
        yield Segment.line()

    def _bands(self, width: int, *, is_coloured: bool) -> Iterator[Segment]:
        families = self._text.families
        standings = []
        for family in families:
            standings.append(Standing(family.tokenizer.name, family.cost, priority=priority_name(family.tokenizer)))
        labels = Labels(standings, self._look)
        cells = [self._cells(family, is_coloured=is_coloured) for family in families]
        yield Segment.line()
        for row in bands(in_columns(cells, self._column_ends()), len(families), labels.room_in(width), self._look):
            for line in labels.beside(row):
                yield from line
                yield Segment.line()

    def _column_ends(self) -> Iterator[int]:
        """The last column also has the tokens without width that stand at the very end, such as EOS."""
        size = len(self._text.data)
        yield from (end for end, _ in self._disputes.stretches() if end < size)
        yield size + 1

    def _disagreements(self) -> RenderResult:
        palette = self._look.palette
        count = self._disputes.count()
        yield heading(plural(count, "disagreement"), palette)
        if count:
            spans = self._disputes.first(_DISAGREEMENTS_LISTED)
            rows = [self._disagreement_row(*span, kind) for span, kind in zip(spans, self._disputes.kinds(spans))]
            yield table(["bytes", "kind", *self._names], rows, palette)
        left_out = count - _DISAGREEMENTS_LISTED
        if left_out > 0:
            yield say(f"…and {left_out:,} more; --format json lists them all.", palette.muted)

    def _disagreement_row(self, start: int, end: int, kind: Kind) -> list[object]:
        row: list[object] = [f"{start}–{end}", kind]
        for family in self._text.families:
            row.append(chips(_bytes_within(family, start, end), self._look.palette, inks=DISPUTED_INKS))
        return row


def _bytes_within(family: EncodedFamily, start: int, end: int) -> list[bytes]:
    inside = family.first_tokens(start, end, _TOKENS_IN_A_CELL + 1)
    shown = []
    for token in inside[:_TOKENS_IN_A_CELL]:
        # Of the tokens without width at the start, only a dummy prefix belongs to the text that follows.
        if token.end > start or token.bytes == b" ":
            shown.append(token.bytes)
    if len(inside) > _TOKENS_IN_A_CELL:
        shown.append("…".encode())
    return shown
