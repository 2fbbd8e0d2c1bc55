"""A piece's merges, drawn as a tree that grows down from the starting symbols."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from rich.text import Text

from inspector.display.explain.drawing import symbol_chip
from inspector.display.explain.inks import MergeInks
from inspector.display.palette import Palette
from inspector.engine.traces import MergeTrace

# So that there is room for ╰┬╯ under any two leaves.
_NARROWEST_LEAF = 2


class _Node(NamedTuple):
    data: bytes
    ink: int
    line: int
    # Of its middle.
    column: int


class _Stroke(NamedTuple):
    across: str
    down: str
    colour: str


class _Canvas:
    """Pieces of text, put down in any order. One that is put in the same place as another replaces it."""

    def __init__(self) -> None:
        self._lines: dict[int, dict[int, Text]] = defaultdict(dict)

    def put(self, line: int, column: int, text: Text) -> None:
        self._lines[line][column] = text

    def text(self) -> Text:
        lines = []
        for number in range(len(self._lines)):
            line = Text()
            for column, part in sorted(self._lines[number].items()):
                line.append(" " * max(column - line.cell_len, 0))
                line.append_text(part)
            lines.append(line)
        return Text("\n", no_wrap=True, overflow="crop").join(lines)


def merge_tree(work: MergeTrace, moves: int, bytes_of: Callable[[str], bytes], palette: Palette) -> Text:
    """The merge that follows `moves` is lit with its two halves. Later ones are dotted, and have no names yet."""
    inks = MergeInks(work)
    canvas = _Canvas()

    def name(node: _Node, highlight: int = 0) -> None:
        chip = symbol_chip(node.data, palette, node.ink, highlight)
        canvas.put(node.line, max(node.column - chip.cell_len // 2, 0), chip)

    # The symbols that are not yet merged into another.
    tips = []
    column = 0
    for symbol, ink in zip(work.symbols, inks.of_leaves):
        width = symbol_chip(bytes_of(symbol), palette, ink).cell_len
        tips.append(_Node(bytes_of(symbol), ink, 0, column + width // 2))
        name(tips[-1])
        column += max(width, _NARROWEST_LEAF) + 1

    for move, (made, ink) in enumerate(zip(work.merges, inks.of_merges)):
        left, right = tips[made.at : made.at + 2]
        line = max(left.line, right.line) + 2
        node = _Node(bytes_of(made.left + made.right), ink, line, (left.column + right.column) // 2)
        _join(canvas, left, right, node, _stroke(move, moves, palette))
        if move == moves:
            name(left, highlight=1)
            name(right, highlight=2)
        if move <= moves:
            name(node)
        else:
            canvas.put(node.line, node.column, Text("○", palette.rule))
        tips[made.at : made.at + 2] = [node]
    return canvas.text()


def _stroke(move: int, moves: int, palette: Palette) -> _Stroke:
    if move < moves:
        return _Stroke("─", "│", palette.muted)
    if move == moves:
        return _Stroke("─", "│", f"bold {palette.warning}")
    return _Stroke("┄", "┆", palette.rule)


def _join(canvas: _Canvas, left: _Node, right: _Node, joined: _Node, stroke: _Stroke) -> None:
    """Draw lines down from two nodes to the ╰─┬─╯ over a third."""
    line = joined.line - 1
    for half in (left, right):
        for between in range(half.line + 1, line):
            canvas.put(between, half.column, Text(stroke.down, stroke.colour))
    left_arm = stroke.across * (joined.column - left.column - 1)
    right_arm = stroke.across * (right.column - joined.column - 1)
    canvas.put(line, left.column, Text(f"╰{left_arm}┬{right_arm}╯", stroke.colour))
