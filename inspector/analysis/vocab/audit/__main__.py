"""Audits a Spec from stdin and writes the result to stdout, so that the app can have it done by another process."""

import os
import sys

import msgspec

from inspector.analysis.vocab.audit.store import audit_of
from inspector.engine.spec import Spec
from inspector.engine.tokenizer import Tokenizer

if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    tokenizer = Tokenizer(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Spec))
    sys.stdout.buffer.write(msgspec.msgpack.encode(audit_of(tokenizer)))
