"""The user's text from a file or from stdin."""

import errno
import sys
from collections.abc import Iterator
from pathlib import Path

from inspector.errors import TokviewError
from inspector.text.reading import text_chunks

STDIN = Path("-")


def name_of(path: Path) -> str:
    return "stdin" if path == STDIN else str(path)


def file_chunks(path: Path, encoding: str | None = None) -> Iterator[str]:
    if path != STDIN:
        if path.is_dir():
            # Windows would say "Permission denied".
            raise IsADirectoryError(errno.EISDIR, "Is a directory", str(path))
        with path.open("rb") as file:
            yield from text_chunks(file, path, encoding)
    elif sys.stdin is None:
        raise TokviewError("stdin is closed")
    else:
        yield from text_chunks(sys.stdin.buffer, "stdin", encoding)


def read_file(path: Path, encoding: str | None = None) -> str:
    return "".join(file_chunks(path, encoding))
