"""The keys of the current screen, and what the marks mean."""

from typing import ClassVar

from rich.console import Group
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.display.cells import MARKS
from inspector.display.palette import Ink, Palette
from inspector.display.text import grid, heading, say
from inspector.ui.dialogs.basic import Dialog
from inspector.ui.widgets.bars import key_name
from inspector.ui.widgets.report import Report


class Help(Dialog):
    HINT = "↑↓ scroll · esc close"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f1", "close", show=False)]

    def __init__(self, sections: dict[str, list[Binding]], palette: Palette) -> None:
        super().__init__("Help · ^ is Ctrl")
        self._sections, self._palette, self._report = sections, palette, Report()

    def contents(self) -> ComposeResult:
        yield self._report

    def on_lines_resized(self) -> None:
        palette, style = self._palette, self._palette.style
        marks = [
            (Text("· ↵ → ␍", style(0, True)), "space, line feed, tab and other controls"),
            (Text("‹e7 8c›", style(1, True)), "part of a character, in hex"),
            (Text("47", style(2, disputed=True)), "underlined: the families disagree here"),
            (Text(MARKS["special"] + "<s>", style(Ink.SPECIAL)), "an added or special token"),
            (Text(MARKS["normalised"] + "hello", style(3, rewritten=True)), "the normaliser changed this text"),
            (Text(MARKS["unknown"] + "[UNK]", style(Ink.UNKNOWN)), "the unknown token"),
            (Text(MARKS["dropped"] + "␄", style(Ink.DROPPED)), "dropped: no token stands for these bytes"),
            (Text(MARKS["flag"], style(Ink.FLAG)), "this spells a dead slot, or needs whole-piece lookup"),
        ]
        tables = {
            title: [(say(key_name(b).ljust(9), palette.warning), b.tooltip) for b in keys]
            for title, keys in self._sections.items()
        }
        parts = (
            part
            for title, rows in (tables | {"Marks": marks}).items()
            for part in (heading(title, palette), grid(rows, palette), Text())
        )
        self._report.update(Group(*parts), palette)
