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
LONGEST_UNIT = 16


class TextRow(NamedTuple):
    """`end` is where the next row starts; for the last row it is one past the end, where the cursor can also stand."""

    start: int
    end: int
    text: str
    ends_line: bool

    @property
    def last_place(self) -> int:
        """The furthest offset at which the cursor is still on this row."""
        return self.end - 1 if self.ends_line else self.end - len(units(self.text)[-1].encode())


@lru_cache(maxsize=1024)
def units(text: str) -> tuple[str, ...]:
    clusters = text if text.isascii() else _UNIT.findall(text)
    return tuple(c[at : at + LONGEST_UNIT] for c in clusters for at in range(0, len(c), LONGEST_UNIT))


@lru_cache(maxsize=8192)
def _shown_unit(unit: str, escaped: bool) -> str:
    if unit in (" ", "\t"):
        return unit.replace("\t", "→   ")
    # An emoji's own selector is at the end of its cluster, where a token's would be shown apart.
    return label(unit + "x", escaped)[:-1] if len(unit) > 1 else label(unit, escaped)


def shown(text: str, escaped: bool) -> str:
    if text.isascii() and text.isprintable():
        return text
    return "".join([_shown_unit(unit, escaped) for unit in units(text)])


@lru_cache(maxsize=1024)
def _fitting(line: str, width: int, escaped: bool) -> str:
    """As much of a line as fits in a row, up to a space if there is one in the second half."""
    count = width
    if not (line.isascii() and line.isprintable()):
        count = used = 0
        for unit in units(line):
            if (used := used + cell_len(_shown_unit(unit, escaped))) > width and count:
                break
            count += len(unit)
    if count >= len(line):
        return line
    space = line.rfind(" ", count // 2, count)
    return line[: space + 1] if space >= 0 else line[:count]


def text_rows(buffer: Buffer, offset: int, width: int, escaped: bool) -> Iterator[TextRow]:
    data, offset = buffer.data, buffer.character_start(offset)
    while offset <= len(data):
        reach = buffer.character_start(offset + 8 * width + 8)
        line_end = data.find(b"\n", offset, reach)
        line = buffer.text(offset, reach if line_end < 0 else line_end)
        text = _fitting(line[: 3 * width + 1], width, escaped)
        ends_line = text == line and (line_end >= 0 or reach == len(data))
        end = offset + len(text.encode()) + ends_line
        yield TextRow(offset, end, text, ends_line)
        offset = end


def offset_at(row: TextRow, column: int, escaped: bool) -> int:
    offset = row.start
    for unit in units(row.text):
        if (column := column - cell_len(_shown_unit(unit, escaped))) < 0:
            break
        offset += len(unit.encode())
    return min(offset, row.last_place)


def column_at(row: TextRow, offset: int, escaped: bool) -> int:
    return cell_len(shown(row.text.encode()[: offset - row.start].decode(errors="ignore"), escaped))
