"""Finds every entry that starts at every place in many pieces, by walking down a trie from all of them at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inspector.engine.batch.models.columns import check_range, columns_of
from inspector.engine.batch.pairs import PairTable
from inspector.engine.batch.ragged import Array, Ragged
from inspector.engine.numbering import NO_ENTRY

ROOT = 0


class Entries(NamedTuple):
    """Those of one length that were found."""

    length: int
    starts: Array
    ids: Array

    def starting_before(self, place: int) -> "Entries":
        count = self.starts.searchsorted(place)
        return Entries(self.length, self.starts[:count], self.ids[:count])


class Trie:
    """A node's number is that of its pair, its parent and its letter. So a miss gives 0, which is also the root."""

    def __init__(self, columns: bytes, entry_count: int) -> None:
        parents, letters, ids = columns_of(columns, 3)
        check_range(ids, NO_ENTRY, entry_count)
        self._children = PairTable(parents, letters)
        self._ids = np.append(np.int32(NO_ENTRY), ids)

    def node_of(self, prefix: str) -> int | None:
        node = ROOT
        for letter in prefix:
            (node,) = self._children.find(np.array([node]), np.array([ord(letter)])).tolist()
            if not node:
                return None
        return node

    def entries(self, letters: Ragged, starts: Array, nodes: Array) -> Iterator[Entries]:
        """Shortest first. The walk from each start begins at its node."""
        ends_piece = np.zeros(len(letters.values), bool)
        ends_piece[letters.edges[1:] - 1] = True
        at = starts
        length = 1
        while len(at):
            nodes = self._children.find(nodes, letters.values[at])
            ids = self._ids[nodes]
            (found,) = (ids != NO_ENTRY).nonzero()
            yield Entries(length, at[found] - (length - 1), ids[found])
            # A walk goes on if it found a node and is not at the end of its piece.
            (going,) = ((nodes > 0) > ends_piece[at]).nonzero()
            at = at[going] + 1
            nodes = nodes[going]
            length += 1
