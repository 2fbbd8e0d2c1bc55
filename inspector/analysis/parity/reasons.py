"""What a diagnosis says. "This side" is the tokenizer at hand, and "the other side" is whatever gave the other ids."""

from enum import StrEnum
from typing import NamedTuple


class Cause(StrEnum):
    SPLIT = "split pattern"
    NORMALISER = "normaliser"
    LOOKUP = "whole-piece lookup"
    ADDED_TOKENS = "added tokens"
    BOS = "BOS"
    EOS = "EOS"
    DUMMY_PREFIX = "dummy prefix"
    WORD_END = "word-end mark"
    DROPPED_BYTES = "dropped bytes"
    TRANSFORMERS = "transformers version"
    WHITESPACE = "whitespace"
    ESCAPES = "escapes"
    ENCODING = "text encoding"
    CUT_SHORT = "cut short"
    PADDING = "padding"
    FAMILY = "another family"
    UNEXPLAINED = "no known mistake"


class Example(NamedTuple):
    """A text, with this side's ids and those that the mistake gives. Neither has BOS or EOS."""

    text: str
    ours: list[int]
    theirs: list[int]


class Reason(NamedTuple):
    cause: Cause
    detail: str
    # Only a mistake that can be replayed on any text has one.
    smallest: Example | None = None
    # The installed family whose ids the other side's are, if that is the cause.
    family: str | None = None

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}"
