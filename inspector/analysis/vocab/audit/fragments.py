"""Slots that hold part of a character. Like byte-level entries, the strings here have one character for each byte.

In UTF-8 a character outside ASCII is a lead byte, from c2 up, and then one to three continuation bytes, 80 to bf.
The lead byte says how many, and each of them carries six bits of the code point.
"""

import re
import sys
from functools import cache
from itertools import product
from typing import NamedTuple

CONTINUATIONS = "".join(map(chr, range(0x80, 0xC0)))
_BITS_IN_A_CONTINUATION = 6
_LEAD_OF_THREE = "\xe0"
_LEAD_OF_FOUR = "\xf0"
_SURROGATES = range(0xD800, 0xE000)

_MORE = "[\x80-\xbf]"
# The first two bytes of a character of three, and of four. Not every continuation may follow every lead.
_OPEN_3 = "(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])"
_OPEN_4 = "(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])"
_WHOLE = f"[\0-\x7f]|[\xc2-\xdf]{_MORE}|{_OPEN_3}{_MORE}|{_OPEN_4}{_MORE}{_MORE}"
_UNFINISHED = f"[\xc2-\xf4]|{_OPEN_3}|{_OPEN_4}{_MORE}?"
_STRETCH = re.compile(f"({_MORE}{{0,3}})((?:{_WHOLE})*)({_UNFINISHED}|)")


class Stretch(NamedTuple):
    """The end of one character, whole characters, and the start of another."""

    head: str
    middle: str
    tail: str

    @property
    def has_part_of_a_character(self) -> bool:
        return bool(self.head or self.tail)


def stretch_of(entry: str) -> Stretch | None:
    r"""None for bytes that no UTF-8 text holds.

    >>> stretch_of("\xafab\xe6\x98") == ("\xaf", "ab", "\xe6\x98")
    True
    """
    found = _STRETCH.fullmatch(entry)
    return Stretch(*found.groups()) if found else None


def text_of(entry: str) -> str:
    """The whole characters in some bytes."""
    return entry.encode("latin-1").decode(errors="ignore")


def entry_of(text: str) -> str:
    return text.encode().decode("latin-1")


def _size_of_character(lead: str) -> int:
    if lead >= _LEAD_OF_FOUR:
        return 4
    if lead >= _LEAD_OF_THREE:
        return 3
    return 2


@cache
def characters_starting_with(tail: str) -> str:
    missing = _size_of_character(tail[0]) - len(tail)
    candidates = [tail + "".join(rest) for rest in product(CONTINUATIONS, repeat=missing)]
    return text_of("".join(candidates))


@cache
def characters_ending_with(head: str) -> str:
    """These bytes fix the low bits of the code point, so such characters come at even intervals."""
    low_bits = 0
    for byte in head:
        low_bits = (low_bits << _BITS_IN_A_CONTINUATION) + CONTINUATIONS.index(byte)
    interval = 1 << (_BITS_IN_A_CONTINUATION * len(head))
    codes = range(low_bits, sys.maxunicode + 1, interval)
    characters = [chr(code) for code in codes if code not in _SURROGATES]
    return "".join(char for char in characters if len(char.encode()) > len(head))


def characters_holding(byte: str) -> str:
    """Those that are this byte, or start with it, or end with it."""
    if byte.isascii():
        return byte
    if byte in CONTINUATIONS:
        return characters_ending_with(byte)
    return characters_starting_with(byte)
