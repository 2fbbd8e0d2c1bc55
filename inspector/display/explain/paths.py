"""Unigram's work on a piece: the best paths through more and more of it."""

from collections.abc import Sequence
from functools import cache

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.explain.trace import Trace
from inspector.display.escape import label
from inspector.display.explain.drawing import MOST_SYMBOLS_DRAWN, AlgorithmInWords, TraceDrawing
from inspector.display.explain.inks import inks_by_start
from inspector.display.palette import Palette
from inspector.display.sections import Section
from inspector.display.text import plural, say, table
from inspector.engine.traces import PathTrace, ScoredPath

_PATHS_WIDTH = 64


class PathDrawing(TraceDrawing):
    def __init__(self, trace: Trace, work: PathTrace, palette: Palette) -> None:
        super().__init__(trace, palette)
        self._work = work
        self._spelled = "".join(work.symbols)
        self._best_paths = cache(work.best_paths)

    @property
    def algorithm(self) -> AlgorithmInWords:
        rule = (
            "Each entry of the vocabulary has a score: the logarithm of how likely it is, so nearer 0 is better. "
            "A path is one way to cut the piece into entries. The search goes a character at a time, and keeps the "
            "path to there whose scores add up highest."
        )
        return AlgorithmInWords("Unigram", "the highest total wins", rule)

    def moment(self, moves: int) -> RenderableType:
        end = self._end_of(moves)
        why = f"The best paths through the first {plural(end, 'character')}. Only the best of them can win."
        if moves == self._move_count:
            why = "Done: of all paths, the one whose scores add up highest wins."
        symbols = self._path_chips(self._best_paths(end)[0])
        if rest := self._spelled[end:]:
            symbols.append(f"  {label(self._bytes_of(rest))}", self._palette.muted)
        return Group(symbols, say(why))

    def evidence(self, moves: int) -> list[Section]:
        best, *others = self._best_paths(self._end_of(moves))
        rows = [self._row("▶", best)]
        for path in others:
            rows.append(self._row("", path))
        paths = table(["", "path", "scores", ">total"], rows, self._palette)
        return [Section("Paths", ["best first"], paths, self._palette, _PATHS_WIDTH)]

    def steps(self, moves: int) -> Section | None:
        if not 0 < self._move_count <= MOST_SYMBOLS_DRAWN:
            return None
        rows = []
        for move in range(self._move_count):
            best = self._best_paths(move + 1)[0]
            rows.append(self._step_row(move, moves, say(f"{best.score:7.2f}"), self._path_chips(best)))
        return self._steps_section("the best path to each character", rows)

    def whole(self, *, with_tree: bool) -> list[RenderableType]:
        return [self._untitled(self._move_count)]

    def last_inks(self) -> Sequence[int]:
        return _inks_of(self._best_paths(len(self._spelled))[0])

    def _end_of(self, moves: int) -> int:
        """How many characters the paths go through."""
        if moves == self._move_count:
            return len(self._spelled)
        return moves + 1

    def _path_chips(self, path: ScoredPath) -> Text:
        tokens = [self._spelled[edge.start : edge.end] for edge in path.edges]
        return self._chips(tokens, inks=_inks_of(path))

    def _row(self, marker: str, path: ScoredPath) -> tuple[object, ...]:
        scores = " ".join(f"{edge.score:.2f}" for edge in path.edges)
        return marker, self._path_chips(path), scores, f"{path.score:.2f}"


def _inks_of(path: ScoredPath) -> Sequence[int]:
    return inks_by_start(edge.start for edge in path.edges)
