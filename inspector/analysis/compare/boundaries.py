"""The offsets at which the families all cut a text, and those that they dispute.

A family that drops a run of blanks cuts somewhere in that run, and has no view on where. So it sides with whoever cuts
there, and disputes only a token that reaches right across the run. With ∅ for a dropped blank:

    the│·cat       the│·│·cat       end.↵│Next       of·the
    the│∅│cat      the│∅∅│cat       end.│∅│Next      of│∅│the      Only the last is a dispute.

Every family cuts at the end of a block, so no token reaches across it, and blocks give what the whole text gives.

A set of offsets is an `int` with a binary digit for each offset, from left to right: in "abc", {0, 2} is 0b1010. So
`>> 1` moves each offset on by one, and the same few operations serve a line that is being typed and ten megabytes.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from inspector.engine.tokens import Tokens
from inspector.text.buffer import Span

_SPACES_BEYOND_ASCII = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_BLANKS = re.compile(b"(?:\\s+|%s)+" % b"|".join(space.encode() for space in _SPACES_BEYOND_ASCII))
_ONE = ord("1")
_SHARED = re.compile("1")
_DISPUTED = re.compile("2")
# From a shared boundary, over a disputed one, up to the next that is shared.
_DISAGREEMENT = re.compile("10*+2[02]*+")

# One family's tokens a page at a time, each with the offset from which its own offsets count.
PagedTokens = Iterable[tuple[int, Tokens]]


class Boundaries(NamedTuple):
    """A digit for each offset: 1 where every family cuts, 2 where they dispute it, and 0 elsewhere."""

    digits: str

    def shared(self, start: int, end: int) -> Iterator[int]:
        return map(re.Match.start, _SHARED.finditer(self.digits, start, end))

    def disputed(self, start: int, end: int) -> Iterator[int]:
        return map(re.Match.start, _DISPUTED.finditer(self.digits, start, end))

    def disagreements(self) -> Iterator[Span]:
        """The smallest stretches between shared boundaries inside which the families cut differently."""
        return map(re.Match.span, _DISAGREEMENT.finditer(self.digits))


class _Family(NamedTuple):
    """Sets of offsets."""

    # Where a token or a dropped span ends, and the text's own start.
    ends: int
    # Where the next byte is a dropped blank.
    before_blank: int


def boundaries_of(data: bytes, families: Sequence[Tokens]) -> Boundaries:
    return boundaries_of_pages(data, [[(0, tokens)] for tokens in families])


def boundaries_of_pages(data: bytes, paged: Iterable[PagedTokens]) -> Boundaries:
    families = [_family(data, pages) for pages in paged]
    cut_by_any = 0
    passed_by_any = 0
    insisted_on = 0
    for ends, before_blank in families:
        after_blank = before_blank >> 1
        in_blanks = before_blank | after_blank
        ends_of_runs = before_blank ^ after_blank
        passed = ~(ends | in_blanks)
        cut_by_any |= ends | ends_of_runs
        passed_by_any |= passed
        insisted_on |= ends & ~in_blanks
        for other in families:
            insisted_on |= _starts_of_runs_inside(other.before_blank, passed)
    shared = cut_by_any & ~passed_by_any
    disputed = insisted_on & passed_by_any
    # Binary digits that are read as hexadecimal ones have room for a 2.
    digits = int(f"{shared:b}", 16) + 2 * int(f"{disputed:b}", 16)
    return Boundaries(f"{digits:0{len(data) + 1}x}")


def _family(data: bytes, pages: PagedTokens) -> _Family:
    ends = bytearray(b"0") * (len(data) + 1)
    before_blank = ends.copy()
    ends[0] = _ONE
    ends[-1] = _ONE
    for base, tokens in pages:
        for end in tokens.ends:
            ends[base + end] = _ONE
        for start, end in tokens.dropped:
            ends[base + end] = _ONE
            if end - start == 1 and data[base + start : base + end].isspace():
                # Most dropped spans are one space, and need no search.
                before_blank[base + start] = _ONE
                continue
            for run in _BLANKS.finditer(data, base + start, base + end):
                before_blank[run.start() : run.end()] = b"1" * len(run[0])
    return _Family(int(ends, 2), int(before_blank, 2))


def _starts_of_runs_inside(before_blank: int, offsets: int) -> int:
    """Of the runs of blanks whose every offset, from start to end, is among these.

    A one that is added at a run's end is carried to its start only if no digit on the way is 0. For "a∅∅b":

        0 0 1 1 0    after a blank, and among the offsets
      + 0 0 0 1 0    the run's end
      = 0 1 0 0 0    its start
    """
    after_blank = before_blank >> 1
    starts = before_blank & ~after_blank
    ends = after_blank & ~before_blank
    carried = (after_blank & offsets) + ends
    return carried & starts & offsets
