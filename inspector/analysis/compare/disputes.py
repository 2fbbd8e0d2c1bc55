"""The disagreements of a text of any length, in order, with no list of them all."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, compress, islice, pairwise
from typing import NamedTuple

from inspector.analysis.compare.boundaries import boundaries_of_pages
from inspector.analysis.compare.comparison import tokens_within
from inspector.analysis.compare.encoded import EncodedText
from inspector.analysis.compare.kinds import Kind, kind_of, weight_of_token
from inspector.text.buffer import Span

_DISAGREEMENTS_IN_A_BATCH = 8192
_TOKENS_CACHED = 1 << 14


class DisputeBatch(NamedTuple):
    """Some disagreements, as a list for each of their fields."""

    starts: list[int]
    ends: list[int]
    kinds: list[Kind]


class Disputes:
    def __init__(self, text: EncodedText) -> None:
        self._text = text
        self._boundaries = boundaries_of_pages(text.data, [family.paged_tokens() for family in text.families])
        self._weighers = [lru_cache(_TOKENS_CACHED)(partial(weight_of_token, each)) for each in text.tokenizers]

    def count(self) -> int:
        return sum(1 for _ in self._boundaries.disagreements())

    def stretches(self) -> Iterator[tuple[int, bool]]:
        """From each shared boundary to the next: where that is, and whether the stretch is a disagreement."""
        disagreements = chain(self._boundaries.disagreements(), [None])
        coming = next(disagreements)
        for span in pairwise(self._boundaries.shared(0, len(self._text.data) + 1)):
            is_disputed = span == coming
            yield span[1], is_disputed
            if is_disputed:
                coming = next(disagreements)

    def batches(self) -> Iterator[DisputeBatch]:
        """None of them is empty."""
        disagreements = self._boundaries.disagreements()
        while spans := list(islice(disagreements, _DISAGREEMENTS_IN_A_BATCH)):
            yield DisputeBatch([start for start, _ in spans], [end for _, end in spans], list(self.kinds(spans)))

    def first(self, count: int) -> list[Span]:
        return list(islice(self._boundaries.disagreements(), count))

    def kinds(self, spans: list[Span]) -> Iterator[Kind]:
        """Of some disagreements that follow one another."""
        base = spans[0][0]
        weights = self._token_weights(base, spans[-1][1])
        for start, end in spans:
            weight = max(weights[start - base : end - base])
            yield kind_of(self._text.data, self._boundaries.disputed(start, end), weight)

    def _token_weights(self, start: int, end: int) -> bytearray:
        """For each offset between two shared boundaries, the greatest weight of a token that starts there."""
        weights = bytearray(end - start)
        for family, weigh in zip(self._text.families, self._weighers):
            for base, tokens in family.paged_tokens(start, end):
                within = tokens_within(tokens, start - base, end - base)
                own = slice(within.start, within.stop)
                covered = self._text.data[base : base + max(tokens.ends[-1:], default=0)]
                sources = [covered[first:last] for first, last in zip(tokens.starts[own], tokens.ends[own])]
                found = list(map(weigh, tokens.ids[own], sources))
                for offset, weight in compress(zip(tokens.starts[own], found), found):
                    place = base + offset - start
                    weights[place] = max(weights[place], weight)
        return weights
