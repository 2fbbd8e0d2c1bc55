"""The offsets at which the families all cut a text, and those that they dispute.

A family that drops a run of blanks cuts somewhere in that run, and has no view on where. So it sides with whoever cuts
there, and disputes only a token that reaches right across the run. With ∅ for a dropped blank:

    the│·cat       the│·│·cat       end.↵│Next       of·the
    the│∅│cat      the│∅∅│cat       end.│∅│Next      of│∅│the      Only the last is a dispute.

Every family cuts at the end of a block, so no token reaches across it, and blocks give what the whole text gives.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from inspector.engine.tokens import Tokens
from inspector.text.buffer import Span

_SPACES_BEYOND_ASCII = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_BLANKS = re.compile(b"(?:\\s+|%s)+" % b"|".join(space.encode() for space in _SPACES_BEYOND_ASCII))


class Boundaries(NamedTuple):
    """The offsets at which every family cuts, and those at which only some do."""

    shared: list[int]
    disputed: list[int]


def boundaries_of(data: bytes, families: Sequence[Tokens]) -> Boundaries:
    text_ends = {0, len(data)}
    blanks_by_family = [_dropped_blanks(data, tokens) for tokens in families]
    cuts_by_family = []
    for tokens, blanks in zip(families, blanks_by_family):
        dropped_ends = [end for _, end in tokens.dropped]
        cuts_by_family.append(text_ends.union(tokens.ends, dropped_ends, chain.from_iterable(blanks)))
    by_any = text_ends.union(*cuts_by_family)

    shared = by_any
    insisted_on: set[int] = set()
    for cuts, blanks in zip(cuts_by_family, blanks_by_family):
        if blanks:
            in_blanks = _offsets_in(blanks, by_any)
            shared = shared & (cuts | in_blanks)
            insisted_on |= cuts - in_blanks
        else:
            shared = shared & cuts
            insisted_on |= cuts

    for start, end in chain.from_iterable(blanks_by_family):
        if start in shared or end in shared:
            continue
        if any(_reaches_across(tokens, start, end) for tokens in families):
            insisted_on.add(start)
    return Boundaries(sorted(shared), sorted(insisted_on - shared))


def _dropped_blanks(data: bytes, tokens: Tokens) -> list[Span]:
    """Whole runs, though they may have been dropped bit by bit."""
    runs: list[Span] = []
    for start, end in blanks_in(data, tokens.dropped):
        if runs and runs[-1][1] == start:
            runs[-1] = (runs[-1][0], end)
        else:
            runs.append((start, end))
    return runs


def blanks_in(data: bytes, spans: Sequence[Span]) -> Iterator[Span]:
    for start, end in spans:
        if data[start:end].isspace():
            yield start, end
        else:
            yield from (blank.span() for blank in _BLANKS.finditer(data, start, end))


def _offsets_in(runs: Sequence[Span], offsets: set[int]) -> set[int]:
    """The ends of the runs, and those of the offsets that lie inside one."""
    found = set(chain.from_iterable(runs))
    for start, end in runs:
        if end - start > 1:
            found.update(offsets.intersection(range(start, end)))
    return found


def _reaches_across(tokens: Tokens, start: int, end: int) -> bool:
    """Whether one token starts before a span and ends after it."""
    return bisect_right(tokens.ends, end) < bisect_left(tokens.starts, start)
