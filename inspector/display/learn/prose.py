"""A lesson's words."""

from collections.abc import Mapping

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.markdown import Markdown
from rich.segment import Segment
from rich.theme import Theme

from inspector.display.escape import one_line, safe
from inspector.display.palette import Palette
from inspector.display.text import grid, say


class Prose:
    def __init__(self, markdown: str, palette: Palette) -> None:
        self._markdown = Markdown(safe(markdown), hyperlinks=False)
        self._theme = Theme({"markdown.code": f"{palette.accent} on {palette.surface}"})

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Markdown turns an entity such as `&#x202e;` into its character, so the text is made safe once more."""
        with console.use_theme(self._theme):
            segments = list(console.render(self._markdown, options))
        for text, style, _ in segments:
            yield Segment(safe(text), style)


def legend(marks: Mapping[str, str], palette: Palette) -> RenderableType:
    rows = []
    for mark, meaning in marks.items():
        rows.append((say(one_line(mark), f"bold {palette.accent}"), say(meaning, palette.muted)))
    return Group(say("Marks so far", "bold"), grid(rows, palette))
