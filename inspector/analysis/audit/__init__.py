"""Which slots a tokenizer can emit. A live slot has a witness, a text that encodes to it; a dead slot has a reason."""

from inspector.analysis.audit.report import Audit, Finding
from inspector.analysis.audit.statuses import Status
from inspector.analysis.audit.store import audit_of, stored_audit

__all__ = ["Audit", "Finding", "Status", "audit_of", "stored_audit"]
