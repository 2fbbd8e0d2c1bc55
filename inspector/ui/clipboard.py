"""Copying and pasting: through the system's clipboard, or else the terminal's, and always saying which."""

from collections.abc import Callable
from typing import Any

from textual.app import App

from inspector.errors import TokviewError
from inspector.ui import files
from inspector.ui.notices import tell

# In base64 this is a million bytes, which is about the most that tmux passes on.
MAX_OSC_52_BYTES = 750_000
_PASTE_WITH_THE_TERMINAL = "Your terminal's own paste works: Ctrl+Shift+V, or Cmd+V."


class Clipboard:
    def __init__(self, app: App[Any], send_to_terminal: Callable[[str], None]) -> None:
        self._app = app
        self._send_to_terminal = send_to_terminal
        self._last_copied = ""
        # What the system's clipboard went on holding when it did not take the last copy.
        self._outdated: str | None = None

    def copy(self, text: str) -> None:
        """Raises if the text went nowhere."""
        if files.copy_with_system(text):
            self._last_copied = ""
            self._outdated = None
            tell(self._app, "Copied.")
            return
        size = len(text.encode())
        if size > MAX_OSC_52_BYTES:
            limit = f"the terminal's takes up to {MAX_OSC_52_BYTES:,}"
            raise TokviewError(f"Not copied: the system's clipboard did not take these {size:,} bytes, and {limit}.")
        self._send_to_terminal(text)
        self._last_copied = text
        self._outdated = files.paste_from_system()
        tell(self._app, "Sent to the terminal, which copies it if it supports OSC 52.")

    def text_to_paste(self) -> str:
        """Raises if there is none."""
        text = files.paste_from_system()
        if text and text != self._outdated:
            return text
        if self._last_copied:
            tell(self._app, f"Pasted what was last copied in tokview. {_PASTE_WITH_THE_TERMINAL}")
            return self._last_copied
        if text is None:
            raise TokviewError(f"The system's clipboard cannot be read from here. {_PASTE_WITH_THE_TERMINAL}")
        raise TokviewError(f"The system's clipboard gave no text. {_PASTE_WITH_THE_TERMINAL}")
