"""A bounded cache that is as quick to read as a dict."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_MAX_KEYS = 250_000
_MAX_KEY_LENGTH = 200


class Memo(dict[str, Value]):
    """`memo[text]` is `compute(text)`. Unlike `lru_cache` it can refuse long keys, which would pin whole documents."""

    __slots__ = ("compute",)

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self.compute = compute

    def __missing__(self, text: str) -> Value:
        value = self.compute(text)
        if len(text) <= _MAX_KEY_LENGTH:
            if len(self) >= _MAX_KEYS:
                self.clear()
            self[text] = value
        return value
