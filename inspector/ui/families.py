"""A family that is open in the app, and how far its audit is."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from inspector.engine.tokenizer import Tokenizer
from inspector.ui.settings import RememberedFamily

if TYPE_CHECKING:
    from inspector.analysis.compare.flags import Flagger
    from inspector.analysis.vocab.audit import Audit
    from inspector.analysis.vocab.training import TrainingScores


class AuditState(Enum):
    PENDING = auto()
    READY = auto()
    FAILED = auto()


@dataclass(eq=False)
class OpenFamily:
    # What to load it by next time; nothing for one that was trained here.
    reference: RememberedFamily | None
    tokenizer: Tokenizer
    # It holds the audit, once that is ready.
    flagger: "Flagger | None" = None
    # From 0 to 1. None unless the audit has to be worked out: a stored one is ready before anyone could read of it.
    audit_progress: float | None = None
    audit_failure: str | None = None
    # How far one model trained each slot.
    scores: "TrainingScores | None" = None

    def use_audit(self, audit: "Audit") -> None:
        # The first picture does not wait for this import.
        from inspector.analysis.compare.flags import Flagger

        self.flagger = Flagger(self.tokenizer, audit, self.scores)

    def use_scores(self, scores: "TrainingScores | None") -> None:
        self.scores = scores
        if self.flagger:
            self.use_audit(self.flagger.audit)

    @property
    def name(self) -> str:
        return self.tokenizer.name

    @property
    def key(self) -> str:
        """What tells it from the other open families."""
        return self.reference.name if self.reference else self.name

    @property
    def audit_state(self) -> AuditState:
        if self.flagger:
            return AuditState.READY
        if self.audit_failure is None:
            return AuditState.PENDING
        return AuditState.FAILED

    @property
    def audit_note(self) -> str:
        """For a title; empty when there is nothing to wait for or to warn of."""
        if self.audit_state is AuditState.FAILED:
            return "audit failed"
        if self.audit_state is AuditState.PENDING and self.audit_progress is not None:
            return f"auditing {self.audit_progress:.0%}"
        return ""

    @property
    def why_no_audit(self) -> str:
        if self.audit_state is AuditState.FAILED:
            return f"The audit of {self.name} failed: {self.audit_failure}"
        return f"The audit of {self.name} is still running."
