"""A real family with only its first N merges, from bare bytes up to the whole vocabulary."""

import asyncio
from functools import lru_cache, partial
from typing import ClassVar, NamedTuple

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.analysis.compare.costs import cost_of
from inspector.analysis.learn.dial import Dial
from inspector.display.compare.costs import cost_text
from inspector.display.excerpt import Excerpt
from inspector.display.learn.charts import curve_chart
from inspector.display.text import heading, plural, say
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.ui.learn.opening import opening_of
from inspector.ui.navigation import ScreenName
from inspector.ui.screen import FAR, ToolScreen
from inspector.ui.session import MAX_FAMILIES, Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_SAMPLE = "The cat sleeps in the garden.\nEl gato duerme en el jardín.\nКошка спит в саду.\n猫在花园里睡觉。"
_MAX_CHARACTERS = 2000
_LINES_SHOWN = 20
_TYPING_PAUSE_SECONDS = 0.1
_FIRST_STOP = 10
_LEAST_CHART_ROWS = 3


class _Curve(NamedTuple):
    dial: Dial
    text: str
    # The number of tokens at each stop.
    counts: list[int]


class DialScreen(ToolScreen):
    NAME = ScreenName.DIAL
    WAY_BACK_FROM_EDITOR = "back to the dial"
    AUTO_FOCUS = "Report"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "merges", key_display="←→", tooltip="More merges; ← gives fewer"),
        Binding("left", "turn(-1)", show=False, tooltip="Fewer merges"),
        Binding("f,shift+tab", "next_family", "family", tooltip="Next family"),
        Binding("tab", "app.focus_next", "edit", tooltip="Edit the text, or go back to the dial"),
        Binding("home", f"turn({-FAR})", "none", tooltip="No merges"),
        Binding("end", f"turn({FAR})", "all", tooltip="All merges"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # A text that is already here outlived an error, and Compare's must not replace it.
        self._from_compare = ""
        if session.texts.is_own(self.NAME):
            self._from_compare = opening_of(session.buffer, _MAX_CHARACTERS)
        self.editor = Editor(session, self.own_buffer(_SAMPLE), "Text")
        self.report = Report()
        self.stop = _FIRST_STOP
        self._dial_of = lru_cache(maxsize=MAX_FAMILIES)(Dial)
        self._curve: _Curve | None = None
        self._measuring = self.new_background()

    def body(self) -> ComposeResult:
        yield self.editor
        yield self.report

    def on_screen_resume(self) -> None:
        text = opening_of(self.session.buffer, _MAX_CHARACTERS)
        if not text or text == self._from_compare or self.session.shows_sample or self.editor.document.file:
            return
        self._from_compare = text
        self.editor.set_text(text)

    def redraw(self) -> None:
        dial = self._dial_of(self.session.active.tokenizer)
        text = opening_of(self.editor.buffer, _MAX_CHARACTERS)
        if not self._is_measured(dial, text):
            self._measuring.start(partial(self._measure, dial, text))

        self.stop = max(0, min(self.stop, len(dial.stops) - 1))
        tokenizer = dial.at(dial.stops[self.stop])
        title = self._title(dial, tokenizer, text)
        chart = self._chart(dial)
        lines = self._lines(tokenizer, text)
        shortfall = say(self._shortfall(text), self.palette.warning)
        self.report.update(Group(title, chart, shortfall, lines), self.palette)

    def _shortfall(self, text: str) -> str:
        """What is left out of the count, and of the lines under the chart."""
        notes = []
        size = len(text.encode())
        is_part_of_compare = text == self._from_compare and size < len(self.session.buffer)
        if is_part_of_compare or size < len(self.editor.buffer):
            notes.append(f"Only the first {_MAX_CHARACTERS:,} characters are counted.")
        if len(text.rstrip("\n").split("\n")) > _LINES_SHOWN:
            notes.append(f"The first {_LINES_SHOWN} lines are shown.")
        return " ".join(notes)

    def _is_measured(self, dial: Dial, text: str) -> bool:
        curve = self._curve
        return curve is not None and curve.dial is dial and curve.text == text

    def _title(self, dial: Dial, tokenizer: Tokenizer, text: str) -> Text:
        records = tokenizer.records(text, self.session.specials)
        cost = cost_of(tokenizer, text.encode(), records)
        merges = dial.stops[self.stop]
        all_merges = plural(dial.merge_count, "merge")
        detail = f"the first {merges:,} of {all_merges} · {cost_text(cost)}"
        return heading(tokenizer.name, self.palette, detail)

    def _chart(self, dial: Dial) -> RenderableType:
        """While the text is being typed, the last curve stays."""
        counts = [0] * len(dial.stops)
        if self._curve and self._curve.dial is dial:
            counts = self._curve.counts
        height = max(self.report.size.height // 3, _LEAST_CHART_ROWS)
        return curve_chart(dial.stops, counts, self.stop, self.palette, width=self.report.text_width, height=height)

    def _lines(self, tokenizer: Tokenizer, text: str) -> RenderableType:
        """Each line's count, and its tokens."""
        lines = Table.grid(padding=(0, 2), expand=True)
        lines.add_column(justify="right", style=self.palette.muted)
        lines.add_column(ratio=1)
        for line in text.split("\n")[:_LINES_SHOWN]:
            excerpt = Excerpt(tokenizer, line, self.session.look(), self.session.specials)
            lines.add_row(say(len(excerpt.tokens)), excerpt)
        return lines

    async def _measure(self, dial: Dial, text: str) -> None:
        await asyncio.sleep(_TYPING_PAUSE_SECONDS)
        counts = []
        for count in dial.curve(text):
            counts.append(count)
            # All the stops together can take longer than a key should wait.
            await asyncio.sleep(0)
        self._curve = _Curve(dial, text, counts)
        self.update()

    def show_error(self, error: TokviewError) -> None:
        self.report.update(say(f"{error}. Press f for the next family.", self.palette.warning), self.palette)

    def action_turn(self, stops: int) -> None:
        self.stop += stops
        self.update()
