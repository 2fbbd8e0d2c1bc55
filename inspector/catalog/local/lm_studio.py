"""LM Studio's models, which it runs with llama.cpp or, if they are folders, with MLX."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from inspector.catalog.local.model import UNREADABLE, LocalModel, gguf_files, told_apart
from inspector.formats.gguf.programs import Program

_STORE = "LM Studio"


def models() -> Iterator[LocalModel]:
    for home in _homes():
        root = _models_folder(home)
        yield from told_apart(_models_in(root, _keys_by_path(home)), root)


def _homes() -> list[Path]:
    homes = [Path.home() / ".lmstudio", Path.home() / ".cache/lm-studio"]
    with suppress(*UNREADABLE):
        pointer = (Path.home() / ".lmstudio-home-pointer").read_text("utf-8-sig").strip()
        if pointer:
            homes.insert(0, Path(pointer))
    return list(dict.fromkeys(homes))


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _models_folder(home: Path) -> Path:
    with suppress(*UNREADABLE):
        if chosen := _read_json(home / "settings.json")["downloadsFolder"]:
            return Path(chosen).expanduser()
    return home / "models"


def _keys_by_path(home: Path) -> dict[Path, str]:
    """The names that `lms ls` shows, by a model's file or folder."""
    keys = {}
    with suppress(*UNREADABLE):
        for model in _read_json(home / ".internal/model-index-cache.json")["models"]:
            with suppress(*UNREADABLE):
                path = model.get("entryPoint", {}).get("absPath") or model["concreteModelDirAbsolutePath"]
                keys[Path(path)] = str(model["defaultIdentifier"])
    return keys


def _models_in(root: Path, keys: dict[Path, str]) -> Iterator[LocalModel]:
    for file in gguf_files(root):
        names = _other_names(file.parent, root, keys.get(file))
        yield LocalModel(f"lmstudio:{file.stem}", _STORE, file, Program.LLAMA_CPP, names)
    for file in sorted(root.glob("*/*/tokenizer.json")):
        folder = file.parent
        names = _other_names(folder, root, keys.get(folder))
        yield LocalModel(f"lmstudio:{folder.name}", _STORE, folder, other_names=names)


def _other_names(folder: Path, root: Path, key: str | None) -> tuple[str, ...]:
    repo = folder.relative_to(root).as_posix()
    short_name = folder.name.lower().removesuffix("-gguf")
    names = (key, repo, folder.name, short_name)
    return tuple(name for name in names if name)
