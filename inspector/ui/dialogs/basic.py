"""Small modal screens."""

from collections.abc import Mapping
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList

from inspector.display.text import say

# An Input sends what it holds to the terminal as it is.
PRINTABLE = r"[^\x00-\x1f\x7f-\x9f]*"


class Dialog(ModalScreen[str]):
    """Its result is empty if it was cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", show=False)]
    HINT = "enter choose · esc cancel"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title, frame.border_subtitle = say(self._heading), say(self.HINT)
            yield from self.contents()

    def action_close(self, result: str = "") -> None:
        if self.is_active:
            self.dismiss(result)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class Menu(Dialog):
    def __init__(self, title: str, choices: Mapping[str, str], current: str = "") -> None:
        super().__init__(title)
        self._choices, self._current = choices, current

    def contents(self) -> ComposeResult:
        options = OptionList(*map(say, self._choices.values()), compact=True)
        options.highlighted = list(self._choices).index(self._current) if self._current in self._choices else 0
        yield options

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_close(list(self._choices)[event.option_index])


class Prompt(Dialog):
    HINT = "enter accept · esc cancel"

    def __init__(self, title: str, value: str = "") -> None:
        super().__init__(title)
        self._value = value

    def contents(self) -> ComposeResult:
        yield Input(self._value, compact=True, restrict=PRINTABLE)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_close(event.value.strip())
