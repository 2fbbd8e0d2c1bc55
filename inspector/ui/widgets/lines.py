"""The base of the quick widgets."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from inspector.display.escape import one_line
from inspector.display.palette import Palette

Line = list[Segment]

_DOT = " · "
# The rule and the space that a title line opens with.
_OPENING_WIDTH = 2
# However long the detail is, a title may take one part in this many of the line.
_TITLE_SHARE = 3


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
        changed = []
        for y, (old, new) in enumerate(zip_longest(self._lines, lines)):
            if old != new:
                self._strips.pop(y, None)
                changed.append(Region(0, y, self.size.width, 1))
        self._lines = lines
        if changed:
            self.refresh(*changed)

    def render_line(self, y: int) -> Strip:
        if y not in self._strips:
            line = self._lines[y] if y < len(self._lines) else []
            self._strips[y] = Strip(line)
        return self._strips[y]

    @property
    def plain_text(self) -> str:
        return "\n".join(Strip(line).text for line in self._lines)


def fitted(text: str, width: int) -> str:
    """Exactly this wide: padded, or cut short with an ellipsis."""
    if cell_len(text) > width > 1:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, max(width, 0))


def fitted_line(line: Line, width: int, palette: Palette) -> Line:
    """The same for a line in colour."""
    if Segment.get_line_length(line) > width > 0:
        kept = Segment.adjust_line_length(line, width - 1, palette.base)
        return [*kept, Segment("…", palette.on_base(palette.muted))]
    return Segment.adjust_line_length(line, max(width, 0), palette.base)


def ruled(left: Line, right: Line, width: int, palette: Palette) -> Line:
    """`left ─────── right`. If they do not fit, the left is cut short."""
    room = max(width - Segment.get_line_length(right), 0)
    spare = room - Segment.get_line_length(left)
    if spare < 0:
        return [*fitted_line(left, room, palette), *right]
    rule = " ".ljust(spare, "─")[:spare]
    return [*left, Segment(rule, palette.on_base(palette.rule)), *right]


def _at_most(text: str, width: int) -> str:
    return fitted(text, min(cell_len(text), width))


def _notes_that_fit(title: str, detail: str, room: int) -> str:
    """A detail is notes with dots between them. They are shed from the end, all but the first."""
    notes = detail.split(_DOT)
    while len(notes) > 1 and cell_len(_DOT.join([title, *notes])) >= room:
        notes.pop()
    return _DOT.join(notes)


def title_line(
    title: str, detail: str, width: int, palette: Palette, *, is_active: bool = True, colour: str = ""
) -> Line:
    """`─ title · detail ───────`; the active one is bold, and has a mark that shows without colour."""
    room = width - _OPENING_WIDTH
    title = one_line(title)
    after_title = " "
    if detail:
        after_title = f"{_DOT}{_notes_that_fit(title, one_line(detail), room)} "
    title_room = max(room - cell_len(after_title), width // _TITLE_SHARE)
    title = _at_most(title, title_room)
    after_title = _at_most(after_title, room - cell_len(title))
    rule = "─" * (room - cell_len(title + after_title))

    rule_style = palette.on_base(palette.rule)
    if is_active:
        opening = Segment("━ ", palette.on_base(palette.accent))
        title_colour = palette.accent
    else:
        opening = Segment("─ ", rule_style)
        title_colour = palette.text
    return [
        opening,
        Segment(title, palette.on_base(title_colour, bold=True)),
        Segment(after_title, palette.on_base(colour or palette.muted)),
        Segment(rule, rule_style),
    ]
