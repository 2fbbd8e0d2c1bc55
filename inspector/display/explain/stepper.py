"""A model's work on one piece, a move at a time. To the user, a move is a step."""

from rich.console import Group, RenderableType

from inspector.analysis.explain.trace import Trace
from inspector.display.explain.drawing import AddedDrawing, TraceDrawing, WordListDrawing
from inspector.display.explain.matches import MatchDrawing
from inspector.display.explain.merges import MergeDrawing
from inspector.display.explain.paths import PathDrawing
from inspector.display.palette import Palette
from inspector.display.text import heading, plural, say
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


def stepper(trace: Trace, count: int, palette: Palette, width: int, note: str = "") -> RenderableType:
    total = trace.work.move_count
    moves = min(count, total)
    if moves < total:
        position = f"step {moves + 1} of {total}"
    else:
        position = f"done in {plural(total, 'step')}"
    title = heading(trace.tokenizer.name, palette, position) + say(f"  {note}", f"bold {palette.bad}")
    return Group(title, drawing_of(trace, palette).after(moves, width))
