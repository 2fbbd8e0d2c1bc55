"""What the Dial screen shows: what a number of merges saves in tokens, and what it costs in rows of the embedding."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.segment import Segment, SegmentLines
from rich.text import Text

from inspector.analysis.compare.costs import cost_of
from inspector.analysis.learn.dial import Dial
from inspector.analysis.learn.places import places_of_new
from inspector.display.cells import Look, View
from inspector.display.compare.costs import cost_text
from inspector.display.learn.columns import ColumnChart
from inspector.display.painting import painted_lines
from inspector.display.palette import Ink
from inspector.display.sections import ROOMY_ROWS, Section, Stacked, beside, fit_beside
from inspector.display.spotlight import Spotlight
from inspector.display.text import plural, say
from inspector.engine.spec import Specials

# A round number to reckon with. A tokenizer does not say how wide its model is.
_EXAMPLE_WIDTH = 4096
_MILLION = 1_000_000
_CHART_WIDTH = 76
_LEAST_CHART_ROWS = 6
_SECTIONS_DOWN = 3
_SENTENCE_ROWS = 2
# For "1,234 tokens" and a gap.
_GUTTER_CELLS = 13
_LINE_FEED = b"\n"


@dataclass(frozen=True)
class DialFigure:
    dial: Dial
    # An index into the dial's stops.
    stop: int
    text: str
    # The number of tokens at each stop, once that is known.
    counts: Sequence[int] | None
    is_cut_short: bool
    specials: Specials
    look: Look
    height: int
    # A figure in a file has no keys to press.
    names_keys: bool = True

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = options.max_width
        spotlight = self._spotlight()
        rows = self.height - _SECTIONS_DOWN - _SENTENCE_ROWS
        if self.height >= ROOMY_ROWS:
            rows -= _SECTIONS_DOWN - 1
        if self.is_cut_short:
            rows -= 1
        chart_rows = max(rows // 2, _LEAST_CHART_ROWS)
        parts = [self._headline(spotlight), self._charts(width, chart_rows)]
        parts.append(self._lines(spotlight, width, rows - chart_rows))
        yield Stacked(parts, self.height, extras=[self._lesson()])

    def _spotlight(self) -> Spotlight:
        merges = self.dial.stops[self.stop]
        merges_before = self.dial.stops[max(self.stop - 1, 0)]
        tokens = self.dial.tokens(merges, self.text, self.specials)
        tokens_before = self.dial.tokens(merges_before, self.text, self.specials)
        new = places_of_new(tokens, tokens_before)
        return Spotlight(self.dial.at(merges), self.text.encode(), tokens, dict.fromkeys(new, Ink.STRONG_1))

    def _headline(self, spotlight: Spotlight) -> Section:
        palette = self.look.palette
        merges = self.dial.stops[self.stop]
        cost = cost_of(spotlight.tokenizer, spotlight.data, spotlight.tokens.records)
        rows = self.dial.rows(merges)
        length = say(cost_text(cost), "bold")
        size = say(plural(rows, "row"), "bold")
        parameters = f"{rows * _EXAMPLE_WIDTH / _MILLION:,.1f} million parameters"
        sentences = [
            Text.assemble("The text is ", length, ". The embedding needs ", size, ", one for each id."),
            say(f"If a row is {_EXAMPLE_WIDTH:,} numbers wide, that is {parameters} to learn.", palette.muted),
        ]
        if self.is_cut_short:
            sentences.append(say(f"Only the first {len(self.text):,} characters are counted.", palette.warning))
        position = say(f"the first {merges:,} of {plural(self.dial.merge_count, 'merge')}", palette.warning)
        notes: list[str | Text] = [position]
        if self.names_keys:
            notes.append("← fewer, → more")
        return Section(self.dial.tokenizer.name, notes, Group(*sentences), palette)

    def _charts(self, width: int, height: int) -> RenderableType:
        palette = self.look.palette
        stops = self.dial.stops
        rows = [self.dial.rows(merges) for merges in stops]
        rows_chart = ColumnChart("rows", rows, {"merges": stops}, self.stop, palette, height)
        price = Section("What merges cost", ["rows of the embedding"], rows_chart, palette, _CHART_WIDTH)
        has_room_for_both = fit_beside([price, price], width)

        axes = {"merges": stops}
        notes = ["fewer tokens in this text"]
        if not has_room_for_both:
            axes["rows"] = rows
            notes.append("for more rows of the embedding")
        tokens_chart: RenderableType = say("Counting…" + "\n" * (height - 1), palette.muted)
        if self.counts:
            tokens_chart = ColumnChart("tokens", self.counts, axes, self.stop, palette, height)
        gain = Section("What merges buy", notes, tokens_chart, palette, _CHART_WIDTH)
        return beside(gain, price) if has_room_for_both else gain

    def _lines(self, spotlight: Spotlight, width: int, rows: int) -> Section:
        """The ids stand under the tokens if there is room for them."""
        with_ids = self._counted_lines(spotlight, self.look._replace(view=View.IDS), width)
        lines = list(islice(with_ids, max(rows, 0) + 1))
        has_room_for_ids = len(lines) <= rows
        if not has_room_for_ids:
            lines = list(self._counted_lines(spotlight, self.look, width))
        notes = []
        if self.stop:
            notes.append(f"marked tokens are new since {plural(self.dial.stops[self.stop - 1], 'merge')}")
        if has_room_for_ids:
            notes.append("each over its id")
        return Section("Line by line", notes, SegmentLines(lines, new_lines=True), self.look.palette)

    def _counted_lines(self, spotlight: Spotlight, look: Look, width: int) -> Iterator[list[Segment]]:
        for row in spotlight.rows(look, max(width - _GUTTER_CELLS, 1)):
            count = _count_of_line(spotlight, row.start)
            for line in painted_lines(row.cells, look):
                yield [Segment(f"{count} ".rjust(_GUTTER_CELLS), look.palette.base), *line]
                count = ""

    def _lesson(self) -> Section:
        lesson = (
            f"With no merges there are {self.dial.rows(0):,} ids: single bytes or characters, and added tokens. "
            "A merge adds an id, for which a model must learn a row of numbers. The first merges are the commonest "
            "pairs of the text that the family was trained on, so each later one tends to save less. "
            "A token such as ‹d0› is part of a character."
        )
        return Section("How to read it", [], say(lesson, self.look.palette.muted), self.look.palette)


def _count_of_line(spotlight: Spotlight, start: int) -> str:
    """Nothing unless a line starts here. A token counts for the line that it starts in, so the counts add up."""
    data = spotlight.data
    if start > 0 and data[start - 1 : start] != _LINE_FEED:
        return ""
    starts = spotlight.tokens.starts
    line_end = data.find(_LINE_FEED, start)
    end_index = len(starts) if line_end < 0 else bisect_left(starts, line_end + 1)
    count = end_index - bisect_left(starts, start)
    return f"{count:,} token " if count == 1 else f"{count:,} tokens"
