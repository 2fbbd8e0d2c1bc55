"""A view that scrolls by byte offset. It never lays out more than is on screen, so the text's size does not matter."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Protocol, TypeVar

from textual import events
from textual.message import Message

from inspector.text.buffer import Buffer, Change, Span
from inspector.ui.widgets.lines import Lines

TITLE_LINES = 1
_WHEEL_ROWS = 2
# A first guess at the bytes in a row is its width over this. If that finds too few rows, the search grows by as much.
_SEARCH_FACTOR = 4
# Rows are wrapped from the start of their line if it is this near; in a longer line, from wherever the search begins.
_LINE_START_WITHIN = 1000


class Spanning(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


AnyRow = TypeVar("AnyRow", bound=Spanning)


class Flow(Lines, Generic[AnyRow]):
    """The first line is a title, and the rest are rows."""

    @dataclass
    class Scrolled(Message):
        offset: int

    def __init__(self, buffer: Buffer, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.buffer = buffer
        self.top = 0
        self.rows: list[AnyRow] = []

    def rows_from(self, offset: int) -> Iterator[AnyRow]:
        raise NotImplementedError

    def redraw(self) -> None:
        raise NotImplementedError

    @property
    def row_count(self) -> int:
        return max(self.size.height - TITLE_LINES, 1)

    def follow(self, change: Change) -> None:
        """Keep the same text at the top, when something before it changes."""
        if change.start < self.top:
            growth = len(change.inserted) - len(change.removed)
            self.top = max(self.top + growth, change.start)

    def lay_out(self) -> None:
        self.top = min(self.top, len(self.buffer))
        self.rows = list(islice(self.rows_from(self.top), self.row_count))

    def rows_up_to(self, offset: int, count: int) -> list[AnyRow]:
        """The row that holds an offset, and those just before it.

        Text can only be wrapped forwards, so this starts some way back, and further back if that gives too few rows.
        """
        reach = count * max(self.size.width // _SEARCH_FACTOR, 1)
        while True:
            earliest = self._wrapping_start(max(offset - reach, 0))
            start = self.ready_from(earliest, offset)
            # One row to spare, since the first may begin in the middle of a real one.
            rows: deque[AnyRow] = deque(maxlen=count + 1)
            for row in self.rows_from(start):
                if row.start > offset:
                    break
                rows.append(row)
            if len(rows) > count or start == 0 or start > earliest:
                return list(rows)[-count:]
            reach *= _SEARCH_FACTOR

    def ready_from(self, earliest: int, offset: int) -> int:
        """How far back from an offset there are rows to be had now, but no further than `earliest`."""
        return earliest

    def _wrapping_start(self, offset: int) -> int:
        earliest = max(offset - _LINE_START_WITHIN, 0)
        line_feed = self.buffer.data.rfind_line_feed(earliest, offset)
        if line_feed >= 0:
            return line_feed + 1
        if earliest == 0:
            return 0
        return self.buffer.character_start(offset)

    def _holds(self, offset: int) -> bool:
        """Whether an offset is on screen."""
        if not self.rows or offset < self.top:
            return False
        bottom = self.rows[-1].end
        return offset < bottom or bottom >= len(self.buffer)

    def _wastes_room(self) -> bool:
        """Whether half the view is empty while there is text above it, as after a large deletion."""
        return self.top > 0 and len(self.rows) <= self.row_count // 2

    def reveal(self, offset: int) -> None:
        """Lay the rows out, scrolled no more than it takes to show an offset."""
        if offset >= self.top:
            self.lay_out()
            if self._holds(offset) and not self._wastes_room():
                return
        # An offset above the view comes to the top row. Any other, and the end of the text, comes to the bottom row.
        if offset < min(self.top, len(self.buffer)):
            rows = self.rows_up_to(offset, 1)
        else:
            rows = self.rows_up_to(offset, self.row_count)
        self.top = self.first_whole(rows) if rows else 0
        self.lay_out()
        # Wrapping from a new place can push the offset just off the end.
        while not self._holds(offset):
            later = self.next_start(1)
            if later == self.top:
                break
            self.top = later
            self.lay_out()

    def first_whole(self, rows: list[AnyRow]) -> int:
        """Where the first of these rows that may stand at the top begins."""
        return rows[0].start

    def next_start(self, count: int) -> int:
        """Where the row that is `count` rows down begins; several rows may begin at one offset."""
        for row in islice(self.rows_from(self.top), count, None):
            if row.start > self.top:
                return row.start
        return self.top

    def _start_of_rows_up_to(self, offset: int, count: int) -> int:
        rows = self.rows_up_to(offset, count)
        if not rows:
            return self.buffer.character_start(offset)
        return rows[0].start

    def _can_scroll_down(self) -> bool:
        if not self.rows:
            return False
        is_full = len(self.rows) == self.row_count
        return is_full or self.rows[-1].end < len(self.buffer)

    def scroll_rows(self, count: int) -> None:
        if count < 0 and self.top > 0:
            self.top = self._start_of_rows_up_to(self.top - 1, -count)
        elif count > 0 and self._can_scroll_down():
            # The bottom row stays in sight, unless it is the only one.
            most = max(len(self.rows) - 1, 1)
            self.top = self.next_start(min(count, most))
        self.lay_out()
        self.redraw()
        self.post_message(self.Scrolled(self.top))

    def scroll_to_offset(self, offset: int) -> None:
        self.top = self._start_of_rows_up_to(offset, 1)
        self.lay_out()
        self.redraw()

    def bring_to_middle(self, span: Span) -> None:
        """For a jump, so that the text on both sides shows. A span that is on screen stays where it is."""
        start, end = span
        self.lay_out()
        if not (self._holds(start) and self._holds(max(end - 1, start))):
            self.start_with(self.buffer.character_start(start), rows_above=(self.row_count - 1) // 2)

    def start_with(self, offset: int, rows_above: int = 0) -> None:
        """Near the end of the text it starts earlier, so as to stay full."""
        rows = self.rows_up_to(offset, rows_above + 1)
        self.top = self.first_whole(rows) if rows else 0
        self.lay_out()
        if len(self.rows) < self.row_count and self.top > 0:
            self.top = self.first_whole(self.rows_up_to(len(self.buffer), self.row_count))
            self.lay_out()

    @property
    def span_on_screen(self) -> Span:
        bottom = self.rows[-1].end if self.rows else self.top
        return self.top, min(bottom, len(self.buffer))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_rows(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_rows(-_WHEEL_ROWS)
