"""A text editor that changes nothing it is not told to, and is as quick on 50 MB as on one line.

Textual's TextArea unifies line ends, drops form feeds, and goes through the whole document for each row it draws.
"""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from inspector.display.palette import Ink
from inspector.errors import TokviewError
from inspector.text.buffer import Buffer, Span
from inspector.ui.session import Session
from inspector.ui.widgets.flow import Flow
from inspector.ui.widgets.lines import Line, title_line
from inspector.ui.widgets.motions import MOTIONS
from inspector.ui.widgets.text_rows import (
    TextRow,
    column_at,
    offset_at,
    shown,
    text_rows,
    units,
)

_MOVES = ["left", "right", "up", "down", "home", "end", "pageup", "pagedown"]
_MOVES += ["ctrl+left", "ctrl+right", "ctrl+home", "ctrl+end"]
_DELETIONS = {
    "backspace": "back",
    "delete": "right",
    "ctrl+w": "ctrl+left",
    "ctrl+u": "line start",
    "ctrl+k": "line end",
}


class Editor(Flow[TextRow], can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"move('{key}')") for key in _MOVES),
        *(
            Binding(key.replace(key.split("+")[-1], "shift+" + key.split("+")[-1]), f"move('{key}', True)")
            for key in _MOVES
        ),
        *(Binding(key, f"delete('{to}')") for key, to in _DELETIONS.items()),
        Binding("enter", "type('\\n')"),
        Binding("ctrl+a", "select_all", tooltip="Select all"),
        Binding("ctrl+z", "history(False)", tooltip="Undo"),
        Binding("ctrl+y", "history(True)", tooltip="Redo"),
        Binding("ctrl+c", "copy", tooltip="Copy the selection"),
        Binding("ctrl+x", "copy(True)", tooltip="Cut"),
        Binding("ctrl+v", "paste", tooltip="Paste"),
    ]

    class Changed(Message):
        """The text or the cursor changed. Of several in the queue, only the last is handled."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Editor.Changed)

    def __init__(self, session: Session, buffer: Buffer, title: str, *, classes: str | None = None) -> None:
        super().__init__(buffer, classes=classes)
        self.session, self.title = session, title
        self.cursor = self.selection_anchor = 0
        self.lit: Span = (0, 0)
        # Shown after the title.
        self.note = ""
        # A sample, which the first thing typed replaces.
        self.is_placeholder = False
        # Where nothing else takes the focus, Tab can type a tab.
        self.takes_tab = False
        self._column: int | None = None
        self._typed_until = -1

    def on_mount(self) -> None:
        self.buffer.listeners.append(self.follow)

    @property
    def selection(self) -> Span:
        return min(self.cursor, self.selection_anchor), max(self.cursor, self.selection_anchor)

    def rows_from(self, offset: int) -> Iterator[TextRow]:
        # One column is kept for the cursor at the end of a row, and one for the scroll bar.
        return text_rows(self.buffer, offset, max(self.size.width - 2, 1), self.session.escaped)

    def _holds(self, offset: int) -> bool:
        return bool(self.rows) and self.top <= offset < self.rows[-1].end

    def _painted(self, row: TextRow) -> Line:
        palette, escaped = self.session.palette, self.session.escaped
        lit_style = palette.style(Ink.PLAIN, lit=True) if not palette.is_plain else palette.base + Style(underline=True)
        marks = [
            (self.lit, lit_style),
            (self.selection, palette.base + Style(bgcolor=palette.selection, reverse=palette.is_plain)),
        ]
        if self.has_focus:
            marks.append(((self.cursor, self.cursor + 1), palette.base + Style(reverse=True)))
        marks = [
            (span, style)
            for span, style in reversed(marks)
            if span[0] < row.end and span[1] > row.start and span[0] < span[1]
        ]
        if not marks:
            return [Segment(shown(row.text, escaped), palette.base)]
        line, offset = [], row.start
        for unit in (*units(row.text), *" " * row.ends_line):
            end = offset + len(unit.encode())
            line.append(
                Segment(shown(unit, escaped), next((s for (a, b), s in marks if a < end and b > offset), palette.base))
            )
            offset = end
        return list(Segment.simplify(line))

    def redraw(self) -> None:
        palette, width = self.session.palette, self.size.width
        lines = list(map(self._painted, self.rows))
        if self.rows and (self.top or self.rows[-1].end <= len(self.buffer)):
            thumb = min(self.top * self.row_count // max(len(self.buffer), 1), len(lines) - 1)
            padding = " " * (width - 1 - Segment.get_line_length(lines[thumb]))
            lines[thumb].append(Segment(padding + "▐", palette.on_base(palette.muted)))
        self.show([title_line(self.title, self.note, width, palette, is_active=self.has_focus), *lines])

    def refit(self) -> None:
        self.reveal(self.cursor)
        self.redraw()

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.redraw()

    def place_cursor(self, offset: int, *, select: bool = False) -> None:
        self.cursor, self._column, self._typed_until = self.buffer.character_start(offset), None, -1
        self.selection_anchor = self.selection_anchor if select else self.cursor
        self.post_message(self.Changed())

    def replace(self, start: int, end: int, text: str, *, joins_last: bool = False) -> None:
        try:
            self.place_cursor(self.buffer.replace(start, end, text, joins_last=joins_last))
            self.is_placeholder = False
        except TokviewError as error:
            self.notify(str(error), severity="error", markup=False)

    def set_text(self, text: str) -> None:
        self.replace(0, len(self.buffer), text)

    def action_type(self, text: str) -> None:
        start, end = (0, len(self.buffer)) if self.is_placeholder else self.selection
        # Undo takes typing back a word at a time.
        self.replace(
            start, end, text, joins_last=start == end == self._typed_until and len(text) == 1 and not text.isspace()
        )
        self._typed_until = self.cursor if len(text) == 1 else -1

    async def on_key(self, event: events.Key) -> None:
        """Keys are handled here and now, since bindings run later and could be overtaken by typing."""
        character = "" if "alt+" in event.key else event.character or ""
        if (character >= " " and character != "\x7f") or (event.key == "tab" and self.takes_tab):
            self.action_type(character or "\t")
        elif binding := next((b for b in self.BINDINGS if isinstance(b, Binding) and b.key == event.key), None):
            await self.run_action(binding.action)
        else:
            return
        event.stop()
        event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        # A terminal sends each line end of a paste as CR. Where there is an LF, the paste came through untouched.
        self.action_type(event.text if "\n" in event.text else event.text.replace("\r", "\n"))

    def _vertically(self, rows: int) -> int:
        escaped, here = self.session.escaped, self._current_row()
        column = column_at(here, self.cursor, escaped) if self._column is None else self._column
        self._column = column
        if rows < 0:
            return offset_at(self.rows_up_to(here.start - 1, -rows)[0], column, escaped) if here.start else 0
        below = list(islice(self.rows_from(here.start), 1, rows + 1))
        return offset_at(below[-1], column, escaped) if below else len(self.buffer)

    def _current_row(self) -> TextRow:
        self.reveal(self.cursor)
        return next((row for row in self.rows if row.start <= self.cursor < row.end), self.rows[-1])

    def _target(self, move: str) -> int:
        if move in ("up", "down", "pageup", "pagedown"):
            return self._vertically((self.row_count if "page" in move else 1) * (-1 if "up" in move else 1))
        if move in ("home", "end"):
            return self._current_row().start if move == "home" else self._current_row().last_place
        return MOTIONS[move](self.buffer, self.cursor)

    def action_move(self, move: str, select: bool = False) -> None:
        collapses = move in ("left", "right") and not select and self.cursor != self.selection_anchor
        target = self.selection[move == "right"] if collapses else self._target(move)
        column = self._column if move.endswith(("up", "down")) else None
        self.place_cursor(target, select=select)
        self._column = column

    def action_delete(self, move: str) -> None:
        start, end = (
            self.selection if self.cursor != self.selection_anchor else sorted((self.cursor, self._target(move)))
        )
        self.replace(*((0, len(self.buffer)) if self.is_placeholder else (start, end)), "")

    def action_select_all(self) -> None:
        self.selection_anchor = 0
        self.place_cursor(len(self.buffer), select=True)

    def action_history(self, forward: bool) -> None:
        if (offset := self.buffer.redo() if forward else self.buffer.undo()) is not None:
            self.place_cursor(offset)

    def action_copy(self, cut: bool = False) -> None:
        if self.cursor != self.selection_anchor:
            self.app.copy_to_clipboard(self.buffer.text(*self.selection))
            if cut:
                self.replace(*self.selection, "")
        elif not cut:
            self.app.action_help_quit()

    def action_paste(self) -> None:
        self.action_type(self.app.clipboard)

    def _pointed_at(self, event: events.MouseEvent) -> int:
        y = event.y - 1
        if y < 0 or y >= len(self.rows):
            return max(self.top - 1, 0) if y < 0 or not self.rows else self.rows[-1].end
        return offset_at(self.rows[y], event.x - self.gutter.left, self.session.escaped)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.is_placeholder = False
        self.capture_mouse()
        if event.y:
            self.place_cursor(self._pointed_at(event), select=event.shift)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self.place_cursor(self._pointed_at(event), select=True)

    def on_mouse_up(self) -> None:
        self.release_mouse()
