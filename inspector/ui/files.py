"""The app's dealings with files."""

import asyncio
import errno
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from textual.app import App

from inspector.catalog.files import naming
from inspector.errors import TokviewError
from inspector.storage import write_atomically
from inspector.text.buffer import check_size
from inspector.text.reading import as_utf8, text_chunks
from inspector.ui.background import Background
from inspector.ui.notices import complain

Result = TypeVar("Result")

# A file of this size is read or written between two keys.
_HANDLED_AT_ONCE_BYTES = 2_000_000


def with_disk(
    app: App[Any], size: int, work: Callable[[], Result], use: Callable[[Callable[[], Result]], None]
) -> None:
    """`use` is handed a function that gives the work's result, or raises its error.

    Work on a large file runs in a thread. That mostly waits for the disk, and quitting lets it finish, unlike a job.
    """
    if size <= _HANDLED_AT_ONCE_BYTES:
        use(work)
        return

    async def in_a_thread() -> None:
        running = asyncio.get_running_loop().run_in_executor(None, work)
        await asyncio.wait([running])
        use(running.result)

    Background(app, partial(complain, app)).start(in_a_thread)


def size_of(path: Path) -> int:
    """0 if it cannot be told. Reading the file then says why."""
    with suppress(OSError, ValueError):
        return path.stat().st_size
    return 0


def typed_path(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises for an unknown user


def check_is_file(path: Path) -> None:
    """Reading a pipe or a device might never end."""
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, "no such file")
    if not path.is_file():
        raise OSError(errno.EINVAL, "it is not a regular file")


def read_text_file(path: Path) -> str:
    return read_as_utf8(path).decode()


def read_as_utf8(path: Path) -> bytes:
    with naming(path):
        check_is_file(path)
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            return as_utf8(text_chunks(file, "it"))


def save_new_file(path: Path, content: bytes) -> None:
    """Never over another file, which could be the one that was opened."""
    with naming(path):
        if path.exists():
            raise TokviewError("that file exists; choose another name")
        write_atomically(path, content)
