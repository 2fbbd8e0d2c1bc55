"""The parts of a teaching figure, under ruled titles as on Compare. A figure is the same on a screen and in a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, JustifyMethod, RenderableType, RenderResult
from rich.segment import SegmentLines
from rich.table import Table
from rich.text import Text

from inspector.display.escape import one_line
from inspector.display.palette import Palette
from inspector.display.text import header_text, is_numeric

GAP_CELLS = 3
# From this height on, a blank row stands between sections.
ROOMY_ROWS = 28


@dataclass(frozen=True)
class Section:
    """`─ title · note ─────` over a body. A narrow title sheds its last notes first."""

    title: str
    notes: Sequence[str | Text]
    body: RenderableType
    palette: Palette
    # Beside others it needs this many columns, and spare ones are shared out in proportion.
    width: int = 1

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self._title_line(options.max_width)
        yield self.body

    def _title_line(self, width: int) -> Text:
        palette = self.palette
        line = Text.assemble(("─ ", palette.rule), (one_line(self.title), "bold"), no_wrap=True, overflow="ellipsis")
        for place, note in enumerate(filter(None, self.notes)):
            styled = Text(one_line(note), palette.muted) if isinstance(note, str) else note
            longer = Text.assemble(line, (" · ", palette.muted), styled, no_wrap=True, overflow="ellipsis")
            if place > 0 and longer.cell_len > width:
                break
            line = longer
        spare = max(width - line.cell_len, 0)
        line.append(" ".ljust(spare, "─")[:spare], palette.rule)
        return line


def fit_beside(sections: Sequence[Section], width: int) -> bool:
    gaps = GAP_CELLS * (len(sections) - 1)
    return sum(section.width for section in sections) + gaps <= width


def beside(*sections: Section) -> RenderableType:
    columns = Table.grid(expand=True)
    cells: list[RenderableType] = []
    for section in sections:
        if cells:
            columns.add_column(width=GAP_CELLS)
            cells.append("")
        columns.add_column(ratio=section.width)
        cells.append(section)
    columns.add_row(*cells)
    return columns


@dataclass(frozen=True)
class Stacked:
    """All of `parts`, one under another, and then those of `extras` that there is still room for."""

    parts: Sequence[RenderableType]
    height: int
    extras: Sequence[RenderableType] = ()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        rows_left = self.height
        for place, part in enumerate([*self.parts, *self.extras]):
            is_extra = place >= len(self.parts)
            if is_extra and rows_left <= 1:
                return
            lines = console.render_lines(part, options, pad=False)
            if place > 0 and self.height >= ROOMY_ROWS:
                lines.insert(0, [])
            if not is_extra or len(lines) <= rows_left:
                rows_left -= len(lines)
                yield SegmentLines(lines, new_lines=True)


def listing(headers: Sequence[str], rows: Iterable[Sequence[Text]], palette: Palette) -> Table:
    """A table for a section: it has no rule of its own, and a row is one line. A header with > is over numbers."""
    result = Table(box=None, pad_edge=False, header_style=f"not bold {palette.muted}", show_header=any(headers))
    for header in headers:
        justify: JustifyMethod = "right" if is_numeric(header) else "left"
        result.add_column(Text(header_text(header)), justify=justify, no_wrap=True)
    for row in rows:
        result.add_row(*row)
    return result
