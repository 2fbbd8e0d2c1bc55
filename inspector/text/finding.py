"""Finds a literal text. In UTF-8 a match of whole characters always begins at a character, so bytes will do."""

from typing import NamedTuple

from inspector.text.buffer import Span

# In a longer text, counting the matches would slow each key.
_COUNTED_BYTES = 2_000_000


class Found(NamedTuple):
    span: Span
    has_wrapped: bool


def find_next(data: bytearray, wanted: bytes, offset: int) -> Found | None:
    """The first match that starts at or after an offset, or else the first of all."""
    start = data.find(wanted, offset)
    has_wrapped = start < 0
    if has_wrapped:
        start = data.find(wanted, 0, offset + len(wanted))
    return None if start < 0 else Found((start, start + len(wanted)), has_wrapped)


def find_previous(data: bytearray, wanted: bytes, offset: int) -> Found | None:
    """The last match that ends at or before an offset, or else the last of all."""
    start = data.rfind(wanted, 0, offset)
    has_wrapped = start < 0
    if has_wrapped:
        start = data.rfind(wanted, max(offset - len(wanted), 0))
    return None if start < 0 else Found((start, start + len(wanted)), has_wrapped)


def place_among_matches(data: bytearray, wanted: bytes, start: int) -> tuple[int, int] | None:
    """Which match this is, from 1, and of how many. None in a long text."""
    if len(data) > _COUNTED_BYTES:
        return None
    before = data.count(wanted, 0, start)
    return before + 1, before + data.count(wanted, start)
