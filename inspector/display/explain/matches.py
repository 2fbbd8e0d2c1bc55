"""WordPiece's work on a piece: the lookups at each place, longest first."""

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.explain.trace import Trace
from inspector.display.escape import label
from inspector.display.explain.drawing import MOST_SYMBOLS_DRAWN, ROWS_SHOWN, AlgorithmInWords, TraceDrawing
from inspector.display.palette import Palette
from inspector.display.sections import Section
from inspector.display.text import chips, grid, say
from inspector.engine.traces import Attempt, MatchTrace

_LOOKUPS_WIDTH = 32


class MatchDrawing(TraceDrawing):
    def __init__(self, trace: Trace, work: MatchTrace, palette: Palette) -> None:
        super().__init__(trace, palette)
        self._work = work

    @property
    def algorithm(self) -> AlgorithmInWords:
        rule = (
            "From the start of a word, the longest entry of the vocabulary that fits is taken, and the search goes on "
            "after it. An entry for the inside of a word has a mark in front, usually ##. "
            "If nothing fits at some place, the whole word is unknown."
        )
        return AlgorithmInWords("WordPiece", "the longest entry first", rule)

    def moment(self, moves: int) -> RenderableType:
        work = self._work
        if moves == work.move_count:
            return self._ending()
        start = work.starts[moves]
        matched = [attempt.candidate for attempt in work.matches[:moves]]
        rest = "".join(work.symbols[start:])
        return Group(self._chips([*matched, rest], lit=[len(matched)]), say(_why(work.attempts_at(start)[-1])))

    def evidence(self, moves: int) -> list[Section]:
        work = self._work
        if moves == work.move_count:
            return []
        attempts = work.attempts_at(work.starts[moves])
        note = "longest first"
        if len(attempts) > ROWS_SHOWN:
            note = f"the last {ROWS_SHOWN} of {len(attempts)}"
        return [Section("Lookups", [note], self._lookups(attempts[-ROWS_SHOWN:]), self._palette, _LOOKUPS_WIDTH)]

    def steps(self, moves: int) -> Section | None:
        matches = self._work.matches
        if not matches or len(self._work.symbols) > MOST_SYMBOLS_DRAWN:
            return None
        rows = []
        for move, match in enumerate(matches):
            so_far = self._chips(attempt.candidate for attempt in matches[: move + 1])
            rows.append(self._step_row(move, moves, say(label(match.candidate)), say(f"id {match.id}"), so_far))
        return self._steps_section("each entry that is taken", rows)

    def whole(self, *, with_tree: bool) -> list[RenderableType]:
        if not self._work.attempts:
            return []
        return [self._untitled(moves) for moves in range(self._move_count + 1)]

    def in_brief(self, width: int) -> RenderableType:
        return self._untitled(0)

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
