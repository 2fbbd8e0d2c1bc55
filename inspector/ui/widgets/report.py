"""Rich output that scrolls."""

from rich.console import RenderableType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from inspector.display.palette import Palette
from inspector.ui.widgets.lines import Lines

_SCROLL_BAR_WIDTH = 1
_NARROWEST_TEXT = 10


class Report(ScrollView, can_focus=True):
    """A Static would render again for each change of size, and read markup in a user's text."""

    DEFAULT_CSS = "Report { overflow-x: hidden; }"

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._strips: list[Strip] = []

    def on_resize(self) -> None:
        self.post_message(Lines.Resized())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The sideways keys, Home and End belong to the screen."""
        return action not in ("scroll_left", "scroll_right", "scroll_home", "scroll_end")

    @property
    def text_width(self) -> int:
        return max(self.size.width - _SCROLL_BAR_WIDTH, _NARROWEST_TEXT)

    def update(self, renderable: RenderableType, palette: Palette) -> None:
        console = self.app.console
        options = console.options.update(width=self.text_width, height=None, markup=False, highlight=False)
        lines = console.render_lines(renderable, options, style=palette.base)
        self._strips = [Strip(line) for line in lines]
        self.virtual_size = Size(self.text_width, len(self._strips))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        strip = self._strips[y] if y < len(self._strips) else Strip([])
        return strip.adjust_cell_length(self.size.width, self.rich_style)

    @property
    def plain_text(self) -> str:
        return "\n".join(strip.text.rstrip() for strip in self._strips)
