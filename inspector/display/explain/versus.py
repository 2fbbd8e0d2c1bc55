"""One piece after some moves of its trace, in two families side by side."""

from rich.console import Group, RenderableType
from rich.table import Table

from inspector.analysis.explain.trace import TracedPiece, parting_move
from inspector.display.explain.stepper import Stepper
from inspector.display.explain.trace import piece_stages, text_stages
from inspector.display.palette import Palette
from inspector.display.sections import GAP_CELLS, Stacked
from inspector.display.text import grid, say


def side_by_side(
    first: TracedPiece, second: TracedPiece, moves: int, palette: Palette, *, width: int, height: int
) -> RenderableType:
    parting = parting_move(first.trace, second.trace)
    warning = ""
    if parting is not None and moves == max(parting - 1, 0):
        warning = "▲ they part here"
    column_width = (width - GAP_CELLS) // 2
    sides = []
    for traced in (first, second):
        stepper = Stepper(traced.trace, moves, palette)
        details, extras = stepper.details(column_width)
        parts = [_last_stages(traced, palette), stepper.headline(warning), *details]
        # The verdict takes a row.
        sides.append(Stacked(parts, height - 1, extras))
    columns = Table.grid()
    for cells in (column_width, GAP_CELLS, column_width):
        columns.add_column(width=cells)
    columns.add_row(sides[0], "", sides[1])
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
