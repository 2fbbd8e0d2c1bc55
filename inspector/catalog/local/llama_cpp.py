"""The models that `llama-cli -hf` and `llama-server -hf` have downloaded."""

import re
from collections.abc import Iterator
from pathlib import Path

from inspector.catalog.hub import cache
from inspector.catalog.local.model import LocalModel, gguf_files, told_apart
from inspector.formats.gguf_programs import Program

_STORE = "llama.cpp cache"
_QUANTISATION = re.compile(r"[-.](\w+?)(?:-\d{5}-of-\d{5})?$")


def models() -> Iterator[LocalModel]:
    """llama.cpp uses the hub's cache now, and before that a folder of its own. LLAMA_CACHE moves both."""
    import platformdirs

    own_folder = platformdirs.user_cache_path("llama.cpp", appauthor=False, opinion=False)
    roots = (cache.folder_from("LLAMA_CACHE", default=own_folder), cache.cache_folder())
    for root in dict.fromkeys(roots):
        yield from told_apart(_models_in(root), root)


def _models_in(root: Path) -> Iterator[LocalModel]:
    for snapshot in cache.snapshots(root):
        for file in gguf_files(snapshot.folder):
            tag = _QUANTISATION.search(file.stem)
            names = (snapshot.repo, f"{snapshot.repo}:{tag[1]}") if tag else (snapshot.repo,)
            yield LocalModel(f"llama.cpp:{file.stem}", _STORE, file, Program.LLAMA_CPP, names)
    if root != cache.cache_folder():
        for file in gguf_files(root):
            if not file.relative_to(root).parts[0].startswith("models--"):
                yield LocalModel(f"llama.cpp:{file.stem}", _STORE, file, Program.LLAMA_CPP)
