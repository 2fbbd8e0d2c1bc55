"""What the Explain screen shows of one family: a piece's stages, one step of the model, and what there is room for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import SegmentLines
from rich.text import Text

from inspector.analysis.compare.costs import cost_of
from inspector.analysis.explain.trace import TracedPiece
from inspector.display.cells import Look, View
from inspector.display.compare.costs import cost_text
from inspector.display.explain.drawing import AlgorithmInWords
from inspector.display.explain.stepper import Stepper, drawing_of
from inspector.display.explain.trace import idle_stages, piece_stages, text_stages, tokens_with_ids
from inspector.display.palette import Ink
from inspector.display.sections import ROOMY_ROWS, Section, Stacked, beside, fit_beside, listing
from inspector.display.spotlight import Spotlight
from inspector.display.text import grid, plural, say

_STAGES_WIDTH = 70
_RULE_WIDTH = 42
_PIECES_BEFORE = 12
# Two rows of tokens, with their ids.
_LINES_OF_TEXT = 4


@dataclass(frozen=True)
class PieceFigure:
    traced: TracedPiece
    moves: int
    # The piece at the same place, in each of the other open families.
    others: Sequence[TracedPiece]
    look: Look
    height: int

    @property
    def rows_before_stepper(self) -> int:
        return len(self._stage_rows()) + 1

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = options.max_width
        stepper = Stepper(self.traced.trace, self.moves, self.look.palette)
        details, extras = stepper.details(width)
        stages = self._stages()
        rule = self._rule(stepper.drawing.algorithm)
        top: RenderableType = stages
        if fit_beside([stages, rule], width):
            top = beside(stages, rule)
        else:
            extras.insert(0, rule)
        extras.append(self._in_the_text(width))
        if self.others:
            extras.append(self._in_each_family())
        yield Stacked([top, stepper.headline(), *details], self.height, extras)

    def _folded_stages(self) -> list[str]:
        """On a low screen, the title has the stages that do nothing."""
        if self.height >= ROOMY_ROWS:
            return []
        return idle_stages(self.traced.explanation)

    def _stage_rows(self) -> list[tuple[str, Text]]:
        explanation, place, trace = self.traced
        rows = text_stages(explanation, self.look.palette, place)
        rows += piece_stages(explanation, trace, self.look.palette)
        folded = self._folded_stages()
        return [(name, value) for name, value in rows if name not in folded]

    def _stages(self) -> Section:
        notes = [f"piece {self.traced.place + 1:,} of {len(self.traced.explanation.pieces):,}"]
        if folded := self._folded_stages():
            notes.append(f"no effect: {', '.join(folded)}")
        body = grid(self._stage_rows(), self.look.palette, wraps=False)
        return Section("From text to ids", notes, body, self.look.palette, _STAGES_WIDTH)

    def _rule(self, algorithm: AlgorithmInWords) -> Section:
        return Section(algorithm.name, ["how it works"], say(algorithm.rule), self.look.palette, _RULE_WIDTH)

    def _in_the_text(self, width: int) -> Section:
        explanation, place, trace = self.traced
        tokenizer = explanation.tokenizer
        data = explanation.text.encode()
        tokens = tokenizer.tokenize(explanation.text, specials=explanation.specials)
        strong = {}
        for index, start in enumerate(tokens.starts):
            if trace.piece.start <= start < trace.piece.end:
                strong[index] = Ink.STRONG_1
        line_start = data.rfind(b"\n", 0, trace.piece.start) + 1
        first = max(explanation.pieces[max(place - _PIECES_BEFORE, 0)].start, line_start)
        lines = Spotlight(tokenizer, data, tokens, strong).lines(self.look._replace(view=View.IDS), width, first)
        body = SegmentLines(islice(lines, _LINES_OF_TEXT), new_lines=True)
        notes = [f"{cost_text(cost_of(tokenizer, data, tokens.records))} in all", "each over its id"]
        return Section("The piece in its text", notes, body, self.look.palette)

    def _in_each_family(self) -> Section:
        palette = self.look.palette
        rows = []
        for traced in (self.traced, *self.others):
            trace = traced.trace
            style = f"bold {palette.accent}" if traced is self.traced else "bold"
            name = say(trace.tokenizer.name, style)
            algorithm = say(drawing_of(trace, palette).algorithm.name, palette.muted)
            steps = say(plural(trace.work.move_count, "step"), palette.muted)
            rows.append([name, algorithm, steps, tokens_with_ids(trace, palette)])
        notes = ["f goes to the next", "v steps two side by side"]
        return Section("The same place in each family", notes, listing([""] * 4, rows, palette), palette)
