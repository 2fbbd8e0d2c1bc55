"""Opens the columns of `engine/numbering.py`."""

import numpy as np
import zstandard

from inspector.engine.batch.ragged import Array
from inspector.engine.numbering import NUMBER_BYTES
from inspector.errors import TokviewError

_MOST_BYTES = 1 << 29


def columns_of(packed: bytes, count: int) -> Array:
    try:
        if zstandard.frame_content_size(packed) > _MOST_BYTES:
            raise corrupt()
        planes = np.frombuffer(zstandard.decompress(packed), np.uint8).reshape(NUMBER_BYTES, count, -1)
    except (zstandard.ZstdError, ValueError):
        raise corrupt() from None
    numbers: Array = planes[-1].astype(np.int32)
    for plane in planes[-2::-1]:
        numbers <<= 8
        numbers |= plane
    return numbers


def check_range(column: Array, least: int, limit: int) -> None:
    """The columns come from a file."""
    if len(column) and not (least <= column.min() and column.max() < limit):
        raise corrupt()


def corrupt() -> TokviewError:
    return TokviewError("its pack's tables are corrupt")
