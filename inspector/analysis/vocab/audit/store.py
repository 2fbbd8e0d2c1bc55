"""Audits are kept: the bundled families' in `data/audits`, the others' in the user's cache."""

import hashlib
from contextlib import suppress

import msgspec
import zstandard

from inspector.analysis.vocab.audit.report import Audit
from inspector.engine.spec import TRAINED, Source, Spec
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.utok import inflate
from inspector.progress import Progress, no_progress
from inspector.storage import DATA, user_folder, write_cache

# Raise this when the auditor's findings change, and rebuild the bundled audits.
_AUDITOR_VERSION = 1


def file_name(spec: Spec) -> str:
    behaviour = msgspec.structs.replace(spec, source=Source(), chat_templates={}, roles={}, rivals=())
    digest = hashlib.sha256(msgspec.msgpack.encode((_AUDITOR_VERSION, behaviour), order="deterministic"))
    return f"{digest.hexdigest()[:24]}.audit"


def serialize(audit: Audit) -> bytes:
    return zstandard.ZstdCompressor(9, write_checksum=True).compress(msgspec.msgpack.encode(audit))


def stored_audit(spec: Spec) -> Audit | None:
    name = file_name(spec)
    for folder in (DATA, user_folder("cache")):
        with suppress(OSError, TokviewError, msgspec.DecodeError):
            return msgspec.msgpack.decode(inflate((folder / "audits" / name).read_bytes())[0], type=Audit)
    return None


def audit_of(tokenizer: Tokenizer, progress: Progress = no_progress) -> Audit:
    if audit := stored_audit(tokenizer.spec):
        return audit
    from inspector.analysis.vocab.audit.auditor import Auditor

    audit = Auditor(tokenizer).audit(progress)
    if tokenizer.spec.source.format != TRAINED:
        write_cache(user_folder("cache") / "audits" / file_name(tokenizer.spec), serialize(audit))
    return audit
