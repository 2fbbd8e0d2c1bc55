"""WordPiece's work on a piece: the lookups at each place, longest first."""

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.explain.trace import Trace
from inspector.display.escape import label
from inspector.display.explain.drawing import ROWS_SHOWN, TraceDrawing
from inspector.display.palette import Palette
from inspector.display.text import chips, grid, say
from inspector.engine.traces import Attempt, MatchTrace


class MatchDrawing(TraceDrawing):
    def __init__(self, trace: Trace, work: MatchTrace, palette: Palette) -> None:
        super().__init__(trace, palette)
        self._work = work

    def after(self, moves: int, width: int) -> RenderableType:
        if moves == self._work.move_count:
            return self._ending()
        return self._search(moves)

    def whole(self, *, with_tree: bool) -> list[RenderableType]:
        if not self._work.attempts:
            return []
        searches = map(self._search, range(self._work.move_count))
        return [*searches, self._ending()]

    def in_brief(self, width: int) -> RenderableType:
        return self.after(0, width)

    def _search(self, moves: int) -> RenderableType:
        work = self._work
        start = work.starts[moves]
        matched = [attempt.candidate for attempt in work.matches[:moves]]
        rest = "".join(work.symbols[start:])
        attempts = work.attempts_at(start)
        return Group(
            self._chips([*matched, rest], lit=[len(matched)]),
            say(_why(attempts[-1])),
            Text(),
            self._lookups(attempts[-ROWS_SHOWN:]),
        )

    def _lookups(self, attempts: list[Attempt]) -> RenderableType:
        rows = []
        for attempt in attempts:
            rows.append((label(attempt.candidate), self._outcome(attempt)))
        return grid(rows, self._palette)

    def _outcome(self, attempt: Attempt) -> Text:
        if attempt.id is None:
            return say("no entry")
        return say(f"▶ id {attempt.id}", f"bold {self._palette.warning}")

    def _ending(self) -> RenderableType:
        work = self._work
        if work.attempts and len(work.matches) == work.move_count:
            why = "the word is used up"
        else:
            why = "part of the word has no entry, or it is too long, so all of it is unknown"
        tokens = map(self._tokenizer.vocabulary.bytes_of, work.ids)
        return Group(chips(tokens, self._palette, gap=" "), say(f"Done: {why}."))


def _why(last: Attempt) -> str:
    if last.id is None:
        return "Nothing fits here."
    return f"{label(last.candidate)} wins: it is the longest entry that fits here."
