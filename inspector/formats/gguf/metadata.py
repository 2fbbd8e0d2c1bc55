"""The head of a GGUF file: its key-value section, and the list of the tensors behind it."""

import mmap
import struct
from typing import Any, NamedTuple

from inspector.engine.spec import MAX_SLOTS
from inspector.errors import TokviewError
from inspector.formats.common import MAX_FILE_BYTES

Metadata = dict[str, Any]

MAGIC = b"GGUF"
# What the tokenizer's keys start with.
KEY_PREFIX = "tokenizer.ggml."

# GGUF's types of value. Those that are numbers are given with their codes in `struct`.
_NUMBER_CODES = {
    0: "B",
    1: "b",
    2: "H",
    3: "h",
    4: "I",
    5: "i",
    6: "f",
    7: "?",
    10: "Q",
    11: "q",
    12: "d",
}
_STRING = 8
_ARRAY = 9
_UINT32 = "I"
_UINT64 = "Q"

_VERSIONS = (2, 3)
_MAX_KEYS = 100_000
_MAX_DEPTH = 4
_MAX_DIMENSIONS = 8
_USUAL_ALIGNMENT = 32
# A vocabulary has four long arrays: its tokens, their scores, their types and the merges.
_MAX_ITEMS = 4 * MAX_SLOTS


class CutShort(TokviewError):
    """The metadata goes on past the bytes at hand."""


class GgufTensor(NamedTuple):
    name: str
    # The innermost dimension comes first.
    dimensions: list[int]
    type_number: int
    # In the file.
    start: int


class _MetadataCursor:
    def __init__(self, data: bytes | mmap.mmap) -> None:
        self.data = data
        self.at = len(MAGIC)
        self.end = min(len(data), MAX_FILE_BYTES)
        self.items_left = _MAX_ITEMS
        # The version comes next. It is small, so only in a big-endian file does it start with a zero.
        is_big_endian = data[self.at : self.at + 1] == b"\0"
        self.order = ">" if is_big_endian else "<"

    def take(self, size: int) -> bytes:
        start = self.at
        if start + size > self.end:
            raise self._cut_short()
        self.at += size
        return self.data[start : self.at]

    def numbers(self, code: str, count: int) -> list[Any]:
        layout = struct.Struct(f"{self.order}{count}{code}")
        return list(layout.unpack(self.take(layout.size)))

    def number(self, code: str) -> Any:
        return self.numbers(code, 1)[0]

    def strings(self, count: int) -> list[str]:
        """Each is its length and then its bytes. This runs for every token and merge, so it keeps to local names."""
        data = self.data
        end = self.end
        length_layout = struct.Struct(self.order + _UINT64)
        length_size = length_layout.size
        length_at = length_layout.unpack_from
        strings = []
        at = self.at
        for _ in range(count):
            start = at + length_size
            if start > end:
                break
            at = start + length_at(data, at)[0]
            if at > end:
                break
            strings.append(data[start:at].decode(errors="replace"))
        if len(strings) < count:
            raise self._cut_short()
        self.at = at
        return strings

    def string(self) -> str:
        return self.strings(1)[0]

    def value(self, value_type: int, depth: int = 0) -> Any:
        if value_type in _NUMBER_CODES:
            return self.number(_NUMBER_CODES[value_type])
        if value_type == _STRING:
            return self.string()
        if value_type == _ARRAY and depth <= _MAX_DEPTH:
            return self._array(depth)
        raise TokviewError(f"its GGUF metadata is corrupt: a value of type {value_type} at byte {self.at:,}")

    def _array(self, depth: int) -> list[Any]:
        item_type = self.number(_UINT32)
        count = self.number(_UINT64)
        self.items_left -= count
        if count > MAX_SLOTS or self.items_left < 0:
            raise TokviewError(f"its GGUF metadata claims an array of {count:,} items at byte {self.at:,}")
        if item_type in _NUMBER_CODES:
            return self.numbers(_NUMBER_CODES[item_type], count)
        if item_type == _STRING:
            return self.strings(count)
        return [self.value(item_type, depth + 1) for _ in range(count)]

    def _cut_short(self) -> CutShort:
        return CutShort(f"its GGUF metadata is cut short, or a count in it is wrong (at byte {self.at:,})")


def read_metadata(data: bytes | mmap.mmap) -> Metadata:
    metadata, _tensor_count = _read_keys(_MetadataCursor(data))
    return metadata


def read_tensor_list(data: bytes) -> list[GgufTensor]:
    cursor = _MetadataCursor(data)
    metadata, tensor_count = _read_keys(cursor)
    if cursor.order == ">":
        raise TokviewError("its tensors are big-endian, which tokview does not read")
    tensors = []
    for _ in range(tensor_count):
        name = cursor.string()
        dimension_count = cursor.number(_UINT32)
        if dimension_count > _MAX_DIMENSIONS:
            raise TokviewError(f"its list of tensors is corrupt at byte {cursor.at:,}")
        dimensions = cursor.numbers(_UINT64, dimension_count)
        tensors.append(GgufTensor(name, dimensions, cursor.number(_UINT32), cursor.number(_UINT64)))
    alignment = metadata.get("general.alignment", _USUAL_ALIGNMENT)
    if not isinstance(alignment, int) or alignment <= 0:
        raise TokviewError("its general.alignment is not a positive number")
    # The list counts from where the tensors begin, which is the next aligned place.
    first_start = cursor.at + -cursor.at % alignment
    return [tensor._replace(start=first_start + tensor.start) for tensor in tensors]


def _read_keys(cursor: _MetadataCursor) -> tuple[Metadata, int]:
    """Also gives the number of tensors."""
    if cursor.data[: len(MAGIC)] != MAGIC:
        raise TokviewError("it is not a GGUF file")
    version = cursor.number(_UINT32)
    if version not in _VERSIONS:
        raise TokviewError(f"it is GGUF version {version}, and tokview reads versions 2 and 3")
    tensor_count = cursor.number(_UINT64)
    key_count = cursor.number(_UINT64)
    if key_count > _MAX_KEYS:
        raise TokviewError(f"its GGUF header claims {key_count:,} metadata keys")
    metadata = {}
    for _ in range(key_count):
        key = cursor.string()
        value_type = cursor.number(_UINT32)
        metadata[key] = cursor.value(value_type)
    return metadata, tensor_count


def tokenizer_keys(metadata: Metadata) -> Metadata:
    """With the tokenizer's keys under their short names, such as "tokens"."""
    return {key.removeprefix(KEY_PREFIX): value for key, value in metadata.items()}
