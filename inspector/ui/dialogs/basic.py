"""A frame for any dialog, a menu, and a prompt for one line."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from inspector.display.text import say
from inspector.ui.widgets.field import Field

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer]):
    """Its answer is None if it was cancelled."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", show=False)]
    HINT = "enter choose · esc cancel"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical() as frame:
            frame.border_title = say(self._heading)
            frame.border_subtitle = say(self.HINT)
            yield from self.contents()

    def action_close(self, answer: Answer | None = None) -> None:
        if self.is_active:
            self.dismiss(answer)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class Waiting(Dialog[None]):
    """It takes the keys while an answer is prepared, so that those meant for the next dialog do not edit the text."""

    HINT = "esc cancel"

    def contents(self) -> ComposeResult:
        yield Static(say("Preparing…"), classes="reason")


class Menu(Dialog[int]):
    def __init__(self, title: str, labels: Sequence[str], highlighted: int) -> None:
        super().__init__(title)
        self._labels = labels
        self._highlighted = highlighted

    def contents(self) -> ComposeResult:
        options = OptionList(*map(say, self._labels), compact=True)
        options.highlighted = self._highlighted
        yield options

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_close(event.option_index)


class Question(Menu):
    """A menu under a sentence that says why it is asked."""

    def __init__(self, title: str, reason: str, labels: Sequence[str]) -> None:
        super().__init__(title, labels, highlighted=0)
        self.reason = reason

    def contents(self) -> ComposeResult:
        yield Static(say(self.reason), classes="reason")
        yield from super().contents()


class Prompt(Dialog[str]):
    HINT = "enter accept · esc cancel"

    def __init__(self, title: str, value: str = "") -> None:
        super().__init__(title)
        self._value = value

    def contents(self) -> ComposeResult:
        yield Field(self._value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.action_close(event.value.strip())
