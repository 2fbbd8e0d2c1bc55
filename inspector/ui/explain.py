"""One piece, stage by stage and merge by merge."""

from contextlib import suppress
from typing import ClassVar

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.timer import Timer

from inspector.analysis.explain.trace import Explanation, TracedPiece, trace_piece
from inspector.display.explain.figure import PieceFigure
from inspector.display.explain.stepper import drawing_of
from inspector.display.explain.trace import whole_trace
from inspector.display.explain.versus import side_by_side
from inspector.display.sections import ROOMY_ROWS
from inspector.display.text import heading, say
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.buffer import Span
from inspector.ui.choices import next_of
from inspector.ui.dialogs.prompts import ask_to_export
from inspector.ui.families import OpenFamily
from inspector.ui.messages import ScreenChosen
from inspector.ui.navigation import ScreenName
from inspector.ui.screen import FAR, ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_PIECES_AROUND = 10
_SAMPLE = " strawberry"
# Of a longer text, only the pieces around the cursor are brought here.
_BYTES_TAKEN_WHOLE = 2000
_MAX_BYTES = 20_000
_AUTOPLAY_SECONDS = 0.9


class ExplainScreen(ToolScreen):
    NAME = ScreenName.EXPLAIN
    WAY_BACK_FROM_EDITOR = "back to the steps"
    AUTO_FOCUS = "Report"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "move(1)", "step", key_display="←→", tooltip="Step forward; ← steps back"),
        Binding("left", "move(-1)", show=False, tooltip="Step back"),
        Binding("escape", "back", "back", tooltip="Back to where you were"),
        Binding("space", "autoplay", "play", tooltip="Autoplay"),
        Binding("n,ctrl+n", "piece(1)", "piece", tooltip="Next piece"),
        Binding("p,ctrl+r", "piece(-1)", show=False, tooltip="Previous piece"),
        Binding("v", "cycle_second", "versus", tooltip="Step another family side by side"),
        Binding("f,shift+tab", "next_family", "family", tooltip="Next family"),
        Binding("end", f"move({FAR})", "finish", tooltip="Go to the last step"),
        Binding("home", f"move({-FAR})", show=False, tooltip="Go to the first step"),
        Binding("tab", "app.focus_next", "edit", tooltip="Edit the text, or go back to the steps"),
        Binding("ctrl+d", "export", "export", priority=True, tooltip="Export the trace as SVG or HTML"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        text = _SAMPLE
        if not session.shows_sample:
            text = session.buffer.text_near(0, _BYTES_TAKEN_WHOLE) or _SAMPLE
        self.editor = Editor(session, self.own_buffer(text), "Text")
        self.editor.note = "Tab edits it; the cursor picks the piece"
        self.report = Report()
        self.moves = 0
        self._all_moves = 0
        self._came_from = ScreenName.COMPARE
        self._second: OpenFamily | None = None
        # The text and the start of the piece that the moves belong to.
        self._piece_in_play: tuple[str, int] | None = None
        self._player: Timer | None = None

    def body(self) -> ComposeResult:
        yield self.editor
        yield self.report

    def receive(self, text: str, offset: int, sender: ScreenName) -> None:
        if len(text.encode()) > _BYTES_TAKEN_WHOLE:
            start, end = self._neighbourhood(text, offset)
            text = text.encode()[start:end].decode(errors="ignore")
            offset -= start
        self.editor.set_text(text)
        self.editor.place_cursor(offset)
        self.moves = 0
        if sender is not self.NAME:
            self._came_from = sender

    def _neighbourhood(self, text: str, offset: int) -> Span:
        """The piece at an offset, with enough of its neighbours to keep its edges where they are."""
        explanation = Explanation(self.session.active.tokenizer, text, self.session.specials)
        place = explanation.index_at(offset)
        around = explanation.pieces[max(place - _PIECES_AROUND, 0) : place + _PIECES_AROUND]
        if not around:
            return 0, 0
        return around[0].start, around[-1].end

    def _traced(self, tokenizer: Tokenizer) -> TracedPiece:
        if len(self.editor.buffer) > _MAX_BYTES:
            advice = "On Compare, Ctrl+G brings any piece here."
            raise TokviewError(f"This screen takes up to {_MAX_BYTES:,} bytes. {advice}")
        explanation = Explanation(tokenizer, self.editor.buffer.text(), self.session.specials)
        if not explanation.pieces:
            raise TokviewError("Press Tab and type something to explain.")
        place = explanation.index_at(self.editor.cursor)
        return TracedPiece(explanation, place, trace_piece(tokenizer, explanation.pieces[place]))

    def _other_families(self) -> list[OpenFamily]:
        return [family for family in self.session.families if family is not self.session.active]

    def _shown_pieces(self) -> list[TracedPiece]:
        """The active family's, and the second's if there is one."""
        shown = [self._traced(self.session.active.tokenizer)]
        if self._second and self._second in self._other_families():
            shown.append(self._traced(self._second.tokenizer))
        return shown

    def _in_other_families(self) -> list[TracedPiece]:
        found = []
        for family in self._other_families():
            # Another family may drop the whole text, or make too long a piece of it.
            with suppress(TokviewError):
                found.append(self._traced(family.tokenizer))
        return found

    def redraw(self) -> None:
        shown = self._shown_pieces()
        piece = shown[0].trace.piece
        if self._piece_in_play != (piece.text, piece.start):
            self._piece_in_play = piece.text, piece.start
            self.moves = 0
        self._all_moves = max(traced.trace.work.move_count for traced in shown)
        self.moves = max(0, min(self.moves, self._all_moves))
        self.editor.lit = piece.start, piece.end
        self.editor.redraw()

        height = self.report.size.height
        first_row = 0
        picture: RenderableType
        if len(shown) == 1:
            others = []
            if height >= ROOMY_ROWS:
                others = self._in_other_families()
            picture = PieceFigure(shown[0], self.moves, others, self.session.look(), height)
            if self.moves:
                # If not all fits, the stages give way to the steps.
                first_row = picture.rows_before_stepper
        else:
            width = self.report.text_width
            picture = side_by_side(shown[0], shown[1], self.moves, self.palette, width=width, height=height)
        self.report.update(picture, self.palette)
        self.report.scroll_to(y=first_row, animate=False)

    def show_error(self, error: TokviewError) -> None:
        self.report.update(say(error, self.palette.warning), self.palette)

    def action_back(self) -> None:
        self.post_message(ScreenChosen(self._came_from))
        self._came_from = ScreenName.COMPARE

    def action_move(self, count: int) -> None:
        self.moves += count
        self.update()

    def action_piece(self, direction: int) -> None:
        traced = self._traced(self.session.active.tokenizer)
        pieces = traced.explanation.pieces
        place = (traced.place + direction) % len(pieces)
        self.editor.place_cursor(pieces[place].start)

    def action_cycle_second(self) -> None:
        others = self._other_families()
        if not others:
            raise TokviewError("open a second family first, with Ctrl+O")
        self._second = next_of([*others, None], self._second)
        self.update()

    def action_autoplay(self) -> None:
        if self._player:
            self._stop_playing()
            return
        if self.moves >= self._all_moves:
            self.action_move(-FAR)
        else:
            self.action_move(1)
        self._player = self.set_interval(_AUTOPLAY_SECONDS, self._play_one_move)

    def _play_one_move(self) -> None:
        self.action_move(1)
        if self.moves >= self._all_moves:
            self._stop_playing()

    def _stop_playing(self) -> None:
        if self._player:
            self._player.stop()
        self._player = None

    def on_screen_suspend(self) -> None:
        self._stop_playing()

    def action_export(self) -> None:
        parts: list[RenderableType] = []
        for traced in self._shown_pieces():
            algorithm = drawing_of(traced.trace, self.palette).algorithm
            parts.append(heading(traced.explanation.tokenizer.name, self.palette, algorithm.name))
            parts.append(whole_trace(traced.explanation, traced.trace, self.palette, with_tree=True))
        ask_to_export(self.app, "trace.svg", Group(*parts), self.palette)
