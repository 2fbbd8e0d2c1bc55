"""The system's clipboard, as a job's work: the programs that pyperclip runs can hang, and can write their errors over
the screen."""

import os
from contextlib import suppress

from inspector.progress import Progress

_STDOUT = 1
_STDERR = 2


def _silence_programs() -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _STDOUT)
    os.dup2(nowhere, _STDERR)


def takes(data: bytes, progress: Progress) -> bool:
    """Whether a long text in UTF-8 was copied. It is not sent back."""
    text = data.decode()
    return exchange(text, progress) == text


def exchange(text_to_copy: str | None, progress: Progress) -> str | None:
    """What the clipboard holds after any copy, or None if there is no clipboard within reach.

    pyperclip does not notice when xclip fails, so only reading the text back shows that it was copied.
    """
    import pyperclip

    _silence_programs()
    progress("asking the clipboard", 0, None)
    if text_to_copy is not None:
        with suppress(pyperclip.PyperclipException, OSError):
            pyperclip.copy(text_to_copy)
    try:
        held: str = pyperclip.paste()
    except Exception:  # Under WSL, pyperclip raises nothing more exact.
        return None
    return held
