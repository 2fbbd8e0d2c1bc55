"""Which of a folder's files make up its tokenizer. Only names are looked at, so a hub repo is judged the same way."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from inspector.errors import TokviewError

# In order of preference. Mistral's own file comes first, because the tokenizer.json beside it can have a wrong split.
MAIN_FILES = (
    "tekken.json",
    "tokenizer.json",
    "tokenizer.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "spm.model",
    "tiktoken.model",
    "vocab.json",
    "encoder.json",
    "vocab.txt",
)
# Any one file that fits will do, but two leave the choice to the user.
_OTHER_MAIN_FILES = ("*.tiktoken", "*.model.v[0-9]*", "*.model", "tekken*.json", "*-vocab.json", "*-vocab.txt")
SIDECAR_FILES = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "chat_template.jinja",
    "chat_template.json",
    "config.json",
)
TEMPLATES_FOLDER = "additional_chat_templates"
# Pipelines, such as those of diffusers, keep their tokenizer here.
_SUBFOLDER = "tokenizer"
_FILES_LISTED = 5

# llama.cpp never takes these for the model: projectors, importance matrices and draft models.
_NOT_A_MODEL = re.compile("mmproj|imatrix|mtp-|eagle3-|dflash-|dspark-")
_LATER_PART = re.compile(r"-(?!00001)\d{5}-of-\d{5}\.gguf$")
_USUAL_QUANTISATIONS = ("Q4_K_M", "Q8_0")


class Choice(NamedTuple):
    """A file, by its path from the folder, and what the user should know of the ones that were passed over."""

    file: str
    note: str = ""


def is_model_gguf(name: str) -> bool:
    if not name.lower().endswith(".gguf") or _is_hidden(name):
        return False
    return not _NOT_A_MODEL.search(name) and not _LATER_PART.search(name)


def _is_hidden(name: str) -> bool:
    """On a foreign disk, macOS puts `._NAME` beside each file."""
    return PurePosixPath(name).name.startswith(".")


def file_names(folder: Path) -> list[str]:
    """The files of a folder and of its subfolders, one level down."""
    return _names_of_files([*folder.glob("*"), *folder.glob("*/*")], folder)


def nearby_names(file: Path) -> list[str]:
    """Those of the files around one that could go with it, without listing a folder that may be huge."""
    folder = file.parent
    names = _plain_and_gzipped([*SIDECAR_FILES, *merges_names(file.name)])
    paths = [folder / name for name in names]
    paths += folder.glob(f"{TEMPLATES_FOLDER}/*")
    return _names_of_files(paths, folder)


def _names_of_files(paths: Iterable[Path], folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in paths if path.is_file()]


def holds_tokenizer(path: Path) -> bool:
    """By the names of a folder's files. Any file is given the benefit of the doubt."""
    try:
        return path.is_file() or bool(choose_file(file_names(path)))
    except TokviewError:
        return False


def choose_file(names: Collection[str]) -> Choice:
    for subfolder in ("", _SUBFOLDER):
        if choice := _main_file_in(subfolder, names):
            return choice
    if choice := choose_gguf(names):
        return choice
    raise TokviewError("it holds no tokenizer: no tokenizer.json, .model, vocab.json, vocab.txt or GGUF file")


def _main_file_in(subfolder: str, names: Iterable[str]) -> Choice | None:
    files = _files_in(subfolder, names)
    if "tekken.json" in files and "tokenizer.json" in files:
        return Choice(files["tekken.json"], "read from tekken.json, as Mistral's library does, not from tokenizer.json")
    for pattern in (*MAIN_FILES, *_OTHER_MAIN_FILES):
        fitting = sorted(file for name, file in files.items() if fnmatchcase(name, pattern))
        if len(fitting) > 1:
            listed = ", ".join(fitting[:_FILES_LISTED])
            raise TokviewError(f"it holds several tokenizers; name one of them: {listed}")
        if fitting:
            return Choice(fitting[0])
    return None


def _files_in(subfolder: str, names: Iterable[str]) -> dict[str, str]:
    """The path of each file, by its name without `.gz`."""
    files: dict[str, str] = {}
    # A plain file sorts before its gzipped twin, and so is the one that is kept.
    for name in sorted(names):
        path = PurePosixPath(name)
        if path.parent == PurePosixPath(subfolder) and not _is_hidden(name):
            files.setdefault(path.name.removesuffix(".gz"), str(path))
    return files


def choose_gguf(names: Iterable[str], quantisation: str = "") -> Choice | None:
    """The file that llama.cpp would take from a repo."""
    models = sorted(name for name in names if is_model_gguf(PurePosixPath(name).name))
    if quantisation:
        models = _with_quantisation(models, quantisation)
    if not models:
        return None
    if quantisation or len(models) == 1:
        return Choice(models[0])
    chosen = _usual_gguf(models)
    return Choice(chosen, f"read from {chosen}, one of {len(models)} GGUF files")


def _usual_gguf(models: list[str]) -> str:
    for tag in _USUAL_QUANTISATIONS:
        if fitting := _with_quantisation(models, tag):
            return fitting[0]
    return models[0]


def _with_quantisation(models: list[str], tag: str) -> list[str]:
    return [name for name in models if re.search(f"{re.escape(tag)}[.-]", name, re.IGNORECASE)]


def merges_names(vocabulary_name: str) -> list[str]:
    """What the merges that go with a vocab.json can be called."""
    prefix = vocabulary_name.removesuffix(".gz").removesuffix("vocab.json")
    return list(dict.fromkeys([f"{prefix}merges.txt", "merges.txt", "vocab.bpe"]))


def _plain_and_gzipped(names: Iterable[str]) -> list[str]:
    return [name + suffix for name in names for suffix in ("", ".gz")]


def companions(file: str, names: Iterable[str]) -> list[str]:
    """Those of the names that are read together with a main file."""
    main = PurePosixPath(file)
    beside = list(SIDECAR_FILES)
    if main.name.removesuffix(".gz").endswith(("vocab.json", "encoder.json")):
        beside += merges_names(main.name)
    wanted = {main.with_name(name) for name in _plain_and_gzipped(beside)}
    templates = main.with_name(TEMPLATES_FOLDER)
    found = []
    for path in map(PurePosixPath, names):
        is_template = path.parent == templates and path.suffix == ".jinja"
        if path in wanted or is_template:
            found.append(str(path))
    return found
