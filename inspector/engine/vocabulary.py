"""What each id stands for."""

from functools import lru_cache

from inspector.engine.alphabet import spell
from inspector.engine.models import BpeEncoder, Encoder
from inspector.engine.spec import Spec
from inspector.errors import TokviewError


class Vocabulary:
    def __init__(self, spec: Spec, encoder: Encoder) -> None:
        self._model = spec.model
        self._encoder = encoder
        self.added = {token.id: token for token in spec.added}
        self.size = max(len(spec.model.entries), max(self.added, default=-1) + 1)
        self.fallback_bytes = {id: byte for byte, id in encoder.byte_ids.items()}
        self.bytes_of = lru_cache(maxsize=65536)(self.uncached_bytes_of)
        self.rank = lru_cache(maxsize=65536)(self._rank)

    def entry(self, id: int) -> str:
        if not 0 <= id < self.size:
            raise TokviewError(f"id {id} is outside the vocabulary, which runs from 0 to {self.size - 1}")
        return self._model.entries[id] if id < len(self._model.entries) else ""

    def bytes_of_entry(self, entry: str) -> bytes:
        """The text that an entry or a symbol stands for, without its marks.

        `Ġthe` and `▁the` give b" the", and `##ing` gives b"ing".
        """
        model = self._model
        if model.continuing or model.word_end:
            entry = entry.removeprefix(model.continuing).removesuffix(model.word_end) or entry
        return entry.encode("latin-1") if model.byte_level else self.unmarked(entry)

    def unmarked(self, text: str) -> bytes:
        """The UTF-8 of a text, with a space for each of the model's space marks."""
        return (text.replace(self._model.space, " ") if self._model.space else text).encode()

    def uncached_bytes_of(self, id: int) -> bytes:
        if token := self.added.get(id):
            return self.unmarked(token.content)
        if id in self.fallback_bytes:
            return bytes([self.fallback_bytes[id]])
        return self.bytes_of_entry(self.entry(id))

    def spelling_of_entry(self, entry: str) -> str:
        return spell(entry.encode("latin-1")) if self._model.byte_level else entry

    def spelling(self, id: int) -> str:
        """The token as its tokenizer's files write it, such as `Ġworld`."""
        return token.content if (token := self.added.get(id)) else self.spelling_of_entry(self.entry(id))

    def _rank(self, id: int) -> int | None:
        """The priority of the merge that makes this token. A model with scores has no ranks."""
        if isinstance(self._encoder, BpeEncoder) and not self._model.scores and (made := self._encoder.making(id)):
            return made[2]
        return None

    def score(self, id: int) -> float | None:
        has_score = id < len(self._model.scores) and id not in self._model.reserved and id not in self.added
        return self._model.scores[id] if has_score else None

    @property
    def has_merges(self) -> bool:
        return isinstance(self._encoder, BpeEncoder)

    def slot_of(self, data: bytes) -> int | None:
        """The slot that the model has for exactly these bytes."""
        spelled = self._encoder.spell(data.decode(errors="surrogateescape"))
        return self._encoder.ids.get(spelled)

    def is_special(self, id: int) -> bool:
        return id in self.added and self.added[id].special
