"""What a model did with one piece, noted by the same code that encodes it. Each kind of model has its own record."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from inspector.engine.bpe import Merge
from inspector.engine.merge_table import MergeTable

_PATHS_KEPT = 5


class ModelTrace(Struct, frozen=True):
    """The model starts from `symbols`, and comes to `ids` in some moves. A plain word list makes none."""

    ids: list[int]
    symbols: list[str]

    @property
    def move_count(self) -> int:
        return 0

    def symbols_after(self, moves: int) -> list[str]:
        return self.symbols


class AddedTrace(ModelTrace, frozen=True):
    """An added token, which the model never sees."""


class MergeState(NamedTuple):
    """The symbols between two merges, and the rank of each two neighbours."""

    symbols: list[str]
    ranks: list[int | None]
    next_merge: Merge | None


class MergeTrace(ModelTrace, frozen=True):
    """BPE. A move is a merge."""

    table: MergeTable
    merges: list[Merge]
    # The id of a slot that spells the whole piece, though merging stops short of it.
    unreached_id: int | None
    decided_by_lookup: bool

    @property
    def move_count(self) -> int:
        return len(self.merges)

    def symbols_after(self, moves: int) -> list[str]:
        symbols = self.symbols.copy()
        for made in self.merges[:moves]:
            symbols[made.at] += symbols.pop(made.at + 1)
        return symbols

    def state_after(self, moves: int) -> MergeState:
        symbols = self.symbols_after(moves)
        ranks = [self.table.rank_of(left, right) for left, right in pairwise(symbols)]
        next_merge = self.merges[moves] if moves < len(self.merges) else None
        return MergeState(symbols, ranks, next_merge)

    def id_of(self, symbol: str) -> int | None:
        return self.table.symbol_ids.get(symbol)

    @property
    def merged_ids(self) -> list[int | None]:
        """The slots of the symbols that merging ends with. Lookup, or a missing slot, makes `ids` differ."""
        return [self.id_of(symbol) for symbol in self.symbols_after(self.move_count)]


class Attempt(NamedTuple):
    """One lookup of a stretch of the word."""

    start: int
    candidate: str
    id: int | None


class MatchTrace(ModelTrace, frozen=True):
    """WordPiece. A move is the search for the longest entry at one place."""

    attempts: list[Attempt]

    @property
    def starts(self) -> list[int]:
        return sorted({attempt.start for attempt in self.attempts})

    @property
    def move_count(self) -> int:
        return len(self.starts)

    def attempts_at(self, start: int) -> list[Attempt]:
        """Longest first."""
        return [attempt for attempt in self.attempts if attempt.start == start]

    @property
    def matches(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.id is not None]


class Edge(NamedTuple):
    """An entry found in the piece; `id` is None for a character that has none."""

    start: int
    end: int
    id: int | None
    score: float


class ScoredPath(NamedTuple):
    edges: tuple[Edge, ...]
    score: float


class PathTrace(ModelTrace, frozen=True):
    """Unigram. A move takes the search one character further."""

    edges: list[Edge]

    @property
    def move_count(self) -> int:
        return len(self.symbols)

    def best_paths(self, end: int) -> list[ScoredPath]:
        """The few best ways through the first `end` characters, best first."""
        reaching: dict[int, list[ScoredPath]] = defaultdict(list)
        reaching[0] = [ScoredPath((), 0.0)]
        # Edges are in order of their starts, so all paths to a start are known before any is made longer.
        for edge in self.edges:
            paths = reaching[edge.end]
            for path in reaching[edge.start]:
                paths.append(ScoredPath((*path.edges, edge), path.score + edge.score))
            paths.sort(key=lambda path: -path.score)
            del paths[_PATHS_KEPT:]
        return reaching[end]
