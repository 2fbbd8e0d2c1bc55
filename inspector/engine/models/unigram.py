"""The Unigram model: of all ways to cut a piece into entries, take the one whose scores add up highest."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from math import inf

from inspector.engine.models.base import PieceEncoder, Run
from inspector.engine.numbering import NO_ENTRY, trie_columns
from inspector.engine.spec import Unigram
from inspector.engine.strings import listed
from inspector.engine.traces import Edge, PathTrace

# SentencePiece starts counting from zero again here, so that single precision keeps enough digits.
REBASE_BEYOND = 100_000.0
# This many characters are enough to tell how far it is worth looking for an entry.
_PREFIX = 3


class UnigramEncoder(PieceEncoder[Unigram]):
    @cached_property
    def _entries(self) -> Sequence[str]:
        return listed(self.model.entries)

    @cached_property
    def _longest(self) -> dict[str, int]:
        """The length of the longest entry that starts with each prefix."""
        shortest_first = sorted(self.ids, key=len)
        return {entry[:_PREFIX]: len(entry) for entry in shortest_first if len(entry) >= _PREFIX}

    @cached_property
    def _adds_exactly(self) -> bool:
        """Scores that fit in single precision leave room to spare when they are added in double."""
        scores = self.model.scores
        return not self.model.single_precision and array("f", scores).tolist() == scores

    @property
    def is_local(self) -> bool:
        # Where sums are rounded, a tie depends on the score of everything before it.
        return self._adds_exactly

    @cached_property
    def columns(self) -> bytes:
        return self.model.columns or trie_columns(self.ids)

    def encode(self, piece: str) -> bytes:
        path = map(self._run_of, self.best_path(self.spell(piece)))
        if self.model.byte_fallback:
            return self.records(piece, self._with_unknowns_fused(path))
        return self.records(piece, path)

    def trace(self, piece: str) -> PathTrace:
        spelled = self.spell(piece)
        edges: list[Edge] = []
        self.best_path(spelled, edges)
        return PathTrace(self.ids_of(piece), list(spelled), edges)

    def parts_of_entry(self, entry: str) -> list[str | None]:
        return [None if id == NO_ENTRY else self._entries[id] for id in self.best_path(entry)]

    def length_of(self, id: int) -> int:
        """How many characters a token of a path takes."""
        return 1 if id == NO_ENTRY else len(self._entries[id])

    def _run_of(self, id: int) -> Run:
        return None if id == NO_ENTRY else id, self.length_of(id)

    def _with_unknowns_fused(self, path: Iterable[Run]) -> Iterator[Run]:
        """`tokenizers` fuses a literal `<unk>` with unknown text beside it, and only then falls back to bytes."""
        unknown_ids = (None, self.model.unknown_id)
        for is_unknown, neighbours in groupby(path, lambda run: run[0] in unknown_ids):
            runs = list(neighbours)
            if is_unknown and len(runs) > 1:
                yield None, sum(length for _, length in runs)
            else:
                yield from runs

    def best_path(self, text: str, log: list[Edge] | None = None) -> "array[int]":
        """Viterbi's search; a tie goes to the path whose last token is longest. Notes each candidate in `log`.

        The best path to a place is the best path to an earlier place, and then one entry. So going from left to
        right, it is enough to keep each place's `best` score and the `last` token of the path that has it.
        """
        # The loop below runs for every stretch of the text, so all that it needs is looked up once.
        id_of = self.ids.get
        longest = self._longest.get
        usual_reach = _PREFIX - 1
        scores = self.model.scores
        unknown_score = self.model.unknown_score
        is_single = self.model.single_precision
        size = len(text)
        best = array("f" if is_single else "d", [-inf]) * (size + 1)
        best[0] = 0
        last = array("i", [NO_ENTRY]) * (size + 1)
        # No place beyond this has a score yet, so rebasing can stop there.
        furthest = 0
        for start in range(size):
            if is_single and abs(best[start]) > REBASE_BEYOND:
                _rebase(best, start, furthest)
            so_far = best[start]
            # Where no entry has these first characters, only shorter entries can match.
            reach = start + longest(text[start : start + _PREFIX], usual_reach)
            for end in range(start + 1, (reach if reach < size else size) + 1):
                id = id_of(text[start:end])
                # A single character with no entry is still a way on, at a high price.
                if id is None and end > start + 1:
                    continue
                score = unknown_score if id is None else scores[id]
                if log is not None:
                    log.append(Edge(start, end, id, score))
                to_beat = best[end]
                if so_far + score > to_beat:
                    best[end] = so_far + score
                    # Stored in single precision, the sum may turn out to be a tie after all.
                    if best[end] > to_beat:
                        last[end] = NO_ENTRY if id is None else id
                    if end > furthest:
                        furthest = end
        del best
        return self._followed_back(last)

    def _followed_back(self, last: "array[int]") -> "array[int]":
        """The path to the end of a text, given the last token of the best path to each place."""
        path = array("i")
        at = len(last) - 1
        while at:
            path.append(last[at])
            at -= self.length_of(last[at])
        path.reverse()
        return path


def _rebase(best: "array[float]", start: int, furthest: int) -> None:
    """Make the score at `start` zero, and keep those after it the same distance from it."""
    base = best[start]
    for at in range(start, furthest + 1):
        best[at] -= base
