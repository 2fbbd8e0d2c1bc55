"""Short lessons, each beside a live example."""

from functools import lru_cache
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.markdown import Markdown
from rich.text import Text
from rich.theme import Theme
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from inspector.analysis.compare.costs import cost_of
from inspector.analysis.compare.flags import Flagger
from inspector.analysis.explain.trace import Explanation, trace_piece
from inspector.analysis.learn.lessons import Lesson, read_lessons, with_figures
from inspector.analysis.learn.train import SPLITS, Trainer
from inspector.analysis.vocab.audit import audit_of
from inspector.display.cells import View
from inspector.display.compare.costs import cost_text
from inspector.display.escape import safe
from inspector.display.excerpt import Excerpt
from inspector.display.explain.stepper import merge_list
from inspector.display.learn import learned_merges
from inspector.display.text import heading, say
from inspector.engine.tokenizer import Tokenizer
from inspector.text.buffer import Buffer
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_MAX_CHARACTERS = 600
_LONGEST_TRACED = 60
_MERGES_LEARNED = 8


class LearnScreen(ToolScreen):
    NAME = "learn"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "advance", "reveal, then next", tooltip="Show the answer, then go to the next lesson"),
        Binding("ctrl+r", "turn(-1)", "back", tooltip="Previous lesson"),
        Binding("ctrl+g", "explain", "explain", tooltip="Step through the example"),
        Binding("tab", "app.focus_next", "scroll", tooltip="Move between the example and the lesson"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lessons = session.lessons or read_lessons()
        self.number, self.is_revealed = 0, False
        self.editor = Editor(session, Buffer(self.lesson.text), "Example")
        self.editor.cursor = self.editor.selection_anchor = len(self.editor.buffer)
        self.editor.note = "type to change it"
        self.prose, self.example = Report(id="prose"), Report(id="example")
        self._flagger_of = lru_cache(maxsize=8)(lambda tokenizer: Flagger(tokenizer, audit_of(tokenizer)))
        self._drawn: tuple[object, ...] = ()

    @property
    def lesson(self) -> Lesson:
        return self.lessons[self.number]

    def body(self) -> ComposeResult:
        yield Horizontal(self.prose, Vertical(self.editor, self.example, classes="main"), classes="columns")

    def shown_bindings(self) -> list[Binding]:
        is_last = self.number == len(self.lessons) - 1
        first, *others = super().shown_bindings()
        return [
            Binding(
                first.key, first.action, ("finish" if is_last else "next lesson") if self.is_revealed else "reveal"
            ),
            *others,
        ]

    def _markdown(self, text: str) -> Markdown:
        return Markdown(safe(with_figures(text, self.session.tokenizer_of)), hyperlinks=False)

    def _draw_prose(self) -> None:
        lesson, palette = self.lesson, self.palette
        parts: list[RenderableType] = [heading(lesson.title, palette, f"{self.number + 1}/{len(self.lessons)}"), Text()]
        parts += [
            self._markdown(lesson.body),
            Text(),
            say("Predict", f"bold {palette.warning}"),
            self._markdown(lesson.question),
            Text(),
        ]
        parts += (
            [say("Answer", f"bold {palette.good}"), self._markdown(lesson.answer)]
            if self.is_revealed
            else [say("Make a guess, then press Ctrl+N.", palette.muted)]
        )
        with self.app.console.use_theme(Theme({"markdown.code": f"{palette.accent} on {palette.surface}"})):
            self.prose.update(Group(*parts), palette)
        self.call_after_refresh(self.prose.scroll_end if self.is_revealed else self.prose.scroll_home, animate=False)

    def _demonstration(self, tokenizer: Tokenizer, text: str) -> RenderableType:
        lesson, palette = self.lesson, self.palette
        if lesson.show == "training":
            trainer = Trainer(text, SPLITS[lesson.split])
            while len(trainer.merges) < _MERGES_LEARNED and any(pair.occurrences > 1 for pair in trainer.commonest(1)):
                trainer.step()
            excerpt = Excerpt(Tokenizer(trainer.spec()), text, self.session.look())
            return Group(excerpt, Text(), learned_merges(trainer, range(len(trainer.merges)), palette))
        excerpt = Excerpt(tokenizer, text, self.session.look(), self.session.specials, self._flagger_of(tokenizer))
        cost = cost_of(tokenizer, text.encode(), excerpt.tokens.records)
        parts: list[RenderableType] = [heading(tokenizer.name, palette, cost_text(cost)), excerpt]
        explanation = Explanation(tokenizer, text, self.session.specials)
        if lesson.show == "merges" and explanation.pieces and tokenizer.vocabulary.has_merges:
            piece = explanation.pieces[explanation.index_at(self.editor.cursor)]
            if piece.added_id is None and len(piece.text) <= _LONGEST_TRACED:
                parts += [Text(), merge_list(trace_piece(tokenizer, piece), palette)]
        elif lesson.show in ("ids", "bytes", "ranks"):
            parts.append(Excerpt(tokenizer, text, self.session.look(View(lesson.show)), self.session.specials))
        return Group(*parts, Text())

    def redraw(self) -> None:
        if (drawn := (self.number, self.is_revealed, self.prose.size, self.palette)) != self._drawn:
            self._drawn = drawn
            self._draw_prose()
        text = self.editor.buffer.text_near(0, 4 * _MAX_CHARACTERS)[:_MAX_CHARACTERS]
        names = self.lesson.families[: 1 if self.lesson.show == "training" else None]
        self.example.update(
            Group(*(self._demonstration(self.session.tokenizer_of(name), text) for name in names)), self.palette
        )

    async def action_advance(self) -> None:
        if not self.is_revealed:
            self.is_revealed = True
            self.editor.set_text(self.lesson.reveal or self.editor.buffer.text())
        elif self.number + 1 < len(self.lessons):
            self.action_turn(1)
        else:
            await self.tokview.action_go("compare")
            self.app.notify("That was the last lesson. Now try your own text; F2 lists the other screens.")

    def action_turn(self, direction: int) -> None:
        self.number, self.is_revealed = max(self.number + direction, 0), False
        self.editor.set_text(self.lesson.text)

    def action_explain(self) -> None:
        if family := self.session.find(self.lesson.families[0]):
            self.session.active = family
        self.tokview.explain(self.editor.buffer.text(), self.editor.cursor)
