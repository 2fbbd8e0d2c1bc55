"""The shade of each token in a comparison: a quiet one where the families agree, a strong one where they differ.

Neighbours take two shades in turn, and each line and each run of one sort starts with the first. But in a long run one
more token would swap the shades of all that follow it, and typing would make the page flicker. So there about one
stretch in twelve, chosen by its own text, starts afresh. If the token before it has the first shade, it takes a third.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary
from zlib import crc32

from inspector.analysis.compare.comparison import Comparison
from inspector.display.palette import QUIET_INKS, STRONG_INKS, Ink

_SHORTEST_LONG_RUN = 8
_STRETCHES_BETWEEN_FRESH_STARTS = 12
# A text without cuts is compared whole, and may be megabytes. It is shaded a page at a time, as it is looked at.
_STRETCHES_IN_A_PAGE = 1024
_LINE_FEED = ord("\n")


class _Shades(NamedTuple):
    first: Ink
    second: Ink
    third: Ink

    def after(self, previous: int | None, *, afresh: bool = False) -> Ink:
        if afresh and previous == self.first:
            return self.third
        if not afresh and previous in (self.first, self.third):
            return self.second
        return self.first


_QUIET = _Shades(*QUIET_INKS)
_STRONG = _Shades(*STRONG_INKS)


class _Stretch(NamedTuple):
    """From one boundary that all families share to the next."""

    end: int
    # The same for every family. None for a disagreement, in which each family has its own tokens to shade.
    quiet_ink: Ink | None
    starts_run: bool
    starts_afresh: bool


class _Page(NamedTuple):
    """One family's inks, from the token with this index on."""

    first_index: int
    inks: bytearray


_pages: WeakKeyDictionary[Comparison, dict[int, list[_Page]]] = WeakKeyDictionary()


def inks_from(comparison: Comparison, family: int, index: int) -> Iterator[int]:
    """The inks of a family's tokens, from this one on."""
    starts = comparison.tokens[family].starts
    last_stretch = max(len(comparison.shared_boundaries) - 2, 0)
    if index >= len(starts):
        return
    stretch = min(bisect_right(comparison.shared_boundaries, starts[index]) - 1, last_stretch)
    known = _pages.setdefault(comparison, {})
    for number in range(stretch // _STRETCHES_IN_A_PAGE, last_stretch // _STRETCHES_IN_A_PAGE + 1):
        if number not in known:
            known[number] = _page_of_each_family(comparison, number)
        page = known[number][family]
        yield from page.inks[max(index - page.first_index, 0) :]
    # Tokens without width at the very end of the text, such as EOS, are in no stretch.
    while True:
        yield _QUIET.first


def inks_in_order(data: bytes, spans: Iterator[tuple[int, bool]], token_starts: Iterator[int]) -> Iterator[int]:
    """The same inks for one pass through a whole text, keeping nothing. `spans` are `Disputes.stretches`."""
    token_start = next(token_starts, len(data))
    ink = None
    for end, quiet_ink, starts_run, afresh in chain.from_iterable(_pages_of_stretches(data, spans)):
        if starts_run:
            ink = None
        is_first = True
        while token_start < end:
            ink = quiet_ink or _STRONG.after(ink, afresh=afresh and is_first)
            yield ink
            is_first = False
            token_start = next(token_starts, len(data))
    while True:
        yield _QUIET.first


def _pages_of_stretches(data: bytes, spans: Iterator[tuple[int, bool]]) -> Iterator[list[_Stretch]]:
    start = 0
    while page := list(_page_of_stretches(data, start, islice(spans, _STRETCHES_IN_A_PAGE))):
        yield page
        start = page[-1].end


def _page_of_each_family(comparison: Comparison, number: int) -> list[_Page]:
    first = number * _STRETCHES_IN_A_PAGE
    boundaries = comparison.shared_boundaries[first : first + _STRETCHES_IN_A_PAGE + 1]
    stretches = list(_stretches(comparison, boundaries))
    return [_shaded(tokens.starts, boundaries[0], stretches) for tokens in comparison.tokens]


def _stretches(comparison: Comparison, boundaries: Sequence[int]) -> Iterator[_Stretch]:
    disagreements = comparison.disagreements
    first = bisect_left(disagreements, (boundaries[0],))
    disputed = set(disagreements[first : first + len(boundaries)])
    spans = ((end, (start, end) in disputed) for start, end in pairwise(boundaries))
    return _page_of_stretches(comparison.data, boundaries[0], spans)


def _page_of_stretches(data: bytes, start: int, spans: Iterable[tuple[int, bool]]) -> Iterator[_Stretch]:
    """Given the end of each, and whether it is a disagreement."""
    ink = None
    was_disputed = None
    run_length = 0
    for end, is_disputed in spans:
        starts_run = is_disputed != was_disputed or data[start - 1] == _LINE_FEED
        if starts_run:
            run_length = 0
            ink = None
        afresh = run_length >= _SHORTEST_LONG_RUN and crc32(data[start:end]) % _STRETCHES_BETWEEN_FRESH_STARTS == 0
        if not is_disputed:
            ink = _QUIET.after(ink, afresh=afresh)
        yield _Stretch(end, ink, starts_run, afresh)
        was_disputed = is_disputed
        run_length += 1
        start = end


def _shaded(token_starts: Sequence[int], start: int, stretches: list[_Stretch]) -> _Page:
    first_index = bisect_left(token_starts, start)
    inks = bytearray()
    index = first_index
    ink = None
    for end, quiet_ink, starts_run, afresh in stretches:
        if starts_run:
            ink = None
        count = bisect_left(token_starts, end, index) - index
        for place in range(count):
            ink = quiet_ink or _STRONG.after(ink, afresh=afresh and place == 0)
            inks.append(ink)
        index += count
    return _Page(first_index, inks)
