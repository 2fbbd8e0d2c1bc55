"""A BPE as it is learned, and a real one as it grows."""

from collections.abc import Iterable, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from inspector.analysis.learn.train import Learned, Pair
from inspector.display.palette import Palette
from inspector.display.text import bar, chip, plural, say, table

# A cell filled to none of its eighths, to one, and so on.
_FILLED = " ▁▂▃▄▅▆▇█"
_EIGHTHS = 8
_WIDEST_COLUMN = 7
# What the count and the pointer take from a row of the pairs' chart.
_COUNT_CELLS = 6
_THOUSAND = 1000
_BYTES_SHOWN = 64


def progress_line(learned: Learned) -> str:
    compression = learned.byte_count / max(learned.token_count, 1)
    sizes = f"{plural(len(learned.merges), 'merge')} · vocabulary {learned.vocabulary_size:,}"
    return f"{sizes} · {plural(learned.token_count, 'token')} · {compression:.2f} bytes each"


def _token(data: bytes, palette: Palette, shade: int) -> Text:
    """With no split, a token can be as long as the text."""
    if len(data) <= _BYTES_SHOWN:
        return chip(data, palette, shade)
    return chip(data[:_BYTES_SHOWN], palette, shade) + say(f"… ({len(data):,} bytes)", palette.muted)


def _halves(pair: Pair, palette: Palette) -> Text:
    left = _token(pair.left, palette, 0)
    right = _token(pair.right, palette, 1)
    return Text.assemble(left, (" + ", palette.muted), right)


def pair_chart(pairs: Sequence[Pair], palette: Palette, width: int) -> RenderableType:
    """The first pair is the one that is merged next."""
    if not pairs:
        return say("No pair is left.", palette.muted)
    half_width = width // 2
    chart = Table.grid(padding=(0, 1))
    for justify in ("left", "left", "right", "left"):
        chart.add_column(justify=justify, no_wrap=True, max_width=max(half_width, _COUNT_CELLS))
    most = pairs[0].occurrences
    for place, pair in enumerate(pairs):
        pointer = " "
        colour = palette.accent
        if place == 0:
            pointer = "▶"
            colour = palette.warning
        share = bar(pair.occurrences / most, half_width - _COUNT_CELLS, colour)
        count = say(f"{pair.occurrences:,}")
        chart.add_row(say(pointer, palette.warning), _halves(pair, palette), count, share)
    return chart


def learned_merges(learned: Learned, ranks: Iterable[int], palette: Palette) -> RenderableType:
    rows = []
    for rank in ranks:
        merge = learned.merges[rank]
        token = _token(merge.left + merge.right, palette, 2)
        rows.append([str(rank), _halves(merge, palette), token, merge.occurrences])
    return table([">rank", "pair", "token", ">count"], rows, palette)


def curve_chart(
    stops: Sequence[int], counts: Sequence[int], current: int, palette: Palette, *, width: int, height: int
) -> RenderableType:
    """Token count against the number of merges, a column for each stop."""
    most = max(*counts, 1)
    margin = len(f"{most:,} ")
    column_cells = _column_cells(width - margin, len(stops))
    heights = [round(count / most * height * _EIGHTHS) for count in counts]
    label_of_row = {0: "0", height - 1: f"{most:,}"}

    lines = []
    for row in reversed(range(height)):
        label = label_of_row.get(row, "") + " "
        line = say(label.rjust(margin), palette.muted)
        for index, eighths in enumerate(heights):
            colour = palette.warning if index == current else palette.accent
            line.append(_column_of(_cell(eighths, row), column_cells), colour)
        lines.append(line)
    indent = " " * margin
    pointer = " " * (current * column_cells) + _column_of("▲", column_cells)
    lines.append(say(indent + pointer.rstrip(), palette.warning))
    lines.append(say(indent + _axis(stops, column_cells), palette.muted))
    return Group(Text("\n", no_wrap=True, overflow="crop").join(lines))


def _column_cells(room: int, columns: int) -> int:
    return max(min(room // columns, _WIDEST_COLUMN), 1)


def _column_of(character: str, cells: int) -> str:
    """Its last cell is a gap, if there is room for one."""
    if cells == 1:
        return character
    return character * (cells - 1) + " "


def _cell(eighths: int, row: int) -> str:
    """One row of a column that is so many eighths of a cell tall."""
    in_this_row = eighths - row * _EIGHTHS
    return _FILLED[max(0, min(in_this_row, _EIGHTHS))]


def _axis(stops: Sequence[int], column_cells: int) -> str:
    """A label such as "100k " needs five cells, so under narrow columns only some stops get one."""
    columns_per_label = {1: 5, 2: 5, 3: 2, 4: 2}.get(column_cells, 1)
    labels = []
    for stop in stops[::columns_per_label]:
        label = f"{stop // _THOUSAND}k" if stop >= _THOUSAND else str(stop)
        labels.append(label.ljust(column_cells * columns_per_label))
    return "".join(labels).rstrip()
