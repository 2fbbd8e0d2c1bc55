"""The line that finds text in an editor. It lies over the key bar, so nothing else moves when it opens."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from inspector.display.text import say
from inspector.text.finding import Found, find_next, find_previous, place_among_matches
from inspector.ui.widgets.bars import KeyBar
from inspector.ui.widgets.editor import Editor
from inspector.ui.widgets.field import Field

# A longer selection is not taken for something to find.
_LONGEST_SELECTION_BYTES = 200


class FindBar(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n,enter,down", "next", "next"),
        Binding("ctrl+r,shift+enter,up", "previous", "previous"),
        Binding("escape,tab", "close", "close"),
    ]

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._field = Field(placeholder="exact text")
        self._field.select_on_focus = False
        self._outcome = Static(id="outcome")
        self._keys = KeyBar(editor.session, self)
        # Where the search for what is being typed begins.
        self._origin = 0
        self._sought = ""
        # What is known not to be in the text. Nothing that begins with it can be there either.
        self._absent = b""

    def compose(self) -> ComposeResult:
        yield from (Static("Find", id="label"), self._field, self._outcome, self._keys)

    def on_lines_resized(self) -> None:
        self._keys.show_only([binding for binding in self.BINDINGS if isinstance(binding, Binding)])

    def open(self) -> None:
        if self._field.has_focus:
            self.action_next()
            return
        editor = self._editor
        start, end = editor.selection
        if 0 < end - start <= _LONGEST_SELECTION_BYTES:
            self._field.value = editor.buffer.text(start, end)
        self._origin = start
        self._sought = self._field.value
        self._absent = b""
        self._outcome.update("")
        self.display = True
        self._field.select_all()
        self.screen.set_focus(self._field)
        self.on_lines_resized()

    def action_close(self) -> None:
        self.screen.set_focus(self._editor)

    def on_descendant_blur(self) -> None:
        # Going to another window also takes the focus away, but gives it back.
        if self.app.app_focus and self.screen.focused is not self._field:
            self.display = False

    def on_input_changed(self) -> None:
        self._catch_up()

    def on_input_submitted(self) -> None:
        self.action_next()

    @property
    def _wanted(self) -> bytes:
        return self._editor.document.with_own_line_ends(self._sought).encode()

    def _catch_up(self) -> None:
        if self._field.value == self._sought:
            return
        self._sought = self._field.value
        wanted = self._wanted
        if not wanted:
            self._editor.place_cursor(self._origin)
            self._outcome.update("")
        elif self._absent and wanted.startswith(self._absent):
            self._show(None)
        else:
            self._show(find_next(self._editor.buffer.data.whole(), wanted, self._origin))

    def action_next(self) -> None:
        self._catch_up()
        if self._sought:
            _, end = self._editor.selection
            self._show(find_next(self._editor.buffer.data.whole(), self._wanted, end))
            self._origin, _ = self._editor.selection

    def action_previous(self) -> None:
        self._catch_up()
        if self._sought:
            start, _ = self._editor.selection
            self._show(find_previous(self._editor.buffer.data.whole(), self._wanted, start))
            self._origin, _ = self._editor.selection

    def _show(self, found: Found | None) -> None:
        editor = self._editor
        palette = editor.session.palette
        wanted = self._wanted
        if not found:
            self._absent = wanted
            editor.place_cursor(self._origin)
            self._outcome.update(say("not found", f"bold {palette.bad}"))
            return
        editor.select(found.span)
        outcome = "wrapped round" if found.has_wrapped else "found"
        if place := place_among_matches(editor.buffer.data.whole(), wanted, found.span[0]):
            number, total = place
            outcome = f"{number:,} of {total:,}"
        self._outcome.update(say(outcome, palette.muted))
