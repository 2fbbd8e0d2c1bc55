"""Unicode facts as the reference libraries see them, which is not always as Python does."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from operator import itemgetter

import msgspec

from inspector.engine.alphabet import spell
from inspector.errors import TokviewError
from inspector.storage import DATA


class _Tables(msgspec.Struct):
    sets: dict[str, list[tuple[int, int]]]
    # Rows of first, last and replacement, in which NUL stands for the character itself.
    maps: dict[str, list[tuple[int, int, str]]]
    # For each Unicode version: the characters that `regex` classes otherwise, under a stand-in that it classes alike.
    stand_ins: dict[str, dict[str, list[tuple[int, int]]]]


@cache
def tables() -> _Tables:
    return msgspec.json.decode((DATA / "unicode.json").read_bytes(), type=_Tables)


def class_body(ranges: Iterable[tuple[int, int]]) -> str:
    """
    >>> print(class_body([(0x30, 0x39)]))
    \\U00000030-\\U00000039
    """
    return "".join(f"\\U{first:08x}-\\U{last:08x}" for first, last in ranges)


def named_class(name: str) -> str:
    """A table as a character class that every dialect reads alike."""
    return f"[{class_body(tables().sets[name])}]"


def digit_class() -> str:
    """What the Digits step takes for one. A property matches far faster than its hundred ranges."""
    return rf"[\p{{N}}{named_class('newer-digits')}]"


class _CharacterMap(dict[int, str]):
    """In the form that `str.translate` takes, and filled in as characters turn up."""

    def __init__(self, rewrite: Callable[[int], str]) -> None:
        self._rewrite = rewrite

    def __missing__(self, code: int) -> str:
        self[code] = self._rewrite(code)
        return self[code]


@cache
def character_map(name: str) -> Mapping[int, str]:
    if name == "byte-spelling":
        return _CharacterMap(lambda code: spell(chr(code).encode()))
    if name not in tables().maps:
        raise TokviewError(f"the character table {name!r} is not in this version of tokview")
    rows = tables().maps[name]
    first_of = itemgetter(0)

    def rewrite(code: int) -> str:
        rows_begun = bisect_right(rows, code, key=first_of)
        first, last, replacement = rows[rows_begun - 1]
        if first <= code <= last:
            return replacement.replace("\0", chr(code))
        return chr(code)

    return _CharacterMap(rewrite)
