"""Where the cursor goes, for the moves that do not depend on how rows are wrapped."""

from collections.abc import Callable

import regex

from inspector.text.buffer import Buffer
from inspector.ui.widgets.text_rows import LONGEST_UNIT, units

_WORD_AFTER = regex.compile(r"\s*(?:\w+|[^\w\s]+)?")
_WORD_BEFORE = regex.compile(r"(?r)(?:\w+|[^\w\s]+)?\s*")
_WORD_REACH = 400


def unit_after(buffer: Buffer, offset: int) -> int:
    ahead = units(buffer.text_near(offset, offset + 4 * LONGEST_UNIT))
    return offset + len(ahead[0].encode()) if ahead else offset


def unit_before(buffer: Buffer, offset: int) -> int:
    behind = units(buffer.text_near(offset - 4 * LONGEST_UNIT, offset))
    return offset - len(behind[-1].encode()) if behind else offset


def _word_after(buffer: Buffer, offset: int) -> int:
    return offset + len(_WORD_AFTER.findall(buffer.text_near(offset, offset + _WORD_REACH))[0].encode())


def _word_before(buffer: Buffer, offset: int) -> int:
    return offset - len(_WORD_BEFORE.findall(buffer.text_near(offset - _WORD_REACH, offset))[0].encode())


def _line_end(buffer: Buffer, offset: int) -> int:
    return found if (found := buffer.data.find(b"\n", offset)) >= 0 else len(buffer)


MOTIONS: dict[str, Callable[[Buffer, int], int]] = {
    "left": unit_before,
    "right": unit_after,
    # Backspace takes one code point, so that a mark can be taken off its letter.
    "back": lambda buffer, offset: buffer.character_start(offset - 1),
    "ctrl+left": _word_before,
    "ctrl+right": _word_after,
    "line start": lambda buffer, offset: buffer.data.rfind(b"\n", 0, offset) + 1,
    "line end": _line_end,
    "ctrl+home": lambda buffer, offset: 0,
    "ctrl+end": lambda buffer, offset: len(buffer),
}
