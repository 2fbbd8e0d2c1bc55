"""The key-value section at the head of a GGUF file. The tensors behind it are never touched."""

import mmap
import struct
from typing import Any

from inspector.engine.spec import MAX_SLOTS
from inspector.errors import TokviewError
from inspector.formats.common import MAX_FILE_BYTES

MAGIC = b"GGUF"
_NUMBER_CODES = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd"))
_STRING, _ARRAY = 8, 9
_MAX_KEYS = 100_000
_MAX_DEPTH = 4


class CutShort(TokviewError):
    """The metadata goes on past the bytes at hand."""


class _Cursor:
    def __init__(self, data: bytes | mmap.mmap) -> None:
        self.data = data
        self.at = len(MAGIC)
        self.end = min(len(data), MAX_FILE_BYTES)
        # Only a big-endian file has a zero where a small version number starts.
        self.order = ">" if data[4:5] == b"\0" else "<"
        self.items_left = 4 * MAX_SLOTS

    def take(self, size: int) -> bytes:
        if size > self.end - self.at:
            raise CutShort(f"its GGUF metadata is cut short, or a count in it is wrong (at byte {self.at:,})")
        self.at += size
        return self.data[self.at - size : self.at]

    def number(self, code: str) -> Any:
        return struct.unpack(self.order + code, self.take(struct.calcsize(self.order + code)))[0]

    def strings(self, count: int) -> list[str]:
        data, at, length_at, strings = self.data, self.at, struct.Struct(self.order + "Q").unpack_from, []
        for _ in range(count):
            start = at + 8
            at = start + length_at(data, at)[0] if start <= self.end else start
            if at > self.end:
                break
            strings.append(data[start:at].decode(errors="replace"))
        self.take(at - self.at)
        return strings

    def value(self, kind: int, depth: int = 0) -> Any:
        if kind in _NUMBER_CODES:
            return self.number(_NUMBER_CODES[kind])
        if kind == _STRING:
            return self.strings(1)[0]
        if kind != _ARRAY or depth > _MAX_DEPTH:
            raise TokviewError(f"its GGUF metadata is corrupt: a value of type {kind} at byte {self.at:,}")
        item_kind, count = self.number("I"), self.number("Q")
        self.items_left -= count
        if count > MAX_SLOTS or self.items_left < 0:
            raise TokviewError(f"its GGUF metadata claims an array of {count:,} items at byte {self.at:,}")
        if item_kind in _NUMBER_CODES:
            layout = f"{self.order}{count}{_NUMBER_CODES[item_kind]}"
            return list(struct.unpack(layout, self.take(struct.calcsize(layout))))
        return self.strings(count) if item_kind == _STRING else [self.value(item_kind, depth + 1) for _ in range(count)]


def read_metadata(data: bytes | mmap.mmap) -> dict[str, Any]:
    if data[: len(MAGIC)] != MAGIC:
        raise TokviewError("it is not a GGUF file")
    cursor = _Cursor(data)
    if (version := cursor.number("I")) not in (2, 3):
        raise TokviewError(f"it is GGUF version {version}, and tokview reads versions 2 and 3")
    _tensor_count, key_count = cursor.number("Q"), cursor.number("Q")
    if key_count > _MAX_KEYS:
        raise TokviewError(f"its GGUF header claims {key_count:,} metadata keys")
    return {cursor.strings(1)[0]: cursor.value(cursor.number("I")) for _ in range(key_count)}
