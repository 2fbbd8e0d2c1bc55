"""Marks the places where a text spells a dead slot, or uses a token that only whole-piece lookup reaches."""

from functools import lru_cache
from typing import NamedTuple

from inspector.analysis.vocab.audit import Audit, Status
from inspector.engine.literals import Literals
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens

# A duplicate's text has a live twin, and the other dead slots are not text at all.
_SPELLED = (Status.NO_MERGE, Status.SHADOWED, Status.SPLIT_BLOCKED, Status.NORMALIZED_AWAY)


class Flag(NamedTuple):
    start: int
    end: int
    slot: int


class Flagger:
    def __init__(self, tokenizer: Tokenizer, audit: Audit) -> None:
        self.audit = audit
        self._dead: dict[str, int] = {}
        self._examples: dict[Status, list[str]] = {}
        continuing = tokenizer.spec.model.continuing
        for status in (*_SPELLED, Status.LOOKUP_ONLY):
            for id in audit.ids_with(status):
                data = tokenizer.vocabulary.bytes_of(id)
                text = data.decode(errors="ignore")
                # `##.` being dead says nothing about the full stops in a text.
                if text.encode() != data or (continuing and tokenizer.vocabulary.entry(id).startswith(continuing)):
                    continue
                self._examples.setdefault(status, []).append(text)
                if status in _SPELLED and id not in tokenizer.vocabulary.fallback_bytes:
                    self._dead[text] = id
        self._literals = Literals(self._dead)
        self._lookup_only = frozenset(audit.ids_with(Status.LOOKUP_ONLY))
        self.flags = lru_cache(maxsize=256)(self._flags)

    def _flags(self, text: str, tokens: Tokens) -> list[Flag]:
        flags, seen, offset = [], 0, 0
        for at, spelling in self._literals.find(text):
            offset, seen = offset + len(text[seen:at].encode()), at
            flags.append(Flag(offset, offset + len(spelling.encode()), self._dead[spelling]))
        if self._lookup_only and not self._lookup_only.isdisjoint(tokens.ids):
            flags += [
                Flag(a, b, id) for id, a, b in zip(tokens.ids, tokens.starts, tokens.ends) if id in self._lookup_only
            ]
        return sorted(flags)

    def explanation(self, slot: int) -> str:
        status = self.audit.status(slot)
        if status is Status.LOOKUP_ONLY:
            return f"slot {slot} is reached only by whole-piece lookup"
        return f"slot {slot} spells this, but {status.meaning}"

    def examples(self, each: int = 2) -> list[str]:
        return [text for texts in self._examples.values() for text in texts[:each]]
