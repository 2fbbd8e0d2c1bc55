"""The Unigram model: of all ways to cut a piece into entries, take the one whose scores add up highest."""

from array import array
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from math import inf
from typing import NamedTuple

from inspector.engine.models.base import PieceEncoder, Run
from inspector.engine.spec import Unigram

# SentencePiece starts counting from zero again here, so that single precision keeps enough digits.
_REBASE_BEYOND = 100_000.0


class Edge(NamedTuple):
    """An entry found in the piece; `id` is None for a character that has none."""

    start: int
    end: int
    id: int | None
    score: float


class UnigramEncoder(PieceEncoder[Unigram]):
    @cached_property
    def _longest(self) -> dict[str, int]:
        """The length of the longest entry that starts with each three characters."""
        return {entry[:3]: len(entry) for entry in sorted(self.ids, key=len) if len(entry) > 2}

    @cached_property
    def _adds_exactly(self) -> bool:
        scores = self.model.scores
        return not self.model.single_precision and array("f", scores).tolist() == scores

    @property
    def is_local(self) -> bool:
        # Where sums are rounded, a tie depends on the score of everything before it.
        return self._adds_exactly

    def encode(self, piece: str) -> bytes:
        path = self.best_path(self.spell(piece))
        return self.records(piece, self._with_unknowns_fused(path) if self.model.byte_fallback else path)

    def _with_unknowns_fused(self, path: list[Run]) -> Iterator[Run]:
        """`tokenizers` fuses a literal `<unk>` with unknown text beside it, and only then falls back to bytes."""
        for is_unknown, group in groupby(path, lambda run: run[0] in (None, self.model.unknown_id)):
            runs = list(group)
            yield from [(None, sum(length for _, length in runs))] if is_unknown and len(runs) > 1 else runs

    def best_path(self, text: str, edges: list[Edge] | None = None) -> list[Run]:
        """Viterbi's search; a tie goes to the path whose last token is longest. Notes each candidate in `edges`."""
        model, id_of, longest = self.model, self.ids.get, self._longest.get
        scores, size, rounds = model.scores, len(text), model.single_precision
        best = array("f" if rounds else "d", [-inf]) * (size + 1)
        best[0] = 0.0
        last: list[Run] = [(None, 1)] * (size + 1)
        frontier = 0
        for start in range(size):
            here = best[start]
            if rounds and abs(here) > _REBASE_BEYOND:
                for at in range(start, frontier + 1):
                    best[at] -= here
                here = 0.0
            reach = start + longest(text[start : start + 3], 2)
            for end in range(start + 1, (reach if reach < size else size) + 1):
                id = id_of(text[start:end])
                if id is None and end > start + 1:
                    continue
                score = model.unknown_score if id is None else scores[id]
                if edges is not None:
                    edges.append(Edge(start, end, id, score))
                if here + score > (earlier := best[end]):
                    best[end] = here + score
                    # Stored in single precision, the sum may turn out to be a tie after all.
                    if best[end] > earlier:
                        last[end] = id, end - start
                    if end > frontier:
                        frontier = end
        path = []
        while size:
            path.append(last[size])
            size -= last[size][1]
        return path[::-1]
