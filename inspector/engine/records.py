"""The engine's working form of tokens: packed (id, width) pairs that tile the text, byte for byte.

Packed bytes can be cached and joined without making an object for each token. A token's offset is the sum of the widths
before it, so the records of a piece are the same wherever the piece stands.
"""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from struct import Struct
from typing import NamedTuple

# In the place of an id, for bytes that no token stands for.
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
    """In UTF-8 bytes."""
    if text.isascii():
        return len(text)
    return len(utf8(text))


def dropped(text: str) -> bytes:
    if not text:
        return b""
    return record(DROPPED, width(text))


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

    If "ﬁ", of 3 bytes, was rewritten as "fi" and became two tokens, the first gets all three:

    >>> ids, widths = unpack(undo_edits(record(7, 1) + record(8, 1), [Edit(at=0, new=2, old=3)]))
    >>> widths.tolist()
    [3, 0]
    """
    pairs = array("i", records)
    widths = pairs[1::2]
    # In the rewritten text, token `index` runs from `edges[index]` to `edges[index + 1]`.
    edges = list(accumulate(widths, initial=0))
    deletions: list[tuple[int, int]] = []
    for start, new, old in edits:
        index = bisect_right(edges, start) - 1
        if not new and start == edges[index]:
            deletions.append((index, old))
            continue
        widths[index] += old
        # Each token that the new bytes reach gives up its share of them.
        at = start
        end = start + new
        while at < end:
            reach = min(edges[index + 1], end)
            widths[index] -= reach - at
            at = reach
            index += 1
    pairs[1::2] = widths
    if not deletions:
        return pairs.tobytes()
    return _with_dropped(pairs.tobytes(), deletions)


def _with_dropped(records: bytes, deletions: Sequence[tuple[int, int]]) -> bytes:
    """Each deletion is the index of the token that it stands before, and its width."""
    parts: list[bytes] = []
    copied = 0
    for index, deleted in deletions:
        offset = index * RECORD_SIZE
        parts += records[copied:offset], record(DROPPED, deleted)
        copied = offset
    parts.append(records[copied:])
    return b"".join(parts)
