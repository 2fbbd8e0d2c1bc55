"""A text editor that changes nothing it is not told to, and is as quick on 50 MB as on one line.

Textual's TextArea unifies line ends, drops form feeds, and goes through the whole document for each row it draws.
"""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from inspector.errors import TokviewError
from inspector.text.buffer import Buffer, Change, Span
from inspector.text.reading import pasted_text
from inspector.text.text_file import OpenedFile
from inspector.ui.clipboard import clipboard_of
from inspector.ui.session import Session
from inspector.ui.widgets.flow import TITLE_LINES
from inspector.ui.widgets.motions import Motion
from inspector.ui.widgets.text_view import TextView

# With Shift, each of these selects as it goes.
_MOVING_KEYS = {
    "left": Motion.LEFT,
    "right": Motion.RIGHT,
    "up": Motion.UP,
    "down": Motion.DOWN,
    "home": Motion.ROW_START,
    "end": Motion.ROW_END,
    "pageup": Motion.PAGE_UP,
    "pagedown": Motion.PAGE_DOWN,
    "ctrl+left": Motion.WORD_LEFT,
    "ctrl+right": Motion.WORD_RIGHT,
    "alt+left": Motion.WORD_LEFT,
    "alt+right": Motion.WORD_RIGHT,
    "alt+b": Motion.WORD_LEFT,
    "alt+f": Motion.WORD_RIGHT,
    "ctrl+e": Motion.LINE_END,
    "ctrl+home": Motion.TEXT_START,
    "ctrl+end": Motion.TEXT_END,
}
# Each of these deletes from the cursor to where the motion leads.
_DELETING_KEYS = {
    # One code point, so that a mark can be taken off its letter.
    "backspace": Motion.CODE_POINT_LEFT,
    "delete": Motion.RIGHT,
    "ctrl+w": Motion.WORD_LEFT,
    "alt+backspace": Motion.WORD_LEFT,
    "alt+d": Motion.WORD_RIGHT,
    "ctrl+u": Motion.LINE_START,
    "ctrl+k": Motion.LINE_END,
}
# For help, which leaves out the keys that say what they do.
_TOOLTIPS = {
    "alt+left": "Back a word; Shift selects",
    "alt+right": "Forward a word",
    "ctrl+e": "To the end of the line",
    "ctrl+home": "To the start of the text",
    "ctrl+end": "To the end of the text",
    "ctrl+w": "Delete the word before",
    "alt+d": "Delete the word after",
    "ctrl+u": "Delete to the start of the line",
    "ctrl+k": "Delete to the end of the line",
}
_SYNONYMS = {"alt+left": "alt+← alt+b ^←", "alt+right": "alt+→ alt+f ^→"}


def _with_shift(key: str) -> str:
    """Textual puts Shift last among the modifiers: ctrl+shift+left."""
    *modifiers, name = key.split("+")
    return "+".join([*modifiers, "shift", name])


def _motion_bindings() -> Iterator[Binding]:
    for key, motion in _MOVING_KEYS.items():
        yield Binding(key, f"move('{motion}')", key_display=_SYNONYMS.get(key), tooltip=_TOOLTIPS.get(key, ""))
        yield Binding(_with_shift(key), f"select('{motion}')")
    for key, motion in _DELETING_KEYS.items():
        yield Binding(key, f"delete('{motion}')", tooltip=_TOOLTIPS.get(key, ""))


_BINDINGS = [
    *_motion_bindings(),
    Binding("enter", "type('\\n')"),
    Binding("ctrl+a", "select_all", tooltip="Select all"),
    Binding("ctrl+z", "undo", tooltip="Undo"),
    Binding("ctrl+y", "redo", tooltip="Redo"),
    Binding("ctrl+c", "copy", tooltip="Copy the selection"),
    Binding("ctrl+x", "cut", tooltip="Cut"),
    Binding("ctrl+v", "paste", tooltip="Paste"),
]
_ACTION_OF_KEY = {binding.key: binding.action for binding in _BINDINGS}


class Editor(TextView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [*_BINDINGS]

    class Changed(Message):
        """The text or the cursor changed. Of several in the queue, only the last is handled."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Editor.Changed)

    def __init__(self, session: Session, buffer: Buffer, title: str, *, classes: str | None = None) -> None:
        super().__init__(session, buffer, title, classes=classes)
        self.document = session.texts.document_of(buffer)
        self._title_without_file = title
        # A sample, which the first thing typed replaces.
        self.is_placeholder = False
        # Where nothing else takes the focus, Tab can type a tab.
        self.takes_tab = False
        # The end of the character just typed, until the cursor moves.
        self._typed_until: int | None = None
        # How often the cursor has been placed, which every edit does too.
        self._moves = 0

    def follow(self, change: Change) -> None:
        """Two screens can edit one buffer, and the other's edit must leave this editor in a sound state."""
        super().follow(change)
        self.cursor = self.buffer.character_start(min(self.cursor, len(self.buffer)))
        self.selection_anchor = self.cursor
        self.is_placeholder = False

    def place_cursor(self, offset: int, *, select: bool = False) -> None:
        self.cursor = self.buffer.character_start(offset)
        if not select:
            self.selection_anchor = self.cursor
        self._goal_column = None
        self._typed_until = None
        self._moves += 1
        self.post_message(self.Changed())

    def select(self, span: Span) -> None:
        start, end = span
        self.is_placeholder = False
        self.selection_anchor = start
        self.place_cursor(end, select=True)
        self.bring_to_middle(span)

    def update_title(self) -> None:
        self.title = self.document.title(self._title_without_file)

    def show_file(self, opened: OpenedFile) -> None:
        self.document.open(opened)
        self.is_placeholder = False
        self.top = 0
        self.place_cursor(0)

    def replace(self, start: int, end: int, text: str, *, joins_last: bool = False) -> None:
        try:
            new_end = self.buffer.replace(start, end, text, joins_last=joins_last)
        except TokviewError as error:
            self.notify(str(error), severity="error", markup=False)
            return
        self.place_cursor(new_end)
        self.is_placeholder = False

    def set_text(self, text: str) -> None:
        self.replace(0, len(self.buffer), text)
        self.document.note_replacement()

    async def on_key(self, event: events.Key) -> None:
        """Keys are handled here and now, since bindings run later and could be overtaken by typing."""
        if character := self._typed_by(event):
            self.action_type(character)
        elif action := _ACTION_OF_KEY.get(event.key):
            await self.run_action(action)
        else:
            return
        event.stop()
        event.prevent_default()

    def _typed_by(self, event: events.Key) -> str | None:
        if event.key == "tab" and self.takes_tab:
            return "\t"
        character = event.character
        if not character or "alt+" in event.key:
            return None
        is_control = character < " " or character == "\x7f"
        if is_control:
            return None
        return character

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
        self.take_paste(event.text)

    def take_paste(self, sent: str) -> None:
        if sent:
            self.action_type(pasted_text(sent))

    @property
    def _span_to_replace(self) -> Span:
        if self.is_placeholder:
            return 0, len(self.buffer)
        return self.selection

    def action_type(self, text: str) -> None:
        start, end = self._span_to_replace
        text = self.document.with_own_line_ends(text)
        is_one_character = len(text) == 1
        # Undo takes typing back a word at a time.
        continues_word = is_one_character and not text.isspace() and start == end == self._typed_until
        self.replace(start, end, text, joins_last=continues_word)
        self._typed_until = self.cursor if is_one_character else None

    def action_delete(self, name: str) -> None:
        if self.is_placeholder or self.has_selection:
            start, end = self._span_to_replace
        else:
            start, end = sorted([self.cursor, self._destination(Motion(name))])
        self.replace(start, end, "")

    def _splits_line_end(self, offset: int) -> bool:
        return self.document.keeps_crlf and offset > 0 and self.buffer.utf8(offset - 1, offset + 1) == b"\r\n"

    def _destination(self, motion: Motion) -> int:
        """In a CRLF file the two are one step, or typing at the end of a line would come between them."""
        offset = super()._destination(motion)
        if not self._splits_line_end(offset):
            return offset
        if motion is Motion.RIGHT:
            return offset + 1
        return offset - 1

    def _offset_under(self, mouse: events.MouseEvent) -> int:
        offset = super()._offset_under(mouse)
        return offset - 1 if self._splits_line_end(offset) else offset

    def action_move(self, name: str) -> None:
        motion = Motion(name)
        start, end = self.selection
        # Left and Right go to that end of a selection, and no further.
        if self.has_selection and motion is Motion.LEFT:
            self.place_cursor(start)
        elif self.has_selection and motion is Motion.RIGHT:
            self.place_cursor(end)
        else:
            self._go(motion, select=False)

    def action_select(self, name: str) -> None:
        self._go(Motion(name), select=True)

    def _go(self, motion: Motion, *, select: bool) -> None:
        destination = self._destination(motion)
        goal_column = self._goal_column
        self.place_cursor(destination, select=select)
        if motion.is_vertical:
            self._goal_column = goal_column

    def action_select_all(self) -> None:
        self.selection_anchor = 0
        self.place_cursor(len(self.buffer), select=True)

    def action_undo(self) -> None:
        offset = self.buffer.undo()
        if offset is not None:
            self.place_cursor(offset)

    def action_redo(self) -> None:
        offset = self.buffer.redo()
        if offset is not None:
            self.place_cursor(offset)

    def _selected_utf8(self) -> bytes:
        if self.selection == (0, len(self.buffer)):
            return self.document.snapshot()
        return self.buffer.utf8(*self.selection)

    def action_copy(self) -> None:
        if self.has_selection:
            clipboard_of(self.app).copy_utf8(self._selected_utf8())
        else:
            # With nothing to copy, Ctrl+C was most likely meant to quit.
            self.app.action_help_quit()

    def action_cut(self) -> None:
        """Nothing is deleted unless the copy went somewhere."""
        if self.has_selection:
            data = self._selected_utf8()
            clipboard_of(self.app).copy_utf8(data, then=partial(self._finish_cut, self._moves))

    def _finish_cut(self, moves_then: int) -> None:
        self._check_unmoved(moves_then, "the text was copied, but not cut")
        self.replace(*self.selection, "")

    def action_paste(self) -> None:
        clipboard_of(self.app).paste(partial(self._finish_paste, self._moves))

    def _finish_paste(self, moves_then: int, text: str) -> None:
        self._check_unmoved(moves_then, "nothing was pasted")
        self.action_type(text)

    def _check_unmoved(self, moves_then: int, outcome: str) -> None:
        """A slow clipboard may answer after more keys, when the edit would fall in the wrong place."""
        if self._moves != moves_then:
            raise TokviewError(f"The clipboard was slow and the cursor has moved on, so {outcome}.")

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.is_placeholder = False
        self.capture_mouse()
        if event.y >= TITLE_LINES:
            self.place_cursor(self._offset_under(event), select=event.shift)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self:
            self.place_cursor(self._offset_under(event), select=True)

    def on_mouse_up(self) -> None:
        self.release_mouse()
