"""The half of the editor that changes nothing: it draws the text and the cursor, and knows where a motion leads."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events

from inspector.display.palette import Ink
from inspector.text.buffer import Buffer, Span
from inspector.ui.session import Session
from inspector.ui.widgets.flow import TITLE_LINES, Flow
from inspector.ui.widgets.lines import Line, title_line
from inspector.ui.widgets.motions import MOTIONS_IN_TEXT, Motion
from inspector.ui.widgets.text_rows import TextRow, column_at, offset_at, shown, text_rows, units

# One for the cursor at the end of a row, and one for the scroll bar.
_SPARE_COLUMNS = 2


class _Highlight(NamedTuple):
    start: int
    end: int
    style: Style

    def touches(self, start: int, end: int) -> bool:
        return self.start < end and self.end > start


class TextView(Flow[TextRow]):
    def __init__(self, session: Session, buffer: Buffer, title: str, *, classes: str | None = None) -> None:
        super().__init__(buffer, classes=classes)
        self.session = session
        self.title = title
        # Shown after the title.
        self.note = ""
        self.cursor = 0
        # The other end of the selection. With nothing selected, it is at the cursor.
        self.selection_anchor = 0
        self.lit: Span = (0, 0)
        # Not where the screen has a scrollbar for it.
        self.has_thumb = True
        # The column that moves up and down aim for, so that passing a short row does not lose it.
        self._goal_column: int | None = None

    def on_mount(self) -> None:
        self.buffer.listeners.append(self.follow)

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.redraw()

    @property
    def selection(self) -> Span:
        return min(self.cursor, self.selection_anchor), max(self.cursor, self.selection_anchor)

    @property
    def has_selection(self) -> bool:
        return self.cursor != self.selection_anchor

    def rows_from(self, offset: int) -> Iterator[TextRow]:
        width = max(self.size.width - _SPARE_COLUMNS, 1)
        return text_rows(self.buffer, offset, width, escaped=self.session.escaped)

    def _holds(self, offset: int) -> bool:
        """The end of the text is a place for the cursor, so it has to be in a row like any other."""
        return bool(self.rows) and self.top <= offset < self.rows[-1].end

    def refit(self) -> None:
        self.reveal(self.cursor)
        self.redraw()

    def redraw(self) -> None:
        highlights = self._highlights()
        lines = [self._painted(row, highlights) for row in self.rows]
        if self.has_thumb and self._has_text_out_of_sight():
            self._add_scroll_thumb(lines)
        title = title_line(self.title, self.note, self.size.width, self.session.palette, is_active=self.has_focus)
        self.show([title, *lines])

    def _highlights(self) -> list[_Highlight]:
        """Where they overlap, the first wins."""
        palette = self.session.palette
        highlights = []
        if self.has_focus:
            style = palette.base + Style(reverse=True)
            highlights.append(_Highlight(self.cursor, self.cursor + 1, style))
        if self.has_selection:
            style = palette.base + Style(bgcolor=palette.selection, reverse=palette.is_plain)
            highlights.append(_Highlight(*self.selection, style))
        lit_start, lit_end = self.lit
        if lit_start < lit_end:
            style = palette.style(Ink.PLAIN, lit=True)
            if palette.is_plain:
                # Reverse video is taken here, by the cursor and the selection.
                style = palette.base + Style(underline=True)
            highlights.append(_Highlight(lit_start, lit_end, style))
        return highlights

    def _painted(self, row: TextRow, highlights: Sequence[_Highlight]) -> Line:
        escaped = self.session.escaped
        base = self.session.palette.base
        highlights = [highlight for highlight in highlights if highlight.touches(row.start, row.end)]
        if not highlights:
            return [Segment(shown(row.text, escaped=escaped), base)]

        row_units = units(row.text)
        if row.ends_line:
            # The line end can be highlighted too.
            row_units += (" ",)
        line = []
        start = row.start
        for unit in row_units:
            end = start + len(unit.encode())
            style = _style_at(highlights, start, end, default=base)
            line.append(Segment(shown(unit, escaped=escaped), style))
            start = end
        return list(Segment.simplify(line))

    def _has_text_out_of_sight(self) -> bool:
        if not self.rows:
            return False
        return self.top > 0 or self.rows[-1].end <= len(self.buffer)

    def _add_scroll_thumb(self, lines: list[Line]) -> None:
        palette = self.session.palette
        size = max(len(self.buffer), 1)
        rows_down = self.top * self.row_count // size
        line = lines[min(rows_down, len(lines) - 1)]
        room = self.size.width - Segment.get_line_length(line)
        style = palette.on_base(palette.muted)
        line.append(Segment("▐".rjust(room), style))

    def _destination(self, motion: Motion) -> int:
        match motion:
            case Motion.UP:
                return self._offset_above(1)
            case Motion.DOWN:
                return self._offset_below(1)
            case Motion.PAGE_UP:
                return self._offset_above(self.row_count)
            case Motion.PAGE_DOWN:
                return self._offset_below(self.row_count)
            case Motion.ROW_START:
                return self._cursor_row().start
            case Motion.ROW_END:
                return self._cursor_row().last_place
            case _:
                return MOTIONS_IN_TEXT[motion](self.buffer, self.cursor)

    def _cursor_row(self) -> TextRow:
        self.reveal(self.cursor)
        for row in self.rows:
            if row.start <= self.cursor < row.end:
                return row
        return self.rows[-1]

    def _aim_from(self, row: TextRow) -> int:
        """The goal column, which the first of a series of vertical moves sets."""
        if self._goal_column is None:
            self._goal_column = column_at(row, self.cursor, escaped=self.session.escaped)
        return self._goal_column

    def _offset_above(self, count: int) -> int:
        here = self._cursor_row()
        column = self._aim_from(here)
        if here.start == 0:
            return 0
        above = self.rows_up_to(here.start - 1, count)
        return offset_at(above[0], column, escaped=self.session.escaped)

    def _offset_below(self, count: int) -> int:
        here = self._cursor_row()
        column = self._aim_from(here)
        below = list(islice(self.rows_from(here.start), 1, count + 1))
        if not below:
            return len(self.buffer)
        return offset_at(below[-1], column, escaped=self.session.escaped)

    def _offset_under(self, mouse: events.MouseEvent) -> int:
        """Above or below the rows it is the first offset out of sight, so that dragging there scrolls."""
        y = mouse.y - TITLE_LINES
        if y < 0 or not self.rows:
            return max(self.top - 1, 0)
        if y >= len(self.rows):
            return self.rows[-1].end
        return offset_at(self.rows[y], mouse.x - self.gutter.left, escaped=self.session.escaped)


def _style_at(highlights: Sequence[_Highlight], start: int, end: int, default: Style) -> Style:
    for highlight in highlights:
        if highlight.touches(start, end):
            return highlight.style
    return default
