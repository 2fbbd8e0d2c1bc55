"""Small pieces of Rich text. Nothing here reads markup, so a user's `[/x]` stays as typed."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from rich import box
from rich.cells import cell_len
from rich.console import RenderableType
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

from inspector.display.escape import label_parts, one_line, safe
from inspector.display.palette import TOKEN_COLOURS, Palette

_LONG_TABLE_ROWS = 300
_WIDEST_COLUMN = 60
_EIGHTHS = " ▏▎▍▌▋▊▉"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def say(text: object, style: str = "") -> Text:
    return Text(safe(str(text)), style)


def heading(text: str, palette: Palette, detail: str = "") -> Text:
    return Text.assemble(
        (safe(text), f"bold {palette.accent}"), (f" · {safe(detail)}" if detail else "", palette.muted)
    )


def chip(data: bytes, palette: Palette, ink: int = 0, *, lit: bool = False) -> Text:
    return Text.assemble(*((text, palette.style(ink, faint, False, lit)) for text, faint in label_parts(data)))


def chips(tokens: Iterable[bytes], palette: Palette, lit: Sequence[int] = (), gap: str = "") -> Text:
    parts = (chip(data, palette, at % TOKEN_COLOURS, lit=at in lit) for at, data in enumerate(tokens))
    joined = Text("│" if palette.is_plain else gap).join(parts)
    joined.overflow = "fold"
    return joined


def bar(share: float, width: int, colour: str) -> Text:
    """
    >>> bar(0.55, 10, "").plain
    '█████▌'
    """
    whole, part = divmod(round(max(0.0, min(share, 1.0)) * width * 8), 8)
    return Text(("█" * whole + _EIGHTHS[part]).rstrip(), colour)


def _cell(value: object) -> RenderableType:
    return value if isinstance(value, Text | Table) else say(f"{value:,}" if type(value) is int else value)


def _long_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> RenderableType:
    """Plain columns, because Rich lays out only a few thousand rows a second."""

    @lru_cache(maxsize=65536)
    def measured(value: str) -> tuple[str, int]:
        return (text := one_line(value)), cell_len(text)

    cells = [[measured(str(value)) for value in row] for row in ([h.removeprefix(">") for h in headers], *rows)]
    widths = [min(max(row[at][1] for row in cells if at < len(row)), _WIDEST_COLUMN) for at in range(len(headers))]
    lines = (
        "  ".join(
            " " * (w - size) + text if h[:1] == ">" else text + " " * (w - size)
            for (text, size), w, h in zip(row, widths, headers)
        )
        for row in cells
    )
    return Segments([Segment("\n".join(lines) + "\n")])


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], palette: Palette) -> RenderableType:
    """A header that starts with > is for a column of numbers."""
    if len(rows := list(rows)) > _LONG_TABLE_ROWS:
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
        result.add_column(
            say(header.removeprefix(">")), justify="right" if header.startswith(">") else "left", overflow="fold"
        )
    for row in rows:
        result.add_row(*map(_cell, row))
    return result


def grid(rows: Iterable[Sequence[object]], palette: Palette, *, wraps: bool = True) -> Table:
    """Labels on the left, values on the right."""
    result = Table.grid(padding=(0, 2), expand=not wraps)
    result.add_column(style=palette.muted, no_wrap=True)
    result.add_column(overflow="fold" if wraps else "ellipsis", no_wrap=not wraps, ratio=None if wraps else 1)
    for row in rows:
        result.add_row(*map(_cell, row))
    return result
