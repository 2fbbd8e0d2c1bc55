"""A real family with only its first N merges."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.errors import TokviewError

# 1, 2, 5, 10, 20, 50 and so on, to more merges than any vocabulary has.
_ROUND_NUMBERS = [digit * 10**power for power in range(7) for digit in (1, 2, 5)]
# Only the largest are stops. A handful of merges does nothing that shows, beside thousands.
_MOST_STOPS_BETWEEN = 12


class Dial:
    def __init__(self, tokenizer: Tokenizer) -> None:
        merges = tokenizer.vocabulary.merges
        if merges is None:
            raise TokviewError(f"{tokenizer.name} is not a BPE tokenizer, so it has no merges to count")
        self.tokenizer = tokenizer
        self._merges = merges
        self.merge_count = len(merges.ranks_in_order)
        between = [number for number in _ROUND_NUMBERS if number < self.merge_count]
        self.stops = sorted({0, *between[-_MOST_STOPS_BETWEEN:], self.merge_count})
        # The curve encodes a text at every stop, so turning the dial need not do it again.
        self.tokens = lru_cache(maxsize=len(self.stops))(self._tokens)

    def at(self, merges: int) -> Tokenizer:
        return self.tokenizer.with_first_merges(merges)

    def _tokens(self, merges: int, text: str, specials: Specials) -> Tokens:
        return self.at(merges).tokenize(text, specials=specials)

    def curve(self, text: str, specials: Specials = "parse") -> Iterator[int]:
        """The number of tokens at each stop."""
        return (len(self.tokens(merges, text, specials)) for merges in self.stops)

    def rows(self, merges: int) -> int:
        """The embedding has a row for each slot, less those that only the later merges make."""
        slots_not_made = self._slots_made[-1] - self._slots_made[merges]
        return self.tokenizer.vocabulary.size - slots_not_made

    @cached_property
    def _slots_made(self) -> Sequence[int]:
        """By no merge, by the first, and so on. A list of merges can make one token twice, as ab + c and a + bc."""
        results = self._merges.listed_results()
        if not results:
            return range(self.merge_count + 1)
        made = set()
        counts = [0]
        for rank in self._merges.ranks_in_order:
            made.add(results[rank])
            counts.append(len(made))
        return counts
