"""Short lessons, each with a question to guess at and a live example."""

from functools import lru_cache
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.widgets import Input, Static

from inspector.analysis.compare.flags import Flagger
from inspector.analysis.learn.guesses import is_right
from inspector.analysis.learn.lessons import Lesson, Show, read_lessons, with_figures
from inspector.analysis.learn.train import SPLITS
from inspector.analysis.vocab.audit import audit_of
from inspector.analysis.vocab.training import stored_scores
from inspector.catalog.families import DEFAULT_FAMILIES
from inspector.display.escape import one_line
from inspector.display.learn.examples import LiveExample
from inspector.display.learn.prose import Prose, legend
from inspector.display.text import heading, say
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.ui.dialogs.prompts import choose
from inspector.ui.learn.contents import Contents, sign_of
from inspector.ui.learn.opening import opening_of
from inspector.ui.messages import ScreenChosen, TextSent
from inspector.ui.navigation import ScreenName
from inspector.ui.notices import tell
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.field import Field
from inspector.ui.widgets.flow import TITLE_LINES
from inspector.ui.widgets.report import Report

_MAX_CHARACTERS = 600
_MOST_EDITOR_ROWS = 4
_CHARACTERS_QUOTED = 30
# From this width on, the example stands beside the lesson and not under it.
_WIDE_COLUMNS = 110


@lru_cache(maxsize=8)
def _flagger_of(tokenizer: Tokenizer) -> Flagger:
    """Lessons use only bundled families, whose audits are stored."""
    return Flagger(tokenizer, audit_of(tokenizer), stored_scores(tokenizer))


class LearnScreen(ToolScreen):
    NAME = ScreenName.LEARN
    AUTO_FOCUS = "Field"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (_WIDE_COLUMNS, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "advance", "reveal, then next", tooltip="Check the guess, then go to the next lesson"),
        Binding("tab", "app.focus_next", "example", tooltip="Move between the guess, the example and the lesson"),
        Binding("ctrl+r", "previous", "back", tooltip="From an answer to its lesson, then to the lesson before"),
        Binding("ctrl+f", "find", "lessons", priority=True, tooltip="Choose a lesson"),
        Binding("ctrl+g", "explain", "explain", tooltip="Step through the example"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lessons = session.lessons or read_lessons()
        self.is_revealed = False
        # Whether each lesson's guess was right, by its number. Only the first guess counts.
        self.results: dict[int, bool] = {}
        self.editor = Editor(session, self.own_buffer(self.lesson.text), "Example")
        self.editor.cursor = len(self.editor.buffer)
        self.editor.selection_anchor = self.editor.cursor
        self.editor.note = "Tab comes here, to change it"
        self.prose = Report(id="prose")
        self.guess = Field()
        self.example = Report(id="example")
        self._prompt = Static(id="prompt")
        self._contents = Contents()
        self._verdict = Text()
        # What the prose was last drawn for. Typing must not scroll it back.
        self._prose_state: tuple[object, ...] = ()

    @property
    def lesson(self) -> Lesson:
        return self.lessons[self.session.lesson_number]

    def body(self) -> ComposeResult:
        reading = Vertical(self.prose, Horizontal(self._prompt, self.guess, id="guess"), self._contents, id="reading")
        yield Container(reading, Vertical(self.editor, self.example, id="trying"), id="lesson")

    def shown_bindings(self) -> list[Binding]:
        advance, move, *others = super().shown_bindings()
        if self.focused is self.guess:
            return [Binding("enter", advance.action, self._next_step), move, *others]
        back_to_guess = Binding(move.key, move.action, "on")
        return [Binding(advance.key, advance.action, self._next_step), back_to_guess, *others]

    @property
    def _next_step(self) -> str:
        if not self.is_revealed:
            return "check"
        return "finish" if self.lesson is self.lessons[-1] else "next lesson"

    # Drawing

    @property
    def _is_wide(self) -> bool:
        return self.size.width >= _WIDE_COLUMNS

    def redraw(self) -> None:
        number = self.session.lesson_number
        prose_state = (number, self.is_revealed, self._is_wide, self.prose.size.width, self.palette)
        if prose_state != self._prose_state:
            self._prose_state = prose_state
            self._draw_prose()
        self._contents.update(self.lessons, number, self.results, self.palette)
        lines = self.editor.buffer.data.count_line_feeds(0, _MAX_CHARACTERS) + 1
        self.editor.styles.height = TITLE_LINES + min(max(lines, len(self.editor.rows)), _MOST_EDITOR_ROWS)
        self._draw_example()

    def _draw_prose(self) -> None:
        lesson = self.lesson
        palette = self.palette
        parts: list[RenderableType] = [heading(lesson.title, palette, self._place)]
        if self._is_wide or not self.is_revealed:
            # On a narrow screen the answer takes the lesson's place, or it would leave no room for the example.
            parts += [self._prose(lesson.body), Text()]
        parts.append(self._prose(f"**Question.** {lesson.question}"))
        if self.is_revealed:
            parts += [Text(), self._verdict, self._prose(lesson.answer), *self._ending()]
        self.prose.update(Group(*parts), palette)
        self.prose.styles.height = self.prose.virtual_size.height
        self.call_after_refresh(self.prose.scroll_end if self.is_revealed else self.prose.scroll_home, animate=False)
        if self.is_revealed:
            self._prompt.update(say("Press Enter to go on."))
            self.guess.placeholder = ""
        else:
            self._prompt.update(say("Your guess:"))
            self.guess.placeholder = "type it and press Enter"

    @property
    def _place(self) -> str:
        place = self.session.lesson_number + 1
        if self.lesson.further:
            return f"further lesson, {place}/{len(self.lessons)}"
        return f"{place}/{len(self._core)}"

    @property
    def _core(self) -> list[int]:
        return [number for number, lesson in enumerate(self.lessons) if not lesson.further]

    def _ending(self) -> list[RenderableType]:
        core = self._core
        if not core or self.session.lesson_number != core[-1] or len(core) == len(self.lessons):
            return []
        guesses = [self.results[number] for number in core if number in self.results]
        score = "That was the tour."
        if guesses:
            score = f"That was the tour: you got {guesses.count(True)} of {len(guesses)} right."
        ways_on = f"Enter goes on to {len(self.lessons) - len(core)} further lessons, and Esc to your own text."
        return [say(f"{score} {ways_on}", f"bold {self.palette.warning}")]

    def _prose(self, markdown: str) -> Prose:
        return Prose(self._with_figures(markdown), self.palette)

    def _with_figures(self, text: str) -> str:
        return with_figures(text, self.session.tokenizer_of)

    def _draw_example(self) -> None:
        """What only adds to it is shown where there is room."""
        session = self.session
        text = opening_of(self.editor.buffer, _MAX_CHARACTERS)
        example = LiveExample(text, self.editor.cursor, session.look(), session.specials, self.example.text_width)
        parts = self._example_parts(example)
        if len(text.encode()) < len(self.editor.buffer):
            parts.insert(0, say(f"Only the first {_MAX_CHARACTERS} characters are shown.", self.palette.warning))
        if self._is_wide:
            parts += self._extras(example)
        self.example.update(Group(*parts), self.palette)

    def _example_parts(self, example: LiveExample) -> list[RenderableType]:
        lesson = self.lesson
        show = lesson.show
        if self.is_revealed and lesson.reveal_show:
            show = lesson.reveal_show
        if show == "pairs":
            return [example.pairs(SPLITS[lesson.split])]
        if show == "training":
            return [example.training(SPLITS[lesson.split])]
        tokenizers = map(self.session.tokenizer_of, lesson.families)
        return [example.in_family(show, tokenizer, _flagger_of(tokenizer)) for tokenizer in tokenizers]

    def _extras(self, example: LiveExample) -> list[RenderableType]:
        marks: dict[str, str] = {}
        for lesson in self.lessons[: self.session.lesson_number + 1]:
            marks |= lesson.marks
        parts: list[RenderableType] = []
        if marks:
            parts += [Text(), legend(marks, self.palette)]
        parts += [Text(), say("The same text in other families", "bold")]
        # The first lesson comes before ids.
        show: Show = "ids" if self.session.lesson_number else "text"
        for name in DEFAULT_FAMILIES:
            if name not in self.lesson.families:
                parts += [Text(), example.in_family(show, self.session.tokenizer_of(name))]
        return parts

    # Going on

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.action_advance()

    def action_advance(self) -> None:
        if not self.is_revealed:
            self._reveal()
        elif self.lesson is self.lessons[-1]:
            self.post_message(ScreenChosen(ScreenName.COMPARE))
            tell(self.app, "That was the last lesson. Now try your own text; Alt+M lists the other screens.")
        else:
            self._open(self.session.lesson_number + 1)

    def _reveal(self) -> None:
        try:
            self._verdict = self._checked(self.guess.value)
        except TokviewError as error:
            self.guess.placeholder = f"{error} Enter alone shows the answer."
            self.guess.clear()
            return
        self.is_revealed = True
        self.guess.clear()
        self.editor.set_text(self.lesson.reveal or self.editor.buffer.text())
        self.update()

    def _checked(self, guess: str) -> Text:
        lesson = self.lesson
        palette = self.palette
        quoted = one_line(guess.strip()[:_CHARACTERS_QUOTED])
        if not quoted:
            return say("Answer", f"bold {palette.accent}")
        if not lesson.accept:
            return say(f"Answer, to compare with your “{quoted}”", f"bold {palette.accent}")
        is_correct = is_right(guess, list(map(self._with_figures, lesson.accept)), lesson.choices)
        self.results.setdefault(self.session.lesson_number, is_correct)
        if is_correct:
            return say("✓ Right.", f"bold {palette.good}")
        return say(f"✗ Not “{quoted}”.", f"bold {palette.bad}")

    def action_previous(self) -> None:
        number = self.session.lesson_number
        if not self.is_revealed:
            number = max(number - 1, 0)
        self._open(number)

    def on_contents_chosen(self, event: Contents.Chosen) -> None:
        self._open(event.number)

    async def action_find(self) -> None:
        titles = {}
        for number, lesson in enumerate(self.lessons):
            titles[number] = f"{number + 1:>2}  {one_line(lesson.title)} {sign_of(self.results.get(number))}"
        choose(self.app, "Lessons", titles, self._open, self.session.lesson_number)

    def _open(self, number: int) -> None:
        self.session.lesson_number = number
        self.is_revealed = False
        self.guess.clear()
        self.set_focus(self.guess)
        self.editor.set_text(self.lesson.text)
        self.update()

    def action_explain(self) -> None:
        if family := self.session.find(self.lesson.families[0]):
            self.session.active = family
        self.post_message(TextSent(ScreenName.EXPLAIN, self.editor.buffer.text(), self.editor.cursor))
