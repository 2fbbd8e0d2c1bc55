"""A real family with only its first N merges, from bare bytes up to the whole vocabulary."""

import asyncio
from functools import lru_cache
from typing import ClassVar

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.analysis.compare.costs import cost_of
from inspector.analysis.learn.dial import Dial
from inspector.display.compare.costs import cost_text
from inspector.display.excerpt import Excerpt
from inspector.display.learn import curve_chart
from inspector.display.text import heading, plural, say
from inspector.errors import TokviewError
from inspector.text.buffer import Buffer
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_SAMPLE = "The cat sleeps in the garden.\nEl gato duerme en el jardín.\nКошка спит в саду.\n猫在花园里睡觉。"
_MAX_CHARACTERS = 2000
_LINES_SHOWN = 20
_PAUSE_SECONDS = 0.1
_FIRST_STOP = 10
_FAR = 99


class DialScreen(ToolScreen):
    NAME = "dial"
    AUTO_FOCUS = "Report"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "merges", key_display="←→", tooltip="More merges; ← gives fewer"),
        Binding("left", "turn(-1)", show=False, tooltip="Fewer merges"),
        Binding("f,ctrl+f", "next_family", "family", tooltip="Next family"),
        Binding("tab", "app.focus_next", "edit", tooltip="Edit the text, or go back to the dial"),
        Binding("home", f"turn({-_FAR})", "none", tooltip="No merges"),
        Binding("end", f"turn({_FAR})", "all", tooltip="All merges"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = Editor(session, Buffer(_SAMPLE), "Text")
        self.report = Report()
        self.stop = _FIRST_STOP
        self._from_compare = ""
        self._dial_of = lru_cache(maxsize=8)(Dial)
        self._curve: tuple[Dial | None, str, list[int]] = None, "", []

    def body(self) -> ComposeResult:
        yield self.editor
        yield self.report

    def shown_bindings(self) -> list[Binding]:
        return (
            [Binding("tab", "app.focus_next", "back to the dial")]
            if self.editor.has_focus
            else super().shown_bindings()
        )

    def on_screen_resume(self) -> None:
        text = self.session.buffer.text_near(0, 4 * _MAX_CHARACTERS)[:_MAX_CHARACTERS]
        if text and text != self._from_compare and not self.session.shows_sample:
            self._from_compare = text
            self.editor.set_text(text)

    def redraw(self) -> None:
        palette, family = self.palette, self.session.active
        dial, text = (
            self._dial_of(family.tokenizer),
            self.editor.buffer.text_near(0, 4 * _MAX_CHARACTERS)[:_MAX_CHARACTERS],
        )
        self.stop = max(0, min(self.stop, len(dial.stops) - 1))
        if self._curve[:2] != (dial, text):
            self.in_background(lambda: self._measure(dial, text), "curve")
        tokenizer = dial.at(dial.stops[self.stop])
        records = tokenizer.records(text, self.session.specials)
        count = cost_text(cost_of(tokenizer, text.encode(), records))
        detail = f"the first {dial.stops[self.stop]:,} of {plural(dial.merge_count, 'merge')} · {count}"
        lines = Table.grid(padding=(0, 2), expand=True)
        lines.add_column(justify="right", style=palette.muted)
        lines.add_column(ratio=1)
        for line in text.split("\n")[:_LINES_SHOWN]:
            excerpt = Excerpt(tokenizer, line, self.session.look(), self.session.specials)
            lines.add_row(say(len(excerpt.tokens)), excerpt)
        counts = self._curve[2] if self._curve[0] is dial else [0] * len(dial.stops)
        chart = curve_chart(
            dial.stops, counts, self.stop, palette, self.report.text_width, max(self.report.size.height // 3, 3)
        )
        self.report.update(Group(heading(family.name, palette, detail), chart, Text(), lines), palette)

    async def _measure(self, dial: Dial, text: str) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        self._curve = dial, text, dial.curve(text)
        self.update()

    def show_error(self, error: TokviewError) -> None:
        self.report.update(say(f"{error}. Press f for the next family.", self.palette.warning), self.palette)

    def action_turn(self, stops: int) -> None:
        self.stop += stops
        self.update()
