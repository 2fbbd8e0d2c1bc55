"""Open, Save and Save as, with the questions that keep them from losing anything."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import App

from inspector.errors import TokviewError
from inspector.text.document import Document
from inspector.text.reading import NotDecodable, check_encoding
from inspector.text.text_file import Encoding, NotEncodable, OpenedFile, TextFile, open_text_file, save_text_file
from inspector.ui.dialogs.prompts import ask_for_path, ask_for_text, ask_what_to_do
from inspector.ui.files import check_is_file, size_of, with_disk
from inspector.ui.messages import SessionChanged
from inspector.ui.notices import tell, warn

Step = Callable[[], object]
Choices = dict[str, Step]

_SECONDS_BETWEEN_LOOKS = 0.05


def _nothing() -> None:
    pass


def _folder_of(document: Document) -> str:
    """Where a path starts from, as one would type it."""
    if not document.file:
        return ""
    folder = document.file.path.parent
    if folder == Path.cwd():
        return ""
    if folder.is_relative_to(Path.cwd()):
        folder = folder.relative_to(Path.cwd())
    return str(folder).removesuffix(os.sep) + os.sep


class Saving:
    """One attempt to save a document. `then` is taken only once the text is on the disk."""

    def __init__(self, app: App[Any], document: Document, then: Step = _nothing) -> None:
        self._app = app
        self._document = document
        self._then = then
        self._encoding = document.encoding

    def save(self) -> None:
        file = self._document.file
        if self._document.is_being_saved:
            self._app.set_timer(_SECONDS_BETWEEN_LOOKS, self.save)
        elif not file:
            self.save_as()
        else:
            self._document.is_being_saved = True
            with_disk(self._app, file.size, file.has_changed_on_disk, partial(self._save_unless_in_doubt, file))

    def _save_unless_in_doubt(self, file: TextFile, has_changed: Callable[[], bool]) -> None:
        self._document.is_being_saved = False
        if doubt := self._doubt_about(file, has_changed=has_changed()):
            choices: Choices = {
                "Save under another name…": self.save_as,
                "Overwrite it": partial(self._write, file.path),
            }
            ask_what_to_do(self._app, f"Overwrite {file.path.name}?", doubt, choices)
        elif self._document.is_edited or not file.path.exists():
            self._write(file.path)
        else:
            tell(self._app, f"{file.path.name} has no changes to save.")
            self._then()

    def _doubt_about(self, file: TextFile, *, has_changed: bool) -> str:
        if not file.path.exists():
            return "It has been moved or deleted since it was read."
        if has_changed:
            return "Another program has changed it since it was read."
        if not self._document.is_edited:
            return ""
        if self._document.is_replaced:
            return "Its text was replaced here by another. Ctrl+Z brings it back."
        if not file.is_written_back_exactly:
            return f"Written as {file.encoding.codec}, some characters that you have not edited would get other bytes."
        return ""

    def save_as(self) -> None:
        ask_for_path(self._app, "Save as", _folder_of(self._document), self._write_unless_taken)

    def _write_unless_taken(self, path: Path) -> None:
        if os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
            choices: Choices = {"Choose another name…": self.save_as, "Overwrite it": partial(self._write, path)}
            ask_what_to_do(self._app, f"Overwrite {path.name}?", "A file of that name exists.", choices)
        else:
            self._write(path)

    def _save_as_utf8(self) -> None:
        self._encoding = Encoding()
        self.save_as()

    def _write(self, path: Path) -> None:
        data = self._document.snapshot()
        self._document.is_being_saved = True
        write = partial(save_text_file, path, data, self._encoding)
        with_disk(self._app, len(data), write, partial(self._finish, path, data))

    def _finish(self, path: Path, data: bytes, written: Callable[[], TextFile]) -> None:
        self._document.is_being_saved = False
        title = f"{path.name} was not saved"
        try:
            self._document.belong_to(written(), data)
        except NotEncodable as error:
            ask_what_to_do(self._app, title, f"{error}.", {"Save as UTF-8…": self._save_as_utf8})
        except OSError as error:
            cause = f"{path}: {error.strerror or error}."
            ask_what_to_do(self._app, title, cause, {"Save under another name…": self.save_as})
        else:
            tell(self._app, f"Saved {path.name}.")
            for screen in self._app.screen_stack:
                screen.post_message(SessionChanged())
            # What was typed meanwhile is not on the disk, so the text may not be let go.
            if not self._document.is_edited:
                self._then()


def settle_edits(app: App[Any], documents: Sequence[Document], then: Step) -> None:
    """Ask what is to become of each document's unsaved text. Cancelling any question cancels `then`."""
    if not documents:
        then()
        return
    document, *others = documents
    go_on = partial(settle_edits, app, others, then)
    if document.is_being_saved:
        app.set_timer(_SECONDS_BETWEEN_LOOKS, partial(settle_edits, app, documents, then))
        return
    if not document.is_edited:
        go_on()
        return
    choices: Choices = {"Save": Saving(app, document, go_on).save, "Don't save": go_on}
    if document.file:
        ask_what_to_do(app, f"Save {document.file.path.name}?", "Your edits to it would be lost.", choices)
    else:
        ask_what_to_do(app, f"Save the text on {document.place}?", "It is in no file, and would be lost.", choices)


class Opening:
    """One attempt to open a file in a document's place."""

    def __init__(self, app: App[Any], document: Document, show: Callable[[OpenedFile], None]) -> None:
        self._app = app
        self._document = document
        self._show = show

    def start(self) -> None:
        ask_for_path(self._app, "Open", _folder_of(self._document), self.read, must_exist=True)

    def read(self, path: Path, encoding: str | None = None) -> None:
        self._with_file(path, encoding, partial(self._show_unless_edited, path, encoding))

    def _with_file(self, path: Path, encoding: str | None, use: Callable[[Callable[[], OpenedFile]], None]) -> None:
        with_disk(self._app, size_of(path), partial(_opened, path, encoding), use)

    def _show_unless_edited(self, path: Path, encoding: str | None, read: Callable[[], OpenedFile]) -> None:
        """A file that cannot be read must not cost the user a question, or the text."""
        try:
            opened = read()
        except NotDecodable as error:
            warn(self._app, f"{path.name} is not valid {error.problem}.")
            title = f"The encoding of {path.name}, such as cp1252, shift_jis or gb18030"
            ask_for_text(self._app, title, "", partial(self.read, path))
            return
        document = self._document
        is_blank = not document.file and len(document.buffer) == 0
        if document.is_edited and not is_blank:
            # It is read again after the question, which may have saved to this very file.
            read_again = partial(self._with_file, path, encoding, lambda again: self._show(again()))
            settle_edits(self._app, [document], read_again)
        else:
            self._show(opened)


def _opened(path: Path, encoding: str | None) -> OpenedFile:
    if encoding:
        check_encoding(encoding)
    try:
        check_is_file(path)
        return open_text_file(path, encoding)
    except OSError as error:
        raise TokviewError(f"{path}: {error.strerror or error}") from None
