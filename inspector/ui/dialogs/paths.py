"""A prompt for a path, above the files and folders that it could become."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input, OptionList, Static

from inspector.display.text import say
from inspector.ui.dialogs.basic import Dialog
from inspector.ui.files import typed_path
from inspector.ui.widgets.field import Field

_NAMES_LISTED = 200
# A key must not wait for the whole of a vast folder.
_ENTRIES_READ = 20_000
# Only a stray paste brings one.
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def _split(typed: str) -> tuple[str, str]:
    """The folder, just as it was typed, and the beginning of a name in it."""
    _, name = os.path.split(typed)
    return typed.removesuffix(name), name


def _names_in(folder: str, beginning: str) -> Iterator[str]:
    with os.scandir(typed_path(folder or ".")) as entries:
        for entry in islice(entries, _ENTRIES_READ):
            is_hidden = entry.name.startswith(".") and not beginning
            if entry.name.startswith(beginning) and entry.name.isprintable() and not is_hidden:
                # DirEntry.is_dir would raise for a link that leads to itself.
                yield entry.name + os.sep if os.path.isdir(entry) else entry.name  # noqa: PTH112


def completions(typed: str) -> list[str]:
    """The names that could end a path. A folder's has a slash after it."""
    try:
        return sorted(_names_in(*_split(typed)), key=str.casefold)
    except (OSError, ValueError):  # The second is for a NUL.
        return []


class PathPrompt(Dialog[str]):
    HINT = "tab complete · ↑↓ choose · enter accept · esc cancel"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", show=False),
        Binding("down", "highlight(1)", show=False),
        Binding("up", "highlight(-1)", show=False),
    ]

    def __init__(self, title: str, value: str, *, must_exist: bool, takes_folders: bool) -> None:
        super().__init__(title)
        self._must_exist = must_exist
        self._takes_folders = takes_folders
        self._field = Field(value, placeholder="a file's path")
        # A suggested name is there to be typed over, and a folder to be added to.
        self._field.select_on_focus = not value.endswith(os.sep)
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._note = Static(classes="note")
        self._listed: list[str] = []
        self._listed_for: str | None = None

    def contents(self) -> ComposeResult:
        yield from (self._field, self._list, self._note)

    def on_mount(self) -> None:
        if self._field.select_on_focus:
            self._field.select_all()
        else:
            self._field.cursor_position = len(self._field.value)
        self._update_list()

    def on_input_changed(self) -> None:
        self._update_list()

    def _update_list(self) -> None:
        typed = self._field.value
        if typed == self._listed_for:
            return
        self._listed_for = typed
        names = completions(typed)
        self._listed = names[:_NAMES_LISTED]
        self._list.set_options(map(say, self._listed))
        self._list.highlighted = None
        note = ""
        if len(names) > _NAMES_LISTED:
            note = f"The first {_NAMES_LISTED} names. Type more to narrow them."
        elif not names and self._must_exist:
            note = "No file begins like that."
        self._note.update(say(note))

    def _type(self, path: str) -> None:
        self._field.value = path
        self._field.cursor_position = len(path)
        self._update_list()

    def _path_of(self, name: str) -> str:
        folder, _ = _split(self._field.value)
        return folder + name

    def action_highlight(self, direction: int) -> None:
        if direction > 0:
            self._list.action_cursor_down()
        else:
            self._list.action_cursor_up()

    def action_complete(self) -> None:
        self._update_list()
        if self._list.highlighted is not None:
            self._type(self._path_of(self._listed[self._list.highlighted]))
        elif names := completions(self._field.value):
            self._type(self._path_of(os.path.commonprefix(names)))  # noqa: RUF071 - letter by letter is what is meant

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._accept(self._path_of(self._listed[event.option_index]))

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._update_list()
        if self._list.highlighted is None:
            self._accept(self._field.value, takes_folder=self._takes_folders)
        else:
            self._accept(self._path_of(self._listed[self._list.highlighted]))

    def _accept(self, typed: str, *, takes_folder: bool = False) -> None:
        """A slip leaves the prompt open, so that the path need not be typed again."""
        if _CONTROL.search(typed.strip()):
            self._note.update(say("This path holds a control character.", "bold"))
            return
        if not os.path.lexists(typed_path(typed)):
            typed = typed.strip()
        if not typed:
            return
        path = typed_path(typed)
        if os.path.isdir(path) and not takes_folder:  # noqa: PTH112 - Path.is_dir raises for too long a name
            self._type(typed.removesuffix(os.sep) + os.sep)
        elif self._must_exist and not os.path.lexists(path):
            self._note.update(say("There is no such file.", "bold"))
        else:
            self.action_close(typed)
