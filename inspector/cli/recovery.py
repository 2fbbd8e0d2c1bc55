"""After an unforeseen error in the app, the texts are still in memory, and the user says what becomes of them."""

import tempfile
from functools import partial
from pathlib import Path

import click

from inspector.cli.output import hint
from inspector.ui.texts import Texts

# Keys that were meant for the app may still be on their way, so no single letter can throw the texts away.
_QUESTION = "Press Enter to go back to it, or type save (to write it to files) or quit"


def wants_to_go_back(texts: Texts) -> bool:
    if not texts.own():
        return False
    hint("the app stopped on the error above. Your text on every screen is kept.")
    while True:
        answer = _answer()
        if not answer:
            return True
        if answer == "quit":
            return False
        if answer == "save" and _saved(texts):
            return False


def _answer() -> str:
    """In the app Ctrl+C copies, so as there it takes a second one to leave."""
    ask = partial(click.prompt, _QUESTION, default="", show_default=False, err=True)
    try:
        answer: str = ask()
    except click.Abort:
        click.echo("\nOnce more, and the text is lost.", err=True)
        answer = ask()
    return answer.strip().lower()


def _saved(texts: Texts) -> bool:
    """In a new folder, which only the user can read."""
    parent = click.prompt("In which folder", default=".", err=True)
    try:
        folder = Path(tempfile.mkdtemp(prefix="tokview-texts-", dir=Path(parent).expanduser()))
        for screen, buffer in texts.own().items():
            path = folder / f"{screen}.txt"
            path.write_bytes(buffer.utf8())
            hint(f"saved {path}")
    except (OSError, RuntimeError) as error:
        hint(f"cannot save there: {error}")
        return False
    return True
