"""Runs two tokenizers on the same texts, and sorts those on which they differ by cause."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inspector.analysis.parity.diagnosis import Diagnoser
from inspector.analysis.parity.reasons import Cause, Reason
from inspector.analysis.parity.smallest import shrink
from inspector.analysis.vocab.audit import Audit
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.progress import Progress

# Unrelated vocabularies differ on nearly every input, and there is nothing to learn from diagnosing them all.
_MAX_DIAGNOSED = 5000
_MAX_SLOW_DIAGNOSES = 200
# These are found only after everything else has been tried.
_SLOW_CAUSES = (Cause.UNEXPLAINED, Cause.DROPPED_BYTES)
_TEXTS_PER_REPORT = 4096


@dataclass
class Divergence:
    """The texts on which two tokenizers differ for one cause."""

    reason: Reason
    texts: list[str] = field(default_factory=list)
    # Whether it lies in the ids that go around a text, and so shows on every text with specials added.
    add_special: bool = False
    smallest: str = ""
    # Slots that one side emits on these texts and that are dead on the other.
    slots: set[int] = field(default_factory=set)


class TwinSearch:
    def __init__(
        self, first: Tokenizer, second: Tokenizer, first_audit: Audit, second_audit: Audit, *, specials: Specials
    ) -> None:
        self._first = first
        self._second = second
        self._first_audit = first_audit
        self._second_audit = second_audit
        self._specials: Specials = specials
        self._diagnoser = Diagnoser(first, specials, is_twin=True)
        self._by_cause: dict[Cause, Divergence] = {}
        self._slow_diagnoses = 0
        self.differing = 0

    def run(self, texts: Sequence[str], progress: Progress) -> list[Divergence]:
        """The commonest cause comes first."""
        for done, text in enumerate(texts):
            if done % _TEXTS_PER_REPORT == 0:
                progress("comparing", done, len(texts))
            # Nearly all agree, and records are quicker to make than lists of ids.
            if self._first.records(text, self._specials) != self._second.records(text, self._specials):
                self._look_into(text)
        divergences = list(self._by_cause.values())
        for divergence in divergences:
            self._find_smallest(divergence)
        return sorted(divergences, key=lambda divergence: len(divergence.texts), reverse=True)

    def _look_into(self, text: str) -> None:
        first_ids = self._first.encode(text, specials=self._specials)
        second_ids = self._second.encode(text, specials=self._specials)
        if first_ids == second_ids:
            return
        self.differing += 1
        if self.differing > _MAX_DIAGNOSED or self._slow_diagnoses >= _MAX_SLOW_DIAGNOSES:
            return
        reason = self._first_reason(text)
        if reason is None:
            return
        if reason.cause in _SLOW_CAUSES:
            self._slow_diagnoses += 1
        divergence = self._by_cause.setdefault(reason.cause, Divergence(reason))
        divergence.texts.append(text)
        divergence.slots |= _dead_among(first_ids, self._second_audit)
        divergence.slots |= _dead_among(second_ids, self._first_audit)

    def _first_reason(self, text: str) -> Reason | None:
        theirs = self._second.encode(text, specials=self._specials)
        reasons = self._diagnoser.diagnose(text, theirs)
        return reasons[0] if reasons else None

    def _find_smallest(self, divergence: Divergence) -> None:
        def has_the_same_cause(text: str) -> bool:
            reason = self._first_reason(text)
            return reason is not None and reason.cause is divergence.reason.cause

        shortest = min(divergence.texts, key=len)
        divergence.smallest = shrink(shortest, has_the_same_cause)
        # The detail should be about the text that is shown.
        divergence.reason = self._first_reason(divergence.smallest) or divergence.reason


def _dead_among(ids: list[int], audit: Audit) -> set[int]:
    size = len(audit.statuses)
    return {id for id in ids if id < size and audit.status(id).is_dead}
