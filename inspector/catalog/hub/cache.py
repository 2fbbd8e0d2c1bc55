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
    # False if it only stands in for the main branch, of which the cache has no record.
    is_certain: bool = True

    @property
    def commit(self) -> str:
        return self.folder.name

    def file_names(self) -> list[str]:
        return [path.relative_to(self.folder).as_posix() for path in self.folder.rglob("*") if path.is_file()]

    @property
    def is_complete(self) -> bool:
        """Whether it is sure to be the revision that was asked for, with every file that the tokenizer needs."""
        if not self.is_certain:
            return False
        # No program asks for this file, so it is here only if the whole repo is.
        if (self.folder / ".gitattributes").is_file():
            return True
        config_path = self.folder / "tokenizer_config.json"
        if not config_path.is_file():
            return any(map(is_model_gguf, self.file_names()))
        config = config_path.read_bytes()
        needed = ["chat_template.jinja"]
        if b'"added_tokens_decoder"' not in config:
            needed += ["special_tokens_map.json", "added_tokens.json"]
        if b"<SPECIAL_" in config:
            # It was converted from a tekken.json, which comes first if the repo has it.
            needed.append("tekken.json")
        return all(map(self._is_settled, needed))

    def _is_settled(self, name: str) -> bool:
        """Whether a file is here, or is known not to be in the repo."""
        known_to_be_absent = self.folder.parents[1] / ".no_exist" / self.commit / name
        return (self.folder / name).is_file() or known_to_be_absent.exists()


def folder_from(*variables: str, default: Path) -> Path:
    """The folder that the first of some environment variables names."""
    for variable in variables:
        if named := os.environ.get(variable):
            return Path(os.path.expandvars(named)).expanduser()
    return default


def cache_folder() -> Path:
    caches = folder_from("XDG_CACHE_HOME", default=Path.home() / ".cache")
    home = folder_from("HF_HOME", default=caches / "huggingface")
    return folder_from("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", default=home / "hub")


def _repo_folders(root: Path) -> Iterator[tuple[str, Path]]:
    for folder in sorted(root.glob("models--*")):
        yield folder.name.removeprefix("models--").replace("--", "/", 1), folder


def _snapshot(repo: str, repo_folder: Path, revision: str) -> Snapshot | None:
    commit = revision or "main"
    with suppress(OSError, ValueError):
        commit = (repo_folder / "refs" / commit).read_text("utf-8").strip()
    if commit and (repo_folder / "snapshots" / commit).is_dir():
        return Snapshot(repo, repo_folder / "snapshots" / commit)
    present = list(repo_folder.glob("snapshots/*"))
    if not revision and len(present) == 1:
        return Snapshot(repo, present[0], is_certain=False)
    return None


def snapshots(root: Path) -> Iterator[Snapshot]:
    """The main branch of each repo."""
    for repo, repo_folder in _repo_folders(root):
        if snapshot := _snapshot(repo, repo_folder, ""):
            yield snapshot


def snapshot_of(address: HubAddress) -> Snapshot | None:
    for repo, repo_folder in _repo_folders(cache_folder()):
        if repo.lower() == address.repo.lower():
            return _snapshot(repo, repo_folder, address.revision)
    return None
