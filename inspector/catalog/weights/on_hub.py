"""Weights on the hub, of which only the bytes that are needed are fetched."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from inspector.catalog.downloads import DownloadFailed
from inspector.catalog.families import families
from inspector.catalog.hub.address import HubAddress
from inspector.catalog.hub.client import Repo
from inspector.catalog.hub.repos import open_repo
from inspector.catalog.loader import load_tokenizer
from inspector.catalog.rules import NO_RULES
from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.weights.embeddings import USUAL_FILE, USUAL_INDEX
from inspector.formats.weights.tensors import Tensor
from inspector.progress import Progress

_USUAL_WEIGHTS = (USUAL_FILE, USUAL_INDEX, "pytorch_model.bin")


class RepoFiles:
    """The folder that an address names, or that holds the file which it names."""

    def __init__(self, address: HubAddress) -> None:
        self._repo = Repo(address)
        self._commit = ""
        self.named_file = ""
        folder = address.path
        if address.path and self._size_in_repo(address.path) is not None:
            folder, _, self.named_file = address.path.rpartition("/")
        self._address = address._replace(path=folder, quantisation="")
        self._prefix = f"{folder}/" if folder else ""
        for name in _USUAL_WEIGHTS:
            self.size_of(name)

    def names(self) -> Collection[str]:
        return [name.removeprefix(self._prefix) for name in self._repo.sizes if name.startswith(self._prefix)]

    def size_of(self, name: str) -> int | None:
        return self._size_in_repo(self._prefix + name)

    def _size_in_repo(self, path: str) -> int | None:
        repo = self._repo
        if path not in repo.sizes and not repo.is_listed:
            repo.sizes |= repo.sizes_of([path])
        return repo.sizes.get(path)

    def read(self, name: str, start: int, end: int) -> bytes:
        return b"".join(self._stream(name, start, end))

    def _stream(self, name: str, start: int, end: int) -> Iterator[bytes]:
        if start == end:
            return
        received = 0
        for chunk in self._repo.stream_range(self._prefix + name, start, end):
            # Places from one commit's header would be wrong in another commit's file.
            self._commit = self._commit or self._repo.commit
            if self._repo.commit != self._commit:
                raise DownloadFailed("the repo changed during the download", "Try again")
            received += len(chunk)
            if received > end - start:
                break
            yield chunk
        if received != end - start:
            raise DownloadFailed(f"the hub did not send the part of {name} that was asked for", "Try again")

    @contextmanager
    def on_disk(self, tensor: Tensor, progress: Progress) -> Iterator[tuple[Path, Tensor]]:
        """A temporary copy, since the rows are read more than once and may not fit in memory."""
        with tempfile.TemporaryDirectory(prefix="tokview-") as folder:
            path = Path(folder) / "tensor"
            with path.open("wb") as copy:
                for chunk in self._stream(tensor.file, tensor.start, tensor.start + tensor.size):
                    copy.write(chunk)
                    progress(f"downloading {tensor.name}", copy.tell(), tensor.size)
            yield path, tensor._replace(start=0)

    def tokenizer_spec(self, file: str, progress: Progress) -> Spec | None:
        """That in a GGUF file, or that in the folder. None if there is none that tokview reads."""
        address = self._address._replace(path=(self._prefix + file).removesuffix("/"))
        for family in families().values():
            if family.repo == str(address) and family.is_here:
                return load_tokenizer(family.name).spec
        try:
            return open_repo(address, NO_RULES, progress)
        except TokviewError:
            return None
