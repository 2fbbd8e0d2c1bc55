"""Slots that hold part of a character, and the neighbours that could complete them.

A row of tokens can be the result of merging exactly when each two neighbours, merged alone, stay as they are. So the
ways to complete a fragment are chains of such neighbours, and if there is no chain there is no witness.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from inspector.engine.models import BpeEncoder

_MORE = "[\x80-\xbf]"
_OPEN_3 = "(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])"
_OPEN_4 = "(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])"
_WHOLE = f"[\0-\x7f]|[\xc2-\xdf]{_MORE}|{_OPEN_3}{_MORE}|{_OPEN_4}{_MORE}{_MORE}"
_STRETCH = re.compile(f"({_MORE}{{0,3}})((?:{_WHOLE})*)([\xc2-\xf4]|{_OPEN_3}|{_OPEN_4}{_MORE}?|)")
_CONTINUATIONS = [chr(byte) for byte in range(0x80, 0xC0)]


class Stretch(NamedTuple):
    """The end of one character, whole characters, and the start of another. Each has one character for each byte."""

    head: str
    middle: str
    tail: str


def stretch_of(entry: str) -> Stretch | None:
    """None for bytes that no UTF-8 text holds."""
    return Stretch(*found.groups()) if (found := _STRETCH.fullmatch(entry)) else None


def text_of(entry: str) -> str:
    return entry.encode("latin-1").decode(errors="ignore")


@cache
def characters_starting_with(tail: str) -> str:
    missing = 2 + (tail[0] >= "\xe0") + (tail[0] >= "\xf0") - len(tail)
    return text_of("".join(tail + "".join(rest) for rest in product(_CONTINUATIONS, repeat=missing)))


@cache
def characters_ending_with(head: str) -> str:
    """Every character that ends with these bytes."""
    bits = 0
    for byte in head:
        bits = bits << 6 | ord(byte) & 0x3F
    codes = range(bits, 0x110000, 1 << 6 * len(head))
    return "".join(c for c in map(chr, codes) if not "\ud800" <= c <= "\udfff" and len(c.encode()) > len(head))


class Completer:
    def __init__(self, encoder: BpeEncoder) -> None:
        self._encoder = encoder
        usable = sorted((entry for entry in encoder.ids if not entry.isascii()), key=len)
        self._stretches = {e: s for e in usable if len(text_of(e).encode()) < len(e) and (s := stretch_of(e))}
        self._followers = [entry for entry, stretch in self._stretches.items() if stretch.head]
        self._leaders = [entry for entry, s in self._stretches.items() if s.tail or s.head == entry]
        self._stay_apart = cache(lambda left, right: encoder.merge(list(left + right)) == [left, right])

    def endings(self, token: str, before: str = "") -> Iterator[str]:
        """Bytes that finish the last character of `before + token` and leave the token whole, shortest chain first."""

        def steps(last: str, tail: str) -> Iterator[tuple[str, str]]:
            for follower in self._followers:
                if (stretch := stretch_of(tail + follower)) and self._stay_apart(last, follower):
                    yield follower, stretch.tail

        stretch = stretch_of(before + token)
        return map("".join, _chains(token, stretch.tail, steps) if stretch else ())

    def beginnings(self, token: str) -> Iterator[str]:
        """Bytes that start the token's first character and leave the token whole."""

        is_all_continuation = not token.strip("".join(_CONTINUATIONS))

        def steps(first: str, head: str) -> Iterator[tuple[str, str]]:
            # A token of continuation bytes alone may be the middle of its character.
            after = "" if is_all_continuation and head.endswith(token) else " "
            for leader in self._leaders:
                if (stretch := stretch_of(leader + head + after)) and self._stay_apart(leader, first):
                    yield leader, stretch.head

        stretch = stretch_of(token)
        return ("".join(chain[::-1]) for chain in (_chains(token, stretch.head, steps) if stretch else ()))


def _chains(token: str, unfinished: str, steps: Callable[[str, str], Iterator[tuple[str, str]]]) -> Iterator[list[str]]:
    """Breadth first, through every token and unfinished part that can be reached, to where nothing is unfinished."""
    if not unfinished:
        yield []
        return
    queue, seen = deque([(token, unfinished, list[str]())]), {(token, unfinished)}
    while queue:
        token, unfinished, chain = queue.popleft()
        for state in steps(token, unfinished):
            if not state[1]:
                yield [*chain, state[0]]
            elif state not in seen:
                seen.add(state)
                queue.append((*state, [*chain, state[0]]))
