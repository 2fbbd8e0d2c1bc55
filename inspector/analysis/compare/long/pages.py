"""A page of records as arrays."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inspector.analysis.compare.encoded import EncodedFamily
from inspector.engine.batch.records import opened
from inspector.engine.records import DROPPED

Numbers = NDArray[np.int64]


class Columns(NamedTuple):
    """Of each record. The offsets are those of the whole text."""

    ids: Numbers
    starts: Numbers
    ends: Numbers

    def only(self, chosen: NDArray[np.bool_]) -> "Columns":
        if chosen.all():
            return self
        return Columns(self.ids[chosen], self.starts[chosen], self.ends[chosen])

    def tokens(self) -> "Columns":
        return self.only(self.ids != DROPPED)

    def dropped(self) -> "Columns":
        return self.only((self.ids == DROPPED) & (self.starts < self.ends))


def columns_of(family: EncodedFamily, start: int = 0, end: int | None = None) -> Iterator[Columns]:
    """Of the pages in which a token may start in this span."""
    for page in family.pages(start):
        if end is not None and page.start >= end:
            return
        ids, widths = opened(page.records)
        ends = page.start + widths.cumsum(dtype=np.int64)
        yield Columns(ids.astype(np.int64), ends - widths, ends)


def slices_of(data: bytes, starts: Numbers, ends: Numbers) -> Iterator[bytes]:
    return map(data.__getitem__, map(slice, starts.tolist(), ends.tolist()))
