"""Records (see `engine/records.py`) as arrays. One record is one 64-bit value, so that it is moved in one step."""

from array import array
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


class Edits(NamedTuple):
    """The fields of many an `Edit`, in order, and the piece that each was made in."""

    at: Array
    new: Array
    old: Array
    piece: Array


def undo_edits(records: Ragged, edits: Edits) -> Ragged:
    """As in `engine/records.py`, for pieces that lie one after another. It changes the records in place."""
    values = np.require(records.values, requirements="W")
    _, widths = unpacked(values)
    edges = np.zeros(len(widths) + 1, np.int32)
    np.cumsum(widths, dtype=np.int32, out=edges[1:])
    # An edit at the end of a piece has nothing to do with the first token of the next.
    tokens = np.minimum(edges.searchsorted(edits.at.astype(np.int32), side="right") - 1, records.edges[edits.piece + 1])
    is_dropped = (edits.new == 0) & (edges[tokens] == edits.at)
    np.add.at(widths, tokens[~is_dropped], edits.old[~is_dropped].astype(np.int32))

    # Each token that the new bytes reach gives up its share of them.
    is_left = edits.new > 0
    reached = tokens
    at = edits.at
    ends = at + edits.new
    while is_left.any():
        reached = reached[is_left]
        ends = ends[is_left]
        reach = np.minimum(edges[reached + 1], ends)
        np.subtract.at(widths, reached, (reach - at[is_left]).astype(np.int32))
        at = reach
        reached += 1
        is_left = at < ends

    if not is_dropped.any():
        return Ragged(values, records.edges)
    values = np.insert(values, tokens[is_dropped], packed(DROPPED, edits.old[is_dropped]))
    drops = np.bincount(edits.piece[is_dropped], minlength=len(records))
    return Ragged(values, records.edges + edges_of(drops))
