"""Asks the user something, and goes on with the answer."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import RenderableType

from inspector.display.escape import safe
from inspector.display.export import exported
from inspector.errors import TokviewError
from inspector.ui.dialogs.basic import Dialog, Menu, Prompt
from inspector.ui.files import save_new_file, typed_path

if TYPE_CHECKING:
    from inspector.ui.app import Tokview


def _ask(app: Tokview, dialog: Dialog, use: Callable[[str], object]) -> None:
    def answered(answer: str | None) -> None:
        try:
            if answer:
                use(answer)
        except TokviewError as error:
            app.complain(error)

    app.push_screen(dialog, answered)


def choose(
    app: Tokview, title: str, choices: Mapping[str, str], use: Callable[[str], object], current: str = ""
) -> None:
    _ask(app, Menu(title, choices, current), use)


def ask_for_path(app: Tokview, title: str, default: str, use: Callable[[Path], None]) -> None:
    _ask(app, Prompt(title, default), lambda name: use(typed_path(name)))


def ask_to_save(app: Tokview, title: str, default: str, content: Callable[[Path], bytes]) -> None:
    def save(path: Path) -> None:
        save_new_file(path, content(path))
        app.notify(safe(f"Saved {path.absolute()}"), markup=False)

    ask_for_path(app, title, default, save)


def ask_to_export(app: Tokview, default: str, picture: RenderableType) -> None:
    ask_to_save(app, "Export as .svg or .html", default, lambda path: exported(picture, app.session.palette, path))
