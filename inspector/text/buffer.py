"""The text being edited, as exact UTF-8 bytes, with its history."""

from collections.abc import Callable
from typing import NamedTuple

from inspector.errors import TokviewError

MAX_BYTES = 50_000_000
MAX_CHARACTER_BYTES = 4

# Where something starts and ends, in UTF-8 bytes.
Span = tuple[int, int]


def is_inside_character(data: bytes | bytearray, offset: int) -> bool:
    """Every byte of a character but its first starts with the bits 10."""
    return offset < len(data) and data[offset] & 0b1100_0000 == 0b1000_0000


class Change(NamedTuple):
    start: int
    removed: bytes
    inserted: bytes


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TokviewError(f"the app takes up to {MAX_BYTES // 10**6} MB at once; `tokview count` streams any size")


class Buffer:
    def __init__(self, text: str = "") -> None:
        self.data = bytearray(text.encode())
        check_size(len(self.data))
        self.listeners: list[Callable[[Change], None]] = []
        self._done: list[list[Change]] = []
        self._undone: list[list[Change]] = []

    def __len__(self) -> int:
        return len(self.data)

    def text(self, start: int = 0, end: int | None = None) -> str:
        return self.data[start:end].decode()

    def character_start(self, offset: int) -> int:
        """The nearest offset, at or before this one, that is in the text and not inside a character."""
        offset = max(0, min(offset, len(self.data)))
        while is_inside_character(self.data, offset):
            offset -= 1
        return offset

    def text_near(self, start: int, end: int) -> str:
        return self.text(self.character_start(start), self.character_start(end))

    def replace(self, start: int, end: int, text: str, *, joins_last: bool = False) -> int:
        """Returns the offset after the new text. With `joins_last`, one undo takes back this and the last change."""
        change = Change(start, bytes(self.data[start:end]), text.encode())
        check_size(len(self.data) + len(change.inserted) - len(change.removed))
        if change.removed or change.inserted:
            if not (joins_last and self._done):
                self._done.append([])
            self._done[-1].append(change)
            self._undone.clear()
        return self._apply(change)

    def undo(self) -> int | None:
        return self._revert(self._done, self._undone)

    def redo(self) -> int | None:
        return self._revert(self._undone, self._done)

    def _revert(self, source: list[list[Change]], target: list[list[Change]]) -> int | None:
        if not source:
            return None
        target.append([Change(start, inserted, removed) for start, removed, inserted in reversed(source.pop())])
        return [self._apply(change) for change in target[-1]][-1]

    def _apply(self, change: Change) -> int:
        self.data[change.start : change.start + len(change.removed)] = change.inserted
        for listener in self.listeners:
            listener(change)
        return change.start + len(change.inserted)
