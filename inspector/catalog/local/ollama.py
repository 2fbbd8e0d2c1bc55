"""Ollama's models. A manifest for each name lists layers, and each layer is a blob that is named by its checksum."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from inspector.catalog.hub.cache import folder_from
from inspector.catalog.local.model import UNREADABLE, LocalModel
from inspector.formats.gguf.programs import Program

_SERVICE_FOLDERS = ("/usr/share/ollama/.ollama/models", "/var/lib/ollama", "/var/snap/ollama/common/models")
# The newer layout comes first, since an older manifest of the same name is only kept for going back.
_MANIFEST_FOLDERS = ("manifests-v2", "manifests")
_OWN_HOSTS = ("registry.ollama.ai", "ollama.com")
# Where a name has a manifest for each way to run it, the order in which to take them.
_RUNNERS = ("llamacpp", "ggml", "mlx")
_OWN_TEMPLATE = "Ollama has a template of its own for this model, and may use that instead of the one in its file"


def models() -> Iterator[LocalModel]:
    found: dict[str, LocalModel] = {}
    own_folder = folder_from("OLLAMA_MODELS", default=Path.home() / ".ollama/models")
    for root in (own_folder, *map(Path, _SERVICE_FOLDERS)):
        for manifest in _manifests(root):
            with suppress(*UNREADABLE):
                if model := _model_of(manifest, root):
                    found.setdefault(model.name.lower(), model)
    return iter(found.values())


def _manifests(root: Path) -> Iterator[Path]:
    for folder in _MANIFEST_FOLDERS:
        with suppress(OSError):
            yield from sorted(root.glob(f"{folder}/*/*/*/*"))


def _listed_name(manifest: Path) -> str:
    """As `ollama list` shows it."""
    *_, host, owner, model, tag = map(unquote, manifest.parts)
    name = f"{model}:{tag}"
    if host not in _OWN_HOSTS:
        return f"{host}/{owner}/{name}"
    if owner != "library":
        return f"{owner}/{name}"
    return name


def _other_names(name: str) -> tuple[str, ...]:
    owner_and_model = name.split("/")[-2:]
    without_host = "/".join(owner_and_model)
    return name.removesuffix(":latest"), without_host, without_host.removesuffix(":latest")


def _model_of(path: Path, root: Path) -> LocalModel | None:
    manifest = _runnable(json.loads(path.read_bytes()), root)
    if manifest is None:
        return None
    layers = list(filter(_holds_the_tokenizer, manifest["layers"]))
    if not layers:
        return None
    blob = _blob(layers[0], root)
    if not blob.is_file():
        return None
    name = _listed_name(path)
    note = _OWN_TEMPLATE if _has_own_template(manifest, root) else ""
    return LocalModel(f"ollama:{name}", "Ollama", blob, Program.OLLAMA, _other_names(name), note)


def _blob(reference: Any, root: Path) -> Path:
    return root / "blobs" / str(reference["digest"]).replace(":", "-")


def _runnable(manifest: Any, root: Path) -> Any:
    """The manifest itself, or the first of those that it lists that is on this computer, or else None."""
    if "layers" in manifest:
        return manifest
    for runner in _RUNNERS:
        for child in manifest["manifests"]:
            if child.get("runner") != runner:
                continue
            if "layers" in child:
                return child
            blob = _blob(child, root)
            if blob.is_file():
                return json.loads(blob.read_bytes())
    return None


def _holds_the_tokenizer(layer: Any) -> bool:
    return bool(layer["mediaType"].endswith(".image.model") or layer.get("name") == "tokenizer.json")


def _has_own_template(manifest: Any, root: Path) -> bool:
    if any(layer["mediaType"].endswith((".image.template", ".image.system")) for layer in manifest["layers"]):
        return True
    with suppress(*UNREADABLE):
        return bool(json.loads(_blob(manifest["config"], root).read_bytes()).get("renderer"))
    return False
