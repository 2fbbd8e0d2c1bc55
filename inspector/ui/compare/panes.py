"""A family's tokens beside the editor, and the aligned view of all families."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.message import Message

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.live import LiveComparison
from inspector.display.cells import TABLE_HEADER, Cell, Look, View, paint, token_cells
from inspector.display.rows import NOWHERE, Column, Row, bands, columns, wrapped
from inspector.text.buffer import Span
from inspector.ui.families import OpenFamily
from inspector.ui.widgets.flow import Flow
from inspector.ui.widgets.lines import Line, title_line

# A lower pane has no line to spare for the header of a table.
_LEAST_HEIGHT_FOR_HEADER = 5
_NARROWEST_ROW = 4


@dataclass
class Scene:
    """What the panes of one screen draw."""

    live: LiveComparison
    families: Sequence[OpenFamily]
    look: Look
    lit: Span = (0, 0)

    def flag_starts(self, family: int, comparison: Comparison) -> list[int]:
        flagger = self.families[family].flagger
        if not flagger:
            return []
        flags = flagger.flags(comparison.text, comparison.tokens[family])
        return [flag.start for flag in flags]


class TokenView(Flow[Row]):
    @dataclass
    class Pointed(Message):
        """The mouse is on a token, or has clicked one; no span means that it has left."""

        family: int
        span: Span | None
        clicked: bool = False

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, TokenView.Pointed) and not message.clicked

    def __init__(self, scene: Scene, family: int = 0) -> None:
        super().__init__(scene.live.buffer)
        self.scene = scene
        self.family = family
        self.title = ""
        self.detail = ""
        self.is_active = False
        self.warns = False
        self._hovered: Span | None = None

    @property
    def _headings(self) -> list[Line]:
        palette = self.scene.look.palette
        colour = palette.warning if self.warns else ""
        title = title_line(self.title, self.detail, self.size.width, palette, is_active=self.is_active, colour=colour)
        return [title]

    def redraw(self) -> None:
        scene = self.scene
        lines = [paint(row.cells, scene.look.palette, scene.lit) for row in self.rows]
        self.show([*self._headings, *lines])

    def _point(self, event: events.MouseEvent, *, clicked: bool) -> None:
        family = self.family
        span = None
        y = event.y - len(self._headings)
        if 0 <= y < len(self.rows):
            row = self.rows[y]
            span = _span_at(row, event.x - self.gutter.left)
            if row.family is not None:
                family = row.family
        if clicked or span != self._hovered:
            self._hovered = span
            self.post_message(self.Pointed(family, span, clicked))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._point(event, clicked=False)

    def on_click(self, event: events.Click) -> None:
        self._point(event, clicked=True)

    def on_leave(self) -> None:
        if self._hovered:
            self._hovered = None
            self.post_message(self.Pointed(self.family, None))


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


class Pane(TokenView):
    @property
    def _has_header(self) -> bool:
        return self.scene.look.view is View.TABLE and self.size.height >= _LEAST_HEIGHT_FOR_HEADER

    @property
    def _headings(self) -> list[Line]:
        headings = super()._headings
        if self._has_header:
            palette = self.scene.look.palette
            headings.append([Segment(TABLE_HEADER, palette.on_base(palette.muted))])
        return headings

    @property
    def row_count(self) -> int:
        if self._has_header:
            return super().row_count - 1
        return super().row_count

    def _cells(self, offset: int) -> Iterator[Cell]:
        scene = self.scene
        family = self.family
        for base, block in scene.live.blocks_from(offset):
            yield from token_cells(
                block.tokenizers[family],
                block.tokens[family],
                block.data,
                scene.look,
                base=base,
                first=max(offset - base, 0),
                disputes=block.disagreements,
                flags=scene.flag_starts(family, block),
            )

    def rows_from(self, offset: int) -> Iterator[Row]:
        width = max(self.size.width, _NARROWEST_ROW)
        return wrapped(self._cells(offset), width, wraps=self.scene.look.view is not View.TABLE)


class AlignedView(TokenView):
    @property
    def row_count(self) -> int:
        """Whole bands only. Each ends in a blank row, and the last of those need not be on screen."""
        band_height = len(self.scene.families) + 1
        band_count = (super().row_count + 1) // band_height
        return max(band_count, 1) * band_height

    def first_whole(self, rows: list[Row]) -> int:
        for row in rows:
            if row.family == 0:
                return row.start
        return rows[0].start

    def _columns(self, offset: int) -> Iterator[Column]:
        scene = self.scene
        look = scene.look
        if look.view is View.TABLE:
            # A table has a row for each token, and cannot be aligned.
            look = look._replace(view=View.TEXT)
        for base, block in scene.live.blocks_from(offset):
            flags = [scene.flag_starts(family, block) for family in range(len(block.tokens))]
            yield from columns(block, look, base, max(offset - base, 0), flags)

    def rows_from(self, offset: int) -> Iterator[Row]:
        names = [family.name for family in self.scene.families]
        return bands(self._columns(offset), names, self.size.width)
