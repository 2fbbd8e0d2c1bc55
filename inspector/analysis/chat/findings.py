"""What a check of a conversation can find."""

from enum import StrEnum
from typing import NamedTuple


class ProblemKind(StrEnum):
    DOUBLED_BOS = "doubled BOS"
    INJECTED = "control token in content"
    SPLIT_MARKER = "split marker"
    NOT_A_PREFIX = "not a prefix"
    DROPPED = "dropped content"
    MANGLED = "mangled content"
    ENCODED_TWICE = "arguments encoded twice"
    EMPTY_REPLY = "empty reply"
    UNKNOWN_ROLE = "unknown role"
    NO_END_TOKEN = "no end token"
    UNDEFINED_EOS = "undefined eos_token"
    TOO_LONG = "too long"


class Problem(NamedTuple):
    kind: ProblemKind
    detail: str
    start: int = 0
    end: int = 0


class Remark(NamedTuple):
    """Worth knowing, but it is how the model is meant to work, or may be."""

    detail: str


Finding = Problem | Remark
