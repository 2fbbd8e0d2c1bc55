"""A safetensors file is the length of a JSON header, the header, and the tensors. An index names each one's shard."""

import msgspec

from inspector.errors import TokviewError
from inspector.formats.weights.tensors import ModelFiles, Tensor

_LENGTH_BYTES = 8
# The format's own limit.
_MAX_HEADER_BYTES = 100_000_000
_NUMBER_BYTES = {"F32": 4, "F16": 2, "BF16": 2}
_MATRIX_DIMENSIONS = 2
_LFS_POINTER = b"version "


class _Described(msgspec.Struct):
    dtype: str
    shape: list[int]
    data_offsets: tuple[int, int]


class _ShardIndex(msgspec.Struct):
    weight_map: dict[str, str]


def shards_by_tensor(files: ModelFiles, index: str) -> dict[str, str]:
    size = min(files.size_of(index) or 0, _MAX_HEADER_BYTES)
    try:
        return msgspec.json.decode(files.read(index, 0, size), type=_ShardIndex).weight_map
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise TokviewError(f"{index} is not an index of shards ({error})") from None


def matrices_in(files: ModelFiles, file: str, size: int) -> list[Tensor]:
    opening = files.read(file, 0, min(_LENGTH_BYTES, size))
    if opening == _LFS_POINTER:
        raise TokviewError(f"{file} is only a Git LFS pointer; run `git lfs pull`")
    header_length = int.from_bytes(opening, "little")
    data_start = _LENGTH_BYTES + header_length
    if not 0 < header_length <= _MAX_HEADER_BYTES or data_start > size:
        raise TokviewError(f"{file} is neither a safetensors nor a GGUF file, or is cut short")
    try:
        header = msgspec.json.decode(files.read(file, _LENGTH_BYTES, data_start), type=dict[str, object])
        header.pop("__metadata__", None)
        described = msgspec.convert(header, dict[str, _Described])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise TokviewError(f"{file} has a corrupt safetensors header ({error})") from None
    matrices = []
    for name, entry in described.items():
        if len(entry.shape) == _MATRIX_DIMENSIONS:
            matrices.append(_matrix(name, file, entry, data_start))
    return matrices


def _matrix(name: str, file: str, entry: _Described, data_start: int) -> Tensor:
    row_count, width = entry.shape
    start, end = entry.data_offsets
    row_bytes = width * _NUMBER_BYTES.get(entry.dtype, 0)
    tensor = Tensor(name, file, data_start + start, row_count, width, entry.dtype, row_bytes)
    if min(row_count, width, start) < 0 or (row_bytes and tensor.size != end - start):
        raise TokviewError(f"{file} has a corrupt safetensors header (the shape of {name} is not its size)")
    return tensor
