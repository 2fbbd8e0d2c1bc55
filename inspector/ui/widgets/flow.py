"""A view that scrolls by byte offset. It never lays out more than is on screen, so the text's size does not matter."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Protocol, TypeVar

from textual import events
from textual.message import Message

from inspector.text.buffer import Buffer, Change
from inspector.ui.widgets.lines import Lines

_WHEEL_ROWS = 2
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
        return max(self.size.height - 1, 1)

    def follow(self, change: Change) -> None:
        if change.start < self.top:
            self.top = max(self.top + len(change.inserted) - len(change.removed), change.start)

    def lay_out(self) -> None:
        self.top = min(self.top, len(self.buffer))
        self.rows = list(islice(self.rows_from(self.top), self.row_count))

    def rows_up_to(self, offset: int, count: int) -> list[AnyRow]:
        """The row that holds an offset, and those just before it."""
        reach = count * max(self.size.width // 4, 1)
        while True:
            anchor = max(offset - reach, 0)
            line_end = self.buffer.data.rfind(b"\n", max(anchor - _LINE_START_WITHIN, 0), anchor)
            anchor = (
                line_end + 1 if line_end >= 0 or anchor <= _LINE_START_WITHIN else self.buffer.character_start(anchor)
            )
            rows: deque[AnyRow] = deque(maxlen=count + 1)
            for row in self.rows_from(anchor):
                if row.start > offset:
                    break
                rows.append(row)
            if len(rows) > count or not anchor:
                return list(rows)[-count:]
            reach *= 4

    def _holds(self, offset: int) -> bool:
        """Whether an offset is on screen, with no room wasted below the end of the text."""
        rows, size = self.rows, len(self.buffer)
        return bool(rows) and self.top <= offset and (offset < rows[-1].end or rows[-1].end >= size)

    def reveal(self, offset: int) -> None:
        """Lay the rows out, scrolled no more than it takes to show an offset."""
        if offset >= self.top:
            self.lay_out()
            if self._holds(offset) and (not self.top or len(self.rows) > self.row_count // 2):
                return
        rows = self.rows_up_to(offset, 1 if offset < self.top and offset < len(self.buffer) else self.row_count)
        self.top = self.first_whole(rows) if rows else 0
        self.lay_out()
        # Wrapping from a new place can push the offset just off the end.
        while not self._holds(offset) and (later := self.next_start(1)) > self.top:
            self.top = later
            self.lay_out()

    def first_whole(self, rows: list[AnyRow]) -> int:
        return rows[0].start

    def next_start(self, count: int) -> int:
        """Where the row that is `count` rows down begins; several rows may begin at one offset."""
        later = (row.start for row in islice(self.rows_from(self.top), count, None))
        return next((start for start in later if start > self.top), self.top)

    def scroll_rows(self, count: int) -> None:
        if count < 0 and self.top:
            earlier = self.rows_up_to(self.top - 1, -count)
            self.top = earlier[0].start if earlier else 0
        elif count > 0 and self.rows and (self.rows[-1].end < len(self.buffer) or len(self.rows) == self.row_count):
            self.top = self.next_start(min(count, len(self.rows) - 1) or 1)
        self.lay_out()
        self.redraw()
        self.post_message(self.Scrolled(self.top))

    def scroll_to_offset(self, offset: int) -> None:
        rows = self.rows_up_to(offset, 1)
        self.top = rows[0].start if rows else 0
        self.lay_out()
        self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_rows(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_rows(-_WHEEL_ROWS)
