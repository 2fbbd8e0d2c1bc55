"""Finds a model's embedding tensors among its files. It reads headers and a few rows, so a repo is searched alike."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from inspector.errors import TokviewError
from inspector.formats.folder.layout import choose_gguf
from inspector.formats.gguf.metadata import MAGIC
from inspector.formats.weights import gguf_tensors, safetensors
from inspector.formats.weights.tensors import ModelFiles, Tensor

USUAL_INDEX = "model.safetensors.index.json"
USUAL_FILE = "model.safetensors"
_INDEX_SUFFIX = ".safetensors.index.json"
_PICKLE_SUFFIXES = (".bin", ".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".bin.index.json")
_NO_PICKLES = "which tokview never loads, since that can run code; use the model's safetensors or GGUF files"

# What the tensors are called before `.weight`, the surest names first.
_INPUT_NAMES = (
    "token_embd",
    "shared",
    "embed_tokens",
    "wte",
    "word_embeddings",
    "tok_embeddings",
    "embed_in",
    "token_embedding",
    "embeddings",
    "embedding",
    "embed",
)
_OUTPUT_NAMES = ("lm_head", "embed_out", "output", "output_layer", "ff_out", "head", "decoder")
_IN_A_LAYER = re.compile(r"\.\d+\.")
# A row of a real model has some thousands of numbers.
_MAX_WIDTH = 65_536


class Embeddings(NamedTuple):
    input: Tensor
    # None if they are tied: if the model has no output layer of its own, or that is a copy of the input.
    output: Tensor | None


def find_embeddings(files: ModelFiles, file: str = "", quantisation: str = "") -> Embeddings:
    """With no file named, among all the files."""
    matrices = _matrices(files, [file] if file else _model_files(files, quantisation))
    input_tensor = _best(matrices, _INPUT_NAMES)
    if not input_tensor:
        raise TokviewError("it has no tensor of token embeddings, such as embed_tokens.weight or token_embd.weight")
    check_readable(input_tensor)
    _check_whole(files, input_tensor)
    as_long = [tensor for tensor in matrices if tensor.row_count == input_tensor.row_count]
    output = _best(as_long, _OUTPUT_NAMES)
    if not output:
        return Embeddings(input_tensor, None)
    _check_whole(files, output)
    if _is_copy(files, input_tensor, output):
        return Embeddings(input_tensor, None)
    return Embeddings(input_tensor, output)


def check_readable(tensor: Tensor) -> None:
    if not 0 < tensor.width <= _MAX_WIDTH or not tensor.row_count:
        raise TokviewError(f"{tensor.name} is {tensor.row_count:,} × {tensor.width:,}, as no token embeddings are")
    if not tensor.row_bytes:
        raise TokviewError(
            f"{tensor.name} is stored as {tensor.number_type}; tokview reads F32, F16, BF16 and GGUF's quantised types"
        )


def _model_files(files: ModelFiles, quantisation: str) -> list[str]:
    """The safetensors files that transformers would take, or else the GGUF file that llama.cpp would."""
    names = sorted(files.names())
    if not quantisation and (chosen := _safetensors_files(names)):
        return chosen
    if choice := choose_gguf(names, quantisation):
        return [choice.file]
    if quantisation:
        raise TokviewError(f"it has no GGUF file with {quantisation} in its name")
    for name in names:
        if name.lower().endswith(_PICKLE_SUFFIXES):
            raise TokviewError(f"its only weights are in {name}, a pickle, {_NO_PICKLES}")
    raise TokviewError("it holds no weights: no safetensors or GGUF file")


def _safetensors_files(names: list[str]) -> list[str]:
    for usual in (USUAL_FILE, USUAL_INDEX):
        if usual in names:
            return [usual]
    at_the_top = [name for name in names if "/" not in name and not name.startswith(".")]
    chosen = [name for name in at_the_top if name.endswith(_INDEX_SUFFIX)]
    if not chosen:
        chosen = [name for name in at_the_top if name.endswith(".safetensors")]
    # Shards differ only in their numbers.
    models = {re.sub(r"\d{5}-of-\d+", "", name) for name in chosen}
    if len(models) > 1:
        raise TokviewError(f"it holds several sets of weights; name one of them, such as {chosen[0]}")
    return chosen


def _matrices(files: ModelFiles, chosen: Iterable[str]) -> list[Tensor]:
    matrices = []
    for file in chosen:
        if file.lower().endswith(_PICKLE_SUFFIXES):
            raise TokviewError(f"{file} is named as a pickle, {_NO_PICKLES}")
        for part in _files_behind(files, file):
            matrices += _matrices_in(files, part)
    return matrices


def _files_behind(files: ModelFiles, file: str) -> list[str]:
    """One shard or part stands for its whole model, since the output layer is often in another."""
    if file.endswith(_INDEX_SUFFIX):
        return _shards_with_embeddings(safetensors.shards_by_tensor(files, file))
    if file != USUAL_FILE and files.size_of(USUAL_INDEX):
        shards = safetensors.shards_by_tensor(files, USUAL_INDEX)
        if file in shards.values():
            return _shards_with_embeddings(shards)
    return gguf_tensors.parts_of(file)


def _shards_with_embeddings(shards: dict[str, str]) -> list[str]:
    wanted = (*_INPUT_NAMES, *_OUTPUT_NAMES)
    needed = sorted({shard for tensor, shard in shards.items() if _short_name(tensor) in wanted})
    for shard in needed:
        if PurePosixPath(shard).name != shard or "\\" in shard or not shard.isprintable():
            raise TokviewError(f"its index names a shard that is not beside it, {shard!r}")
    return needed


def _matrices_in(files: ModelFiles, file: str) -> list[Tensor]:
    size = files.size_of(file)
    if size is None:
        raise TokviewError(f"{file} is missing")
    is_gguf = not file.endswith(".safetensors") and files.read(file, 0, min(len(MAGIC), size)) == MAGIC
    if is_gguf:
        return gguf_tensors.matrices_in(files, file, size)
    return safetensors.matrices_in(files, file, size)


def _short_name(name: str) -> str:
    """
    >>> _short_name("model.embed_tokens.weight"), _short_name("model.layers.0.output.weight")
    ('embed_tokens', '')
    """
    if _IN_A_LAYER.search(name) or not name.endswith(".weight"):
        return ""
    return name.removesuffix(".weight").rpartition(".")[2]


def _best(matrices: Iterable[Tensor], short_names: Sequence[str]) -> Tensor | None:
    """A model that also takes sound or pictures has several. The one for text has the most rows."""

    def merit(tensor: Tensor) -> tuple[int, int]:
        return tensor.row_count, -short_names.index(_short_name(tensor.name))

    named = [tensor for tensor in matrices if _short_name(tensor.name) in short_names]
    return max(named, key=merit, default=None)


def _check_whole(files: ModelFiles, tensor: Tensor) -> None:
    if tensor.start + tensor.size > (files.size_of(tensor.file) or 0):
        raise TokviewError(f"{tensor.file} is cut short, before the end of {tensor.name}")


def _is_copy(files: ModelFiles, first: Tensor, second: Tensor) -> bool:
    """Two tensors that were trained apart have no row in common, unless it is all zeros."""
    if (first.number_type, first.width) != (second.number_type, second.width):
        return False
    middle = first.row_count // 2
    ours = files.read(first.file, first.start_of(middle), first.start_of(middle + 1))
    theirs = files.read(second.file, second.start_of(middle), second.start_of(middle + 1))
    return ours == theirs and any(ours)
