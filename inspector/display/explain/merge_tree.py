"""The merges made so far, drawn as a tree that grows down from the starting symbols."""

from collections import defaultdict
from typing import NamedTuple

from rich.text import Text

from inspector.analysis.explain.trace import Trace
from inspector.display.palette import TOKEN_COLOURS, Palette
from inspector.display.text import chip


class _Node(NamedTuple):
    symbol: str
    column: int
    line: int


def merge_tree(trace: Trace, count: int, palette: Palette) -> Text:
    drawn: dict[int, list[tuple[int, Text]]] = defaultdict(list)
    nodes, left = [], 0
    for at, symbol in enumerate(trace.symbols):
        leaf = chip(trace.bytes_of(symbol), palette, at % TOKEN_COLOURS)
        drawn[0].append((left, leaf))
        nodes.append(_Node(symbol, left + leaf.cell_len // 2, 0))
        left += leaf.cell_len + 1 + (leaf.cell_len == 1)
    for number, (at, _) in enumerate(trace.steps[:count], 1):
        first, second = nodes[at : at + 2]
        line, middle = max(first.line, second.line) + 1, (first.column + second.column) // 2
        for node in (first, second):
            for between in range(node.line + 1, line):
                drawn[between].append((node.column, Text("│", palette.muted)))
        joint = f"╰{'─' * (middle - first.column - 1)}┬{'─' * (second.column - middle - 1)}╯"
        drawn[line].append((first.column, Text(joint, palette.warning if number == count else palette.muted)))
        merged = first.symbol + second.symbol
        name = chip(trace.bytes_of(merged), palette, number % TOKEN_COLOURS, lit=number == count)
        drawn[line + 1].append((max(middle - (name.cell_len - 1) // 2, 0), name))
        nodes[at : at + 2] = [_Node(merged, middle, line + 1)]
    lines = []
    for line in range(len(drawn)):
        lines.append(text := Text())
        for column, part in sorted(drawn[line], key=lambda placed: placed[0]):
            text.append(" " * max(column - text.cell_len, 0)).append_text(part)
    return Text("\n", no_wrap=True, overflow="crop").join(lines)
