"""Which slots a tokenizer can emit. A live slot has a witness, a text that encodes to it; a dead slot has a reason."""

from inspector.analysis.vocab.audit.report import Audit, SlotFinding
from inspector.analysis.vocab.audit.statuses import ANY_DEAD, Status, statuses_named
from inspector.analysis.vocab.audit.store import audit_of, stored_audit

__all__ = ["ANY_DEAD", "Audit", "SlotFinding", "Status", "audit_of", "statuses_named", "stored_audit"]
