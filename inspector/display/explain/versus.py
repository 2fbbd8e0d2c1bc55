"""One piece after some moves of its trace: in one family, or in two side by side."""

from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from inspector.analysis.explain.trace import Explanation, Trace, parting_move
from inspector.display.explain.stepper import stepper
from inspector.display.explain.trace import piece_stages, text_stages
from inspector.display.palette import Palette
from inspector.display.text import grid, say

_GAP_CELLS = 2


class TracedPiece(NamedTuple):
    explanation: Explanation
    # Among the explanation's pieces.
    place: int
    trace: Trace


def alone(traced: TracedPiece, moves: int, palette: Palette, width: int) -> RenderableType:
    rows = text_stages(traced.explanation, palette, traced.place)
    rows += piece_stages(traced.explanation, traced.trace, palette)
    return Group(grid(rows, palette, wraps=False), Text(), stepper(traced.trace, moves, palette, width))


def side_by_side(first: TracedPiece, second: TracedPiece, moves: int, palette: Palette, width: int) -> RenderableType:
    parting = parting_move(first.trace, second.trace)
    note = ""
    if parting is not None and moves == max(parting - 1, 0):
        note = "◀ they part here"
    column_width = width // 2 - _GAP_CELLS
    columns = Table.grid(padding=(0, _GAP_CELLS), expand=True)
    columns.add_column(ratio=1)
    columns.add_column(ratio=1)
    columns.add_row(_last_stages(first, palette), _last_stages(second, palette))
    columns.add_row(
        stepper(first.trace, moves, palette, column_width, note),
        stepper(second.trace, moves, palette, column_width, note),
    )
    return Group(say(_verdict(parting), palette.warning), columns)


def _last_stages(traced: TracedPiece, palette: Palette) -> RenderableType:
    of_the_text = text_stages(traced.explanation, palette, traced.place, before=0)
    of_the_piece = piece_stages(traced.explanation, traced.trace, palette)
    return grid([of_the_text[-1], of_the_piece[-1]], palette, wraps=False)


def _verdict(parting: int | None) -> str:
    if parting is None:
        return "The two take the same steps."
    if parting == 0:
        return "They part before any merge: they start from other symbols."
    return f"They part at step {parting}."
