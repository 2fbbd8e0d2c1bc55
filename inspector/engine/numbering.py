"""A model as columns of numbers, which is how the batch loop takes it.

Working them out from the entries takes longer than encoding a megabyte, so a pack stores them. They are 32-bit
numbers, one column after another, in a zstd frame that is opened only for a long text. The lowest byte of every number
comes first, then the next byte of every number, and so on, which packs to half the size.
"""

import struct
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat

import zstandard

from inspector.engine.entries import numbered

# In the place of an id, for text that has no entry.
NO_ENTRY = -2
NUMBER_BYTES = 4
_LEVEL = 3


def packed_columns(columns: Sequence[Sequence[int]]) -> bytes:
    data = b"".join(struct.pack(f"<{len(column)}i", *column) for column in columns)
    planes = [data[byte::NUMBER_BYTES] for byte in range(NUMBER_BYTES)]
    return zstandard.compress(b"".join(planes), _LEVEL)


def merge_columns(ids: Mapping[str, int], ranks: Mapping[str, int], joint: str) -> bytes:
    """The ids of each merge's left half, right half and result, and its rank. Empty if one of them has no id."""
    if joint:
        pairs = [key.partition(joint) for key in ranks if key]
    else:
        pairs = list(_pairs_that_spell_entries(ids))
    try:
        lefts = [ids[left] for left, _, _ in pairs]
        rights = [ids[right] for _, _, right in pairs]
        results = [ids[left + right] for left, _, right in pairs]
    except KeyError:
        return b""
    keys = map("".join, pairs)
    return packed_columns([lefts, rights, results, list(map(ranks.__getitem__, keys))])


def _pairs_that_spell_entries(ids: Mapping[str, int]) -> Iterator[tuple[str, str, str]]:
    for entry in ids:
        for at in range(1, len(entry)):
            if entry[:at] in ids and entry[at:] in ids:
                yield entry[:at], "", entry[at:]


def trie_columns(ids: Mapping[str, int]) -> bytes:
    """A node for every start of an entry: its parent, the letter that leads to it, and its id. The root is node 0."""
    starts = dict.fromkeys(["", *ids])
    newest = list(ids)
    while newest:
        shorter = dict.fromkeys([start[:-1] for start in newest])
        newest = [start for start in shorter if start not in starts]
        starts.update(shorter)
    # In order, a node stands close to its parent, and the columns pack far smaller.
    in_order = sorted(starts)
    node_of = numbered(in_order)
    below_root = in_order[1:]
    parents = [node_of[start[:-1]] for start in below_root]
    letters = [ord(start[-1]) for start in below_root]
    node_ids = list(map(ids.get, below_root, repeat(NO_ENTRY)))
    return packed_columns([parents, letters, node_ids])
