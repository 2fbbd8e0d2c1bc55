"""Weights on this computer."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from inspector.catalog.files import file_at, open_file
from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.folder.layout import file_names, is_model_gguf
from inspector.formats.weights.tensors import Tensor
from inspector.progress import Progress


class FolderFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> Collection[str]:
        return file_names(self.folder)

    def size_of(self, name: str) -> int | None:
        path = self.folder / name
        return path.stat().st_size if path.is_file() else None

    def read(self, name: str, start: int, end: int) -> bytes:
        with (self.folder / name).open("rb") as file:
            file.seek(start)
            return file.read(end - start)

    @contextmanager
    def on_disk(self, tensor: Tensor, progress: Progress) -> Iterator[tuple[Path, Tensor]]:
        yield self.folder / tensor.file, tensor

    def tokenizer_spec(self, file: str, progress: Progress) -> Spec | None:
        """That in a GGUF file, or that in the folder. None if there is none that tokview reads."""
        try:
            found = file_at(self.folder / file)
            # A GGUF that only lies near safetensors files may be any model.
            if not file and is_model_gguf(found.path.name):
                return None
            return open_file(found)
        except TokviewError:
            return None
