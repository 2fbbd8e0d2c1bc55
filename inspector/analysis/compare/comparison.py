"""Where families cut the same text differently, and in what way."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from inspector.analysis.compare.boundaries import Boundaries, boundaries_of
from inspector.analysis.compare.costs import Cost, cost_of
from inspector.analysis.compare.kinds import Kind, kind_of, weight_of_token
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Span


class Digest(NamedTuple):
    """All the slow work of a comparison, in a form that a job can send back."""

    records: list[bytes]
    boundaries: Boundaries
    disagreements: list[Span]
    costs: list[Cost]


def tokens_within(tokens: Tokens, start: int, end: int) -> range:
    """The indexes of the tokens that overlap a span, and of any without width at its start."""
    first = min(bisect_right(tokens.ends, start), bisect_left(tokens.starts, start))
    return range(first, bisect_left(tokens.starts, end))


class Comparison:
    """One text as each of several families cuts it."""

    def __init__(self, text: str, tokenizers: Sequence[Tokenizer], tokens: Sequence[Tokens]) -> None:
        self.text = text
        self.data = text.encode()
        self.tokenizers = tokenizers
        self.tokens = tokens

    @classmethod
    def from_digest(cls, text: str, tokenizers: Sequence[Tokenizer], digest: Digest) -> "Comparison":
        tokens = [Tokens(records, tokenizer.vocabulary) for tokenizer, records in zip(tokenizers, digest.records)]
        comparison = cls(text, tokenizers, tokens)
        comparison.boundaries = digest.boundaries
        comparison.disagreements = digest.disagreements
        comparison.costs = digest.costs
        return comparison

    def digest(self) -> Digest:
        return Digest(self.records, self.boundaries, self.disagreements, self.costs)

    @property
    def records(self) -> list[bytes]:
        return [tokens.records for tokens in self.tokens]

    @cached_property
    def costs(self) -> list[Cost]:
        families = zip(self.tokenizers, self.tokens)
        return [cost_of(tokenizer, self.data, tokens.records) for tokenizer, tokens in families]

    @cached_property
    def boundaries(self) -> Boundaries:
        return boundaries_of(self.data, self.tokens)

    @cached_property
    def shared_boundaries(self) -> list[int]:
        return list(self.boundaries.shared(0, len(self.data) + 1))

    @cached_property
    def disagreements(self) -> list[Span]:
        return list(self.boundaries.disagreements())

    def kind(self, start: int, end: int) -> Kind:
        weight = 0
        for tokenizer, tokens in zip(self.tokenizers, self.tokens):
            for index in tokens_within(tokens, start, end):
                source = self.data[tokens.starts[index] : tokens.ends[index]]
                weight = max(weight, weight_of_token(tokenizer, tokens.ids[index], source))
        return kind_of(self.data, self.boundaries.disputed(start, end), weight)


def compare(
    tokenizers: Sequence[Tokenizer], text: str, specials: Specials = "parse", add_special: bool = False
) -> Comparison:
    tokens = [tokenizer.tokenize(text, specials=specials, add_special=add_special) for tokenizer in tokenizers]
    return Comparison(text, tokenizers, tokens)
