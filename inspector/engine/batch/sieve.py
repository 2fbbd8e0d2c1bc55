"""Shrinks a long text and its records to the few tokens that a plain loop has to look at, one of each kind.

It works on cells: the fewest records in a row that cover whole characters. So any cells, joined, are a text again.
"""

from codecs import iterdecode
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from inspector.engine.alphabet import BYTE_COUNT
from inspector.engine.batch.characters import are_lone_blanks, byte_pairs, codes_of, looked_up, starts_character
from inspector.engine.batch.distinct import distinct
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.batch.records import RECORD, opened, unpacked
from inspector.engine.records import RECORD_SIZE

_RECORDS_IN_A_PAGE = 1 << 16
_BYTES_AT_ONCE = 1 << 18
_CODE_POINTS = 0x110000


class Sample(NamedTuple):
    """Cells, each of which stands for so many like it."""

    data: bytes
    records: bytes
    times: int


class _Cells(NamedTuple):
    """Each has a row for each cell."""

    data: Ragged
    records: Ragged


def distinct_characters(data: bytes, ascii_left_out: bytes) -> list[str]:
    """As `set` of the text, but several times as fast, and with no copy of it."""
    is_present = np.zeros(_CODE_POINTS, bool)
    parts = (data[start : start + _BYTES_AT_ONCE] for start in range(0, len(data), _BYTES_AT_ONCE))
    for text in iterdecode((part.translate(None, ascii_left_out) for part in parts), "utf-8"):
        is_present[codes_of(text)] = True
    return list(map(chr, np.flatnonzero(is_present).tolist()))


def samples(data: bytes, records: bytes, ids: Collection[int], characters: Collection[str]) -> Iterator[Sample]:
    """Of all the cells that hold one of these ids or characters, and maybe of some others. A lone blank is left out."""
    all_ids, _ = opened(records)
    if not characters and not any(np.any(all_ids == id) for id in ids):
        return
    openings = _openings_of(characters)
    for cells in _pages(np.frombuffer(data, np.uint8), np.frombuffer(records, RECORD)):
        rows = _rows_holding(cells, ids, openings)
        if len(rows):
            yield from _one_of_each_kind(cells, rows)


def _rows_holding(cells: _Cells, ids: Collection[int], openings: Array) -> Array:
    data, records = cells
    page_ids, _ = unpacked(records.values)
    is_wanted = np.isin(page_ids, list(ids), kind="sort")
    if len(records) < len(page_ids):
        is_wanted = np.logical_or.reduceat(is_wanted, records.starts)
    is_filled = data.lengths > 0
    if openings.any():
        is_opening = looked_up(openings, byte_pairs(data.values))
        # One cell can hold a run of millions, of which the first will do.
        starts_run = np.diff(is_opening, prepend=False)
        starts_run[data.starts[is_filled]] = True
        is_wanted[data.rows_holding(np.flatnonzero(is_opening & starts_run))] = True
    rows = np.flatnonzero(is_wanted & is_filled)
    kept: Array = rows[~are_lone_blanks(data.values.tobytes(), data.edges[rows], data.edges[rows + 1])]
    return kept


def _openings_of(characters: Iterable[str]) -> Array:
    """For each two bytes, whether one of the characters can start with them."""
    table = np.zeros((BYTE_COUNT, BYTE_COUNT), bool)
    for character in characters:
        # A character of one byte fills its row, whatever follows it.
        table[tuple(character.encode()[:2])] = True
    return table.ravel()


def _pages(data: Array, records: Array) -> Iterator[_Cells]:
    """So many records at a time, which bounds the memory."""
    size = _RECORDS_IN_A_PAGE
    while len(data):
        _, widths = unpacked(records[:size])
        offsets = edges_of(widths)
        is_whole = starts_character(data.take(offsets, mode="clip"))
        edges = np.flatnonzero(is_whole | (offsets == len(data)))
        if len(edges) == 1:
            size *= 2
            continue
        offsets = offsets[edges]
        yield _Cells(Ragged(data[: offsets[-1]], offsets), Ragged(records[: edges[-1]], edges))
        data = data[offsets[-1] :]
        records = records[edges[-1] :]


def _one_of_each_kind(cells: _Cells, rows: Array) -> Iterator[Sample]:
    data, records = cells
    by_data = distinct(data.values, data.starts[rows], data.lengths[rows])
    record_bytes = records.values.view(np.uint8)
    by_records = distinct(record_bytes, records.starts[rows] * RECORD_SIZE, records.lengths[rows] * RECORD_SIZE)
    kinds = by_data.kinds * len(rows) + by_records.kinds
    _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    for times in set(counts.tolist()):
        some = rows[firsts[counts == times]]
        yield Sample(data.take(some).values.tobytes(), records.take(some).values.tobytes(), times)
