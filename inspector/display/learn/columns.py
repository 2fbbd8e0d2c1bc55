"""A chart of upright columns, each with its value on top and its labels below."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from inspector.display.palette import Palette
from inspector.display.text import FILLED_CELLS

_EIGHTHS = 8
# A number of four characters, and a gap.
_NARROWEST_COLUMN = 5
_WIDEST_COLUMN = 10
_NAME_CELLS = 7
_UNITS = {"k": 10**3, "M": 10**6, "G": 10**9}
_LARGEST_IN_FULL = 9999
_LARGEST_WITH_A_DECIMAL = 9.9
_LARGEST_WITH_A_UNIT = 999


def short_number(number: int) -> str:
    """In four characters at most.

    >>> [short_number(number) for number in (256, 1257, 50257, 999_999, 1_240_000)]
    ['256', '1257', '50k', '1.0M', '1.2M']
    """
    if number <= _LARGEST_IN_FULL:
        return str(number)
    for unit, size in _UNITS.items():
        if number / size <= _LARGEST_WITH_A_DECIMAL:
            return f"{number / size:.1f}{unit}"
        if round(number / size) <= _LARGEST_WITH_A_UNIT:
            return f"{round(number / size)}{unit}"
    return str(number)


@dataclass(frozen=True)
class ColumnChart:
    # What the values count.
    unit: str
    values: Sequence[int]
    # The rows under the columns, by their names.
    axes: Mapping[str, Sequence[int]]
    current: int
    palette: Palette
    # With the values and the axes.
    height: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # The last column needs no gap.
        room = options.max_width - _NAME_CELLS + 1
        shown = self._columns_that_fit(room)
        cells = max(min(room // len(shown), _WIDEST_COLUMN), _NARROWEST_COLUMN)
        # The top row is kept for the value of the tallest.
        rows = max(self.height - len(self.axes) - 1, 1)
        most = max(*self.values, 1)
        heights = [max(round(value / most * rows * _EIGHTHS), 1) for value in self.values]

        for row in reversed(range(rows + 1)):
            line = self._line(self.unit if row == rows else "")
            for index in shown:
                line.append(self._part_of_column(index, heights[index] - row * _EIGHTHS, cells - 1))
                line.append(" ")
            yield line
        for name, numbers in self.axes.items():
            line = self._line(name)
            for index in shown:
                line.append(self._number(numbers[index], index, cells - 1, self.palette.muted))
                line.append(" ")
            yield line

    def _columns_that_fit(self, room: int) -> range:
        """On a narrow screen, those around the current one."""
        count = min(max(room // _NARROWEST_COLUMN, 1), len(self.values))
        first = max(min(self.current - count // 2, len(self.values) - count), 0)
        return range(first, first + count)

    def _line(self, name: str) -> Text:
        line = Text(no_wrap=True, overflow="crop")
        line.append(name.ljust(_NAME_CELLS), self.palette.muted)
        return line

    def _part_of_column(self, index: int, eighths: int, cells: int) -> Text:
        """`eighths` is how far the column rises above the bottom of this row."""
        if eighths > 0:
            colour = self.palette.warning if index == self.current else self.palette.accent
            return Text(FILLED_CELLS[min(eighths, _EIGHTHS)] * cells, colour)
        is_just_above = eighths > -_EIGHTHS
        if is_just_above:
            return self._number(self.values[index], index, cells, self.palette.text)
        return Text(" " * cells)

    def _number(self, number: int, index: int, cells: int, style: str) -> Text:
        if index == self.current:
            style = "bold reverse" if self.palette.is_plain else f"bold {self.palette.warning}"
        return Text(short_number(number).center(cells), style)
