"""Starts merging from characters rather than bytes, wherever that is sure to end the same way.

Outside ASCII most merges only put characters back together, the same way every time. That work can be remembered for
each character, unless a merge that reaches into a neighbour would have come first. Those merges are few.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from inspector.engine.bpe import Step, merge
from inspector.engine.memo import Memo
from inspector.engine.records import utf8

Crossing = tuple[str, str, int]

_FIRST_CHARACTER = re.compile("[\xc0-\xff]?[\x80-\xbf]+(?=[^\x80-\xbf])")
_LAST_CHARACTER = re.compile("(?<=.)[\xc0-\xff][\x80-\xbf]*\\Z", re.DOTALL)


class _Character(NamedTuple):
    size: int
    merged: list[str]
    # Beside one of these, the character has to start from its bytes.
    unless_after: tuple[str, ...]
    unless_before: tuple[str, ...]


def crossing_merges(ranks: Mapping[str, int], joint: str) -> list[Crossing]:
    """The pairs that join a character, or part of one, to its neighbour, and may do so before it is whole."""

    def is_early(part: str, rank: int) -> bool:
        is_whole = utf8(part.encode("latin-1").decode(errors="ignore")) == part.encode("latin-1")
        return not is_whole or rank <= latest[part]

    def latest_rank(part: str) -> int:
        merge(list(part), ranks, joint, steps=(steps := list[Step]()))
        return max((rank for _, rank in steps), default=-1)

    def at_edges(key: str) -> Iterator[tuple[str, str, str]]:
        """Each way to halve a key so that a half is at most one character; that half comes last."""
        whole = key.replace(joint, "") if joint else key
        first, last = _FIRST_CHARACTER.match(whole), _LAST_CHARACTER.search(whole)
        for found, cut in ((first, first and first.end()), (last, last and last.start())):
            if found and cut and whole[:cut] + joint + whole[cut:] == key:
                yield whole[:cut], whole[cut:], found[0]

    latest = Memo(latest_rank)
    halves = ((*half, rank) for key, rank in ranks.items() if not key.isascii() for half in at_edges(key))
    return sorted({(left, right, rank) for left, right, part, rank in halves if is_early(part, rank)})


class HeadStart:
    def __init__(self, ranks: Mapping[str, int], joint: str, crossings: Iterable[Crossing]) -> None:
        self._ranks, self._joint = ranks, joint
        self._to_the_left: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._to_the_right: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for left, right, rank in crossings:
            self._to_the_left[right].append((left, rank))
            self._to_the_right[left].append((right, rank))
        self._characters = Memo(self._character)

    def _character(self, char: str) -> _Character:
        symbols, steps = list(utf8(char).decode("latin-1")), list[Step]()
        size, merged = len(symbols), merge(symbols.copy(), self._ranks, self._joint, steps=steps)
        # The symbols that are ever at each edge, and the rank until which they are there.
        firsts, lasts, latest = {}, {}, -1
        for at, rank in steps:
            latest = max(latest, rank)
            firsts[symbols[0]] = lasts[symbols[-1]] = latest
            symbols[at] += symbols.pop(at + 1)
        firsts[symbols[0]] = lasts[symbols[-1]] = latest
        after = [
            left for part, until in firsts.items() for left, rank in self._to_the_left.get(part, ()) if rank <= until
        ]
        before = [
            right for part, until in lasts.items() for right, rank in self._to_the_right.get(part, ()) if rank <= until
        ]
        return _Character(size, merged, tuple(after), tuple(before))

    def symbols(self, piece: str, spelled: str) -> list[str]:
        symbols: list[str] = []
        at = 0
        for size, merged, unless_after, unless_before in map(self._characters.__getitem__, piece):
            if (unless_after and spelled.endswith(unless_after, 0, at)) or (
                unless_before and spelled.startswith(unless_before, at + size)
            ):
                symbols += spelled[at : at + size]
            else:
                symbols += merged
            at += size
        return symbols
