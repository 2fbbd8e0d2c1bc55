"""The app's dealings with files and the clipboard."""

import errno
import os
from pathlib import Path
from typing import TypeVar

from inspector import jobs
from inspector.catalog.files import naming
from inspector.errors import TokviewError
from inspector.storage import write_atomically
from inspector.text import system_clipboard
from inspector.text.buffer import check_size
from inspector.text.reading import text_chunks

Answer = TypeVar("Answer")

_CLIPBOARD_SECONDS = 3


def typed_path(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises for an unknown user


def check_is_file(path: Path) -> None:
    """Reading a pipe or a device might never end."""
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, "no such file")
    if not path.is_file():
        raise OSError(errno.EINVAL, "it is not a regular file")


def read_text_file(path: Path) -> str:
    with naming(path):
        check_is_file(path)
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            return "".join(text_chunks(file, "it"))


def save_new_file(path: Path, content: bytes) -> None:
    """Never over another file, which could be the one that was opened."""
    with naming(path):
        if path.exists():
            raise TokviewError("that file exists; choose another name")
        write_atomically(path, content)


def _answer_of(job: jobs.Job[Answer]) -> Answer | None:
    """The keys wait for it, so that what is typed after a paste comes after it."""
    job.limit(_CLIPBOARD_SECONDS, TokviewError("the clipboard does not answer"))
    try:
        return job.result()
    except TokviewError:
        return None


def copy_with_system(text: str) -> bool:
    return bool(_answer_of(jobs.start(system_clipboard.write, text)))


def paste_from_system() -> str | None:
    """None if there is no clipboard within reach."""
    return _answer_of(jobs.start(system_clipboard.read))
