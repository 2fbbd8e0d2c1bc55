"""A file's head depends on all of its body, which is slow to draw and may be too long to hold."""

from collections.abc import Callable, Iterable, Iterator
from tempfile import SpooledTemporaryFile

_BYTES_IN_MEMORY = 1 << 22
_CHARACTERS_IN_A_READ = 1 << 16


def head_then_body(head: Callable[[], Iterable[str]], body: Iterable[str]) -> Iterator[str]:
    """`head` is called once the body has been made. A long body waits in a nameless temporary file."""
    with SpooledTemporaryFile(_BYTES_IN_MEMORY, "w+", encoding="utf-8", newline="") as spool:
        for piece in body:
            spool.write(piece)
        yield from head()
        spool.seek(0)
        while piece := spool.read(_CHARACTERS_IN_A_READ):
            yield piece
