r"""Classes such as `\p{L}` as an older version of Unicode has them.

`regex` knows newer characters than the reference libraries do. A letter from the latest version is in its `\p{L}`,
but is unassigned to them, and would be split otherwise. Such a character is called reclassed here. Few texts hold one,
and only those are matched with the corrected classes, which are much slower.
"""

import re
import sys
from bisect import bisect_right
from functools import cache
from itertools import chain

import regex

from inspector.engine.tables import class_body, tables

_UNICODE_CLASS = re.compile(r"\\[pP](?:\{[^}]*\}|[A-Z])|\\[dDwW]")
_LAST_OF_FIRST_PLANE = 0xFFFF


def depends_on_unicode(source: str) -> bool:
    return bool(_UNICODE_CLASS.search(source))


def with_older_classes(source: str, version: str) -> str:
    return _UNICODE_CLASS.sub(lambda found: _older_class(found[0], version), source)


@cache
def _older_class(source: str, version: str) -> str:
    """A reclassed character belongs to the older class just if its stand-in belongs to the current one."""
    current = regex.compile(source, regex.V1)
    gained: list[tuple[int, int]] = []
    lost: list[tuple[int, int]] = []
    for stand_in, ranges in tables().stand_ins[version].items():
        if current.match(stand_in):
            gained += ranges
        else:
            lost += ranges
    kept = source
    if lost:
        kept = f"[{source}--[{class_body(lost)}]]"
    return f"[{kept}{class_body(gained)}]"


class _Reclassed:
    def __init__(self, version: str) -> None:
        ranges = chain.from_iterable(tables().stand_ins[version].values())
        in_first_plane = []
        edges = []
        for first, last in ranges:
            if first <= _LAST_OF_FIRST_PLANE:
                in_first_plane.append((first, min(last, _LAST_OF_FIRST_PLANE)))
            edges.append(chr(first))
            if last < sys.maxunicode:
                edges.append(chr(last + 1))
        # `re` looks the first plane up in a bitmap but scans other ranges one by one, so those are tried second.
        self._suspects = re.compile(f"[{class_body(in_first_plane)}\U00010000-\U0010ffff]")
        self._edges = sorted(edges)

    def is_in(self, text: str) -> bool:
        # Ranges open and close in turn, so a character is inside one if an odd number of edges come before it.
        suspects = set(self._suspects.findall(text))
        return any(bisect_right(self._edges, char) % 2 == 1 for char in suspects)


_reclassed = cache(_Reclassed)


def holds_reclassed(text: str, version: str) -> bool:
    return _reclassed(version).is_in(text)
