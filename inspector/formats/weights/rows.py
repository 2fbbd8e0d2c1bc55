"""Reads a tensor's rows as floats, a few at a time. The file is not mapped, since that would count as memory."""

from collections.abc import Iterator, Sequence
from io import BufferedReader

import numpy as np
from numpy.typing import NDArray

from inspector.errors import TokviewError
from inspector.formats.weights.tensors import Tensor

Floats = NDArray[np.float32]

# So few that they are still in the processor's cache when they are used.
_NUMBERS_AT_ONCE = 1 << 16
_BITS_CUT_FROM_BF16 = 16


class RowReader:
    def __init__(self, file: BufferedReader, tensor: Tensor) -> None:
        self._file = file
        self.tensor = tensor

    def batches(self) -> Iterator[tuple[slice, Floats]]:
        """All the rows, with their places. A batch lasts only until the next is read."""
        tensor = self.tensor
        rows_at_once = max(_NUMBERS_AT_ONCE // tensor.width, 1)
        buffer = np.empty((rows_at_once, tensor.row_bytes), np.uint8)
        self._file.seek(tensor.start)
        for first in range(0, tensor.row_count, rows_at_once):
            stored = buffer[: tensor.row_count - first]
            self._fill(stored)
            yield slice(first, first + len(stored)), self._as_floats(stored)

    def pick(self, rows: Sequence[int]) -> Floats:
        stored = np.empty((len(rows), self.tensor.row_bytes), np.uint8)
        for place, row in enumerate(rows):
            self._file.seek(self.tensor.start_of(row))
            self._fill(stored[place])
        return self._as_floats(stored)

    def _fill(self, stored: NDArray[np.uint8]) -> None:
        if self._file.readinto(stored.data) < stored.nbytes:
            raise TokviewError(f"{self.tensor.file} is cut short, before the end of {self.tensor.name}")

    def _as_floats(self, stored: NDArray[np.uint8]) -> Floats:
        match self.tensor.number_type:
            case "F32":
                return stored.view("<f4")
            case "F16":
                return stored.view("<f2").astype(np.float32)
            case "BF16":
                # It is the upper half of an F32.
                bits = stored.view("<u2").astype(np.uint32)
                bits <<= _BITS_CUT_FROM_BF16
                return bits.view(np.float32)
        return self._dequantised(stored)

    def _dequantised(self, stored: NDArray[np.uint8]) -> Floats:
        # It is slow to import, and only quantised files need it.
        from gguf import GGMLQuantizationType
        from gguf.quants import dequantize

        name = self.tensor.number_type
        try:
            return dequantize(stored, GGMLQuantizationType[name])
        except NotImplementedError:
            raise TokviewError(f"{self.tensor.name} is stored as {name}, which tokview cannot read") from None
