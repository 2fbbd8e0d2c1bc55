"""Audits are kept: the bundled families' in `data/audits`, the others' in the user's cache."""

import hashlib
from contextlib import suppress

import msgspec
import zstandard

from inspector.analysis.vocab.audit.report import Audit
from inspector.engine.packed_spec import packed
from inspector.engine.spec import TRAINED, Source, Spec
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.utok import inflate
from inspector.progress import Progress, no_progress
from inspector.storage import DATA, user_folder, write_cache

# Raise this when the auditor's findings change, and rebuild the bundled audits.
_AUDITOR_VERSION = 3
_DIGITS_IN_A_NAME = 24
_COMPRESSION_LEVEL = 9


def file_name(spec: Spec) -> str:
    """A hash of all in a Spec that bears on its ids, so that copies of a tokenizer share one audit."""
    spec = msgspec.structs.replace(spec, embedding_rows=msgspec.UNSET)
    model = spec.model.without_shortcuts()
    behaviour = msgspec.structs.replace(spec, model=model, source=Source(), chat_templates={}, roles={}, rivals=())
    behaviour = msgspec.structs.replace(behaviour, context_length=msgspec.UNSET)
    digest = hashlib.sha256(bytes([_AUDITOR_VERSION]) + packed(behaviour))
    return f"{digest.hexdigest()[:_DIGITS_IN_A_NAME]}.audit"


def serialize(audit: Audit) -> bytes:
    compressor = zstandard.ZstdCompressor(_COMPRESSION_LEVEL, write_checksum=True)
    return compressor.compress(msgspec.msgpack.encode(audit))


def stored_audit(spec: Spec) -> Audit | None:
    name = file_name(spec)
    for folder in (DATA, user_folder("cache")):
        with suppress(OSError, TokviewError, msgspec.DecodeError):
            content, _ = inflate((folder / "audits" / name).read_bytes())
            return msgspec.msgpack.decode(content, type=Audit)
    return None


def audit_of(tokenizer: Tokenizer, progress: Progress = no_progress) -> Audit:
    if audit := stored_audit(tokenizer.spec):
        return audit
    # Most runs find a stored audit, and need not import the auditor.
    from inspector.analysis.vocab.audit.auditor import Auditor

    audit = Auditor(tokenizer).audit(progress)
    if tokenizer.spec.source.format != TRAINED:
        write_cache(user_folder("cache") / "audits" / file_name(tokenizer.spec), serialize(audit))
    return audit
