"""The base of the quick widgets."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from inspector.display.escape import one_line
from inspector.display.palette import Palette

Line = list[Segment]


class Lines(Widget):
    """Shows lines that were prepared elsewhere, and repaints only those that differ from last time."""

    ALLOW_SELECT = False

    class Resized(Message):
        """Unlike Resize, this reaches the screen, which has the state to draw from."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._lines: Sequence[Line] = []
        self._strips: dict[int, Strip] = {}

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def show(self, lines: Sequence[Line]) -> None:
        old, self._lines = self._lines, lines
        changed = [y for y in range(max(len(old), len(lines))) if old[y : y + 1] != lines[y : y + 1]]
        for y in changed:
            self._strips.pop(y, None)
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        if y not in self._strips:
            self._strips[y] = Strip(self._lines[y] if y < len(self._lines) else [])
        return self._strips[y]

    @property
    def plain_text(self) -> str:
        return "\n".join("".join(segment.text for segment in line) for line in self._lines)


def fitted(text: str, width: int) -> str:
    """Exactly this wide: padded, or cut short with an ellipsis."""
    return (
        set_cell_size(text, max(width, 0))
        if cell_len(text) <= width or width < 2
        else set_cell_size(text, width - 1) + "…"
    )


def title_line(
    title: str, detail: str, width: int, palette: Palette, *, is_active: bool = True, colour: str = ""
) -> Line:
    """`─ title · detail ───────`; the active one is bold, and has a mark that shows without colour."""
    title, notes = one_line(title), one_line(detail).split(" · ")
    while len(notes) > 1 and cell_len(" · ".join([title, *notes])) + 3 > width:
        notes.pop()
    detail = f" · {' · '.join(notes)} " if detail else " "
    title = fitted(title, min(cell_len(title), max(width - 2 - cell_len(detail), width // 3)))
    detail = fitted(detail, min(cell_len(detail), width - 2 - cell_len(title)))
    rule = palette.on_base(palette.rule)
    return [
        Segment("━ " if is_active else "─ ", palette.on_base(palette.accent) if is_active else rule),
        Segment(title, palette.on_base(palette.accent if is_active else palette.text, True)),
        Segment(detail, palette.on_base(colour or palette.muted)),
        Segment("─" * (width - 2 - cell_len(title + detail)), rule),
    ]
