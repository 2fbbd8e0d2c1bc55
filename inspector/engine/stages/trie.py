"""SentencePiece's compiled normalisation rules: a trie of byte strings, then their replacements.

The trie is a double array, in the layout of darts-clone. All its nodes stand in one array of 32-bit units. Each node
has a base, and its child for a byte is at `base ^ byte`. Other nodes' children lie in between, so each unit is labelled
with the byte that leads to it: a child is there only if the label is right.
"""

import sys
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from inspector.errors import TokviewError

_HEADER_BYTES = 4
_UNIT_BYTES = 4
_ROOT = 0
_LAST_BYTE = 0xFF

# A unit with the top bit set holds only the place of a replacement. That bit is part of the label, to match no byte.
LABEL = 0x8000_00FF
_PLACE = 0x7FFF_FFFF
# A rule ends at this node, and the unit at its base holds the place.
ENDS_RULE = 0x100
# The bits from 10 up are the offset from a node to its base. A far offset is stored without its low 8 bits.
_OFFSET_SHIFT = 10
_IS_FAR = 0x200
# This moves that bit to where it is worth 8.
_FAR_TO_SHIFT = 6


def base_of(node: Any, unit: Any) -> Any:
    """For one node and its unit, or for arrays of them."""
    missing_bits = (unit & _IS_FAR) >> _FAR_TO_SHIFT
    return node ^ (unit >> _OFFSET_SHIFT << missing_bits)


class RuleTrie:
    def __init__(self, blob: bytes) -> None:
        size = int.from_bytes(blob[:_HEADER_BYTES], "little")
        end = _HEADER_BYTES + size
        if not size or size % _UNIT_BYTES or end > len(blob):
            raise TokviewError("the precompiled normaliser is cut short")
        self.units = array("I", blob[_HEADER_BYTES:end])
        if sys.byteorder == "big":
            self.units.byteswap()
        self._replacements = blob[end:]

    def all_replacements(self) -> set[str]:
        places = {unit & _PLACE for unit in self.units if unit > _PLACE}
        ends = {place: self._replacements.find(b"\0", place) for place in places}
        return {self._replacements[place:end].decode(errors="ignore") for place, end in ends.items()}

    def _base(self, node: int) -> int:
        base: int = base_of(node, self.units[node])
        return base

    def _replacement(self, base: int) -> str:
        start = self.units[base] & _PLACE
        end = self._replacements.index(b"\0", start)
        return self._replacements[start:end].decode()

    def prefixes(self, data: bytes) -> Iterator[tuple[int, str]]:
        """The length and the replacement of each rule that `data` starts with, shortest first."""
        units = self.units
        try:
            base = self._base(_ROOT)
            for length, byte in enumerate(data, 1):
                node = base ^ byte
                if not byte or node >= len(units) or units[node] & LABEL != byte:
                    return
                base = self._base(node)
                if units[node] & ENDS_RULE:
                    yield length, self._replacement(base)
        except (IndexError, ValueError):
            raise TokviewError("the precompiled normaliser is corrupt") from None

    def later_bytes(self) -> set[int]:
        """The bytes that some rule has after its first: the labels of all nodes below the root's children."""
        nodes_under_base = defaultdict(list)
        for node, unit in enumerate(self.units):
            label = unit & LABEL
            if 0 < label <= _LAST_BYTE:
                nodes_under_base[node ^ label].append(node)

        seen: set[int] = set()
        level = set(nodes_under_base[self._base(_ROOT)])
        while level:
            children = chain.from_iterable(nodes_under_base[self._base(node)] for node in level)
            level = set(children) - seen
            seen |= level
        return {self.units[node] & LABEL for node in seen}
