"""Where families cut the same text differently, and in what way."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from inspector.analysis.compare.boundaries import Boundaries, boundaries_of
from inspector.analysis.compare.costs import Cost, cost_of
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.text.buffer import MAX_CHARACTER_BYTES, Span, is_inside_character


class Kind(StrEnum):
    DIGITS = "digits grouped differently"
    BYTES = "character split into bytes"
    WHITESPACE = "whitespace"
    NORMALISATION = "normalisation"
    SPECIAL = "special token against text"
    WORD = "word cut differently"


class Digest(NamedTuple):
    """All the slow work of a comparison, in a form that a job can send back."""

    records: list[bytes]
    boundaries: Boundaries
    disagreements: list[Span]
    costs: list[Cost]


class _Use(NamedTuple):
    """A token, and the bytes of the text that it covers."""

    tokenizer: Tokenizer
    id: int
    source: bytes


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
        records = [tokens.records for tokens in self.tokens]
        return Digest(records, self.boundaries, self.disagreements, self.costs)

    @cached_property
    def costs(self) -> list[Cost]:
        families = zip(self.tokenizers, self.tokens)
        return [cost_of(tokenizer, self.data, tokens.records) for tokenizer, tokens in families]

    @cached_property
    def boundaries(self) -> Boundaries:
        return boundaries_of(self.data, self.tokens)

    @property
    def shared_boundaries(self) -> list[int]:
        return self.boundaries.shared

    @cached_property
    def disagreements(self) -> list[Span]:
        """The smallest stretches between shared boundaries inside which the families cut differently."""
        shared, disputed = self.boundaries
        # The index of the next shared boundary after each disputed one. Neighbours often have the same.
        end_indexes = [bisect_left(shared, boundary) for boundary in disputed]
        return [(shared[index - 1], shared[index]) for index in dict.fromkeys(end_indexes)]

    def kind(self, start: int, end: int) -> Kind:
        """Of several things that go on in one disagreement, the one that comes earliest in a tokenizer."""
        is_rewritten = False
        for tokenizer, id, source in self._known_tokens(start, end):
            spelling = tokenizer.vocabulary.bytes_of(id).strip()
            # Gemma's line ends and runs of spaces are added tokens, but there is nothing special about them.
            if spelling and id in tokenizer.vocabulary.added:
                return Kind.SPECIAL
            if spelling != source.strip():
                is_rewritten = True
        if is_rewritten:
            return Kind.NORMALISATION
        disputed = self.boundaries.disputed
        return self._kind_of_boundaries(disputed[bisect_right(disputed, start) : bisect_left(disputed, end)])

    def _known_tokens(self, start: int, end: int) -> Iterator[_Use]:
        """Of every family, save the unknown token and those that cover no text."""
        for tokenizer, tokens in zip(self.tokenizers, self.tokens):
            unknown_id = tokenizer.spec.model.unknown_id
            for index in tokens_within(tokens, start, end):
                id = tokens.ids[index]
                source = self.data[tokens.starts[index] : tokens.ends[index]]
                if source and id != unknown_id:
                    yield _Use(tokenizer, id, source)

    def _kind_of_boundaries(self, offsets: list[int]) -> Kind:
        if any(is_inside_character(self.data, offset) for offset in offsets):
            return Kind.BYTES
        neighbours = list(map(self._characters_around, offsets))
        if any(left.isnumeric() and right.isnumeric() for left, right in neighbours):
            return Kind.DIGITS
        if all(left.isspace() or right.isspace() for left, right in neighbours):
            return Kind.WHITESPACE
        return Kind.WORD

    def _characters_around(self, offset: int) -> tuple[str, str]:
        before = self.data[max(offset - MAX_CHARACTER_BYTES, 0) : offset]
        after = self.data[offset : offset + MAX_CHARACTER_BYTES]
        return before.decode(errors="ignore")[-1], after.decode(errors="ignore")[0]


def compare(
    tokenizers: Sequence[Tokenizer], text: str, specials: Specials = "parse", add_special: bool = False
) -> Comparison:
    tokens = [tokenizer.tokenize(text, specials=specials, add_special=add_special) for tokenizer in tokenizers]
    return Comparison(text, tokenizers, tokens)
