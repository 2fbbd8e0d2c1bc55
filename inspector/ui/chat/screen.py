"""Editable messages beside what each family's chat template makes of them."""

import asyncio
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from inspector.analysis.chat.conversation import MAX_EDITED_BYTES, ChosenRow, Conversation, choose_row
from inspector.analysis.chat.forms import in_other_form
from inspector.analysis.chat.review import ChatOptions, Entrant, PendingReview, Review
from inspector.analysis.chat.rows import read_rows
from inspector.analysis.chat.templates import CHATML, ChatTemplate
from inspector.analysis.chat.transcript import is_transcript
from inspector.display.chat import ChatBoard, ChatOutcome, Obstacle, Unreviewed, chat_ids
from inspector.display.id_table import TALL
from inspector.display.text import say
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.text_file import OpenedFile
from inspector.ui.chat.examples import example_text
from inspector.ui.dialogs.prompts import ask_for_path
from inspector.ui.families import OpenFamily
from inspector.ui.files import read_text_file
from inspector.ui.navigation import ScreenName
from inspector.ui.notices import complain, tell, warn
from inspector.ui.screen import ToolScreen
from inspector.ui.session import Session
from inspector.ui.templates import TemplateSupply
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.report import Report

_TYPING_PAUSE_SECONDS = 0.12
_TOO_LONG = f"this screen takes up to {MAX_EDITED_BYTES:,} bytes; `tokview chat` takes more, and Data a whole set"
# Data with a role in it. Messages with a mistake count too, since this screen says what the mistake is.
_LIKE_MESSAGES = re.compile(
    rb"""\s*(?:[\[{].{0,200000}?["'](?:role|conversations|instruction)["']\s*:|@(?:system|user)\r?\n|@ \{)""", re.DOTALL
)


class _Question(NamedTuple):
    """All that the reviews depend on."""

    entrants: list[Entrant | Unreviewed]
    messages: bytes
    row: int


class ChatScreen(ToolScreen):
    NAME = ScreenName.CHAT
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "turn(1)", "next", tooltip="Next conversation of a file that has several, or next example"),
        Binding("ctrl+r", "turn(-1)", show=False, tooltip="Previous conversation or example"),
        Binding("alt+v", "switch_form", "JSON/text", tooltip="Edit the messages as JSON, or as roles and text"),
        Binding("tab", "app.focus_next", "scroll", tooltip="Move between the messages and the result"),
        Binding("alt+p", "toggle_prompt", "prompt", tooltip="Generation prompt on or off"),
        Binding("alt+y", "toggle_continuing", show=False, tooltip="Continue the final message, or close it"),
        Binding("shift+tab", "next_family", "family", tooltip="Put the next family first"),
        Binding("alt+x", "toggle_generic", show=False, tooltip="Generic ChatML for the families with no template"),
        Binding("alt+i", "load_template", "template", priority=True, tooltip="Use a template from a file"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.editor = Editor(session, self.own_buffer(example_text(0)), "Messages", classes="side")
        self.report = Report(classes="main")
        self._reviewing = self.new_background()
        self._templates = TemplateSupply(self.new_background, self.update)
        self._example_number = 0
        self._row = 1
        self._row_count = 1
        self._template_from_file: ChatTemplate | None = None
        self._takes_generic = False
        # None until the user chooses; the conversation then decides, as it does for the command.
        self._generation_prompt: bool | None = None
        self._is_continuing = False
        self._question: _Question | None = None
        self._chosen: ChosenRow | None = None
        self._outcomes: list[ChatOutcome] = []
        self._instead_of_outcomes = "Rendering…"
        self._drawn: tuple[object, ...] = ()
        self._from_compare = b""
        # Whether an example has taken the place of the user's file, rather than that file's other form.
        self._shows_example = False

    def body(self) -> ComposeResult:
        yield Horizontal(self.editor, self.report, classes="columns")

    # The messages

    def on_screen_resume(self) -> None:
        """Messages on Compare take the example's place."""
        self._templates.forget_failures()
        session = self.session
        data = session.buffer.data.whole()
        is_like_messages = _LIKE_MESSAGES.match(data, 0, MAX_EDITED_BYTES)
        if data == self._from_compare or session.texts.has_users_work(self.NAME) or not is_like_messages:
            return
        self._from_compare = session.document.snapshot()
        if len(data) > MAX_EDITED_BYTES:
            warn(self.app, f"The messages on Compare were not brought here: {_TOO_LONG}.")
            return
        if session.document.file and not session.document.is_edited:
            self._show_file(OpenedFile(self._from_compare, session.document.file))
            return
        self._start_afresh()
        self.editor.set_text(data.decode())
        self.editor.place_cursor(0)
        tell(self.app, "This is a copy of the messages on Compare.")

    def receive(self, text: str, offset: int, sender: ScreenName) -> None:
        """A row of a data set."""
        had_work = self.session.texts.has_users_work(self.NAME)
        self._from_compare = self.session.document.snapshot()
        self._start_afresh()
        self._shows_example = True
        self.editor.set_text(text)
        self.editor.place_cursor(0)
        if had_work:
            tell(self.app, "Ctrl+Z brings your own messages back.")

    def _show_file(self, opened: OpenedFile) -> None:
        self._start_afresh()
        self._shows_example = False
        super()._show_file(opened)

    def _start_afresh(self) -> None:
        self._row = 1
        self._row_count = 1
        self._chosen = None
        self._generation_prompt = None
        self._is_continuing = False

    def action_turn(self, direction: int) -> None:
        if self._row_count > 1:
            self._row = (self._row - 1 + direction) % self._row_count + 1
            self.update()
            return
        self._example_number += direction
        self._shows_example = True
        self._start_afresh()
        self.editor.set_text(example_text(self._example_number))

    def action_switch_form(self) -> None:
        try:
            self._switch_form()
        except TokviewError as error:
            complain(self.app, f"The messages stay as they are: {error}.")

    def _switch_form(self) -> None:
        editor = self.editor
        document = editor.document
        if len(editor.buffer) > MAX_EDITED_BYTES:
            raise TokviewError(_TOO_LONG)
        saved = document.saved_data.decode()
        text = document.with_own_line_ends(in_other_form(editor.buffer.text()))
        # With nothing changed, the text comes back as it was laid out.
        with suppress(TokviewError):
            if in_other_form(in_other_form(saved)) == text.replace("\r\n", "\n"):
                text = saved
        is_in_saved_form = is_transcript(text) == is_transcript(saved)
        has_edits_in_no_file = document.is_edited and not document.file
        if has_edits_in_no_file or (document.file and is_in_saved_form and not self._shows_example):
            editor.replace(0, len(editor.buffer), text)
            document.forget_replacement()
        else:
            # As a replacement, which is not saved over a file without a question.
            editor.set_text(text)
        editor.place_cursor(0)

    def action_save(self) -> None:
        """A JSON file stays JSON, in whichever form it was edited."""
        document = self.editor.document
        is_json_file = document.file and not is_transcript(document.saved_data.decode())
        if is_json_file and is_transcript(self.editor.buffer.text()) and not self._shows_example:
            try:
                self._switch_form()
            except TokviewError as error:
                complain(self.app, f"Not saved, since these messages cannot be written as JSON: {error}.")
                return
        super().action_save()

    # The reviews

    def redraw(self) -> None:
        entrants = [self._entrant(family) for family in self.session.families]
        # One byte more is enough to tell that there are too many.
        question = _Question(entrants, self.editor.buffer.utf8(0, MAX_EDITED_BYTES + 1), self._row)
        if question != self._question:
            self._question = question
            self._reviewing.start(partial(self._answer, question))
        self.editor.note = self._note()
        self.editor.redraw()
        # The reviews follow the keys only at a pause, so most keys leave the report as it is.
        session = self.session
        active = session.active if session.families else None
        drawn = (self._outcomes, self._instead_of_outcomes, self._chosen, active, session.look(), self.report.size)
        if drawn != self._drawn:
            self._drawn = drawn
            self.report.update(self._result(), self.palette)

    def _options(self, template: ChatTemplate | None = None) -> ChatOptions:
        session = self.session
        return ChatOptions(
            template, self._generation_prompt, session.specials, session.add_special, self._is_continuing, session.limit
        )

    def _entrant(self, family: OpenFamily) -> Entrant | Unreviewed:
        if self._template_from_file:
            return Entrant(family.tokenizer, self._options(self._template_from_file))
        ready = self._templates.ready(family)
        if isinstance(ready, Tokenizer):
            return Entrant(ready, self._options())
        if self._takes_generic:
            return Entrant(family.tokenizer, self._options(CHATML))
        return ready

    @property
    def _has_prompt(self) -> bool:
        return self._chosen is not None and self._options().prompts_after(self._chosen.conversation)

    def _note(self) -> str:
        if self._chosen is None:
            return ""
        ending = "prompt on" if self._has_prompt else "prompt off"
        if self._is_continuing:
            ending = "left open"
        if self._chosen.row_count > 1:
            return f"row {self._chosen.row:,}/{self._chosen.row_count:,} · {ending}"
        return ending

    def _result(self) -> RenderableType:
        session = self.session
        if not session.families:
            return say("No family is open yet; Ctrl+O chooses one.", self.palette.warning)
        if not self._outcomes or not self._chosen:
            return say(self._instead_of_outcomes, self.palette.warning)
        first = session.families.index(session.active)
        parts: list[RenderableType] = [ChatBoard(self._outcomes, session.look(), first)]
        parts += [say(f"Here, {note}.", self.palette.muted) for note in self._chosen.left_out]
        in_turn = [*self._outcomes[first:], *self._outcomes[:first]]
        reviews = [outcome for outcome in in_turn if isinstance(outcome, Review)]
        if reviews and self.size.height >= TALL:
            parts.append(chat_ids(reviews[0], self.palette))
        return Group(*parts)

    async def _answer(self, question: _Question) -> None:
        await asyncio.sleep(_TYPING_PAUSE_SECONDS)
        try:
            if len(question.messages) > MAX_EDITED_BYTES:
                raise TokviewError(_TOO_LONG)
            text = question.messages.decode()
            self._row_count = len(read_rows(text))
            # An edit may have taken the row away.
            self._row = min(question.row, self._row_count)
            self._chosen = choose_row(text, self._row)
        except TokviewError as error:
            self._outcomes = []
            self._instead_of_outcomes = f"These messages: {error}"
        else:
            reviews = [_outcome(entrant, self._chosen.conversation) for entrant in question.entrants]
            self._outcomes = await asyncio.gather(*reviews)
        self.update()

    # Options

    def action_toggle_prompt(self) -> None:
        self._generation_prompt = not self._has_prompt
        self._is_continuing = False
        self.update()

    def action_toggle_continuing(self) -> None:
        self._is_continuing = not self._is_continuing
        self._generation_prompt = None
        self.update()

    def action_toggle_generic(self) -> None:
        self._takes_generic = not self._takes_generic
        self.update()

    def action_load_template(self) -> None:
        if self._template_from_file:
            self._template_from_file = None
            self.update()
        else:
            ask_for_path(self.app, "The path of a Jinja template", "", self._use_template_file, must_exist=True)

    def _use_template_file(self, path: Path) -> None:
        note = f"the template is {path.name}; Alt+I goes back to the family's own"
        self._template_from_file = ChatTemplate(read_text_file(path), note)


async def _outcome(entrant: Entrant | Unreviewed, conversation: Conversation) -> ChatOutcome:
    if isinstance(entrant, Unreviewed):
        return entrant
    try:
        pending = PendingReview(entrant.tokenizer, conversation, entrant.options)
        await pending.job
        return pending.result()
    except TokviewError as error:
        return Unreviewed(entrant.tokenizer.name, Obstacle.FAILING, str(error))
