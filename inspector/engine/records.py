"""The engine's working form of tokens: packed (id, width) pairs that tile the text, byte for byte.

Packed bytes can be cached and joined without making an object for each token.
"""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from struct import Struct
from typing import NamedTuple

DROPPED = -1
RECORD_SIZE = 8
record = Struct("ii").pack
_ID = Struct("i")


class Edit(NamedTuple):
    """A rewrite put `new` bytes, starting `at` this offset of its output, in the place of `old` bytes."""

    at: int
    new: int
    old: int


def utf8(text: str) -> bytes:
    # A split of the byte spelling can cut a character; its halves travel as surrogates.
    return text.encode("utf-8", "surrogateescape")


def width(text: str) -> int:
    return len(text) if text.isascii() else len(utf8(text))


def dropped(text: str) -> bytes:
    return record(DROPPED, width(text)) if text else b""


def unpack(records: bytes) -> tuple["array[int]", "array[int]"]:
    """The ids and the widths."""
    pairs = array("i", records)
    return pairs[0::2], pairs[1::2]


def may_hold(records: bytes, id: int) -> bool:
    """A quick search that never misses an id, but can mistake a width for it."""
    return _ID.pack(id) in records


def undo_edits(records: bytes, edits: Sequence[Edit]) -> bytes:
    """Measure the records of rewritten text in the text as it was before.

    The first token to touch a replacement takes all the bytes that were replaced. Deleted bytes belong to the token
    around them, or else become a dropped record.
    """
    pairs = array("i", records)
    ends = list(accumulate(pairs[1::2]))
    deletions: list[tuple[int, int]] = []
    for at, new, old in edits:
        index = bisect_right(ends, at)
        if not new and at == (ends[index - 1] if index else 0):
            deletions.append((index, old))
            continue
        pairs[2 * index + 1] += old
        stop = at + new
        while at < stop:
            reach = min(ends[index], stop)
            pairs[2 * index + 1] -= reach - at
            at, index = reach, index + 1
    resized = pairs.tobytes()
    parts, copied = list[bytes](), 0
    for index, old in deletions:
        parts += resized[copied : index * RECORD_SIZE], record(DROPPED, old)
        copied = index * RECORD_SIZE
    return b"".join([*parts, resized[copied:]])
