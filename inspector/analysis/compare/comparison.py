"""Where families cut the same text differently, and in what way."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from enum import StrEnum
from functools import cached_property

from inspector.analysis.compare.costs import Cost, cost_of
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Span, is_inside_character


class Kind(StrEnum):
    DIGITS = "digits grouped differently"
    BYTES = "character split into bytes"
    WHITESPACE = "whitespace"
    NORMALISATION = "normalisation"
    SPECIAL = "special token against text"
    WORD = "word cut differently"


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

    @cached_property
    def costs(self) -> list[Cost]:
        return [
            cost_of(tokenizer, self.data, tokens.records) for tokenizer, tokens in zip(self.tokenizers, self.tokens)
        ]

    @cached_property
    def _boundaries(self) -> tuple[list[int], list[int]]:
        """The offsets at which every family cuts, and those at which only some do."""
        each = [{0, len(self.data), *t.ends, *(end for _, end in t.dropped)} for t in self.tokens]
        shared = set.intersection(*each) if each else {0, len(self.data)}
        return sorted(shared), sorted(set[int]().union(*each) - shared)

    @property
    def shared_boundaries(self) -> list[int]:
        return self._boundaries[0]

    @cached_property
    def disagreements(self) -> list[Span]:
        """The smallest stretches between shared boundaries inside which the families cut differently."""
        shared, disputed = self._boundaries
        return [(shared[at - 1], shared[at]) for at in dict.fromkeys([bisect_left(shared, cut) for cut in disputed])]

    def kind(self, start: int, end: int) -> Kind:
        data, disputed = self.data, self._boundaries[1]
        cuts = disputed[bisect_right(disputed, start) : bisect_left(disputed, end)]
        is_rewritten = False
        for tokenizer, tokens in zip(self.tokenizers, self.tokens):
            vocabulary, unknown = tokenizer.vocabulary, tokenizer.spec.model.unknown_id
            for at in tokens_within(tokens, start, end):
                id, source = tokens.ids[at], data[tokens.starts[at] : tokens.ends[at]]
                if source and id != unknown:
                    if id in vocabulary.added:
                        return Kind.SPECIAL
                    is_rewritten |= vocabulary.bytes_of(id).strip() != source.strip()
        if is_rewritten:
            return Kind.NORMALISATION
        if any(is_inside_character(data, cut) for cut in cuts):
            return Kind.BYTES
        sides = [
            (data[max(cut - 4, 0) : cut].decode(errors="ignore")[-1], data[cut : cut + 4].decode(errors="ignore")[0])
            for cut in cuts
        ]
        if any(left.isnumeric() and right.isnumeric() for left, right in sides):
            return Kind.DIGITS
        return Kind.WHITESPACE if all(left.isspace() or right.isspace() for left, right in sides) else Kind.WORD


def compare(
    tokenizers: Sequence[Tokenizer], text: str, specials: Specials = "parse", add_special: bool = False
) -> Comparison:
    return Comparison(
        text, tokenizers, [t.tokenize(text, specials=specials, add_special=add_special) for t in tokenizers]
    )
