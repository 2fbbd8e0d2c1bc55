"""The tokenizers that other programs have already put on this computer."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inspector.errors import TokviewError
from inspector.formats.model_folder import main_file
from inspector.storage import user_folder


class LocalModel(NamedTuple):
    """`name` is what -m takes."""

    name: str
    store: str
    path: Path


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def _has_tokenizer(folder: Path) -> bool:
    try:
        return main_file(folder).is_file()
    except TokviewError:
        return False


def hub_pack_path(repo: str) -> Path:
    return user_folder("data") / "hub" / f"{repo.lower().replace('/', '--')}.pack"


def _downloaded() -> Iterator[LocalModel]:
    for pack in sorted((user_folder("data") / "hub").glob("*.pack")):
        yield LocalModel(pack.stem.replace("--", "/", 1), "downloaded", pack)


def hugging_face_cache() -> Iterator[LocalModel]:
    # huggingface_hub knows this path too, but takes longer to import than tokview takes to start.
    home = _folder("HF_HOME", _folder("XDG_CACHE_HOME", Path.home() / ".cache") / "huggingface")
    for repo in sorted(_folder("HF_HUB_CACHE", home / "hub").glob("models--*")):
        snapshots = sorted(repo.glob("snapshots/*"), key=lambda snapshot: -snapshot.stat().st_mtime)
        with suppress(OSError, ValueError):
            snapshots.insert(0, repo / "snapshots" / (repo / "refs" / "main").read_text("utf-8").strip())
        if snapshot := next(filter(_has_tokenizer, snapshots), None):
            yield LocalModel(repo.name.removeprefix("models--").replace("--", "/", 1), "Hugging Face cache", snapshot)


def _ollama() -> Iterator[LocalModel]:
    for root in (_folder("OLLAMA_MODELS", Path.home() / ".ollama/models"), Path("/usr/share/ollama/.ollama/models")):
        for manifest in sorted(root.glob("manifests/*/*/*/*")):
            with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                layers = json.loads(manifest.read_bytes())["layers"]
                digests = [layer["digest"] for layer in layers if layer["mediaType"].endswith(".image.model")]
                owner, model, tag = manifest.parts[-3:]
                name = f"{owner}/{model}:{tag}".removeprefix("library/")
                if (blob := root / "blobs" / digests[0].replace(":", "-")).is_file():
                    yield LocalModel(f"ollama:{name}", "Ollama", blob)


def _gguf_files(root: Path, prefix: str, store: str) -> Iterator[LocalModel]:
    for file in sorted(root.rglob("*.gguf")):
        is_later_part = "-of-" in file.name and "-00001-of-" not in file.name
        if "mmproj" not in file.name and not is_later_part:
            yield LocalModel(f"{prefix}:{file.stem}", store, file)


def _lm_studio() -> Iterator[LocalModel]:
    for root in (Path.home() / ".lmstudio/models", Path.home() / ".cache/lm-studio/models"):
        yield from _gguf_files(root, "lmstudio", "LM Studio")
        for file in sorted(root.glob("*/*/tokenizer.json")):
            yield LocalModel(f"lmstudio:{file.parent.name}", "LM Studio", file.parent)


def _llama_cpp() -> Iterator[LocalModel]:
    import platformdirs

    default = platformdirs.user_cache_path("llama.cpp", appauthor=False, opinion=False)
    return _gguf_files(_folder("LLAMA_CACHE", default), "llama.cpp", "llama.cpp cache")


def local_models() -> list[LocalModel]:
    found: dict[str, LocalModel] = {}
    for store in (_downloaded, hugging_face_cache, _ollama, _lm_studio, _llama_cpp):
        # Another program's folder may be unreadable; that must not hide the others.
        with suppress(OSError):
            for model in store():
                found.setdefault(model.name.lower(), model)
    return list(found.values())


def find_local(name: str) -> LocalModel | None:
    wanted = name.lower(), f"{name.lower()}:latest"
    return next((model for model in local_models() if model.name.lower() in wanted), None)
