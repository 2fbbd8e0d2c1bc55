"""The table of what each family has at the cursor: in a disagreement, the whole of it."""

from rich.cells import cell_len
from rich.segment import Segment
from textual import events

from inspector.analysis.compare.subject import subject_at
from inspector.ui.compare.detail_rows import Aspect, Cells, Extract, column_widths, extract_of, table_of
from inspector.ui.compare.detail_title import DetailTitle, folded_title, open_title
from inspector.ui.compare.scene import Scene
from inspector.ui.widgets.lines import Line, Lines, fitted, title_line

# The title, and the headers.
_HEADING_ROWS = 2
_KEY_NAMED_FROM_WIDTH = 100


class Detail(Lines):
    def __init__(self) -> None:
        super().__init__()
        self._scene: Scene | None = None
        # If not all families fit: the first that shows, and the active one when that was chosen.
        self._first = 0
        self._active = 0
        # Where the title's note of the hidden families is.
        self._more_cells = range(0)

    @staticmethod
    def full_height(families: int) -> int:
        return _HEADING_ROWS + families

    @property
    def _room(self) -> int:
        """For the families' rows."""
        return max(self.size.height - _HEADING_ROWS, 0)

    def update(self, scene: Scene) -> None:
        self._scene = scene
        lit_start, lit_end = scene.lit
        base, block = scene.live.block_at(lit_start)
        subject = subject_at(block, (lit_start - base, min(lit_end - base, len(block.data))))
        extracts = [extract_of(scene, subject, family) for family in range(len(scene.families))]
        if not self._room:
            self.show([self._title(scene, folded_title(scene, base, subject, extracts))])
            return

        palette = scene.look.palette
        headers, *rows = table_of(scene, extracts)
        widths = column_widths([headers, *rows], self.size.width)
        lines = [
            self._title(scene, open_title(scene, base, subject)),
            [Segment("".join(_in_columns(headers, widths)), palette.on_base(palette.muted))],
        ]
        is_in_text = subject.span[0] < len(block.data)
        for family in self._families_in_sight(scene):
            cells = _in_columns(rows[family], widths)
            note = _note(scene, extracts[family], is_in_text=is_in_text)
            lines.append(self._row(scene, family, cells, note, has_tokens=bool(extracts[family].ids)))
        self.show(lines)

    def _families_in_sight(self, scene: Scene) -> range:
        """A family that becomes the active one is brought into sight."""
        if scene.active != self._active:
            self._active = scene.active
            self._first = min(max(self._first, scene.active - self._room + 1), scene.active)
        self._first = max(min(self._first, len(scene.families) - self._room), 0)
        return range(len(scene.families))[self._first : self._first + self._room]

    def _title(self, scene: Scene, title: DetailTitle) -> Line:
        """It ends with how many families are hidden, and a handle that shows that it folds."""
        palette = scene.look.palette
        hidden = len(scene.families) - self._room
        more = f" +{hidden} more: ⇧tab" if self._room and hidden > 0 else ""
        handle = " ▾" if self._room else " ▸"
        if self.size.width >= _KEY_NAMED_FROM_WIDTH:
            handle = f" alt+t{handle}"
        width = self.size.width - len(more + handle)
        self._more_cells = range(width, width + len(more))
        return [
            *title_line(title.name, " · ".join(title.notes), width, palette, is_active=False, colour=title.colour),
            Segment(more, palette.on_base(palette.accent, bold=True)),
            Segment(handle, palette.on_base(palette.muted)),
        ]

    def _row(self, scene: Scene, family: int, cells: list[str], note: Segment, *, has_tokens: bool) -> Line:
        """A note takes the place of as many of the last cells as it needs."""
        name, *values = cells
        if note.text:
            room = self.size.width - cell_len(name + note.text) if has_tokens else 0
            while values and cell_len("".join(values)) > room:
                values.pop()
        palette = scene.look.palette
        name_colour = palette.accent if family == scene.active else palette.text
        return [Segment(name, palette.on_base(name_colour, bold=True)), Segment("".join(values), palette.base), note]

    async def on_click(self, event: events.Click) -> None:
        if event.y != 0 or not self._scene:
            return
        if event.x not in self._more_cells:
            await self.app.run_action("toggle_detail", self.screen)
        elif self._first + self._room < len(self._scene.families):
            self._scroll(self._room)
        else:
            self._scroll(-self._first)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(1)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-1)

    def _scroll(self, rows: int) -> None:
        # It is empty while a long piece is being encoded, and must not wait for that.
        if self._scene and self.plain_text:
            self._first += rows
            self.update(self._scene)


def _in_columns(cells: Cells, widths: dict[Aspect, int]) -> list[str]:
    return [fitted(cells[aspect], width) + " " for aspect, width in widths.items()]


def _note(scene: Scene, extract: Extract, *, is_in_text: bool) -> Segment:
    palette = scene.look.palette
    if extract.flag:
        return Segment(f"⚑ {extract.flag}", palette.on_base(palette.bad))
    if not extract.ids and is_in_text:
        return Segment("∅ dropped: no token stands for this", palette.on_base(palette.muted))
    return Segment("", palette.base)
