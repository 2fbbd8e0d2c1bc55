"""The matrices of a GGUF file. The `gguf` package knows their types; its own reader takes seconds over a vocabulary."""

import re
from contextlib import suppress

from inspector.formats.common import MAX_FILE_BYTES
from inspector.formats.gguf.metadata import CutShort, GgufTensor, read_tensor_list
from inspector.formats.weights.tensors import ModelFiles, Tensor

_FIRST_READ_BYTES = 2 * 1024 * 1024
_MATRIX_DIMENSIONS = 2
_PART = re.compile(r"(?P<stem>.*)-\d{5}-of-(?P<count>\d{5})\.gguf")


def parts_of(file: str) -> list[str]:
    """
    >>> parts_of("a-00001-of-00002.gguf")
    ['a-00001-of-00002.gguf', 'a-00002-of-00002.gguf']
    """
    part = _PART.fullmatch(file)
    if not part:
        return [file]
    numbers = range(1, int(part["count"]) + 1)
    return [f"{part['stem']}-{number:05}-of-{part['count']}.gguf" for number in numbers]


def matrices_in(files: ModelFiles, file: str, size: int) -> list[Tensor]:
    listed = _tensor_list(files, file, size)
    return [_matrix(file, entry) for entry in listed if len(entry.dimensions) == _MATRIX_DIMENSIONS]


def _tensor_list(files: ModelFiles, file: str, size: int) -> list[GgufTensor]:
    """The head does not say how long it is, so twice as much is read each time until it is all there."""
    head = b""
    most = min(size, MAX_FILE_BYTES)
    wanted = _FIRST_READ_BYTES
    while wanted < most:
        head += files.read(file, len(head), wanted)
        with suppress(CutShort):
            return read_tensor_list(head)
        wanted *= 2
    return read_tensor_list(head + files.read(file, len(head), most))


def _matrix(file: str, entry: GgufTensor) -> Tensor:
    # It is slow to import, and safetensors files do not need it.
    from gguf import GGML_QUANT_SIZES, GGMLQuantizationType

    width, row_count = entry.dimensions
    unreadable = Tensor(entry.name, file, entry.start, row_count, width, f"type {entry.type_number}", row_bytes=0)
    try:
        number_type = GGMLQuantizationType(entry.type_number)
    except ValueError:
        return unreadable
    numbers_in_a_block, block_bytes = GGML_QUANT_SIZES[number_type]
    blocks, left_over = divmod(width, numbers_in_a_block)
    if left_over:
        return unreadable
    return unreadable._replace(number_type=number_type.name, row_bytes=blocks * block_bytes)
