"""A family's tokens beside the editor, and the aligned view of all families."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.segment import Segment
from textual import events
from textual.message import Message

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.live import LiveComparison
from inspector.display.cells import TABLE_HEADER, Cell, Look, View, paint, token_cells
from inspector.display.rows import Row, bands, columns, wrapped
from inspector.text.buffer import Span
from inspector.ui.families import OpenFamily
from inspector.ui.widgets.flow import Flow
from inspector.ui.widgets.lines import Line, title_line


@dataclass
class Scene:
    """What the panes of one screen draw."""

    live: LiveComparison
    families: Sequence[OpenFamily]
    look: Look
    lit: Span = (0, 0)

    def flag_starts(self, family: int, comparison: Comparison) -> list[int]:
        flagger = self.families[family].flagger
        return [flag.start for flag in flagger.flags(comparison.text, comparison.tokens[family])] if flagger else []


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
        self.scene, self.family = scene, family
        self.title, self.detail, self.is_active = "", "", False
        self.warns = False
        self._hovered: Span | None = None

    @property
    def _headings(self) -> list[Line]:
        palette = self.scene.look.palette
        colour = palette.warning if self.warns else ""
        return [title_line(self.title, self.detail, self.size.width, palette, is_active=self.is_active, colour=colour)]

    def redraw(self) -> None:
        scene = self.scene
        self.show([*self._headings, *(paint(row.cells, scene.look.palette, scene.lit) for row in self.rows)])

    def _point(self, event: events.MouseEvent, *, clicked: bool) -> None:
        y, x, span, family = event.y - len(self._headings), event.x - self.gutter.left, None, self.family
        if 0 <= y < len(self.rows):
            row = self.rows[y]
            family = self.family if row.family is None else row.family
            for cell in row.cells:
                if (x := x - cell.shape.width) < 0:
                    span = (cell.start, cell.end) if cell.start >= 0 else None
                    break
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


class Pane(TokenView):
    @property
    def _has_header(self) -> bool:
        return self.scene.look.view is View.TABLE and self.size.height > 4

    @property
    def _headings(self) -> list[Line]:
        palette = self.scene.look.palette
        return super()._headings + [[Segment(TABLE_HEADER, palette.on_base(palette.muted))]] * self._has_header

    @property
    def row_count(self) -> int:
        return super().row_count - self._has_header

    def _cells(self, offset: int) -> Iterator[Cell]:
        scene, family = self.scene, self.family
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
        return wrapped(self._cells(offset), max(self.size.width, 4), wraps=self.scene.look.view is not View.TABLE)


class AlignedView(TokenView):
    @property
    def row_count(self) -> int:
        """Whole bands only."""
        band = len(self.scene.families) + 1
        return max((super().row_count + 1) // band, 1) * band

    def first_whole(self, rows: list[Row]) -> int:
        return next((row.start for row in rows if row.family == 0), rows[0].start)

    def rows_from(self, offset: int) -> Iterator[Row]:
        scene = self.scene
        look = scene.look._replace(view=View.TEXT) if scene.look.view is View.TABLE else scene.look
        stretches = (
            stretch
            for base, block in scene.live.blocks_from(offset)
            for stretch in columns(
                block,
                look,
                base,
                max(offset - base, 0),
                [scene.flag_starts(n, block) for n in range(len(block.tokens))],
            )
        )
        return bands(stretches, [family.name for family in scene.families], self.size.width)
