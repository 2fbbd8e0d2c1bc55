"""The WordPiece model, which takes the longest entry that fits from left to right, and the plain word list."""

from functools import cached_property

from inspector.engine.models.base import PieceEncoder, Run
from inspector.engine.numbering import trie_columns
from inspector.engine.records import record, width
from inspector.engine.spec import WordLevel, WordPiece
from inspector.engine.traces import Attempt, MatchTrace, ModelTrace


class WordPieceEncoder(PieceEncoder[WordPiece]):
    @cached_property
    def _longest(self) -> dict[str, int]:
        """The length of the longest entry that starts with each character, marked or not."""
        unmarked = [entry.removeprefix(self.model.continuing) for entry in self.ids]
        shortest_first = sorted([*self.ids, *unmarked], key=len)
        return {entry[:1]: len(entry) for entry in shortest_first}

    @cached_property
    def columns(self) -> bytes:
        # A word that fell back to bytes would have to stay whole through the batch loop's search.
        if self.model.byte_fallback:
            return b""
        return self.model.columns or trie_columns(self.ids)

    def encode(self, piece: str) -> bytes:
        word = self.spell(piece)
        id = self.ids.get(word)
        limit = self.model.max_length
        if id is not None and (limit is None or len(word) <= limit):
            return record(id, width(piece))
        return self.records(piece, self._longest_matches(word))

    def trace(self, piece: str) -> MatchTrace:
        word = self.spell(piece)
        attempts: list[Attempt] = []
        self._longest_matches(word, attempts)
        return MatchTrace(self.ids_of(piece), list(word), attempts)

    def _longest_matches(self, word: str, log: list[Attempt] | None = None) -> list[Run]:
        """If any part of a word has no entry, the whole word is unknown. Notes each lookup in `log`."""
        size = len(word)
        if self.model.max_length is not None and size > self.model.max_length:
            return [(None, size)]
        runs: list[Run] = []
        start = 0
        mark = ""
        while start < size:
            reach = min(size, start + self._longest.get(word[start], 1))
            for end in range(reach, start, -1):
                candidate = mark + word[start:end]
                id = self.ids.get(candidate)
                if log is not None:
                    log.append(Attempt(start, candidate, id))
                if id is not None:
                    break
            else:
                return [(None, size)]
            runs.append((id, end - start))
            start = end
            mark = self.model.continuing
        return runs


class WordLevelEncoder(PieceEncoder[WordLevel]):
    def encode(self, piece: str) -> bytes:
        word = self.spell(piece)
        return self.records(piece, [(self.ids.get(word), len(word))])

    def trace(self, piece: str) -> ModelTrace:
        return ModelTrace(self.ids_of(piece), list(self.spell(piece)))
