"""Starts merging from characters rather than bytes, wherever that is sure to end the same way.

Outside ASCII most merges only put characters back together, the same way every time. That work can be remembered for
each character, unless a merge that reaches into a neighbour would have come first. Those merges are few.

是 is the bytes e6 98 af. Say e6 + 98 has rank 10, and e6 98 + af has rank 50. Then e6 stands at the left edge until
rank 10, e6 98 until rank 50, and after that the whole character.

- A merge of a space with e6 at rank 7 gets there first, so after a space 是 has to start from its bytes.
- At rank 20 it would come too late, for e6 is gone by then.
- A merge of a space with the whole of 是 at rank 900 waits for the character anyway.

A merge of the first kind is the only way for a neighbour to take a byte before the character is finished. Where none
can happen, the character is built as it would be alone, and no merge across its edge comes any sooner for having it
built beforehand. So the piece ends the same way.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from inspector.engine.bpe import Merge, merge
from inspector.engine.memo import Memo
from inspector.engine.records import utf8

# The left half, the right half and the rank, as a pack stores them.
Crossing = tuple[str, str, int]
# For a symbol, the neighbours that it merges with, and at what rank.
_Partners = dict[str, list[tuple[str, int]]]

# Entries have a character for each byte. These find one character outside ASCII, or part of one, at either end.
_FIRST_CHARACTER = re.compile("[\xc0-\xff]?[\x80-\xbf]+(?=[^\x80-\xbf])")
_LAST_CHARACTER = re.compile("(?<=.)[\xc0-\xff][\x80-\xbf]*\\Z", re.DOTALL)
_BEFORE_ANY_RANK = -1


def crossing_merges(ranks: Mapping[str, int], joint: str) -> list[Crossing]:
    """The pairs that join a character, or part of one, to its neighbour, and may do so before it is whole."""

    def last_rank_within(character: str) -> int:
        log: list[Merge] = []
        merge(list(character), ranks, joint, log=log)
        return max((made.rank for made in log), default=_BEFORE_ANY_RANK)

    finished_at = Memo(last_rank_within)
    crossings = set()
    for key, rank in ranks.items():
        if key.isascii():
            continue
        for left, right, at_edge in _edge_merges(key, joint):
            if not _is_whole_character(at_edge) or rank <= finished_at[at_edge]:
                crossings.add((left, right, rank))
    return sorted(crossings)


class _EdgeMerge(NamedTuple):
    left: str
    right: str
    # Whichever of the two is one character, or part of one.
    at_edge: str


def _edge_merges(key: str, joint: str) -> Iterator[_EdgeMerge]:
    """Each way to read a key of the ranks as a merge of one character, or part of one, with its neighbour."""
    whole = key.replace(joint, "") if joint else key
    if first := _FIRST_CHARACTER.match(whole):
        left = first[0]
        right = whole[first.end() :]
        if left + joint + right == key:
            yield _EdgeMerge(left, right, at_edge=left)
    if last := _LAST_CHARACTER.search(whole):
        left = whole[: last.start()]
        right = last[0]
        if left + joint + right == key:
            yield _EdgeMerge(left, right, at_edge=right)


def _is_whole_character(symbol: str) -> bool:
    data = symbol.encode("latin-1")
    return data.decode(errors="ignore").encode() == data


class _MergedCharacter(NamedTuple):
    size: int
    symbols: list[str]
    # Beside one of these, the character has to start from its bytes.
    unless_after: tuple[str, ...]
    unless_before: tuple[str, ...]


class HeadStart:
    def __init__(self, ranks: Mapping[str, int], joint: str, crossings: Iterable[Crossing]) -> None:
        self._ranks = ranks
        self._joint = joint
        self._to_the_left: _Partners = defaultdict(list)
        self._to_the_right: _Partners = defaultdict(list)
        for left, right, rank in crossings:
            self._to_the_left[right].append((left, rank))
            self._to_the_right[left].append((right, rank))
        self._characters = Memo(self._merged_character)

    def _merged_character(self, char: str) -> _MergedCharacter:
        symbols = list(utf8(char).decode("latin-1"))
        size = len(symbols)
        log: list[Merge] = []
        merge(symbols.copy(), self._ranks, self._joint, log=log)
        # Replay the merges, to see which symbols are ever at each edge, and the rank until which they are there.
        at_left_edge = {}
        at_right_edge = {}
        latest = _BEFORE_ANY_RANK
        for made in log:
            # A merge of low rank still has to wait for those that make its halves.
            latest = max(latest, made.rank)
            at_left_edge[symbols[0]] = latest
            at_right_edge[symbols[-1]] = latest
            symbols[made.at] += symbols.pop(made.at + 1)
        at_left_edge[symbols[0]] = latest
        at_right_edge[symbols[-1]] = latest
        unless_after = _partners_in_time(at_left_edge, self._to_the_left)
        unless_before = _partners_in_time(at_right_edge, self._to_the_right)
        return _MergedCharacter(size, symbols, unless_after, unless_before)

    def symbols(self, piece: str, spelled: str) -> list[str]:
        """What to start merging from. `spelled` has a character for each byte of the piece."""
        symbols: list[str] = []
        end = 0
        # This runs for every character of a new word, so a known one costs a lookup and no call.
        for size, merged, unless_after, unless_before in map(self._characters.__getitem__, piece):
            start = end
            end += size
            if unless_after and spelled.endswith(unless_after, 0, start):  # noqa: SIM114
                symbols += spelled[start:end]
            elif unless_before and spelled.startswith(unless_before, end):
                symbols += spelled[start:end]
            else:
                symbols += merged
        return symbols


def _partners_in_time(at_edge: dict[str, int], partners: _Partners) -> tuple[str, ...]:
    """The neighbours that would merge with a symbol while it is still at the edge."""
    in_time = []
    for symbol, until in at_edge.items():
        for partner, rank in partners.get(symbol, ()):
            if rank <= until:
                in_time.append(partner)
    return tuple(in_time)
