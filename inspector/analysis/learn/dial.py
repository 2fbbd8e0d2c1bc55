"""A real family with only its first N merges."""

from inspector.engine.bpe import NO_MERGE
from inspector.engine.models import BpeEncoder
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

_ROUND_NUMBERS = [digit * 10**power for power in range(7) for digit in (1, 2, 5)]


class Dial:
    def __init__(self, tokenizer: Tokenizer) -> None:
        if not isinstance(tokenizer.encoder, BpeEncoder):
            raise TokviewError(f"{tokenizer.name} is not a BPE tokenizer, so it has no merges to count")
        self._full, self._encoder = tokenizer, tokenizer.encoder
        unmergeable = tokenizer.encoder.model.unmergeable or frozenset()
        is_listed = tokenizer.encoder.model.merges is not None
        ranks = self._encoder.ranks.items()
        self._ranks = sorted(
            r for key, r in ranks if is_listed or (len(key) > 1 and self._encoder.ids[key] not in unmergeable)
        )
        self.merge_count = len(self._ranks)
        self.stops = [0, *(n for n in _ROUND_NUMBERS if n < self.merge_count), self.merge_count]

    def at(self, merges: int) -> Tokenizer:
        if merges >= self.merge_count:
            return self._full
        limit = min(self._ranks[merges], NO_MERGE - 1)
        return Tokenizer(self._full.spec, self._full.name, self._encoder.limited(limit))

    def curve(self, text: str) -> list[int]:
        """The number of tokens at each stop."""
        return [len(self.at(merges).encode(text)) for merges in self.stops]
