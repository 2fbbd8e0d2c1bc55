"""One piece, stage by stage and merge by merge."""

from typing import ClassVar

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.timer import Timer

from inspector.analysis.explain.trace import Explanation, Trace, parting_step, trace_piece
from inspector.display.explain.stepper import step_count, stepper
from inspector.display.explain.trace import piece_stages, text_stages, whole_trace
from inspector.display.text import grid, say
from inspector.errors import TokviewError
from inspector.text.buffer import Buffer
from inspector.ui.dialogs.prompts import ask_to_export
from inspector.ui.screen import ToolScreen
from inspector.ui.session import OpenFamily, Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_PIECES_AROUND = 10
_STAGE_ROWS = 6
_MAX_BYTES = 20_000
_AUTOPLAY_SECONDS = 0.9
_END = 1 << 30


class ExplainScreen(ToolScreen):
    NAME = "explain"
    AUTO_FOCUS = "Report"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "step(1)", "step", key_display="←→", tooltip="Step forward; ← steps back"),
        Binding("left", "step(-1)", show=False, tooltip="Step back"),
        Binding("escape", "back", "back", tooltip="Back to where you were"),
        Binding("space", "autoplay", "play", tooltip="Autoplay"),
        Binding("n", "piece(1)", "piece", tooltip="Next piece"),
        Binding("p", "piece(-1)", show=False, tooltip="Previous piece"),
        Binding("s", "cycle_second", "versus", tooltip="Step another family side by side"),
        Binding("f,ctrl+f", "next_family", "family", tooltip="Next family"),
        Binding("end", f"step({_END})", "finish", tooltip="Go to the last step"),
        Binding("home", f"step({-_END})", show=False, tooltip="Go to the first step"),
        Binding("tab", "app.focus_next", "edit", tooltip="Edit the text, or go back to the steps"),
        Binding("ctrl+d", "export", "export", tooltip="Export the trace as SVG or HTML"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = Editor(session, Buffer(" strawberry"), "Text", classes="short")
        self.editor.note = "Tab edits it; the cursor picks the piece"
        self.report = Report()
        self.step = self._last_step = 0
        self._came_from = "compare"
        self._second: OpenFamily | None = None
        self._shown: tuple[str, int] | None = None
        self._player: Timer | None = None

    def body(self) -> ComposeResult:
        yield self.editor
        yield self.report

    def shown_bindings(self) -> list[Binding]:
        return (
            [Binding("tab", "app.focus_next", "back to the steps")]
            if self.editor.has_focus
            else super().shown_bindings()
        )

    def open_on(self, text: str, offset: int, came_from: str) -> None:
        """Take the piece at an offset, with enough of its neighbours to keep its edges where they are."""
        explanation = Explanation(self.session.active.tokenizer, text, self.session.specials)
        at = explanation.index_at(offset)
        around, data = explanation.pieces[max(at - _PIECES_AROUND, 0) : at + _PIECES_AROUND], text.encode()
        start, end = (around[0].start, around[-1].end) if around else (0, 0)
        self.editor.set_text(data[start:end].decode(errors="ignore"))
        self.editor.place_cursor(offset - start)
        self.step, self._came_from = 0, came_from

    async def action_back(self) -> None:
        destination, self._came_from = self._came_from, "compare"
        await self.tokview.action_go(destination)

    def _traced(self, family: OpenFamily) -> tuple[Explanation, int, Trace]:
        if len(self.editor.buffer) > _MAX_BYTES:
            raise TokviewError(
                f"This screen takes up to {_MAX_BYTES:,} bytes. On Compare, Ctrl+G brings any piece here."
            )
        explanation = Explanation(family.tokenizer, self.editor.buffer.text(), self.session.specials)
        if not explanation.pieces:
            raise TokviewError("Press Tab and type something to explain.")
        index = explanation.index_at(self.editor.cursor)
        return explanation, index, trace_piece(family.tokenizer, explanation.pieces[index])

    def _families(self) -> list[OpenFamily]:
        active, second = self.session.active, self._second
        return [active, second] if second and second in self.session.families and second is not active else [active]

    def redraw(self) -> None:
        traced, palette, width = list(map(self._traced, self._families())), self.palette, self.report.text_width
        explanation, index, trace = traced[0]
        if self._shown != (trace.piece.text, trace.piece.start):
            self._shown, self.step = (trace.piece.text, trace.piece.start), 0
        self._last_step = max(step_count(each) for _, _, each in traced)
        self.step = max(0, min(self.step, self._last_step))
        self.editor.lit = trace.piece.start, trace.piece.end
        self.editor.redraw()
        if len(traced) == 1:
            stages = grid(
                [*text_stages(explanation, palette, index), *piece_stages(explanation, trace, palette)],
                palette,
                wraps=False,
            )
            self.report.update(Group(stages, Text(), stepper(trace, self.step, palette, width)), palette)
        else:
            self.report.update(self._side_by_side(traced, width), palette)
        # On a small screen the stages give way to the growing tree.
        self.report.scroll_to(y=_STAGE_ROWS if self.step and len(traced) == 1 else 0, animate=False)

    def _side_by_side(self, traced: list[tuple[Explanation, int, Trace]], width: int) -> RenderableType:
        palette, parting = self.palette, parting_step(traced[0][2], traced[1][2])
        note = "◀ they part here" if parting is not None and self.step == max(parting - 1, 0) else ""
        verdict = {
            None: "The two take the same steps.",
            0: "They part before any merge: they start from other symbols.",
        }
        columns = Table.grid(padding=(0, 2), expand=True)
        for _ in traced:
            columns.add_column(ratio=1)
        columns.add_row(
            *(
                grid([text_stages(e, palette, i, before=0)[-1], piece_stages(e, t, palette)[-1]], palette, wraps=False)
                for e, i, t in traced
            )
        )
        columns.add_row(*(stepper(trace, self.step, palette, width // 2 - 2, note) for _, _, trace in traced))
        return Group(say(verdict.get(parting, f"They part at step {parting}."), palette.warning), columns)

    def show_error(self, error: TokviewError) -> None:
        self.report.update(say(error, self.palette.warning), self.palette)

    def action_step(self, count: int) -> None:
        self.step += count
        self.update()

    def action_piece(self, direction: int) -> None:
        explanation, index, _ = self._traced(self.session.active)
        self.editor.place_cursor(explanation.pieces[(index + direction) % len(explanation.pieces)].start)

    def action_cycle_second(self) -> None:
        choices = [None, *(family for family in self.session.families if family is not self.session.active)]
        if len(choices) == 1:
            raise TokviewError("open a second family first, with Ctrl+O")
        self._second = choices[(choices.index(self._second) + 1) % len(choices) if self._second in choices else 1]
        self.update()

    def _stop(self) -> None:
        if self._player:
            self._player.stop()
        self._player = None

    def action_autoplay(self) -> None:
        def advance() -> None:
            self.action_step(1)
            if self.step >= self._last_step:
                self._stop()

        if self._player:
            self._stop()
        else:
            self.action_step(-_END if self.step >= self._last_step else 1)
            self._player = self.set_interval(_AUTOPLAY_SECONDS, advance)

    def on_screen_suspend(self) -> None:
        self._stop()

    def action_export(self) -> None:
        parts: list[RenderableType] = []
        for explanation, _, trace in map(self._traced, self._families()):
            parts += say(trace.tokenizer.name, "bold"), whole_trace(explanation, trace, self.palette, with_tree=True)
        ask_to_export(self.tokview, "trace.svg", Group(*parts))
