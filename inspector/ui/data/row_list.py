"""The list of rows. It draws only those in sight."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.message import Message

from inspector.analysis.data.sets.results import RowResult
from inspector.display.palette import Palette
from inspector.ui.data.columns import GAP, ListColumn, is_sorted_by
from inspector.ui.data.selection import RowSelection
from inspector.ui.widgets.lines import Line, Lines, fitted, title_line

# The title and the headers.
_HEAD_LINES = 2
_POINTER_WIDTH = 1
_WHEEL_ROWS = 3


class RowList(Lines):
    @dataclass
    class Clicked(Message):
        place: int
        is_double: bool

    @dataclass
    class Wheeled(Message):
        rows: int

    @dataclass
    class HeaderClicked(Message):
        column: ListColumn

    def __init__(self, selection: RowSelection) -> None:
        super().__init__()
        self.columns: Sequence[ListColumn] = ()
        self._selection = selection

    @property
    def row_count(self) -> int:
        return max(self.size.height - _HEAD_LINES, 1)

    @property
    def room(self) -> int:
        """For the columns."""
        return self.size.width - _POINTER_WIDTH

    def update(self, title: str, detail: str, columns: Sequence[ListColumn], palette: Palette) -> None:
        self.columns = columns
        selection = self._selection
        lines = [title_line(title, detail, self.size.width, palette), self._headers(palette)]
        rows = selection.in_sight(self.row_count)
        for place, row in enumerate(rows, selection.top):
            lines.append(self._line(row, palette, is_chosen=place == selection.place))
        self.show(lines)

    def _headers(self, palette: Palette) -> Line:
        order = self._selection.order
        line = [Segment(" " * _POINTER_WIDTH, palette.base)]
        for column in self.columns:
            style = palette.on_base(palette.muted)
            mark = " "
            if is_sorted_by(column, order):
                style = palette.on_base(palette.accent, bold=True)
                mark = "▼" if order.is_descending else "▲"
            header = fitted(column.header, min(cell_len(column.header), column.width - len(mark)))
            line.append(Segment(_in_column(header + mark, column), style))
        return line

    def _line(self, row: RowResult, palette: Palette, *, is_chosen: bool) -> Line:
        line = [Segment("▶" if is_chosen else " ", palette.on_base(palette.warning, bold=True))]
        for column in self.columns:
            text, colour = column.cell(row, palette)
            line.append(Segment(_in_column(text, column), palette.on_base(colour)))
        if is_chosen:
            highlight = Style(bgcolor=palette.selection, color=palette.text, bold=True, reverse=palette.is_plain)
            return list(Segment.apply_style(line, post_style=highlight))
        return line

    def on_click(self, event: events.Click) -> None:
        if event.y >= _HEAD_LINES:
            place = self._selection.top + event.y - _HEAD_LINES
            if place < len(self._selection):
                self.post_message(self.Clicked(place, is_double=event.chain > 1))
        elif event.y == _HEAD_LINES - 1:
            right_edge = _POINTER_WIDTH
            for column in self.columns:
                right_edge += column.width + GAP
                if event.x < right_edge:
                    self.post_message(self.HeaderClicked(column))
                    return

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Wheeled(_WHEEL_ROWS))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Wheeled(-_WHEEL_ROWS))


def _in_column(text: str, column: ListColumn) -> str:
    spare = column.width - cell_len(text)
    if column.is_numeric:
        text = " " * spare + text
    elif spare < 0 and column.keeps_end:
        text = fitted(text[::-1], column.width)[::-1]
    return fitted(text, column.width) + " " * GAP
