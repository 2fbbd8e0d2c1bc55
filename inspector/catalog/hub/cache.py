"""Reads the hub's cache without huggingface_hub, which takes longer to import than tokview takes to start."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inspector.catalog.hub.address import HubAddress
from inspector.formats.folder.layout import is_model_gguf


class Snapshot(NamedTuple):
    """Those files of one commit that some program has asked for."""

    repo: str
    folder: Path

    @property
    def commit(self) -> str:
        return self.folder.name

    def file_names(self) -> list[str]:
        return [path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*") if path.is_file()]

    @property
    def is_complete(self) -> bool:
        """Whether the config and the template are sure to be here, if the repo has them."""
        config = self.folder / "tokenizer_config.json"
        if not config.is_file():
            return any(map(is_model_gguf, self.file_names()))
        known_to_be_absent = self.folder.parents[1] / ".no_exist" / self.commit / "chat_template.jinja"
        if known_to_be_absent.exists() or (self.folder / "chat_template.jinja").is_file():
            return True
        return b'"chat_template"' in config.read_bytes()


def folder_from(*variables: str, default: Path) -> Path:
    """The folder that the first of some environment variables names."""
    named = next(filter(None, map(os.environ.get, variables)), None)
    return Path(os.path.expandvars(named)).expanduser() if named else default


def cache_folder() -> Path:
    caches = folder_from("XDG_CACHE_HOME", default=Path.home() / ".cache")
    home = folder_from("HF_HOME", default=caches / "huggingface")
    return folder_from("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", default=home / "hub")


def _repo_folders(root: Path) -> Iterator[tuple[str, Path]]:
    for folder in sorted(root.glob("models--*")):
        yield folder.name.removeprefix("models--").replace("--", "/", 1), folder


def _at_revision(repo_folder: Path, revision: str) -> Path | None:
    commit = revision
    with suppress(OSError, ValueError):
        commit = (repo_folder / "refs" / revision).read_text("utf-8").strip()
    folder = repo_folder / "snapshots" / commit
    return folder if commit and folder.is_dir() else None


def _current(repo_folder: Path) -> Path | None:
    """The main branch, or the only snapshot if no branch is recorded."""
    if (repo_folder / "refs").is_dir() and any((repo_folder / "refs").iterdir()):
        return _at_revision(repo_folder, "main")
    only = list(repo_folder.glob("snapshots/*"))
    return only[0] if len(only) == 1 else None


def snapshots(root: Path) -> Iterator[Snapshot]:
    for repo, repo_folder in _repo_folders(root):
        if folder := _current(repo_folder):
            yield Snapshot(repo, folder)


def snapshot_of(address: HubAddress) -> Snapshot | None:
    for repo, repo_folder in _repo_folders(cache_folder()):
        if repo.lower() == address.repo.lower():
            folder = _at_revision(repo_folder, address.revision) if address.revision else _current(repo_folder)
            return Snapshot(repo, folder) if folder else None
    return None
