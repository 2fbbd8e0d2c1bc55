"""Records (see `engine/records.py`) as arrays. One record is one 64-bit value, so that it is moved in one step."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.records import DROPPED

RECORD = np.int64


def packed(ids: Array | int, widths: Array) -> Array:
    pairs = np.empty((len(widths), 2), np.int32)
    pairs[:, 0] = ids
    pairs[:, 1] = widths
    return pairs.view(RECORD).ravel()


def unpacked(records: Array) -> tuple[Array, Array]:
    """The ids and the widths."""
    pairs = records.view(np.int32)
    return pairs[0::2], pairs[1::2]


def opened(records: bytes) -> tuple[Array, Array]:
    """The same for records as the plain loop has them."""
    return unpacked(np.frombuffer(records, RECORD))


def count_kept(records: bytes) -> int:
    ids, _ = opened(records)
    return int(np.count_nonzero(ids != DROPPED))


def kept_columns(records: bytes) -> tuple["array[int]", "array[int]", "array[int]"]:
    """The ids, starts and ends of the tokens, as `Tokens` holds them."""
    ids, widths = opened(records)
    edges = edges_of(widths)
    is_kept = ids != DROPPED
    kept = slice(None) if is_kept.all() else np.flatnonzero(is_kept)
    return _as_array("i", ids[kept]), _as_array("Q", edges[:-1][kept]), _as_array("Q", edges[1:][kept])


def _as_array(typecode: str, values: Array) -> "array[int]":
    copy: array[int] = array(typecode)
    copy.frombytes(np.ascontiguousarray(values).view(np.uint8).data)
    return copy


def _narrowed(counts: Array) -> Array:
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


class Edits(NamedTuple):
    """The fields of many an `Edit`, in order, and the piece that each was made in."""

    at: Array
    new: Array
    old: Array
    piece: Array

    def compact(self) -> "Edits":
        """In the fewest bytes, for a piece that has millions."""
        return Edits(*map(_narrowed, self))


def undo_edits(records: Ragged, parts: Sequence[Edits]) -> Ragged:
    """As in `engine/records.py`, for pieces that lie one after another. It changes the records in place.

    The edits are taken a part at a time, which bounds the memory.
    """
    records = Ragged(np.require(records.values, requirements="W"), records.edges)
    _, widths = unpacked(records.values)
    offsets = np.zeros(len(widths) + 1, np.int32)
    np.cumsum(widths, dtype=np.int32, out=offsets[1:])
    all_drops = [_undo(records, offsets, edits) for edits in parts]
    del offsets
    return _with_drops(records, [drops for drops in all_drops if len(drops.tokens)])


class _Drops(NamedTuple):
    """Deletions that no token covers: the index of the token that each stands before, its width and its piece."""

    tokens: Array
    widths: Array
    pieces: Array


def _undo(records: Ragged, offsets: Array, edits: Edits) -> _Drops:
    """`offsets` are those of the records in the rewritten text."""
    _, widths = unpacked(records.values)
    at = edits.at.astype(np.int32)
    # An edit at the end of a piece has nothing to do with the first token of the next.
    tokens = np.minimum(offsets.searchsorted(at, side="right") - 1, records.edges[1:][edits.piece])
    is_dropped = (edits.new == 0) & (offsets[tokens] == at)
    np.add.at(widths, tokens[~is_dropped], edits.old[~is_dropped].astype(np.int32))

    # Each token that the new bytes reach gives up its share of them.
    is_left = edits.new > 0
    reached = tokens
    ends = at + edits.new
    while is_left.any():
        reached = reached[is_left]
        ends = ends[is_left]
        reach = np.minimum(offsets[reached + 1], ends)
        np.subtract.at(widths, reached, (reach - at[is_left]).astype(np.int32))
        at = reach
        reached += 1
        is_left = at < ends
    return _Drops(_narrowed(tokens[is_dropped]), edits.old[is_dropped], edits.piece[is_dropped])


def _with_drops(records: Ragged, all_drops: Sequence[_Drops]) -> Ragged:
    if not all_drops:
        return records
    counts = sum(np.bincount(drops.pieces, minlength=len(records)) for drops in all_drops)
    edges = records.edges + edges_of(np.asarray(counts))
    values = np.empty(edges[-1], RECORD)
    is_token = np.ones(len(values), bool)
    done = 0
    for drops in all_drops:
        places = drops.tokens + np.arange(done, done + len(drops.tokens))
        values[places] = packed(DROPPED, drops.widths)
        is_token[places] = False
        done += len(places)
    values[is_token] = records.values
    return Ragged(values, edges)
