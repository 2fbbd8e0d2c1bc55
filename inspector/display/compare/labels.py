"""What stands to the left of the aligned view: each family's name and count, and under them a bar for the count."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from inspector.analysis.compare.costs import Cost
from inspector.display.cells import Look, View
from inspector.display.escape import one_line
from inspector.display.painting import NOTHING_LIT, painted_lines
from inspector.display.palette import Ink
from inspector.display.rows import Row
from inspector.text.buffer import Span

_LONGEST_NAME = 14
# Room is kept for this many characters of a count and of a change, so that the tokens stay put while one types.
_COUNT_WIDTH = 3
_CHANGE_WIDTH = 3
_NARROWEST_BAND = 4


class Standing(NamedTuple):
    name: str
    cost: Cost
    # As `change_text` gives it; None if changes are not followed.
    change: str | None = None
    is_active: bool = False
    # What the ranks view shows for this family.
    priority: str = ""
    # While there is a selection, its count stands in the place of the whole text's.
    selected: int | None = None
    is_over_limit: bool = False

    @property
    def shown_count(self) -> int:
        return self.cost.tokens if self.selected is None else self.selected


class Labels:
    def __init__(self, standings: Sequence[Standing], look: Look) -> None:
        self._look = look
        self._name_width = min(max(cell_len(standing.name) for standing in standings), _LONGEST_NAME)
        self._largest_count = max(standing.shown_count for standing in standings)
        most_tokens = max(standing.cost.tokens for standing in standings)
        self._count_width = max(len(f"{most_tokens:,}"), _COUNT_WIDTH)
        if look.view is View.RANKS:
            longest_priority = max(len(standing.priority) for standing in standings)
            self._count_width = max(self._count_width, longest_priority - self._name_width - 1)
        changes = [standing.change for standing in standings if standing.change is not None]
        self._change_width = max(_CHANGE_WIDTH, *map(len, changes)) if changes else 0
        self._lines = [[self._name_line(standing), self._line_below(standing)] for standing in standings]
        self.width = Segment.get_line_length(self._lines[0][0])

    def room_in(self, width: int) -> int:
        """What is left for the tokens."""
        return max(width - self.width, _NARROWEST_BAND)

    def beside(self, row: Row, lit: Span = NOTHING_LIT) -> list[list[Segment]]:
        """A row of a band, with its label. The blank row that ends a band is one line."""
        if row.family is None:
            return [[]]
        lines = painted_lines(row.cells, self._look, lit)
        return [label + line for label, line in zip(self._lines[row.family], lines)]

    def _name_line(self, standing: Standing) -> list[Segment]:
        palette = self._look.palette
        name = one_line(standing.name)
        if cell_len(name) > self._name_width:
            name = set_cell_size(name, self._name_width - 1) + "…"
        name = set_cell_size(name, self._name_width)
        name_colour = palette.accent if standing.is_active else palette.text
        count = f"{standing.shown_count:,}"
        lost_mark = "!" if standing.cost.lost else " "
        change = (standing.change or "").ljust(self._change_width)
        return [
            Segment(name + " " * (1 + self._count_width - len(count)), palette.on_base(name_colour, bold=True)),
            Segment(count, self._count_style(standing)),
            Segment(lost_mark, palette.on_base(palette.warning)),
            Segment(f"{change} ", palette.on_base(palette.muted)),
        ]

    def _count_style(self, standing: Standing) -> Style:
        palette = self._look.palette
        if standing.selected is not None:
            return palette.style(Ink.PLAIN, lit=True)
        if standing.is_over_limit:
            return palette.on_base(palette.bad, bold=True)
        return palette.base

    def _line_below(self, standing: Standing) -> list[Segment]:
        palette = self._look.palette
        room = self._name_width + 1 + self._count_width
        colour = palette.muted
        if self._look.view is View.RANKS:
            text = standing.priority
        elif standing.cost.lost:
            # A count that lost text is not to be compared with the others.
            text = f"{standing.cost.lost:,} B lost"
            colour = palette.warning
        else:
            text = _bar(standing.shown_count / max(self._largest_count, 1), room)
            colour = palette.accent
        width = room + 1 + self._change_width
        return [Segment(set_cell_size(text, width) + " ", palette.on_base(colour))]


def _bar(share: float, width: int) -> str:
    """
    >>> _bar(0.45, 10)
    '━━━━╸'
    """
    whole, half = divmod(round(share * width * 2), 2)
    return "━" * whole + "╸" * half
