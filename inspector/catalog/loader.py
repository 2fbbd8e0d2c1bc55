"""From anything that -m takes to a tokenizer."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from inspector.catalog.families import Family, find_family, unknown_family_message
from inspector.engine.spec import Spec
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.formats.pack import read_pack

if TYPE_CHECKING:
    from inspector.catalog.download import Progress

_REPO_ID = re.compile(r"[A-Za-z0-9][\w.-]{0,95}/[A-Za-z0-9](?:[\w.-]{0,94}\w)?", re.ASCII)
_FILE_SUFFIXES = (".json", ".gguf", ".model", ".tiktoken", ".txt", ".zst", ".pack", ".bin")
_GENERIC_STEMS = ("tokenizer", "vocab", "spiece", "sentencepiece", "tekken", "tiktoken")


def is_repo_id(name: str) -> bool:
    """A mistyped path must not be sent to the hub as the name of a repo."""
    looks_like_path = name.lower().endswith(_FILE_SUFFIXES) or Path(name).parent.is_dir()
    return bool(_REPO_ID.fullmatch(name)) and not looks_like_path and "--" not in name and ".." not in name


def load_tokenizer(
    name: str, *, like: str | None = None, pattern: str | None = None, progress: Progress | None = None
) -> Tokenizer:
    label, spec = load_spec(name, like=like, pattern=pattern, progress=progress)
    try:
        return Tokenizer(spec, label)
    except TokviewError as error:
        raise TokviewError(f"{name}: {error}") from None


def load_spec(
    name: str, *, like: str | None = None, pattern: str | None = None, progress: Progress | None = None
) -> tuple[str, Spec]:
    """A label to show, and the description. The network is used only for a family or repo that is not here yet."""
    path = existing_path(name)
    family = find_family(name)
    if family and not (path and "/" in name):
        return family.name, _family_spec(family, progress)

    from inspector.catalog import fetch, files, local

    if path:
        return _label(path), files.open_path(path, like, pattern)
    if ("/" in name or ":" in name) and (model := local.find_local(name)):
        if model.store != "downloaded":
            return model.name, files.open_path(model.path, like, pattern)
        return name, _stored(model.path, name)
    if is_repo_id(name):
        return name, fetch.fetch_repo(name, progress or fetch.no_progress, like, pattern)
    if re.search(r"[/\\]", name) or name.lower().endswith(_FILE_SUFFIXES):
        raise TokviewError(f"{name}: no such file or folder")
    if name.lower() == "claude":
        raise TokviewError("Claude's tokenizer is not public; `tokview count -m claude` gives an unofficial estimate")
    raise TokviewError(unknown_family_message(name))


def existing_path(name: str) -> Path | None:
    try:
        path = Path(name).expanduser()
        return path if name and path.exists() else None
    except (OSError, RuntimeError, ValueError):
        return None


def _label(path: Path) -> str:
    path = path.absolute()
    if path.parent.name == "snapshots":
        return path.parents[1].name.rpartition("--")[2]
    if path.is_file() and path.name.partition(".")[0] in _GENERIC_STEMS:
        return f"{_label(path.parent)}/{path.name}"
    return path.name


def _family_spec(family: Family, progress: Progress | None) -> Spec:
    if family.is_here or family.bundled:
        return _stored(family.pack_path, family.name)
    from inspector.catalog import fetch

    return fetch.fetch_family(family, progress or fetch.no_progress)


def _stored(pack: Path, name: str) -> Spec:
    try:
        reading = read_pack(pack.read_bytes())
        if reading.lacks:
            raise TokviewError("it is cut short")
    except (TokviewError, OSError) as error:
        raise TokviewError(f"{pack} is damaged ({error}). Run `tokview fetch {name}` to replace it.") from None
    return reading.spec


def is_damaged(pack: Path) -> bool:
    try:
        _stored(pack, pack.stem)
    except TokviewError:
        return True
    return False


def needs_download(name: str) -> bool:
    """Whether loading this name would fetch it first."""
    if family := find_family(name):
        return not family.is_here
    if existing_path(name) or not is_repo_id(name):
        return False
    from inspector.catalog.local import find_local

    return find_local(name) is None
