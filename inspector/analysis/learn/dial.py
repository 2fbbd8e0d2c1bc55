"""A real family with only its first N merges."""

from collections.abc import Iterator

from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

# 1, 2, 5, 10, 20, 50 and so on, to more merges than any vocabulary has.
_ROUND_NUMBERS = [digit * 10**power for power in range(7) for digit in (1, 2, 5)]


class Dial:
    def __init__(self, tokenizer: Tokenizer) -> None:
        merges = tokenizer.vocabulary.merges
        if merges is None:
            raise TokviewError(f"{tokenizer.name} is not a BPE tokenizer, so it has no merges to count")
        self._tokenizer = tokenizer
        self.merge_count = len(merges.ranks_in_order)
        between = [number for number in _ROUND_NUMBERS if number < self.merge_count]
        self.stops = [0, *between, self.merge_count]

    def at(self, merges: int) -> Tokenizer:
        return self._tokenizer.with_first_merges(merges)

    def curve(self, text: str) -> Iterator[int]:
        """The number of tokens at each stop."""
        return (len(self.at(merges).encode(text)) for merges in self.stops)
