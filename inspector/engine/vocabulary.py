"""What each id stands for, and which slot stands for what."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

from inspector.engine.alphabet import spell
from inspector.engine.bpe import Merge
from inspector.engine.merge_table import WORD_START
from inspector.engine.models import Encoder
from inspector.engine.spec import Spec
from inspector.errors import TokviewError

_IDS_CACHED = 65536


class Vocabulary:
    """A slot is known by its id. It holds an added token, or an entry of the model, or both, or nothing."""

    def __init__(self, spec: Spec, encoder: Encoder) -> None:
        self._model = spec.model
        self._encoder = encoder
        self.added = {token.id: token for token in spec.added}
        self._entry_count = len(spec.model.entries)
        self.size = max(self._entry_count, max(self.added, default=-1) + 1)
        # The byte of each `<0xXX>` slot.
        self.fallback_bytes = {id: byte for byte, id in encoder.byte_ids.items()}
        # None unless the model is BPE.
        self.merges = encoder.merges
        self.bytes_of = lru_cache(maxsize=_IDS_CACHED)(self.uncached_bytes_of)
        self.rank = lru_cache(maxsize=_IDS_CACHED)(self._rank)

    # From a slot to what it holds

    def entry(self, id: int) -> str:
        if not 0 <= id < self.size:
            raise TokviewError(f"id {id} is outside the vocabulary, which runs from 0 to {self.size - 1}")
        return self._model.entries[id] if id < self._entry_count else ""

    def uncached_bytes_of(self, id: int) -> bytes:
        if token := self.added.get(id):
            return self.unmarked(token.content)
        if id in self.fallback_bytes:
            return bytes([self.fallback_bytes[id]])
        return self.bytes_of_entry(self.entry(id))

    def bytes_of_range(self, ids: range) -> list[bytes]:
        model = self._model
        if not model.byte_level or model.continuing or model.word_end or model.byte_fallback:
            return list(map(self.uncached_bytes_of, ids))
        # Here an entry is its bytes, and the largest vocabularies are of this kind.
        all_bytes = [entry.encode("latin-1") for entry in model.entries[ids.start : ids.stop]]
        all_bytes += [b""] * (len(ids) - len(all_bytes))
        for id in filter(ids.__contains__, self.added):
            all_bytes[id - ids.start] = self.uncached_bytes_of(id)
        return all_bytes

    def spelling(self, id: int) -> str:
        """The token as its tokenizer's files write it, such as `Ġworld`."""
        if token := self.added.get(id):
            return token.content
        return self.spelling_of_entry(self.entry(id))

    def is_special(self, id: int) -> bool:
        return id in self.added and self.added[id].special

    def score(self, id: int) -> float | None:
        if id >= len(self._model.scores) or id in self._model.reserved or id in self.added:
            return None
        return self._model.scores[id]

    # Between text and entries

    @cached_property
    def entry_ids(self) -> Mapping[str, int]:
        """The slot that the model takes for each entry. It leaves out reserved slots, and twins that lose."""
        return self._encoder.ids

    def entry_for(self, text: str) -> str:
        """A text as an entry would write it, whether or not there is one."""
        return self._encoder.spell(text)

    def slot_of(self, data: bytes) -> int | None:
        """The slot that the model has for exactly these bytes."""
        return self.entry_ids.get(self.entry_for(data.decode(errors="surrogateescape")))

    def bytes_of_entry(self, entry: str) -> bytes:
        """The text that an entry stands for, without its marks.

        `Ġthe` and `▁the` give b" the", and `##ing` gives b"ing".
        """
        model = self._model
        if model.continuing or model.word_end:
            entry = entry.removeprefix(model.continuing).removesuffix(model.word_end) or entry
        if model.byte_level:
            return entry.encode("latin-1")
        return self.unmarked(entry)

    def bytes_of_symbol(self, symbol: str) -> bytes:
        """The same for a symbol in a merge or a trace, which may be marked as the start of a word."""
        return self.bytes_of_entry(symbol.removeprefix(WORD_START) or symbol)

    def unmarked(self, text: str) -> bytes:
        """The UTF-8 of a text, with a space for each of the model's space marks."""
        if self._model.space:
            text = text.replace(self._model.space, " ")
        return text.encode()

    def spelling_of_entry(self, entry: str) -> str:
        if self._model.byte_level:
            return spell(entry.encode("latin-1"))
        return entry

    @cached_property
    def bytes_without_slot(self) -> list[int]:
        """The gaps, in a model that means to have a slot for every byte."""
        if self._model.byte_level:
            return [byte for byte in range(256) if chr(byte) not in self.entry_ids]
        if self._model.byte_fallback:
            return [byte for byte in range(256) if byte not in self._encoder.byte_ids]
        return []

    # How the model comes to a slot

    def parts_of_entry(self, entry: str) -> list[str | None]:
        """The symbols that the model cuts an entry's own spelling into, whole-piece lookup aside.

        None is a character that has no entry.
        """
        return self._encoder.parts_of_entry(entry)

    @property
    def has_merges(self) -> bool:
        return self.merges is not None

    def merge_that_makes(self, id: int) -> Merge | None:
        if self.merges is None:
            return None
        return self.merges.merge_that_makes(id)

    def _rank(self, id: int) -> int | None:
        """The priority of the merge that makes this token. A model with scores has no ranks."""
        if self._model.scores:
            return None
        made = self.merge_that_makes(id)
        return made.rank if made else None
