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
from inspector.analysis.learn.train import SPLITS, train_on_repeats
from inspector.analysis.vocab.audit import audit_of
from inspector.display.cells import View
from inspector.display.compare.costs import cost_text
from inspector.display.escape import safe
from inspector.display.excerpt import Excerpt
from inspector.display.explain.stepper import merge_list
from inspector.display.learn.charts import learned_merges
from inspector.display.text import heading, say
from inspector.engine.tokenizer import Tokenizer
from inspector.ui.learn.opening import opening_of
from inspector.ui.messages import ScreenChosen, TextSent
from inspector.ui.navigation import ScreenName
from inspector.ui.notices import tell
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_MAX_CHARACTERS = 600
_LONGEST_TRACED = 60
_MERGES_LEARNED = 8


@lru_cache(maxsize=8)
def _flagger_of(tokenizer: Tokenizer) -> Flagger:
    """Lessons use only bundled families, whose audits are stored."""
    return Flagger(tokenizer, audit_of(tokenizer))


class LearnScreen(ToolScreen):
    NAME = ScreenName.LEARN
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "advance", "reveal, then next", tooltip="Show the answer, then go to the next lesson"),
        Binding("ctrl+r", "turn(-1)", "back", tooltip="Previous lesson"),
        Binding("ctrl+g", "explain", "explain", tooltip="Step through the example"),
        Binding("tab", "app.focus_next", "scroll", tooltip="Move between the example and the lesson"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lessons = session.lessons or read_lessons()
        self.is_revealed = False
        self.editor = Editor(session, self.own_buffer(self.lesson.text), "Example")
        self.editor.cursor = len(self.editor.buffer)
        self.editor.selection_anchor = self.editor.cursor
        self.editor.note = "type to change it"
        self.prose = Report(id="prose")
        self.example = Report(id="example")
        # What the prose was last drawn for. Typing must not scroll it back.
        self._prose_state: tuple[object, ...] = ()

    @property
    def lesson(self) -> Lesson:
        return self.lessons[self.session.lesson_number]

    @property
    def _is_last_lesson(self) -> bool:
        return self.lesson is self.lessons[-1]

    def body(self) -> ComposeResult:
        yield Horizontal(self.prose, Vertical(self.editor, self.example, classes="main"), classes="columns")

    def shown_bindings(self) -> list[Binding]:
        advance, *others = super().shown_bindings()
        if not self.is_revealed:
            description = "reveal"
        elif self._is_last_lesson:
            description = "finish"
        else:
            description = "next lesson"
        return [Binding(advance.key, advance.action, description), *others]

    def redraw(self) -> None:
        prose_state = (self.session.lesson_number, self.is_revealed, self.prose.size, self.palette)
        if prose_state != self._prose_state:
            self._prose_state = prose_state
            self._draw_prose()
        text = opening_of(self.editor.buffer, _MAX_CHARACTERS)
        if self.lesson.show == "training":
            example = self._training(text)
        else:
            tokenizers = map(self.session.tokenizer_of, self.lesson.families)
            example = Group(*[self._tokens(tokenizer, text) for tokenizer in tokenizers])
        self.example.update(example, self.palette)

    def _draw_prose(self) -> None:
        lesson = self.lesson
        palette = self.palette
        place = f"{self.session.lesson_number + 1}/{len(self.lessons)}"
        parts: list[RenderableType] = [
            heading(lesson.title, palette, place),
            Text(),
            self._markdown(lesson.body),
            Text(),
            say("Predict", f"bold {palette.warning}"),
            self._markdown(lesson.question),
            Text(),
        ]
        if self.is_revealed:
            parts.append(say("Answer", f"bold {palette.good}"))
            parts.append(self._markdown(lesson.answer))
            scroll = self.prose.scroll_end
        else:
            parts.append(say("Make a guess, then press Ctrl+N.", palette.muted))
            scroll = self.prose.scroll_home
        theme = Theme({"markdown.code": f"{palette.accent} on {palette.surface}"})
        with self.app.console.use_theme(theme):
            self.prose.update(Group(*parts), palette)
        self.call_after_refresh(scroll, animate=False)

    def _markdown(self, text: str) -> Markdown:
        return Markdown(safe(with_figures(text, self.session.tokenizer_of)), hyperlinks=False)

    def _training(self, text: str) -> RenderableType:
        learned = train_on_repeats(text, SPLITS[self.lesson.split], _MERGES_LEARNED)
        excerpt = Excerpt(Tokenizer(learned.spec()), text, self.session.look())
        merges = learned_merges(learned, range(len(learned.merges)), self.palette)
        return Group(excerpt, Text(), merges)

    def _tokens(self, tokenizer: Tokenizer, text: str) -> RenderableType:
        session = self.session
        excerpt = Excerpt(tokenizer, text, session.look(), session.specials, _flagger_of(tokenizer))
        cost = cost_of(tokenizer, text.encode(), excerpt.tokens.records)
        parts: list[RenderableType] = [heading(tokenizer.name, self.palette, cost_text(cost)), excerpt]
        match self.lesson.show:
            case "merges":
                parts += self._merges_at_cursor(tokenizer, text)
            case "ids" | "bytes" | "ranks":
                look = session.look(View(self.lesson.show))
                parts.append(Excerpt(tokenizer, text, look, session.specials))
        return Group(*parts, Text())

    def _merges_at_cursor(self, tokenizer: Tokenizer, text: str) -> list[RenderableType]:
        explanation = Explanation(tokenizer, text, self.session.specials)
        if not explanation.pieces or not tokenizer.vocabulary.has_merges:
            return []
        piece = explanation.pieces[explanation.index_at(self.editor.cursor)]
        if piece.added_id is not None or len(piece.text) > _LONGEST_TRACED:
            return []
        return [Text(), merge_list(trace_piece(tokenizer, piece), self.palette)]

    def action_advance(self) -> None:
        if not self.is_revealed:
            self.is_revealed = True
            self.editor.set_text(self.lesson.reveal or self.editor.buffer.text())
        elif self._is_last_lesson:
            self.post_message(ScreenChosen(ScreenName.COMPARE))
            tell(self.app, "That was the last lesson. Now try your own text; Alt+M lists the other screens.")
        else:
            self.action_turn(1)

    def action_turn(self, direction: int) -> None:
        self.session.lesson_number = max(self.session.lesson_number + direction, 0)
        self.is_revealed = False
        self.editor.set_text(self.lesson.text)

    def action_explain(self) -> None:
        if family := self.session.find(self.lesson.families[0]):
            self.session.active = family
        self.post_message(TextSent(ScreenName.EXPLAIN, self.editor.buffer.text(), self.editor.cursor))
