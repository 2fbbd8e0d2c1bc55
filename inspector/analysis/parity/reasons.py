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
    DROPPED_BYTES = "dropped bytes"
    TRANSFORMERS = "transformers version"
    UNEXPLAINED = "no known mistake"


class Reason(NamedTuple):
    cause: Cause
    detail: str

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}"
