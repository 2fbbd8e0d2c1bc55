"""What screens and the app tell each other. No screen imports the app, or another screen."""

from dataclasses import dataclass
from pathlib import Path

from textual.message import Message

from inspector.ui.navigation import ScreenName


@dataclass
class ScreenChosen(Message):
    name: ScreenName


@dataclass
class TextSent(Message):
    """To be shown on another screen, with the cursor at this offset."""

    destination: ScreenName
    text: str
    offset: int = 0


@dataclass
class FileSent(Message):
    """To be opened on Compare."""

    path: Path


@dataclass
class FamilyPicked(Message):
    """By anything that -m takes."""

    name: str


@dataclass
class FamiliesChanged(Message):
    # Only what was picked in the app is remembered for next time.
    is_picked: bool


class QuitAsked(Message):
    """The app quits, unless that would lose edits."""


class SessionChanged(Message, bubble=False):
    """From the app to the screens that are showing, which draw themselves again."""
