"""Many pieces of text, and the ways in which a stage hands them to the stages that follow."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from inspector.engine.batch.distinct import distinct
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.batch.records import RECORD, packed
from inspector.engine.stages.stage import Position

# In the place of an id, for a piece that is still to be encoded.
OPEN = -2
# Working on more bytes at once would gain little, and take memory.
BATCH_BYTES = 1 << 20


class Pieces(NamedTuple):
    data: Ragged
    # The value of each piece's `Position`.
    positions: Array

    def take(self, rows: Array) -> "Pieces":
        return Pieces(self.data.take(rows), self.positions[rows])

    def cut(self, edges: Array) -> tuple["Pieces", Array]:
        """The parts between these edges, which include the pieces' own, and the first part of each piece."""
        first_parts = edges.searchsorted(self.data.edges)
        positions = np.full(len(edges) - 1, Position.PIECE_START, np.uint8)
        positions[first_parts[:-1]] = self.positions
        return Pieces(Ragged(self.data.values, edges), positions), first_parts


# From pieces, of which there is at least one and none is empty, to a row of records for each.
Run: TypeAlias = Callable[[Pieces], Ragged]


def texts_of(data: Ragged) -> list[str]:
    return [row.decode("utf-8", "surrogateescape") for row in data.as_bytes()]


def marks_to_edges(pieces: Ragged, *cuts: Array) -> Array:
    """The pieces' edges and these offsets, in order and each once."""
    is_edge = np.zeros(len(pieces.values) + 1, bool)
    for offsets in (pieces.edges, *cuts):
        is_edge[offsets] = True
    return np.flatnonzero(is_edge)


def run_filled(run: Run, pieces: Pieces) -> Ragged:
    """An empty piece has no records."""
    is_filled = pieces.data.lengths > 0
    if not is_filled.any():
        return Ragged(np.empty(0, RECORD), np.zeros_like(pieces.data.edges))
    if is_filled.all():
        return run(pieces)
    data = Ragged(pieces.data.values, np.append(0, pieces.data.edges[1:][is_filled]))
    return run(Pieces(data, pieces.positions[is_filled])).grouped(edges_of(is_filled))


def run_in_slices(run: Run, pieces: Pieces, size: int = BATCH_BYTES) -> Ragged:
    """About `size` bytes at a time. A piece is never cut, and one that is longer than that is handed on alone."""
    if len(pieces.data.values) <= size or len(pieces.data) == 1:
        return run(pieces)
    slices = pieces.data.slices(size)
    return Ragged.joined(
        run(Pieces(pieces.data.between(first, after), pieces.positions[first:after])) for first, after in slices
    )


def run_once_each(run: Run, pieces: Pieces) -> Ragged:
    """Of pieces that are alike, only one is handed on."""

    def run_distinct(some: Pieces) -> Ragged:
        data = some.data
        if len(data) == 1:
            return run(some)
        rows, kinds = distinct(data.values, data.starts, data.lengths, some.positions)
        if len(rows) == len(data):
            return run(some)
        return run(some.take(rows)).take(kinds)

    return run_in_slices(run_distinct, pieces, 2 * BATCH_BYTES)


def run_open(run: Run, pieces: Pieces, ids: Array) -> Ragged:
    """Only the pieces whose id is OPEN are handed on. Each of the others becomes one record, with its id."""
    rows = np.flatnonzero(ids == OPEN)
    if len(rows) == len(ids):
        return run_once_each(run, pieces)
    records = Ragged(packed(ids, pieces.data.lengths), np.arange(len(ids) + 1))
    if not len(rows):
        return records
    return records.with_rows(rows, run_once_each(run, pieces.take(rows)))
