"""A model's work on one piece, a move at a time. To the user, a move is a step."""

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.explain.trace import Trace
from inspector.display.explain.drawing import AddedDrawing, TraceDrawing, WordListDrawing
from inspector.display.explain.matches import MatchDrawing
from inspector.display.explain.merges import MergeDrawing
from inspector.display.explain.paths import PathDrawing
from inspector.display.palette import Palette
from inspector.display.sections import Section, beside, fit_beside
from inspector.display.text import plural, say
from inspector.engine.traces import AddedTrace, MatchTrace, MergeTrace, PathTrace


def drawing_of(trace: Trace, palette: Palette) -> TraceDrawing:
    match trace.work:
        case MergeTrace():
            return MergeDrawing(trace, trace.work, palette)
        case MatchTrace():
            return MatchDrawing(trace, trace.work, palette)
        case PathTrace():
            return PathDrawing(trace, trace.work, palette)
        case AddedTrace():
            return AddedDrawing(trace, palette)
        case _:
            return WordListDrawing(trace, palette)


class Stepper:
    """One position. A trace that has fewer moves than `count` stays at its end."""

    def __init__(self, trace: Trace, count: int, palette: Palette) -> None:
        self.drawing = drawing_of(trace, palette)
        self._trace = trace
        self._palette = palette
        self._moves = min(count, trace.work.move_count)

    def headline(self, warning: str = "") -> Section:
        total = self._trace.work.move_count
        position = f"done in {plural(total, 'step')}"
        if self._moves < total:
            position = f"step {self._moves + 1} of {total}"
        algorithm = self.drawing.algorithm
        notes: list[str | Text] = [say(position, self._palette.warning), algorithm.name, algorithm.motto]
        body = self.drawing.moment(self._moves)
        if warning:
            body = Group(body, say(warning, f"bold {self._palette.bad}"))
        return Section(self._trace.tokenizer.name, notes, body, self._palette)

    def details(self, width: int) -> tuple[list[RenderableType], list[RenderableType]]:
        """What has to be shown, and what may be. Sections stand side by side while they fit."""
        row: list[Section] = []
        under: list[RenderableType] = []
        for section in self.drawing.evidence(self._moves):
            if not row or fit_beside([*row, section], width):
                row.append(section)
            elif section.width <= width:
                under.append(section)
        extras: list[RenderableType] = []
        if steps := self.drawing.steps(self._moves):
            if fit_beside([*row, steps], width):
                row.append(steps)
            elif steps.width <= width:
                extras.append(steps)
        if not row:
            return [], extras
        return [beside(*row), *under], extras
