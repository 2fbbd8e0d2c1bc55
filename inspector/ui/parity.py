"""Another engine's ids beside the text: where they part from the active family's, and why."""

import asyncio
from functools import partial
from typing import ClassVar

from rich.console import Group, RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from inspector import jobs
from inspector.analysis.parity.side_by_side import BYTES_CHECKED, ParityQuestion, SideBySide, side_by_side
from inspector.display.id_table import TALL, id_table
from inspector.display.parity.aligned import BAND_LINES, bands
from inspector.display.parity.listing import paired_ids
from inspector.display.parity.verdict import causes, outcome
from inspector.display.text import say
from inspector.errors import TokviewError
from inspector.text.buffer import Change
from inspector.ui.list_choice import NEXT_LIST, ListChoice
from inspector.ui.navigation import ScreenName
from inspector.ui.screen import ToolScreen
from inspector.ui.session import SAMPLE, Session
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.lines import Lines, title_line
from inspector.ui.widgets.report import Report

_TYPING_PAUSE_SECONDS = 0.15
_CHARACTERS_ENCODED_AT_ONCE = 4000
_INVITATION = (
    "Paste the ids that another engine gave for this text: a list, a tensor, JSON or a log.\n"
    "They are lined up with this family's, with the cause of the first difference."
)
_EXAMPLE_NOTE = "below is an example"
# An engine that reads the sample's UTF-8 as Latin-1 has this for its text.
_MISREAD_SAMPLE = SAMPLE.encode().decode("latin-1")


class ParityScreen(ToolScreen):
    NAME = ScreenName.PARITY
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "ids, tokens, text", tooltip="Move between the ids, the tokens and the text"),
        Binding("shift+tab", "next_family", "family", tooltip="Next family"),
        NEXT_LIST,
        Binding("ctrl+n", "turn(1)", "next row", tooltip="Next row of the pasted ids"),
        Binding("ctrl+r", "turn(-1)", show=False, tooltip="Previous row of the pasted ids"),
    ]
    AUTO_FOCUS = "Editor.theirs"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # This is Compare's text itself, so an edit here is an edit there.
        self.text_editor = Editor(session, session.buffer, "Text")
        self.ids_editor = Editor(session, self.own_buffer(""), "Their ids", classes="theirs")
        self.tokens = Report(id="tokens")
        self._outcome = Lines(id="outcome")
        self._causes = Report(id="causes")
        self._causes.can_focus = False
        self._checking = self.new_background()
        self._row = 0
        self._lists = ListChoice()
        self._question: ParityQuestion | None = None
        self._is_due = True
        self._is_checking = False
        self._result: SideBySide | None = None
        self._problem = ""
        # What the panes below the editors were last drawn from. Drawing them again would lose the reader's place.
        self._drawn: tuple[object, ...] = ()
        session.buffer.listeners.append(self._follow)
        self.ids_editor.buffer.listeners.append(self._follow_ids)

    def _follow(self, _change: Change) -> None:
        self._checking.cancel()
        self._is_due = True

    def _follow_ids(self, change: Change) -> None:
        self._lists.forget()
        self._follow(change)

    def body(self) -> ComposeResult:
        yield Horizontal(self.text_editor, self.ids_editor, id="inputs")
        yield from (self._outcome, self._causes, self.tokens)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action.startswith("turn"):
            return self._result is not None and self._result.row_count > 1
        if action == "next_list":
            return len(self._lists.names) > 1
        return True

    @property
    def _editor(self) -> Editor:
        """Files and pastes are for the ids, unless the text has the focus."""
        return self.text_editor if self.focused is self.text_editor else self.ids_editor

    async def action_find(self) -> None:
        self.set_focus(self.text_editor)
        await super().action_find()

    def action_turn(self, direction: int) -> None:
        self._row += direction
        self.update()

    def action_next_list(self) -> None:
        self._lists.take_next()
        self._row = 0
        self.update()

    # Checking

    @property
    def _shows_example(self) -> bool:
        return self.session.shows_sample and not len(self.ids_editor.buffer)

    def _check_if_changed(self) -> None:
        session = self.session
        buffer = session.buffer
        if self._question and not self._is_due:
            text = self._question.text
        else:
            text = buffer.text(0, buffer.character_start(min(len(buffer), BYTES_CHECKED)))
        goes_on = len(buffer) > BYTES_CHECKED
        wanted = self._lists.wanted
        question = ParityQuestion(
            session.active.tokenizer, text, goes_on, session.specials, session.add_special, self._row, wanted
        )
        if question == self._question and not self._is_due:
            return
        self._question = question
        self._is_due = False
        self._is_checking = self._shows_example or len(self.ids_editor.buffer) > 0
        if self._is_checking:
            self._checking.start(partial(self._check, question))
        else:
            self._checking.cancel()
            self._result = None
            self._problem = ""

    async def _check(self, question: ParityQuestion) -> None:
        await asyncio.sleep(_TYPING_PAUSE_SECONDS)
        pasted = self.ids_editor.document.snapshot()
        if self._shows_example:
            pasted = str(question.tokenizer.encode(_MISREAD_SAMPLE, add_special=question.add_special)).encode()
        try:
            self._result = await jobs.start(side_by_side, question, pasted)
            self._lists.names = self._result.list_names
            self._problem = ""
        except TokviewError as error:
            self._result = None
            self._problem = self._lists.offer_after(error)
        self._is_checking = False
        self.update()

    # Drawing

    def redraw(self) -> None:
        self._check_if_changed()
        self.text_editor.is_placeholder = self.session.shows_sample
        self.text_editor.note = "shared with Compare"
        self.ids_editor.note = _EXAMPLE_NOTE if self._shows_example else "paste them in any form"
        self.text_editor.redraw()
        self.ids_editor.redraw()
        self._draw_outcome()
        listed = None if self._result else self._question
        drawn = (self._result, self._problem, self._is_checking and not self._result, self.size, self.palette, listed)
        if drawn != self._drawn and self.tokens.size:
            self._drawn = drawn
            self._draw_result()

    def _draw_outcome(self) -> None:
        palette = self.palette
        result = self._result
        detail = "no ids yet"
        colour = palette.muted
        if self._is_checking:
            detail = "checking…"
        elif self._problem:
            detail = "ids not read"
        elif result:
            detail = outcome(result)
            colour = palette.good if result.at is None else palette.bad
            if result.row_count > 1:
                detail = f"row {result.row + 1:,} of {result.row_count:,} · {detail}"
        width = self._outcome.size.width
        is_active = self.focused is self.tokens
        name = self.session.active.name
        self._outcome.show([title_line(name, detail, width, palette, is_active=is_active, colour=colour)])

    def _draw_result(self) -> None:
        palette = self.palette
        if self._result is None:
            self._show_above_tokens(self._instead_of_result())
            self.tokens.update(Group() if self._is_checking else self._our_ids(), palette)
            return
        self._show_above_tokens(causes(self._result, palette))
        lines, first_difference = bands(self._result, self.tokens.text_width, palette)
        parts: list[RenderableType] = [*lines]
        if self.size.height >= TALL:
            parts.append(paired_ids(self._result, palette))
        self.tokens.update(Group(*parts), palette)
        self.call_after_refresh(self._reveal, first_difference)

    def _our_ids(self) -> RenderableType:
        """Until there are others to set beside them."""
        question = self._question
        if question is None or not 0 < len(question.text) <= _CHARACTERS_ENCODED_AT_ONCE:
            return Group()
        ids = question.tokenizer.encode(question.text, specials=question.specials, add_special=question.add_special)
        return id_table("Our ids", question.tokenizer, ids, lambda _: "", self.palette)

    def _instead_of_result(self) -> RenderableType:
        if self._problem:
            return say(self._problem, self.palette.warning)
        return say("" if self._is_checking else _INVITATION, self.palette.muted)

    def _show_above_tokens(self, renderable: RenderableType) -> None:
        self._causes.update(renderable, self.palette)
        self._causes.styles.height = self._causes.virtual_size.height

    def _reveal(self, line: int) -> None:
        """With as many whole bands before it as fit in the upper half."""
        bands_before = self.tokens.size.height // 2 // BAND_LINES
        top = line - bands_before * BAND_LINES
        self.tokens.scroll_to(y=max(top, 0), animate=False, immediate=True)

    def on_descendant_focus(self) -> None:
        self.update_soon()

    def show_error(self, error: TokviewError) -> None:
        self._drawn = ()
        self._show_above_tokens(say(error, self.palette.warning))
        self.tokens.update(Group(), self.palette)
