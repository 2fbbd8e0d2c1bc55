"""Where a tensor is, and the files that hold it."""

from collections.abc import Collection
from typing import NamedTuple, Protocol


class Tensor(NamedTuple):
    """A matrix that is stored a row after a row."""

    name: str
    file: str
    # Its place in the file.
    start: int
    row_count: int
    width: int
    # As its format calls it: BF16, Q4_K.
    number_type: str
    # 0 for a type that tokview cannot read.
    row_bytes: int

    @property
    def size(self) -> int:
        return self.row_count * self.row_bytes

    def start_of(self, row: int) -> int:
        return self.start + row * self.row_bytes


class ModelFiles(Protocol):
    """A folder, or a repo on the hub."""

    def names(self) -> Collection[str]: ...

    def size_of(self, name: str) -> int | None:
        """None if there is no such file."""

    def read(self, name: str, start: int, end: int) -> bytes: ...
