"""Stored numbers: the lowest byte of every number, then the next byte of every number, and so on, which packs well.

>>> as_planes([0x0102, 0x0304], count=2).hex(" ")
'02 04 01 03'
>>> list(from_planes(bytes([2, 4, 1, 3]), count=2)) == [0x0102, 0x0304]
True
"""

import sys
from array import array
from collections.abc import Iterable

NUMBER_BYTES = 4


def as_planes(numbers: Iterable[int], count: int = NUMBER_BYTES) -> bytes:
    """Only the `count` lowest bytes of each number are kept."""
    words = array("I", numbers)
    if sys.byteorder == "big":
        words.byteswap()
    data = words.tobytes()
    return b"".join(data[byte::NUMBER_BYTES] for byte in range(count))


def from_planes(planes: bytes, count: int = NUMBER_BYTES) -> "array[int]":
    length = len(planes) // count
    data = bytearray(length * NUMBER_BYTES)
    for byte in range(count):
        data[byte::NUMBER_BYTES] = planes[byte * length : (byte + 1) * length]
    words = array("I", data)
    if sys.byteorder == "big":
        words.byteswap()
    return words
