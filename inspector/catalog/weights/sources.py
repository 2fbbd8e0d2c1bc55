"""What a name of weights stands for: a folder, a file, a model of another program, or a repo on the hub."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inspector.catalog import local
from inspector.catalog.downloads import check_timeouts
from inspector.catalog.files import naming
from inspector.catalog.hub.address import HubAddress, could_be_a_path, parse_address
from inspector.catalog.hub.cache import snapshot_of
from inspector.catalog.names import existing_path, find_family
from inspector.catalog.weights.on_disk import FolderFiles
from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.weights import gguf_tensors
from inspector.formats.weights.embeddings import Embeddings, find_embeddings
from inspector.progress import Progress

if TYPE_CHECKING:
    from inspector.catalog.weights.on_hub import RepoFiles

# Such a file is known by its folder.
_GENERIC_STEMS = ("model", "consolidated")


class Weights(NamedTuple):
    """A model whose embeddings have been found, but not yet read."""

    # For people.
    model: str
    # What -m would take for the model's own tokenizer.
    tokenizer_name: str
    files: "FolderFiles | RepoFiles"
    embeddings: Embeddings

    @property
    def needs_download(self) -> bool:
        return not isinstance(self.files, FolderFiles)

    def own_tokenizer(self, progress: Progress) -> Spec | None:
        return self.files.tokenizer_spec(_file_with_tokenizer(self.embeddings), progress)


def _file_with_tokenizer(embeddings: Embeddings) -> str:
    """Empty for safetensors, whose tokenizer is in the folder."""
    file = embeddings.input.file
    if embeddings.input.name != "token_embd.weight" or file.endswith(".safetensors"):
        return ""
    return gguf_tensors.parts_of(file)[0]


def find_weights(source: str) -> Weights:
    """Of a repo, only the headers are fetched."""
    if path := existing_path(source):
        with naming(source):
            return _at_path(path)
    if local.is_local_name(source):
        model = local.find_local(source)
        with naming(source):
            return _at_path(model.path)._replace(model=model.name, tokenizer_name=source)
    address = parse_address(source)
    if address and not could_be_a_path(source):
        with naming(source):
            return _in_hub_cache(address, source) or _on_hub(address, source)
    if find_family(source):
        raise TokviewError(f"{source} is a tokenizer, which many models share; name one by its repo id or its path")
    raise TokviewError(f"{source}: no such file or folder. A repo on the hub is written as ORG/NAME or hf.co/ORG/NAME.")


def _at_path(path: Path, quantisation: str = "") -> Weights:
    is_folder = path.is_dir()
    if not is_folder and not path.is_file():
        raise TokviewError("it is not a regular file")
    files = FolderFiles(path if is_folder else path.parent)
    embeddings = find_embeddings(files, "" if is_folder else path.name, quantisation)
    file_with_tokenizer = _file_with_tokenizer(embeddings)
    tokenizer_path = (files.folder / file_with_tokenizer).absolute()
    # Of a folder's GGUF files, this names the one that was taken.
    model_path = tokenizer_path if file_with_tokenizer else path
    return Weights(_model_name(model_path), str(tokenizer_path), files, embeddings)


def _model_name(path: Path) -> str:
    if path.is_dir():
        return path.resolve().name
    if path.name.startswith(_GENERIC_STEMS):
        return f"{path.parent.resolve().name}/{path.name}"
    return path.name


def _in_hub_cache(address: HubAddress, source: str) -> Weights | None:
    """Another program may have downloaded the model."""
    snapshot = snapshot_of(address)
    if snapshot and snapshot.is_certain:
        with suppress(TokviewError, OSError):
            weights = _at_path(snapshot.folder / address.path, address.quantisation)
            return weights._replace(model=str(address), tokenizer_name=_tokenizer_on_hub(address, source))
    return None


def _on_hub(address: HubAddress, source: str) -> Weights:
    check_timeouts()
    # It imports huggingface_hub, which is slow.
    from inspector.catalog.weights.on_hub import RepoFiles

    files = RepoFiles(address)
    embeddings = find_embeddings(files, files.named_file, address.quantisation)
    return Weights(str(address), _tokenizer_on_hub(address, source), files, embeddings)


def _tokenizer_on_hub(address: HubAddress, source: str) -> str:
    if not address.path.endswith((".safetensors", ".json")):
        return source
    folder, _, _file = address.path.rpartition("/")
    return f"hf://{address._replace(path=folder)}"
