"""Unigram's work on a piece: the best paths through more and more of it."""

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.explain.trace import Trace
from inspector.display.explain.drawing import TraceDrawing
from inspector.display.palette import Palette
from inspector.display.text import plural, say, table
from inspector.engine.traces import PathTrace, ScoredPath


class PathDrawing(TraceDrawing):
    def __init__(self, trace: Trace, work: PathTrace, palette: Palette) -> None:
        super().__init__(trace, palette)
        self._work = work
        self._spelled = "".join(work.symbols)

    def after(self, moves: int, width: int) -> RenderableType:
        if moves == self._work.move_count:
            return self._ending()
        end = moves + 1
        why = f"The best paths through the first {plural(end, 'character')}. Only the best of them can win."
        return self._paths_to(end, why)

    def whole(self, *, with_tree: bool) -> list[RenderableType]:
        return [self._ending()]

    def _ending(self) -> RenderableType:
        why = "Done: of all paths through the piece, the one whose scores add up highest wins."
        return self._paths_to(len(self._spelled), why)

    def _paths_to(self, end: int, why: str) -> RenderableType:
        parts = [self._spelled[:end]]
        if rest := self._spelled[end:]:
            parts.append(rest)
        return Group(self._chips(parts, lit=[0]), say(why), Text(), self._table(end))

    def _table(self, end: int) -> RenderableType:
        best, *others = self._work.best_paths(end)
        rows = [self._row("▶", best)]
        for path in others:
            rows.append(self._row("", path))
        return table(["", "path", "scores", ">total"], rows, self._palette)

    def _row(self, marker: str, path: ScoredPath) -> tuple[object, ...]:
        tokens = []
        scores = []
        for edge in path.edges:
            tokens.append(self._spelled[edge.start : edge.end])
            scores.append(f"{edge.score:.2f}")
        return marker, self._chips(tokens), " ".join(scores), f"{path.score:.2f}"
