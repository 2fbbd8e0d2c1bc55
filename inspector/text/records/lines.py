"""A stream of text as lines, and JSONL."""

import io
from collections.abc import Iterable, Iterator

from inspector.text.records.record import Record

# Files that were joined with `cat` have a byte-order mark where each began.
_AROUND_JSON = " \t\r\n\ufeff"


def lines_in(chunks: Iterable[str]) -> Iterator[str]:
    """Each with its line end, which is LF, CRLF or CR. `str.splitlines` would also break at U+2028 and others."""
    held: list[str] = []
    for chunk in chunks:
        held.append(chunk)
        if "\n" in chunk or "\r" in chunk:
            # The last may go on in the next chunk, even if it ends in CR.
            *lines, last = io.StringIO("".join(held), newline="")
            yield from lines
            held = [last]
    yield from io.StringIO("".join(held), newline="")


def json_lines(chunks: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines_in(chunks), 1):
        if content := line.strip(_AROUND_JSON):
            yield Record(number, content)
