"""Small pieces of Rich text. Nothing here reads markup, so a user's `[/x]` stays as typed."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Group, JustifyMethod, RenderableType
from rich.rule import Rule
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from inspector.display.escape import label_parts, one_line, safe
from inspector.display.palette import TOKEN_COLOURS, Palette

_LONG_TABLE_ROWS = 300
_WIDEST_COLUMN = 60
_EIGHTHS = " ▏▎▍▌▋▊▉"
# A cell that is filled from below to none of its eighths, to one, and so on.
FILLED_CELLS = " ▁▂▃▄▅▆▇█"
_NUMERIC = ">"


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def say(text: object, style: str = "") -> Text:
    return Text(safe(str(text)), style)


def heading(text: str, palette: Palette, detail: str = "") -> Text:
    line = Text()
    line.append(safe(text), f"bold {palette.accent}")
    if detail:
        line.append(f" · {safe(detail)}", palette.muted)
    return line


def ruled_title(title: Text, palette: Palette) -> Rule:
    """Like the title of an editor or a pane."""
    return Rule(Text.assemble(("─ ", palette.rule), title), align="left", style=palette.rule)


def chip(data: bytes, palette: Palette, ink: int = 0, *, lit: bool = False) -> Text:
    """One token on its colour."""
    token = Text()
    for text, faint in label_parts(data):
        token.append(text, palette.style(ink, faint, lit=lit))
    return token


def chips(
    tokens: Iterable[bytes],
    palette: Palette,
    lit: Sequence[int] = (),
    gap: str = "",
    inks: Sequence[int] = range(TOKEN_COLOURS),
) -> Text:
    """`lit` has the places of the tokens to highlight. The tokens take the inks in turn."""
    if palette.is_plain:
        gap = "│"
    each = []
    for at, data in enumerate(tokens):
        each.append(chip(data, palette, inks[at % len(inks)], lit=at in lit))
    joined = Text(gap).join(each)
    joined.overflow = "fold"
    return joined


def bar(share: float, width: int, colour: str) -> Text:
    """
    >>> bar(0.55, 10, "").plain
    '█████▌'
    """
    share = max(0.0, min(share, 1.0))
    eighths = round(share * width * len(_EIGHTHS))
    whole, part = divmod(eighths, len(_EIGHTHS))
    blocks = "█" * whole + _EIGHTHS[part]
    return Text(blocks.rstrip(), colour)


def is_numeric(header: str) -> bool:
    """A header that starts with > is for a column of numbers, which is aligned to the right."""
    return header.startswith(_NUMERIC)


def header_text(header: str) -> str:
    return header.removeprefix(_NUMERIC)


def _cell(value: object) -> RenderableType:
    if isinstance(value, Text | Table):
        return value
    # Not `isinstance`, which would take True for a number.
    if type(value) is int:
        return say(f"{value:,}")
    return say(value)


class _Measured(NamedTuple):
    text: str
    width: int


def _long_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> RenderableType:
    """Plain columns, because Rich lays out only a few thousand rows a second."""

    @lru_cache(maxsize=65536)
    def measured(value: str) -> _Measured:
        text = one_line(value)
        return _Measured(text, cell_len(text))

    measured_rows = [[measured(header_text(header)) for header in headers]]
    for row in rows:
        measured_rows.append([measured(str(value)) for value in row])
    widths = [_column_width(measured_rows, column) for column in range(len(headers))]
    numeric = [is_numeric(header) for header in headers]

    lines = []
    for cells in measured_rows:
        padded = []
        for (text, width), column_width, to_the_right in zip(cells, widths, numeric):
            padding = " " * (column_width - width)
            padded.append(padding + text if to_the_right else text + padding)
        lines.append("  ".join(padded) + "\n")
    return Segments([Segment("".join(lines))])


def _column_width(rows: Sequence[Sequence[_Measured]], column: int) -> int:
    widest = max(row[column].width for row in rows if column < len(row))
    return min(widest, _WIDEST_COLUMN)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], palette: Palette) -> RenderableType:
    """A header that starts with > is for a column of numbers."""
    rows = list(rows)
    if len(rows) > _LONG_TABLE_ROWS:
        return _long_table(headers, rows)
    result = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        border_style=palette.rule,
        header_style=palette.muted,
    )
    for header in headers:
        justify: JustifyMethod = "right" if is_numeric(header) else "left"
        result.add_column(say(header_text(header)), justify=justify, overflow="fold")
    for row in rows:
        result.add_row(*map(_cell, row))
    return result


def quick_table(headers: Sequence[str], rows: Sequence[Sequence[Text]], palette: Palette) -> RenderableType:
    """For what is drawn again at every key. Its cells are one line each, and what does not fit is cropped."""
    all_rows = [[say(header_text(header), palette.muted) for header in headers], *rows]
    widths = list(map(_widest, zip(*all_rows)))
    lines = []
    for row in all_rows:
        line = Text(no_wrap=True, overflow="crop")
        for cell, width, header in zip(row, widths, headers):
            padding = " " * (width - cell.cell_len)
            line.append(padding if is_numeric(header) else "")
            line.append(cell)
            line.append("  " if is_numeric(header) else padding + "  ")
        lines.append(line)
    return Group(*lines)


def _widest(cells: Iterable[Text]) -> int:
    return max(cell.cell_len for cell in cells)


def grid(rows: Iterable[Sequence[object]], palette: Palette, *, wraps: bool = True) -> Table:
    """Labels on the left, values on the right."""
    result = Table.grid(padding=(0, 2), expand=not wraps)
    result.add_column(style=palette.muted, no_wrap=True)
    if wraps:
        result.add_column(overflow="fold")
    else:
        result.add_column(overflow="ellipsis", no_wrap=True, ratio=1)
    for row in rows:
        result.add_row(*map(_cell, row))
    return result
