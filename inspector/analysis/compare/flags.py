"""Marks where a text spells a dead slot, or uses a token that only lookup reaches or that a model hardly learned."""

from functools import lru_cache
from typing import NamedTuple

from inspector.analysis.vocab.audit import Audit, Status
from inspector.analysis.vocab.training import TrainingScores
from inspector.engine.literals import Literals
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens

# A duplicate's text has a live twin, and the other dead slots are not text at all.
_SPELLED = (Status.NO_MERGE, Status.SHADOWED, Status.SPLIT_BLOCKED, Status.NORMALIZED_AWAY)
_EXAMPLES_OF_EACH_STATUS = 2


class Flag(NamedTuple):
    start: int
    end: int
    slot: int


class Flagger:
    def __init__(self, tokenizer: Tokenizer, audit: Audit, scores: TrainingScores | None = None) -> None:
        self.audit = audit
        self._scores = scores
        self._tokenizer = tokenizer
        self._dead_slots: dict[str, int] = {}
        for status in _SPELLED:
            for id, text in self._texts_of(status).items():
                if id not in tokenizer.vocabulary.fallback_bytes:
                    self._dead_slots[text] = id
        self._literals = Literals(self._dead_slots)
        candidates = scores.candidates if scores else []
        self._flagged_when_emitted = frozenset([*audit.ids_with(Status.LOOKUP_ONLY), *candidates])
        self.flags = lru_cache(maxsize=256)(self._flags)

    def __reduce__(self) -> tuple[type["Flagger"], tuple[Tokenizer, Audit, TrainingScores | None]]:
        return Flagger, (self._tokenizer, self.audit, self._scores)

    def explanation(self, slot: int) -> str:
        status = self.audit.status(slot)
        if status.is_dead:
            return f"slot {slot} spells this, but {status.meaning}"
        if self._scores and self._scores.is_candidate(slot):
            return f"under-trained candidate: {slot} scores {self._scores.score(slot):.3f} in {self._scores.model}"
        return f"slot {slot} is reached only by whole-piece lookup"

    def examples(self) -> list[str]:
        examples = []
        for status in (*_SPELLED, Status.LOOKUP_ONLY):
            texts = list(self._texts_of(status).values())
            examples += texts[:_EXAMPLES_OF_EACH_STATUS]
        return examples

    def _texts_of(self, status: Status) -> dict[int, str]:
        """The slots with this status that a text can spell."""
        vocabulary = self._tokenizer.vocabulary
        continuing = self._tokenizer.spec.model.continuing
        texts = {}
        for id in self.audit.ids_with(status):
            # `##.` being dead says nothing about the full stops in a text.
            if continuing and vocabulary.entry(id).startswith(continuing):
                continue
            try:
                texts[id] = vocabulary.bytes_of(id).decode()
            except UnicodeDecodeError:
                continue
        return texts

    def _flags(self, text: str, records: bytes) -> list[Flag]:
        flags = self._spelled_in(text)
        ids = memoryview(records).cast("i")[::2]
        if self._flagged_when_emitted and not self._flagged_when_emitted.isdisjoint(ids):
            tokens = Tokens(records, self._tokenizer.vocabulary)
            for id, start, end in zip(tokens.ids, tokens.starts, tokens.ends):
                if id in self._flagged_when_emitted:
                    flags.append(Flag(start, end, id))
        return sorted(flags)

    def _spelled_in(self, text: str) -> list[Flag]:
        flags = []
        # The search counts characters, and a flag counts bytes.
        last_place = 0
        start = 0
        for place, spelling in self._literals.find(text):
            start += len(text[last_place:place].encode())
            last_place = place
            end = start + len(spelling.encode())
            flags.append(Flag(start, end, self._dead_slots[spelling]))
        return flags
