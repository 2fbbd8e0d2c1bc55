"""Asks the user something, and goes on with the answer."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from rich.console import RenderableType
from textual.app import App

from inspector.display.export import exported
from inspector.display.palette import Palette
from inspector.errors import TokviewError
from inspector.ui.dialogs.basic import Dialog, Menu, Prompt, Question
from inspector.ui.dialogs.paths import PathPrompt
from inspector.ui.files import save_new_file, typed_path
from inspector.ui.notices import complain, tell

Answer = TypeVar("Answer")
Choice = TypeVar("Choice")

_LONGEST_LIMIT_DIGITS = 12


def _ask(app: App[Any], dialog: Dialog[Answer], use: Callable[[Answer], object]) -> None:
    def answered(answer: Answer | None) -> None:
        if answer is None:
            return
        try:
            use(answer)
        except TokviewError as error:
            complain(app, error)

    app.push_screen(dialog, answered)


def choose(
    app: App[Any],
    title: str,
    labels: Mapping[Choice, str],
    use: Callable[[Choice], object],
    current: Choice | None = None,
) -> None:
    choices = list(labels)
    highlighted = 0
    for index, choice in enumerate(choices):
        if choice == current:
            highlighted = index
    menu = Menu(title, list(labels.values()), highlighted)
    _ask(app, menu, lambda index: use(choices[index]))


def ask_what_to_do(app: App[Any], title: str, reason: str, choices: Mapping[str, Callable[[], object]]) -> None:
    """Cancel is always the last choice."""
    steps: list[Callable[[], object]] = [*choices.values(), lambda: None]
    _ask(app, Question(title, reason, [*choices, "Cancel"]), lambda index: steps[index]())


def ask_for_text(app: App[Any], title: str, default: str, use: Callable[[str], None]) -> None:
    _ask(app, Prompt(title, default), use)


def ask_for_limit(app: App[Any], limit: int | None, use: Callable[[int | None], None]) -> None:
    ask_for_text(app, "Limit in tokens; empty for none", str(limit or ""), lambda typed: use(_limit_in(typed)))


def _limit_in(typed: str) -> int | None:
    digits = typed.replace(",", "").replace("_", "") or "0"
    if not digits.isdecimal() or len(digits) > _LONGEST_LIMIT_DIGITS:
        raise TokviewError(f"a limit is a whole number of tokens, such as 4096, not {typed!r}")
    return int(digits) or None


def ask_for_path(
    app: App[Any],
    title: str,
    default: str,
    use: Callable[[Path], None],
    *,
    must_exist: bool = False,
    takes_folders: bool = False,
) -> None:
    prompt = PathPrompt(title, default, must_exist=must_exist, takes_folders=takes_folders)
    _ask(app, prompt, lambda name: use(typed_path(name)))


def ask_to_save(app: App[Any], title: str, default: str, content: Callable[[Path], bytes]) -> None:
    def save(path: Path) -> None:
        save_new_file(path, content(path))
        tell(app, f"Saved {path.absolute()}")

    ask_for_path(app, title, default, save)


def ask_to_export(app: App[Any], default: str, picture: RenderableType, palette: Palette) -> None:
    ask_to_save(app, "Export as .svg or .html", default, lambda path: exported(picture, palette, path))
