"""The app's dealings with files."""

import errno
import os
from pathlib import Path

from inspector.catalog.files import naming
from inspector.errors import TokviewError
from inspector.storage import write_atomically
from inspector.text.buffer import check_size
from inspector.text.reading import text_chunks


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
