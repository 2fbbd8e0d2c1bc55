"""The ways in which the cursor moves, and where it goes for those that do not depend on how rows are wrapped."""

from collections.abc import Callable
from enum import StrEnum, auto

import regex

from inspector.text.buffer import MAX_CHARACTER_BYTES, Buffer
from inspector.ui.widgets.text_rows import LONGEST_UNIT, units

# Blanks, and then a word or a run of punctuation. The second is matched backwards.
_WORD_AFTER = regex.compile(r"\s*(?:\w+|[^\w\s]+)?")
_WORD_BEFORE = regex.compile(r"(?r)(?:\w+|[^\w\s]+)?\s*")
# How many bytes are looked at to find the end of a word, or of a unit.
_WORD_REACH = 400
_UNIT_REACH = MAX_CHARACTER_BYTES * LONGEST_UNIT


class Motion(StrEnum):
    """A line ends at a line feed, and is wrapped into one or more rows."""

    LEFT = auto()
    RIGHT = auto()
    CODE_POINT_LEFT = auto()
    WORD_LEFT = auto()
    WORD_RIGHT = auto()
    LINE_START = auto()
    LINE_END = auto()
    TEXT_START = auto()
    TEXT_END = auto()
    ROW_START = auto()
    ROW_END = auto()
    UP = auto()
    DOWN = auto()
    PAGE_UP = auto()
    PAGE_DOWN = auto()

    @property
    def is_vertical(self) -> bool:
        return self in (Motion.UP, Motion.DOWN, Motion.PAGE_UP, Motion.PAGE_DOWN)


def unit_after(buffer: Buffer, offset: int) -> int:
    ahead = units(buffer.text_near(offset, offset + _UNIT_REACH))
    if not ahead:
        return offset
    return offset + len(ahead[0].encode())


def unit_before(buffer: Buffer, offset: int) -> int:
    behind = units(buffer.text_near(offset - _UNIT_REACH, offset))
    if not behind:
        return offset
    return offset - len(behind[-1].encode())


def _code_point_before(buffer: Buffer, offset: int) -> int:
    return buffer.character_start(offset - 1)


def _word_after(buffer: Buffer, offset: int) -> int:
    ahead = buffer.text_near(offset, offset + _WORD_REACH)
    word = _WORD_AFTER.findall(ahead)[0]
    return offset + len(word.encode())


def _word_before(buffer: Buffer, offset: int) -> int:
    behind = buffer.text_near(offset - _WORD_REACH, offset)
    word = _WORD_BEFORE.findall(behind)[0]
    return offset - len(word.encode())


def _line_start(buffer: Buffer, offset: int) -> int:
    return buffer.data.rfind_line_feed(0, offset) + 1


def _line_end(buffer: Buffer, offset: int) -> int:
    line_feed = buffer.data.find_line_feed(offset, len(buffer))
    if line_feed < 0:
        return len(buffer)
    return line_feed


MOTIONS_IN_TEXT: dict[Motion, Callable[[Buffer, int], int]] = {
    Motion.LEFT: unit_before,
    Motion.RIGHT: unit_after,
    Motion.CODE_POINT_LEFT: _code_point_before,
    Motion.WORD_LEFT: _word_before,
    Motion.WORD_RIGHT: _word_after,
    Motion.LINE_START: _line_start,
    Motion.LINE_END: _line_end,
    Motion.TEXT_START: lambda buffer, offset: 0,
    Motion.TEXT_END: lambda buffer, offset: len(buffer),
}
