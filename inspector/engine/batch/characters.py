"""The characters of many pieces, and tables with a number for each character."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import regex

from inspector.engine.batch.ragged import Array, Ragged

_LAST_ASCII = 0x7F
# A byte inside a character is 0x80 to 0xBF, which as a signed byte is this or less.
_LAST_INNER_BYTE = -0x41
# NumPy widens an index to 8 bytes, so a very long piece is looked up this many characters at a time.
_LOOKED_UP_AT_ONCE = 1 << 16
# A text is mostly ASCII if less than this share of its bytes are outside it.
_FEW_WIDE_BYTES = 0.2
_IS_BLANK = np.array([bytes([byte]).isspace() for byte in range(256)])


def codes_of(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def text_of(codes: Array) -> str:
    return str(codes.astype("<u4", copy=False).data, "utf-32-le")


def starts_character(data: Array) -> Array:
    return data.view(np.int8) > _LAST_INNER_BYTE


def are_lone_blanks(data: bytes, starts: Array, ends: Array) -> Array:
    """Whether each span is one byte of ASCII whitespace. None may start at the end of the data."""
    are_lone: Array = (ends - starts == 1) & _IS_BLANK[np.frombuffer(data, np.uint8)[starts]]
    return are_lone


def byte_pairs(data: Array) -> Array:
    """Each byte and the next as one number. After the last comes a NUL."""
    pairs = data.astype(np.uint16) << 8
    pairs[:-1] |= data[1:]
    return pairs


def wide_codes(data: Array) -> Array:
    """Of the characters outside ASCII."""
    return codes_of(str(data[data > _LAST_ASCII].data, "utf-8"))


def is_mostly_ascii(data: Array) -> bool:
    return bool(np.count_nonzero(data > _LAST_ASCII) < len(data) * _FEW_WIDE_BYTES)


class Characters(NamedTuple):
    """A place counts characters and an offset counts bytes: "aé!" has the offsets 0, 1, 3 and 4."""

    # A row for each piece.
    codes: Ragged
    # The offset of each character, and then of the end. None where each is one byte.
    offsets: Array | None

    @classmethod
    def of(cls, pieces: Ragged) -> "Characters":
        data = pieces.values
        if data.max(initial=0) <= _LAST_ASCII:
            return cls.bytes_of(pieces)
        codes = codes_of(str(data.data, "utf-8"))
        offsets = np.flatnonzero(np.append(starts_character(data), [True]))
        return cls(Ragged(codes, offsets.searchsorted(pieces.edges)), offsets)

    @classmethod
    def bytes_of(cls, pieces: Ragged) -> "Characters":
        """Each byte is taken for a character."""
        return cls(pieces, None)

    def places_of(self, offsets: Array) -> Array:
        if self.offsets is None:
            return offsets
        return self.offsets.searchsorted(offsets)

    def in_bytes(self, places: Array) -> Array:
        if self.offsets is None:
            return places
        offsets: Array = self.offsets[places]
        return offsets


def looked_up(table: Array, indexes: Array) -> Array:
    """The same as `table[indexes]`, in less memory."""
    values = np.empty(len(indexes), table.dtype)
    for start in range(0, len(indexes), _LOOKED_UP_AT_ONCE):
        part = slice(start, start + _LOOKED_UP_AT_ONCE)
        table.take(indexes[part], out=values[part], mode="clip")
    return values


class CharacterTable:
    """It is filled as characters turn up. `compute` takes a text of new characters, and gives a number for each."""

    def __init__(self, compute: Callable[[str], Iterable[int]], dtype: type[np.integer]) -> None:
        self._compute = compute
        self._unknown = np.iinfo(dtype).max
        self._values = np.empty(0, dtype)

    def __getitem__(self, codes: Array) -> Array:
        lacking = int(codes.max(initial=0)) + 1 - len(self._values)
        if lacking > 0:
            self._values = np.pad(self._values, (0, lacking), constant_values=self._unknown)
        values = looked_up(self._values, codes)
        if values.max(initial=0) < self._unknown:
            return values
        is_new = np.zeros(len(self._values), bool)
        is_new[codes[values == self._unknown]] = True
        new_codes = np.flatnonzero(is_new)
        self._values[new_codes] = list(self._compute(text_of(new_codes)))
        return looked_up(self._values, codes)

    def by_byte(self, data: Array) -> Array:
        """Each byte gets the number of its character. Mostly ASCII is looked up far quicker so than by its codes."""
        values = looked_up(self[np.arange(_LAST_ASCII + 1)], data)
        wide = np.flatnonzero(data > _LAST_ASCII)
        wide_data = data[wide]
        characters_begun = starts_character(wide_data).cumsum()
        values[wide] = self[wide_codes(wide_data)][characters_begun - 1]
        return values


class CharacterSet:
    """`members` takes a text of new characters, and gives those that belong."""

    def __init__(self, members: Callable[[str], Iterable[str]]) -> None:
        self._table = CharacterTable(
            lambda characters: map(set(members(characters)).__contains__, characters), np.uint8
        )

    def holds(self, codes: Array) -> Array:
        return self._table[codes].view(bool)


@cache
def members_of(source: str) -> CharacterSet:
    """The characters of a class, as `regex` writes it."""
    return CharacterSet(partial(regex.compile(source).findall, concurrent=False))
