"""The system's clipboard. Each function is a job's work: the programs that pyperclip runs can hang, and can write
their errors over the screen."""

import os

_STDOUT = 1
_STDERR = 2


def _silence_programs() -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, _STDOUT)
    os.dup2(nowhere, _STDERR)


def read() -> str | None:
    """None if there is no clipboard within reach."""
    import pyperclip

    _silence_programs()
    try:
        text: str = pyperclip.paste()
    except Exception:  # Under WSL, pyperclip raises nothing more exact.
        return None
    return text


def write(text: str) -> bool:
    """pyperclip does not notice when xclip fails, so only reading the text back shows that it was copied."""
    import pyperclip

    _silence_programs()
    try:
        pyperclip.copy(text)
    except (pyperclip.PyperclipException, OSError):
        return False
    return read() == text
