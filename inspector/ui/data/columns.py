"""The columns of the list: their headers, widths and cells."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from rich.cells import cell_len

from inspector.analysis.chat.findings import ProblemKind
from inspector.analysis.compare.costs import Cost
from inspector.analysis.data.baseline import multiple
from inspector.analysis.data.ledger import FIRST_FAMILY, PLACE, PROBLEMS, SIZE, Order
from inspector.analysis.data.sets.results import KINDS, FlawKind, RowResult
from inspector.display.escape import one_line
from inspector.display.faces import Mark
from inspector.display.palette import Palette
from inspector.ui.data.selection import RowSelection

_UNKNOWN = "–"
_PROBLEMS_WIDTH = 18
_NARROW_PROBLEMS_WIDTH = 10
_RATIO_WIDTH = 16
_LONGEST_HEADER = 14
_NARROWEST_TEXT = 16
_WIDEST_NAME = 48
# For a sort arrow in the header, and for a mark beside a count.
_MARK_WIDTH = 1
GAP = 1
_AS_WIDE_AS_A_MULTIPLE = 9999
_MANY_TIMES = 99.5


class Shown(NamedTuple):
    text: str
    colour: str


class ListColumn(NamedTuple):
    header: str
    width: int
    cell: Callable[[RowResult, Palette], Shown]
    # How a first click on its header sorts.
    order: Order | None
    is_numeric: bool = False
    # Of a path that is too long, the end says the most.
    keeps_end: bool = False


def columns_of(selection: RowSelection, names: Sequence[str], width: int, *, is_folder: bool) -> list[ListColumn]:
    """Those that fit. The ratio's and the sorted one's always do, and a row's text takes what is left."""
    ledger = selection.ledger
    order = selection.order
    figures = [_family_column(selection, names, family) for family in range(len(names))]
    if order.against is not None:
        figures.append(_ratio_column(names, order))
    problems = ListColumn("problems", _PROBLEMS_WIDTH, _problems_cell, Order(PROBLEMS))
    if is_folder:
        first = _numbers("bytes", ledger.highest(SIZE), _size_cell, Order(SIZE, is_descending=True))
        problems = problems._replace(header="notes")
    else:
        first = _numbers("row", ledger.highest(PLACE), _row_cell, Order(PLACE))
    most_room = width - _NARROWEST_TEXT - GAP
    if _width_of([first, *figures, problems]) > most_room:
        problems = problems._replace(width=_NARROW_PROBLEMS_WIDTH)
    columns = _fitting([first, *figures, problems], order, most_room)
    room = width - _width_of(columns) - GAP
    if is_folder:
        return [ListColumn("file", min(room, _WIDEST_NAME), _name_cell, Order(PLACE), keeps_end=True), *columns]
    return [*columns, ListColumn("begins", room, _opening_cell, None)]


def is_sorted_by(column: ListColumn, order: Order) -> bool:
    return column.order is not None and column.order._replace(is_descending=order.is_descending) == order


def is_of_a_family(column: ListColumn) -> bool:
    return column.order is not None and column.order.column >= FIRST_FAMILY and column.order.against is None


def _fitting(columns: list[ListColumn], order: Order, width: int) -> list[ListColumn]:
    """Families are left out from the last on. The figures under the list have them all."""
    needed = (order.column, order.against)
    for column in reversed(columns.copy()):
        is_spare = column.order and is_of_a_family(column) and column.order.column not in needed
        if is_spare and _width_of(columns) > width:
            columns.remove(column)
    return columns


def _width_of(columns: Sequence[ListColumn]) -> int:
    return sum(column.width + GAP for column in columns)


def _numbers(header: str, highest: int, cell: Callable[[RowResult, Palette], Shown], order: Order) -> ListColumn:
    width = max(min(cell_len(header), _LONGEST_HEADER), len(f"{highest:,}")) + _MARK_WIDTH
    return ListColumn(header, width, cell, order, is_numeric=True)


def _family_column(selection: RowSelection, names: Sequence[str], family: int) -> ListColumn:
    column = FIRST_FAMILY + family
    highest = selection.ledger.highest(column)
    cell = partial(_tokens_cell, family)
    if selection.baseline:
        highest = max(highest, _AS_WIDE_AS_A_MULTIPLE)
        cell = partial(_multiple_cell, family, selection.baseline)
    return _numbers(one_line(names[family]), highest, cell, Order(column, is_descending=True))


def _ratio_column(names: Sequence[str], order: Order) -> ListColumn:
    assert order.against is not None
    cell = partial(_ratio_cell, names, order.column - FIRST_FAMILY, order.against - FIRST_FAMILY)
    return ListColumn("costs more", _RATIO_WIDTH, cell, order._replace(is_descending=True))


def _row_cell(row: RowResult, palette: Palette) -> Shown:
    return Shown(f"{row.row:,} ", palette.muted)


def _size_cell(row: RowResult, palette: Palette) -> Shown:
    return Shown(f"{row.size:,} " if any(row.measures) else "", palette.muted)


def _name_cell(row: RowResult, palette: Palette) -> Shown:
    return Shown(one_line(row.opening), palette.text if any(row.measures) else palette.muted)


def _opening_cell(row: RowResult, palette: Palette) -> Shown:
    return Shown(one_line(row.opening), palette.muted)


def _tokens_cell(family: int, row: RowResult, palette: Palette) -> Shown:
    """A mark says what the colour does: ! for lost text, and another for over the limit. The fewest is green."""
    measure = row.longest(family)
    if measure is None:
        return Shown(f"{_UNKNOWN} ", palette.muted)
    if measure.lost:
        return Shown(f"{measure.tokens:,}!", palette.warning)
    if any(problem.family == family and problem.kind == ProblemKind.TOO_LONG for problem in row.problems):
        return Shown(f"{measure.tokens:,}{Mark.LIMIT}", palette.bad)
    rivals = filter(None, map(row.longest, range(len(row.measures))))
    counts = [rival.tokens for rival in rivals if not rival.lost]
    is_fewest = measure.tokens == min(counts) < max(counts)
    return Shown(f"{measure.tokens:,} ", palette.good if is_fewest else palette.text)


def _multiple_cell(family: int, baseline: RowResult, row: RowResult, palette: Palette) -> Shown:
    measure = row.longest(family)
    base = baseline.longest(family)
    if not measure or not base:
        return Shown(f"{_UNKNOWN} ", palette.muted)
    ratio = multiple(Cost(measure.tokens, measure.lost), Cost(base.tokens, base.lost))
    if ratio is None:
        return Shown("lost!" if measure.lost else f"{_UNKNOWN} ", palette.warning)
    digits = 2 if ratio < _MANY_TIMES else 0
    return Shown(f"{ratio:,.{digits}f}×", _tokens_cell(family, row, palette).colour)


def _ratio_cell(names: Sequence[str], one: int, other: int, row: RowResult, palette: Palette) -> Shown:
    first = row.longest(one)
    second = row.longest(other)
    if not first or not second or not first.tokens or not second.tokens:
        return Shown(_UNKNOWN, palette.muted)
    if first.tokens == second.tokens:
        return Shown("the same", palette.muted)
    costlier = one if first.tokens > second.tokens else other
    ratio = max(first.tokens, second.tokens) / min(first.tokens, second.tokens)
    return Shown(f"{ratio:.2f}× {one_line(names[costlier])}", palette.accent)


def _problems_cell(row: RowResult, palette: Palette) -> Shown:
    if not row.problems:
        return Shown("", palette.muted)
    if row.problems[0].kind == FlawKind.SKIPPED:
        return Shown(one_line(row.problems[0].detail), palette.muted)
    gravest, *others = sorted({problem.kind for problem in row.problems}, key=KINDS.index)
    return Shown(f"{gravest} +{len(others)}" if others else gravest, palette.bad)
