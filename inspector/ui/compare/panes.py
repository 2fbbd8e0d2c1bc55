"""A family's tokens in a pane, and the aligned view of all families."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.message import Message

from inspector.display.cells import Cell, View, table_header
from inspector.display.compare.snippets import painted_row
from inspector.display.painting import painted_lines
from inspector.display.rows import NOWHERE, Row
from inspector.text.buffer import Span
from inspector.ui.compare.gutter import line_costs
from inspector.ui.compare.layout import band_height, lines_in_a_row
from inspector.ui.compare.scene import Scene
from inspector.ui.widgets.flow import Flow
from inspector.ui.widgets.lines import Line, title_line

# A lower pane has no line to spare for the header of a table.
_LEAST_HEIGHT_FOR_HEADER = 5


class TokenView(Flow[Row]):
    @dataclass
    class Hovered(Message):
        """The mouse is on a token. No span means that it has left."""

        view: "TokenView"
        span: Span | None

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, TokenView.Hovered)

    @dataclass
    class Pressed(Message):
        """On a family's token, or beside its tokens."""

        family: int
        span: Span | None

    @dataclass
    class Dragged(Message):
        """From one token to another."""

        pressed: Span
        reached: Span

    def __init__(self, scene: Scene, family: int = 0) -> None:
        super().__init__(scene.live.buffer)
        self.scene = scene
        self.family = family
        self._hovered: Span | None = None
        self._pressed: Span | None = None
        # For each line on screen, the row that it is part of; None for a heading.
        self._row_of_line: list[Row | None] = []

    @property
    def view(self) -> View:
        return self.scene.look.view

    def ready_from(self, earliest: int, offset: int) -> int:
        return self.scene.live.ready_from(earliest, offset)

    def headings(self) -> list[Line]:
        return []

    def painted(self, costs: Sequence[Cell]) -> Iterator[Sequence[Line]]:
        """The lines of each row. `costs` has a cell for the gutter of each, or is empty."""
        raise NotImplementedError

    @property
    def label_width(self) -> int:
        return 0

    def redraw(self) -> None:
        costs = []
        if self.scene.gutter_width(self.view):
            costs = list(line_costs(self.rows, self.scene, self.family))
        lines = self.headings()
        self._row_of_line = [None] * len(lines)
        for row, own_lines in zip(self.rows, self.painted(costs)):
            lines += own_lines
            self._row_of_line += [row] * len(own_lines)
        self.show(lines)

    @property
    def lines_used(self) -> int:
        return len(self._row_of_line)

    def _row_under(self, mouse: events.MouseEvent) -> Row | None:
        if 0 <= mouse.y < len(self._row_of_line):
            return self._row_of_line[mouse.y]
        return None

    def _column_under(self, mouse: events.MouseEvent) -> int:
        return mouse.x - self.label_width - self.scene.gutter_width(self.view)

    def _span_under(self, mouse: events.MouseEvent) -> Span | None:
        row = self._row_under(mouse)
        column = self._column_under(mouse)
        if row is None or column < 0:
            return None
        return _span_at(row, column)

    def _span_nearest(self, mouse: events.MouseEvent) -> Span:
        """Above or below the rows it is the first byte out of sight, so that dragging there scrolls."""
        top, bottom = self.span_on_screen
        if row := self._row_under(mouse):
            return _last_span_up_to(row, self._column_under(mouse)) or (row.end - 1, row.end)
        if mouse.y < len(self.headings()):
            return max(top - 1, 0), top
        return bottom, min(bottom + 1, len(self.buffer))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        row = self._row_under(event)
        family = self.family
        if row and row.family is not None:
            family = row.family
        self._pressed = self._span_under(event)
        self._hovered = self._pressed
        if self._pressed:
            self.capture_mouse()
        if self.headings() or (row and row.cells):
            self.post_message(self.Pressed(family, self._pressed))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        span = self._span_nearest(event) if self._pressed else self._span_under(event)
        if span == self._hovered:
            return
        self._hovered = span
        if self._pressed and span:
            self.post_message(self.Dragged(self._pressed, span))
        else:
            self.post_message(self.Hovered(self, span))

    def on_mouse_up(self) -> None:
        self._pressed = None
        self.release_mouse()

    def on_leave(self) -> None:
        if self._hovered and not self._pressed:
            self._hovered = None
            self.post_message(self.Hovered(self, None))


def _span_at(row: Row, column: int) -> Span | None:
    """The span of the token that is drawn in this column, if one is."""
    columns_passed = 0
    for cell in row.cells:
        columns_passed += cell.face.width
        if columns_passed > column:
            if cell.start == NOWHERE:
                return None
            return cell.start, cell.end
    return None


def _last_span_up_to(row: Row, column: int) -> Span | None:
    """Left of all the row's tokens, it is the first."""
    span = None
    columns_passed = 0
    for cell in row.cells:
        if span and columns_passed > column:
            break
        if cell.start != NOWHERE:
            span = cell.start, cell.end
        columns_passed += cell.face.width
    return span


class Pane(TokenView):
    def __init__(self, scene: Scene, family: int) -> None:
        super().__init__(scene, family)
        # Shown after the family's name.
        self.note = ""

    @property
    def _has_header(self) -> bool:
        return self.view is View.TABLE and self.size.height >= _LEAST_HEIGHT_FOR_HEADER

    def headings(self) -> list[Line]:
        scene = self.scene
        palette = scene.look.palette
        family = scene.families[self.family]
        is_active = len(scene.families) > 1 and self.family == scene.active
        colour = palette.warning if scene.live.totals.costs[self.family].lost else ""
        headings = [title_line(family.name, self.note, self.size.width, palette, is_active=is_active, colour=colour)]
        if self._has_header:
            headings.append([Segment(table_header(family.tokenizer), palette.on_base(palette.muted))])
        return headings

    @property
    def row_count(self) -> int:
        if self._has_header:
            return super().row_count - 1
        return max(super().row_count // lines_in_a_row(self.view), 1)

    def rows_from(self, offset: int) -> Iterator[Row]:
        return self.scene.pane_rows(self.family, offset, self.size.width, self.view)

    def painted(self, costs: Sequence[Cell]) -> Iterator[Sequence[Line]]:
        look = self.scene.look._replace(view=self.view)
        for index, row in enumerate(self.rows):
            lines = painted_row(row, look, self.scene.lit)
            if costs:
                gutters = painted_lines([costs[index]], look)
                lines = [gutter + line for gutter, line in zip(gutters, lines)]
            yield lines


class TokenTable(Pane):
    """Under a short text in one family, whatever the view above it."""

    @property
    def view(self) -> View:
        return View.TABLE


class AlignedView(TokenView):
    @property
    def row_count(self) -> int:
        """Whole bands only. Each ends in a blank row, and the last of those need not be on screen."""
        families = len(self.scene.families)
        band_count = (self.size.height + 1) // band_height(families, self.view)
        return max(band_count, 1) * (families + 1)

    @property
    def label_width(self) -> int:
        return self.scene.labels().width

    def first_whole(self, rows: list[Row]) -> int:
        for row in rows:
            if row.family == 0:
                return row.start
        return rows[0].start

    def rows_from(self, offset: int) -> Iterator[Row]:
        return self.scene.band_rows(offset, self.size.width, self.view)

    def painted(self, costs: Sequence[Cell]) -> Iterator[Sequence[Line]]:
        labels = self.scene.labels()
        rows = self.rows
        if costs:
            rows = [row._replace(cells=[cost, *row.cells]) for row, cost in zip(rows, costs)]
        for row in rows:
            yield labels.beside(row, self.scene.lit)

    def redraw(self) -> None:
        """An empty text has no band, but its labels are there, so that they do not come and go."""
        if not self.buffer and not self.rows:
            self.rows = [Row(0, 0, (), family) for family in range(len(self.scene.families))]
        super().redraw()
