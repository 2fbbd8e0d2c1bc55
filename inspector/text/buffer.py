"""The text being edited, as exact UTF-8 bytes, with its history."""

from collections.abc import Callable
from typing import NamedTuple

from inspector.errors import TokviewError
from inspector.text.gap import GapBytes

_MEGABYTE = 1_000_000
MAX_BYTES = 50 * _MEGABYTE
MAX_CHARACTER_BYTES = 4
# Every byte of a character but its first starts with the bits 10.
_TOP_TWO_BITS = 0b1100_0000
_CONTINUATION = 0b1000_0000

# Where something starts and ends, in UTF-8 bytes.
Span = tuple[int, int]


def is_inside_character(data: bytes | GapBytes, offset: int) -> bool:
    return offset < len(data) and data[offset] & _TOP_TWO_BITS == _CONTINUATION


class Change(NamedTuple):
    start: int
    removed: bytes
    inserted: bytes

    def inverse(self) -> "Change":
        return Change(self.start, removed=self.inserted, inserted=self.removed)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TokviewError(f"the app takes up to {MAX_BYTES // _MEGABYTE} MB at once; `tokview count` streams any size")


class Buffer:
    def __init__(self, text: str = "") -> None:
        self.data = GapBytes(text.encode())
        check_size(len(self.data))
        self.listeners: list[Callable[[Change], None]] = []
        # Each entry is the changes that one undo, or one redo, takes back.
        self._done: list[list[Change]] = []
        self._undone: list[list[Change]] = []

    @classmethod
    def of_utf8(cls, data: bytes) -> "Buffer":
        buffer = cls()
        buffer.data = GapBytes(data)
        return buffer

    def __len__(self) -> int:
        return len(self.data)

    def text(self, start: int = 0, end: int | None = None) -> str:
        return self.utf8(start, end).decode()

    def utf8(self, start: int = 0, end: int | None = None) -> bytes:
        return self.data.slice(start, len(self) if end is None else end)

    def holds(self, data: bytes) -> bool:
        """Texts of different lengths, as after most keys, are compared at no cost."""
        return len(self) == len(data) and self.data.whole() == data

    def character_start(self, offset: int) -> int:
        """The nearest offset, at or before this one, that is in the text and not inside a character."""
        offset = max(0, min(offset, len(self.data)))
        while is_inside_character(self.data, offset):
            offset -= 1
        return offset

    def character_end(self, offset: int) -> int:
        """The same, at or after this offset."""
        offset = max(0, min(offset, len(self.data)))
        while is_inside_character(self.data, offset):
            offset += 1
        return offset

    def text_near(self, start: int, end: int) -> str:
        return self.text(self.character_start(start), self.character_start(end))

    def replace(self, start: int, end: int, text: str, *, joins_last: bool = False) -> int:
        """Returns the offset after the new text. With `joins_last`, one undo takes back this and the last change."""
        change = Change(start, self.utf8(start, end), text.encode())
        check_size(len(self.data) + len(change.inserted) - len(change.removed))
        if change.removed or change.inserted:
            if joins_last and self._done:
                self._done[-1].append(change)
            else:
                self._done.append([change])
            self._undone.clear()
        return self._apply(change)

    def load(self, data: bytes, removed: bytes) -> None:
        """Another text in UTF-8, with no history. `removed` is the present one, of which the caller may have a copy."""
        check_size(len(data))
        self.forget_history()
        self._apply(Change(0, removed, data))

    @property
    def undo_depth(self) -> int:
        return len(self._done)

    def forget_history(self) -> None:
        self._done.clear()
        self._undone.clear()

    def undo(self) -> int | None:
        return self._revert(self._done, self._undone)

    def redo(self) -> int | None:
        return self._revert(self._undone, self._done)

    def _revert(self, source: list[list[Change]], target: list[list[Change]]) -> int | None:
        """Take back the last entry of one history, and note that in the other. Returns the offset for the cursor."""
        if not source:
            return None
        changes = [change.inverse() for change in reversed(source.pop())]
        target.append(changes)
        for change in changes:
            offset = self._apply(change)
        return offset

    def _apply(self, change: Change) -> int:
        end = change.start + len(change.removed)
        if change.start == 0 and end == len(self.data):
            # Replacing would copy the new text twice.
            self.data = GapBytes(change.inserted)
        else:
            self.data.replace(change.start, end, change.inserted)
        for listener in self.listeners:
            listener(change)
        return change.start + len(change.inserted)
