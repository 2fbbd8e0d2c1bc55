"""The merges made so far, drawn as a tree that grows down from the starting symbols."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from inspector.display.palette import TOKEN_COLOURS, Palette
from inspector.display.text import chip
from inspector.engine.bpe import Merge

# So that there is room for ╰┬╯ under any two leaves.
_NARROWEST_LEAF = 2


class _Spot(NamedTuple):
    line: int
    column: int


class _Canvas:
    """Pieces of text, put down in any order."""

    def __init__(self) -> None:
        self._lines: dict[int, list[tuple[int, Text]]] = defaultdict(list)

    def put(self, line: int, column: int, text: Text) -> None:
        self._lines[line].append((column, text))

    def text(self) -> Text:
        lines = []
        for number in range(len(self._lines)):
            line = Text()
            for column, part in sorted(self._lines[number], key=lambda placed: placed[0]):
                line.append(" " * max(column - line.cell_len, 0))
                line.append_text(part)
            lines.append(line)
        return Text("\n", no_wrap=True, overflow="crop").join(lines)


def merge_tree(
    symbols: Sequence[str], merges: Sequence[Merge], bytes_of: Callable[[str], bytes], palette: Palette
) -> Text:
    canvas = _Canvas()
    # The middle of each symbol that is not yet merged into another.
    tips = []
    column = 0
    for at, symbol in enumerate(symbols):
        leaf = chip(bytes_of(symbol), palette, at % TOKEN_COLOURS)
        canvas.put(0, column, leaf)
        tips.append(_Spot(0, column + leaf.cell_len // 2))
        column += max(leaf.cell_len, _NARROWEST_LEAF) + 1
    for number, made in enumerate(merges, 1):
        is_latest = number == len(merges)
        left, right = tips[made.at : made.at + 2]
        tip = _join(canvas, left, right, palette, is_latest=is_latest)
        name = chip(bytes_of(made.left + made.right), palette, number % TOKEN_COLOURS, lit=is_latest)
        centred = tip.column - (name.cell_len - 1) // 2
        canvas.put(tip.line, max(centred, 0), name)
        tips[made.at : made.at + 2] = [tip]
    return canvas.text()


def _join(canvas: _Canvas, left: _Spot, right: _Spot, palette: Palette, *, is_latest: bool) -> _Spot:
    """Draw lines down from two tips to ╰─┬─╯, and give the spot under its middle."""
    line = max(left.line, right.line) + 1
    middle = (left.column + right.column) // 2
    for tip in (left, right):
        for between in range(tip.line + 1, line):
            canvas.put(between, tip.column, Text("│", palette.muted))
    left_arm = "─" * (middle - left.column - 1)
    right_arm = "─" * (right.column - middle - 1)
    colour = palette.warning if is_latest else palette.muted
    canvas.put(line, left.column, Text(f"╰{left_arm}┬{right_arm}╯", colour))
    return _Spot(line + 1, middle)
