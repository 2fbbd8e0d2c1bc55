"""Merges a piece of megabytes a segment at a time, so that only its records are ever held whole.

A segment starts again at a token near the end of the one before. If that token comes back as it was, the two are joined
there, by the same neighbour rule as windows are. If not, the earlier segment is done again, twice as long.
"""

import io
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inspector.engine.batch.characters import starts_character
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.batch.records import RECORD, unpacked
from inspector.engine.records import DROPPED, RECORD_SIZE

SEGMENT_BYTES = 1 << 18
# A token this far from a segment's end seldom depends on what follows.
_MARGIN_BYTES = 1 << 10


class _Segment(NamedTuple):
    start: int
    # How many bytes of records came before it.
    written: int
    joint_record: int


def records_in_segments(data: Array, encode: Callable[[Ragged], Ragged], *, by_byte: bool) -> Array:
    """`encode` runs a BPE model, whose symbols are bytes or else characters."""
    starts_symbol = np.broadcast_to(np.True_, len(data)) if by_byte else starts_character(data)
    # Room for a record a byte takes memory only as it is written. A buffer that grew would leave its old copies behind.
    output = io.BytesIO(bytes(len(data) * RECORD_SIZE))
    done: list[_Segment] = []
    start = 0
    size = SEGMENT_BYTES
    while True:
        # The last segment is long too, so that it is never taken for an entry and looked up whole.
        end = len(data)
        if start + 2 * size < end:
            end = start + size + int(starts_symbol[start + size : start + 2 * size].argmax())
        records = encode(Ragged.one_row(data[start:end])).values
        if done and records[0] != done[-1].joint_record:
            start, written, _ = done.pop()
            output.seek(written)
            size *= 2
        elif end == len(data):
            output.write(records.data)
            output.truncate()
            return np.frombuffer(output.getvalue(), RECORD)
        elif joint := _last_joint(records, starts_symbol[start : end - _MARGIN_BYTES]):
            index, offset = joint
            done.append(_Segment(start, output.tell(), records[index]))
            output.write(records[:index].data)
            start += offset
        else:
            size *= 2


def _last_joint(records: Array, starts_symbol: Array) -> tuple[int, int] | None:
    """The index and the offset of the last token, the first aside, that starts at one of these symbols."""
    ids, widths = unpacked(records)
    offsets = edges_of(widths)[:-1]
    early = np.flatnonzero((offsets > 0) & (offsets < len(starts_symbol)) & (ids != DROPPED) & (widths > 0))
    joints = early[starts_symbol[offsets[early]]]
    if not len(joints):
        return None
    return int(joints[-1]), int(offsets[joints[-1]])
