"""The result of an audit, small enough to store and quick to load."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from inspector.analysis.vocab.audit.statuses import STATUSES, Status
from inspector.engine.vocabulary import Vocabulary

PLACEHOLDER = "a reserved placeholder"


class SlotFinding(NamedTuple):
    status: Status
    witness: str | None = None
    reason: str | None = None


class Audit(msgspec.Struct, frozen=True, eq=False):
    # For each id, the index of its status.
    statuses: bytes
    # Only where they differ from the slot's own text, and from the status's meaning.
    witnesses: dict[int, str]
    reasons: dict[int, str]
    bytes_without_slot: list[int]
    # Merges, by rank.
    merges_naming_missing_tokens: list[int]
    merges_that_never_fire: list[int]

    def status(self, id: int) -> Status:
        return STATUSES[self.statuses[id]]

    def count(self, status: Status) -> int:
        return self.statuses.count(STATUSES.index(status))

    def ids_with(self, status: Status) -> list[int]:
        # A search through the bytes is many times quicker than a loop over them.
        code = bytes([STATUSES.index(status)])
        return [found.start() for found in re.finditer(re.escape(code), self.statuses)]

    def ids_with_any(self, statuses: Iterable[Status]) -> list[int]:
        ids = []
        for status in statuses:
            ids += self.ids_with(status)
        return sorted(ids)

    @property
    def dead_count(self) -> int:
        return sum(self.count(status) for status in Status if status.is_dead)

    @property
    def placeholder_count(self) -> int:
        return list(self.reasons.values()).count(PLACEHOLDER)

    def dead_flags(self) -> bytes:
        """A byte for each id: 1 if it is dead, and otherwise 0."""
        flag_by_code = bytearray(256)
        for code, status in enumerate(STATUSES):
            if status.is_dead:
                flag_by_code[code] = 1
        return self.statuses.translate(flag_by_code)

    def finding(self, id: int, vocabulary: Vocabulary) -> SlotFinding:
        status = self.status(id)
        if status.is_dead or status is Status.UNKNOWN:
            return SlotFinding(status, None, self.reasons.get(id, status.meaning))
        witness = self.witnesses.get(id)
        if not witness:
            witness = vocabulary.uncached_bytes_of(id).decode()
        return SlotFinding(status, witness, self.reasons.get(id))
