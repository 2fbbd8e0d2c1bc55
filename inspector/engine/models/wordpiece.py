"""The WordPiece model, which takes the longest entry that fits from left to right, and the plain word list."""

from functools import cached_property
from typing import NamedTuple

from inspector.engine.models.base import PieceEncoder, Run
from inspector.engine.records import record, width
from inspector.engine.spec import WordLevel, WordPiece


class Attempt(NamedTuple):
    start: int
    candidate: str
    id: int | None


class WordPieceEncoder(PieceEncoder[WordPiece]):
    @cached_property
    def _longest(self) -> dict[str, int]:
        """The length of the longest entry that starts with each character, marked or not."""
        inside = sorted((entry.removeprefix(self.model.continuing) for entry in self.ids), key=len)
        return {entry[:1]: len(entry) for entry in sorted([*self.ids, *inside], key=len)}

    def encode(self, piece: str) -> bytes:
        word = self.spell(piece)
        if (id := self.ids.get(word)) is not None and len(word) <= (self.model.max_length or len(word)):
            return record(id, width(piece))
        return self.records(piece, self.longest_matches(word))

    def longest_matches(self, word: str, attempts: list[Attempt] | None = None) -> list[Run]:
        """If any part of a word has no entry, the whole word is unknown. Notes each lookup in `attempts`."""
        if self.model.max_length is not None and len(word) > self.model.max_length:
            return [(None, len(word))]
        runs: list[Run] = []
        start = 0
        while start < len(word):
            mark = self.model.continuing if start else ""
            for end in range(min(len(word), start + self._longest.get(word[start], 1)), start, -1):
                id = self.ids.get(candidate := mark + word[start:end])
                if attempts is not None:
                    attempts.append(Attempt(start, candidate, id))
                if id is not None:
                    break
            else:
                return [(None, len(word))]
            runs.append((id, end - start))
            start = end
        return runs


class WordLevelEncoder(PieceEncoder[WordLevel]):
    def encode(self, piece: str) -> bytes:
        word = self.spell(piece)
        return self.records(piece, [(self.ids.get(word), len(word))])
