"""The app's dealings with files and the clipboard."""

import os
from pathlib import Path

from inspector.catalog.files import naming
from inspector.errors import TokviewError
from inspector.storage import write_atomically
from inspector.text.buffer import check_size
from inspector.text.reading import text_chunks


def typed_path(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises for an unknown user


def read_text_file(path: Path) -> str:
    with naming(path):
        if not path.is_file():
            raise TokviewError("no such file")
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            return "".join(text_chunks(file, "it"))


def save_new_file(path: Path, content: bytes) -> None:
    """Never over another file, which could be the one that was opened."""
    with naming(path):
        if path.exists():
            raise TokviewError("that file exists; choose another name")
        write_atomically(path, content)


def copy_with_system(text: str) -> bool:
    import pyperclip

    try:
        pyperclip.copy(text)
    except (pyperclip.PyperclipException, OSError):
        return False
    return True
