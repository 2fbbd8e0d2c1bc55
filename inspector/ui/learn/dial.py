"""A real family with only its first N merges, from bare bytes up to the whole vocabulary."""

import asyncio
from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache, partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.analysis.learn.dial import Dial
from inspector.display.learn.dial import DialFigure
from inspector.display.text import say
from inspector.engine.spec import Specials
from inspector.errors import TokviewError
from inspector.ui.dialogs.prompts import ask_to_export
from inspector.ui.learn.opening import opening_of
from inspector.ui.navigation import ScreenName
from inspector.ui.screen import FAR, ToolScreen
from inspector.ui.session import MAX_FAMILIES, Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_SAMPLE = "The cat sleeps in the garden.\nEl gato duerme en el jardín.\nКошка спит в саду.\n猫在花园里睡觉。"
_MAX_CHARACTERS = 2000
_TYPING_PAUSE_SECONDS = 0.1
_FIRST_MERGES = 1000
_EXPORTED_ROWS = 36


class _CurveInputs(NamedTuple):
    """What a curve depends on."""

    dial: Dial
    text: str
    specials: Specials


class DialScreen(ToolScreen):
    NAME = ScreenName.DIAL
    WAY_BACK_FROM_EDITOR = "back to the dial"
    AUTO_FOCUS = "Report"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "merges", key_display="←→", tooltip="More merges; ← gives fewer"),
        Binding("left", "turn(-1)", show=False, tooltip="Fewer merges"),
        Binding("f,shift+tab", "next_family", "family", tooltip="Next family"),
        Binding("tab", "app.focus_next", "edit", tooltip="Edit the text, or go back to the dial"),
        Binding("ctrl+d", "export", "export", priority=True, tooltip="Export the figure as SVG or HTML"),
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
        self.editor.note = "Tab edits it"
        self.report = Report()
        # Each family shows its first stop that has at least this many.
        self._merges_wanted = _FIRST_MERGES
        self._dial_of = lru_cache(maxsize=MAX_FAMILIES)(Dial)
        self._measured: _CurveInputs | None = None
        # The number of tokens at each stop.
        self._counts: list[int] = []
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
        self.editor.place_cursor(0)

    def _to_measure(self) -> _CurveInputs:
        dial = self._dial_of(self.session.active.tokenizer)
        return _CurveInputs(dial, opening_of(self.editor.buffer, _MAX_CHARACTERS), self.session.specials)

    def _stop_of(self, dial: Dial) -> int:
        return min(bisect_left(dial.stops, self._merges_wanted), len(dial.stops) - 1)

    def redraw(self) -> None:
        wanted = self._to_measure()
        if wanted != self._measured:
            self._measuring.start(partial(self._measure_after_pause, wanted))
        self.report.update(self._figure(wanted, self.report.size.height), self.palette)

    def _figure(self, wanted: _CurveInputs, height: int) -> DialFigure:
        """While the text is being typed, the last curve stays."""
        dial, text, specials = wanted
        counts = None
        if self._measured and self._measured.dial is dial:
            counts = self._counts
        is_cut_short = self._is_cut_short(text)
        return DialFigure(dial, self._stop_of(dial), text, counts, is_cut_short, specials, self.session.look(), height)

    def _is_cut_short(self, text: str) -> bool:
        size = len(text.encode())
        is_part_of_compare = len(text) == _MAX_CHARACTERS and text == self._from_compare
        return size < len(self.editor.buffer) or (is_part_of_compare and size < len(self.session.buffer))

    async def _measure_after_pause(self, wanted: _CurveInputs) -> None:
        await asyncio.sleep(_TYPING_PAUSE_SECONDS)
        counts = []
        for count in wanted.dial.curve(wanted.text, wanted.specials):
            counts.append(count)
            # All the stops together can take longer than a key should wait.
            await asyncio.sleep(0)
        self._counts = counts
        self._measured = wanted
        self.update()

    def show_error(self, error: TokviewError) -> None:
        self.report.update(say(f"{error}. Press f for the next family.", self.palette.warning), self.palette)

    def action_turn(self, stops: int) -> None:
        dial = self._dial_of(self.session.active.tokenizer)
        stop = max(self._stop_of(dial) + stops, 0)
        self._merges_wanted = dial.stops[stop] if stop < len(dial.stops) - 1 else FAR
        self.update()

    def action_export(self) -> None:
        wanted = self._to_measure()
        if wanted != self._measured:
            self._counts = list(wanted.dial.curve(wanted.text, wanted.specials))
            self._measured = wanted
        figure = replace(self._figure(wanted, _EXPORTED_ROWS), names_keys=False)
        ask_to_export(self.app, "dial.svg", figure, self.palette)
