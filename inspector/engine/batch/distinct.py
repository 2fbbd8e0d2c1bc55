"""Finds the rows of bytes that are alike, so that the work is done for one of each. It takes the place of a cache."""

from typing import NamedTuple

import numpy as np

from inspector.engine.batch.ragged import Array

# Rows are compared a word of this many bytes at a time.
_WORD = 8
# A longer row seldom comes twice, and is taken to be like no other.
_LONGEST_COMPARED = 12 * _WORD
# For each count of bytes, the bits of a word that hold them.
_MASKS = np.array([(1 << 8 * count) - 1 for count in range(_WORD + 1)], np.uint64)
# Multiplying by a large odd number stirs all of a key's bits into the top ones.
STIR = np.uint64(0x9E37_79B9_7F4A_7C15)
_LEAST_BITS = 14
_OTHER_STIR = np.uint64(0xC2B2_AE3D_27D4_EB4F)


class Distinct(NamedTuple):
    # One row of each kind.
    rows: Array
    # For every row, the place of its kind in `rows`.
    kinds: Array


def distinct(data: Array, starts: Array, lengths: Array, tags: Array | int = 0) -> Distinct:
    """Rows are of one kind only if their bytes are equal, and their tags, which are below 256.

    At first the rows of one length and tag are a group. Each round reads a word further, and divides the groups by it.

    >>> rows, kinds = distinct(np.frombuffer(b"tobeto", np.uint8), np.array([0, 2, 4]), np.array([2, 2, 2]))
    >>> rows.tolist(), kinds.tolist()
    ([1, 2], [1, 0, 1])
    """
    padded = np.concatenate([data, np.zeros(_WORD, np.uint8)])
    # A view in which the words overlap: one starts at every byte.
    word_at: Array = np.ndarray(len(data) + 1, "<u8", padded.data, strides=(1,))
    every_row = np.arange(len(starts))
    words = word_at[starts] & _MASKS.take(lengths, mode="clip")
    leaders = _leaders(words, lengths << 8 | tags)

    unread = np.flatnonzero(lengths > _WORD)
    for done in range(_WORD, _LONGEST_COMPARED, _WORD):
        if not len(unread):
            break
        left = lengths[unread] - done
        words = word_at[starts[unread] + done] & _MASKS.take(left, mode="clip")
        followed = _leaders(words, leaders[unread])
        leaders[unread] = unread[followed]
        # A row that is alone in its group stays so.
        is_alone = np.bincount(followed)[followed] == 1
        unread = unread[(left > _WORD) & ~is_alone]
    leaders[unread] = unread

    rows = np.flatnonzero(leaders == every_row)
    kind_of_leader = np.empty_like(leaders)
    kind_of_leader[rows] = every_row[: len(rows)]
    return Distinct(rows, kind_of_leader[leaders])


def _leaders(words: Array, groups: Array) -> Array:
    """For each item, the index of one with the same word and group: the same one for all of them.

    Each writes its index in the slot that its hash names, and the last to write leads. Those that only share a slot
    with their leader try again among themselves.
    """
    bits = max(len(words).bit_length() + 1, _LEAST_BITS)
    hashes = groups.view(np.uint64) * _OTHER_STIR
    hashes += words
    hashes *= STIR
    hashes >>= np.uint64(64 - bits)
    slots = hashes.view(np.int64)
    table = np.empty(1 << bits, np.intp)
    table[slots] = np.arange(len(words))
    leaders: Array = table[slots]
    misled = np.flatnonzero((words[leaders] != words) | (groups[leaders] != groups))
    if len(misled):
        leaders[misled] = misled[_leaders(words[misled], groups[misled])]
    return leaders
