"""One line to type in, with the editor's keys. It holds any character, and draws a stand-in for a control."""

from typing import ClassVar

from rich.highlighter import Highlighter
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import Input

from inspector.display.escape import one_line
from inspector.text.reading import pasted_text
from inspector.ui.clipboard import clipboard_of
from inspector.ui.notices import complain

# As long as any path. An Input draws all that it holds at each key.
MAX_CHARACTERS = 4096

_BINDINGS = [
    Binding("alt+left,alt+b", "cursor_left_word", show=False),
    Binding("alt+right,alt+f", "cursor_right_word", show=False),
    Binding("alt+backspace", "delete_left_word", show=False),
    Binding("alt+d", "delete_right_word", show=False),
    Binding("ctrl+a", "select_all", show=False),
]
_ACTION_OF_KEY = {binding.key: binding.action for binding in Binding.make_bindings([*Input.BINDINGS, *_BINDINGS])}


def _one_character_for(character: str) -> str:
    """Just one, since the cursor and the selection are drawn by index."""
    shown = one_line(character)
    return shown if len(shown) == 1 else "�"


class _StandIns(Highlighter):
    """Without these an Input sends ESC to the terminal as it is."""

    def __init__(self, field: Input) -> None:
        self._field = field

    def highlight(self, text: Text) -> None:
        # Rich has already dropped some controls from `text`.
        text.plain = "".join(map(_one_character_for, self._field.value))


class Field(Input):
    BINDINGS: ClassVar[list[BindingType]] = [*_BINDINGS]

    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(value, placeholder, highlighter=_StandIns(self), max_length=MAX_CHARACTERS, compact=True)
        self.cursor_blink = False

    async def on_key(self, event: events.Key) -> None:
        """As in the editor: bindings run later, and could be overtaken by typing."""
        action = _ACTION_OF_KEY.get(event.key)
        if action and await self.app.run_action(action, self):
            event.stop()
            event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        """Input's own would keep only the first line."""
        event.stop()
        event.prevent_default()
        self.replace(pasted_text(event.text), *self.selection)

    def action_paste(self) -> None:
        clipboard_of(self.app).paste(lambda text: self.replace(text, *self.selection))

    def action_cut(self) -> None:
        """Input's own would empty the clipboard when nothing is selected."""
        if self.selected_text:
            super().action_cut()

    def restricted(self) -> None:
        complain(self.app, f"This line takes up to {MAX_CHARACTERS:,} characters.")
