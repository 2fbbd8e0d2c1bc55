"""The models that `llama-cli -hf` and `llama-server -hf` have downloaded."""

import re
from collections.abc import Iterator
from pathlib import Path

from inspector.catalog.hub import cache
from inspector.catalog.local.model import LocalModel, gguf_files, told_apart
from inspector.formats.gguf.programs import Program

_STORE = "llama.cpp cache"
_PART = re.compile(r"-\d{5}-of-\d{5}$")


def models() -> Iterator[LocalModel]:
    """llama.cpp uses the hub's cache now, and before that a folder of its own. LLAMA_CACHE moves both."""
    import platformdirs

    own_folder = platformdirs.user_cache_path("llama.cpp", appauthor=False, opinion=False)
    roots = (cache.folder_from("LLAMA_CACHE", default=own_folder), cache.cache_folder())
    for root in dict.fromkeys(roots):
        yield from told_apart(_models_in(root), root)


def _tags(file: Path) -> list[str]:
    """What can follow a repo's name after a colon.

    >>> _tags(Path("m-UD-Q4_K_XL-00001-of-00002.gguf"))
    ['UD-Q4_K_XL', 'Q4_K_XL']
    """
    name = _PART.sub("", file.stem)
    return [name[separator.end() :] for separator in re.finditer("[-.]", name)]


def _model(file: Path, repo: str) -> LocalModel:
    names = (repo, *(f"{repo}:{tag}" for tag in _tags(file)))
    return LocalModel(f"llama.cpp:{file.stem}", _STORE, file, Program.LLAMA_CPP, names)


def _models_in(root: Path) -> Iterator[LocalModel]:
    for snapshot in cache.snapshots(root):
        for file in gguf_files(snapshot.folder):
            yield _model(file, snapshot.repo)
    if root == cache.cache_folder():
        return
    for file in gguf_files(root):
        is_in_a_snapshot = file.relative_to(root).as_posix().startswith("models--")
        if not is_in_a_snapshot:
            # The older cache calls a file ORG_REPO_FILE.
            org_and_repo = file.stem.split("_")[:2]
            yield _model(file, "/".join(org_and_repo))
