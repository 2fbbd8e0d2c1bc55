"""The editor's text as rows. Every character stays in the text; the awkward ones only get stand-ins on screen."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex
from rich.cells import cell_len

from inspector.display.escape import label
from inspector.text.buffer import Buffer

# A cluster that the cursor steps over as one. A control is always alone, so that CR and LF are two steps.
_UNIT = regex.compile(r"\p{Cc}|\X")
# In characters. A longer cluster is several units.
LONGEST_UNIT = 16
# Marks take no column, so a row can hold more characters than it is wide. Only this much is looked at to fill one.
_CHARACTERS_PER_COLUMN = 3
_BYTES_PER_COLUMN = 8


class TextRow(NamedTuple):
    """`end` is where the next row starts; for the last row it is one past the end, where the cursor can also stand."""

    start: int
    end: int
    text: str
    ends_line: bool

    @property
    def last_place(self) -> int:
        """The furthest offset at which the cursor is still on this row."""
        if self.ends_line:
            return self.end - 1
        last_unit = units(self.text)[-1]
        return self.end - len(last_unit.encode())


@lru_cache(maxsize=1024)
def units(text: str) -> tuple[str, ...]:
    if text.isascii():
        return tuple(text)
    found = []
    for cluster in _UNIT.findall(text):
        for at in range(0, len(cluster), LONGEST_UNIT):
            found.append(cluster[at : at + LONGEST_UNIT])
    return tuple(found)


def _is_shown_as_is(text: str) -> bool:
    return text.isascii() and text.isprintable()


@lru_cache(maxsize=8192)
def _shown_unit(unit: str, escaped: bool) -> str:
    if unit == " ":
        return " "
    if unit == "\t":
        return "→   "
    if len(unit) == 1:
        return label(unit, escaped)
    # A label gives a stand-in to a selector at its very end. An emoji's own belongs there, so a letter shields it.
    return label(unit + "x", escaped).removesuffix("x")


def shown(text: str, *, escaped: bool) -> str:
    if _is_shown_as_is(text):
        return text
    return "".join([_shown_unit(unit, escaped) for unit in units(text)])


def _characters_within(line: str, width: int, escaped: bool) -> int:
    """The first unit is taken even if it is too wide, or no row would ever hold it."""
    if _is_shown_as_is(line):
        return width
    count = 0
    columns = 0
    for unit in units(line):
        columns += cell_len(_shown_unit(unit, escaped))
        if columns > width and count > 0:
            break
        count += len(unit)
    return count


@lru_cache(maxsize=1024)
def _fitting(line: str, width: int, escaped: bool) -> str:
    """As much of a line as fits in a row, up to a space if there is one in the second half."""
    count = _characters_within(line, width, escaped)
    if count >= len(line):
        return line
    space = line.rfind(" ", count // 2, count)
    if space >= 0:
        return line[: space + 1]
    return line[:count]


def text_rows(buffer: Buffer, offset: int, width: int, *, escaped: bool) -> Iterator[TextRow]:
    data = buffer.data
    # Each is a little more than a row, which tells a line that just fits from one that goes on.
    bytes_seen = _BYTES_PER_COLUMN * (width + 1)
    characters_seen = _CHARACTERS_PER_COLUMN * width + 1
    start = buffer.character_start(offset)
    while start <= len(data):
        reach = buffer.character_start(start + bytes_seen)
        line_feed = data.find_line_feed(start, reach)
        if line_feed >= 0:
            reach = line_feed
        line = buffer.text(start, reach)
        text = _fitting(line[:characters_seen], width, escaped)
        end = start + len(text.encode())
        ends_line = text == line and (line_feed >= 0 or reach == len(data))
        if ends_line:
            end += 1
        yield TextRow(start, end, text, ends_line)
        start = end


def offset_at(row: TextRow, column: int, *, escaped: bool) -> int:
    offset = row.start
    columns = 0
    for unit in units(row.text):
        columns += cell_len(_shown_unit(unit, escaped))
        if columns > column:
            break
        offset += len(unit.encode())
    return min(offset, row.last_place)


def column_at(row: TextRow, offset: int, *, escaped: bool) -> int:
    before = row.text.encode()[: offset - row.start]
    return cell_len(shown(before.decode(errors="ignore"), escaped=escaped))
