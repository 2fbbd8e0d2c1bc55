"""The tokenizers that are on this computer already, in tokview's folder or another program's."""

from collections.abc import Iterator
from contextlib import suppress

from inspector.catalog.hub import cache, repos
from inspector.catalog.hub.address import HubAddress
from inspector.catalog.local import llama_cpp, lm_studio, ollama
from inspector.catalog.local.model import LocalModel
from inspector.errors import TokviewError

__all__ = ["LocalModel", "find_local", "is_local_name", "local_models"]

# What stands before the colon of a name, and how to find that program's models.
_PROGRAMS = {"ollama": ollama.models, "lmstudio": lm_studio.models, "llama.cpp": llama_cpp.models}
_NAMES_LISTED = 8


def _downloaded() -> Iterator[LocalModel]:
    for address in repos.downloaded_repos():
        yield LocalModel(address.repo, "downloaded", address.pack_path)


def _in_the_hubs_cache() -> Iterator[LocalModel]:
    for snapshot in cache.snapshots(cache.cache_folder()):
        if repos.cached_file(HubAddress(snapshot.repo), snapshot):
            yield LocalModel(snapshot.repo, "Hugging Face cache", snapshot.folder)


def local_models() -> list[LocalModel]:
    found: dict[str, LocalModel] = {}
    for store in (_downloaded, _in_the_hubs_cache, *_PROGRAMS.values()):
        # Another program's folder may be unreadable; that must not hide the others.
        with suppress(OSError):
            for model in store():
                found.setdefault(model.name.lower(), model)
    return list(found.values())


def is_local_name(name: str) -> bool:
    program, colon, _ = name.lower().partition(":")
    return bool(colon) and program in _PROGRAMS


def find_local(name: str) -> LocalModel:
    """The model of a name such as `ollama:qwen3:8b`: by its listed name, or else by one that its program has for it."""
    program, _, wanted = name.lower().removesuffix(".gguf").partition(":")
    models = list(_PROGRAMS[program]())
    for model in models:
        if model.name.lower() == f"{program}:{wanted}":
            return model
    fitting = [model for model in models if wanted in map(str.lower, model.other_names)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise TokviewError(f"{name} stands for several models; name one of them: {_names_of(fitting)}")
    if models:
        raise TokviewError(f"{name} is not on this computer, which has {_names_of(models)}")
    raise TokviewError(f"{name} is not on this computer")


def _names_of(models: list[LocalModel]) -> str:
    return ", ".join(model.name for model in models[:_NAMES_LISTED])
