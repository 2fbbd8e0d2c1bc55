"""The keys of the current screen, and what the marks mean."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from inspector.display.faces import Mark
from inspector.display.palette import Ink, Palette
from inspector.display.text import grid, heading, say
from inspector.ui.dialogs.basic import Dialog
from inspector.ui.widgets.bars import key_names
from inspector.ui.widgets.report import Report

_KEY_CELLS = 15


class Help(Dialog[None]):
    HINT = "↑↓ scroll · esc close"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("f1,alt+h", "close", show=False)]

    def __init__(self, sections: dict[str, list[Binding]], palette: Palette) -> None:
        super().__init__("Help · ^ is Ctrl")
        self._sections = sections
        self._palette = palette
        self._report = Report()

    def contents(self) -> ComposeResult:
        yield self._report

    def on_lines_resized(self) -> None:
        parts: list[RenderableType] = []
        for title, bindings in self._sections.items():
            parts += self._section(title, list(map(self._key_row, bindings)))
        parts += self._section("Marks", _mark_rows(self._palette))
        self._report.update(Group(*parts), self._palette)

    def _section(self, title: str, rows: list[tuple[Text, str]]) -> list[RenderableType]:
        return [heading(title, self._palette), grid(rows, self._palette), Text()]

    def _key_row(self, binding: Binding) -> tuple[Text, str]:
        key = key_names(binding).ljust(_KEY_CELLS)
        return say(key, self._palette.warning), binding.tooltip


def _mark_rows(palette: Palette) -> list[tuple[Text, str]]:
    style = palette.style
    return [
        (Text("· ↵ → ␍", style(0, faint=True)), "space, line feed, tab and other controls"),
        (Text("‹e7 8c›", style(1, faint=True)), "part of a character, in hex"),
        (Text("the", style(Ink.QUIET_1)), "a quiet shade: all the families cut here alike"),
        (Text("47", style(Ink.STRONG_1)), "a strong shade, or an underline: they differ"),
        (Text(f"{Mark.SPECIAL}<s>", style(Ink.SPECIAL)), "an added or special token"),
        (Text(f"{Mark.NORMALISED}hello", style(3, rewritten=True)), "the normaliser changed this text"),
        (Text(f"{Mark.UNKNOWN}[UNK]", style(Ink.UNKNOWN)), "the unknown token"),
        (Text(f"{Mark.DROPPED}␄", style(Ink.DROPPED)), "dropped: no token stands for these bytes"),
        (Text(f"{Mark.FLAG}", style(Ink.FLAG)), "a dead slot, a lookup-only or an under-trained token"),
        (Text(f" {Mark.LIMIT} ", style(Ink.LIMIT)), "the tokens from here on are over the limit"),
    ]
