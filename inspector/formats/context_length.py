"""The most tokens that a model takes, where its files say."""

from collections.abc import Iterable

from msgspec.structs import replace

from inspector.engine.spec import Spec

# transformers writes 10**30 where it knows of no limit.
_NO_REAL_LIMIT = 10**9


def with_context_length(spec: Spec, candidates: Iterable[object]) -> Spec:
    """Takes the first value that is a real limit."""
    for value in candidates:
        if type(value) is int and 0 < value < _NO_REAL_LIMIT:
            return replace(spec, context_length=value)
    return spec
