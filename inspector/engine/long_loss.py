"""What `loss.py` looks for, in a long text: with NumPy, and a page at a time so that it takes little memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inspector.engine.batch.characters import are_lone_blanks, codes_of, starts_character
from inspector.engine.batch.ragged import edges_of
from inspector.engine.batch.records import opened
from inspector.engine.records import DROPPED

_RECORDS_IN_A_PAGE = 1 << 16
_BYTES_IN_A_SLICE = 1 << 18
_CODE_POINTS = 0x110000
_LONGEST_CHARACTER = 4

Numbers = NDArray[np.int64]


class LossPage(NamedTuple):
    ids: NDArray[np.int32]
    # Record `index` runs from `edges[index]` to `edges[index + 1]`.
    edges: Numbers


class Enclosed(NamedTuple):
    """Bytes that are dropped when their character stands alone, and a token that covers them."""

    id: int
    data: bytes
    times: int


def holds(records: bytes, id: int) -> bool:
    ids, _ = opened(records)
    return bool(np.any(ids == id))


def pages(records: bytes) -> Iterator[LossPage]:
    ids, widths = opened(records)
    reached = 0
    for first in range(0, len(ids), _RECORDS_IN_A_PAGE):
        page = slice(first, first + _RECORDS_IN_A_PAGE)
        edges = reached + edges_of(widths[page])
        yield LossPage(ids[page], edges)
        reached = edges[-1]


def _whole_characters(data: bytes, start: int, end: int) -> tuple[int, int]:
    """The smallest span that holds this one and cuts no character."""
    text = np.frombuffer(data, np.uint8)
    while not starts_character(text[start : start + 1]):
        start -= 1
    while end < len(data) and not starts_character(text[end : end + 1]):
        end += 1
    return start, min(end, len(data))


def distinct_characters(data: bytes) -> list[str]:
    is_present = np.zeros(_CODE_POINTS, bool)
    for near in range(0, len(data), _BYTES_IN_A_SLICE):
        start, end = _whole_characters(data, near, near + _BYTES_IN_A_SLICE)
        is_present[codes_of(data[start:end].decode())] = True
    return list(map(chr, np.flatnonzero(is_present).tolist()))


def lossy_spans(data: bytes, page: LossPage, lossy_ids: Sequence[int]) -> list[bytes]:
    """The text of each record that has one of these ids. Most are a lone blank, which is no loss and is left out."""
    places = np.flatnonzero(np.isin(page.ids, lossy_ids, kind="sort") & (np.diff(page.edges) > 0))
    starts = page.edges[places]
    ends = page.edges[places + 1]
    lone_blanks = are_lone_blanks(data, starts, ends)
    spans = map(slice, starts[~lone_blanks].tolist(), ends[~lone_blanks].tolist())
    return list(map(data.__getitem__, spans))


def enclosed_finder(
    data: bytes, dropped_from: Mapping[str, Sequence[tuple[int, int]]]
) -> Callable[[LossPage], Iterator[Enclosed]]:
    """`dropped_from` has, for some characters, the spans of their UTF-8 that are dropped."""
    # For each byte of each character, the length of the dropped span that starts there.
    lengths = np.zeros((_CODE_POINTS, _LONGEST_CHARACTER), np.uint8)
    is_droppable = np.zeros(_CODE_POINTS, bool)
    for character, spans in dropped_from.items():
        is_droppable[ord(character)] = True
        for start, end in spans:
            lengths[ord(character), start] = end - start

    def spans_near(first: int, last: int) -> tuple[Numbers, Numbers]:
        """The starts and the lengths of the droppable spans that start from `first` up to `last`."""
        start, end = _whole_characters(data, first, last)
        stretch = data[start:end]
        codes = codes_of(stretch.decode())
        places = np.flatnonzero(is_droppable[codes])
        character_starts = np.flatnonzero(starts_character(np.frombuffer(stretch, np.uint8)))
        own_lengths = lengths[codes[places]]
        rows, bytes_in = np.nonzero(own_lengths)
        starts = start + character_starts[places[rows]] + bytes_in
        wanted = (first <= starts) & (starts < last)
        return starts[wanted], own_lengths[rows, bytes_in][wanted].astype(np.int64)

    def find(page: LossPage) -> Iterator[Enclosed]:
        page_end = int(page.edges[-1])
        for first in range(int(page.edges[0]), page_end, _BYTES_IN_A_SLICE):
            starts, sizes = spans_near(first, min(first + _BYTES_IN_A_SLICE, page_end))
            yield from _enclosed(data, page, starts, sizes)

    return find


def _enclosed(data: bytes, page: LossPage, starts: Numbers, sizes: Numbers) -> Iterator[Enclosed]:
    """Each different pair of a token and a span inside it, once."""
    places = np.searchsorted(page.edges, starts, "right") - 1
    inside = (starts + sizes <= page.edges[places + 1]) & (page.ids[places] != DROPPED)
    starts = starts[inside]
    sizes = sizes[inside]
    ids = page.ids[places[inside]]
    # A key is the id and then the span's bytes, filled out with 0xFF, which UTF-8 never has.
    keys = ids.astype(np.int64)
    text = np.frombuffer(data, np.uint8)
    for place in range(_LONGEST_CHARACTER):
        keys = keys << 8 | np.where(place < sizes, text.take(starts + place, mode="clip"), 0xFF)
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    for first, times in zip(firsts.tolist(), counts.tolist()):
        start = int(starts[first])
        yield Enclosed(int(ids[first]), data[start : start + int(sizes[first])], times)
