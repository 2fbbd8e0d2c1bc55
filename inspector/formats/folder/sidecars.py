"""The files beside a tokenizer: its config, its added tokens and its chat templates."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from inspector.errors import TokviewError
from inspector.formats.common import decode_text, read_limited, refuse_lfs_pointer
from inspector.formats.entries import checked_id
from inspector.formats.folder.layout import TEMPLATES_FOLDER

Settings = dict[str, Any]
# An added token, in the form that a tokenizer.json lists it.
Token = dict[str, Any]

# The order in which transformers gives them ids, if they have none.
_USUAL_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")


def read_sidecar(path: Path) -> str | None:
    """The text of a file, or of its gzipped twin. None if there is neither."""
    found = next((file for file in (path, Path(f"{path}.gz")) if file.is_file() or file.is_symlink()), None)
    if found is None:
        return None
    try:
        text = decode_text(read_limited(found))
        refuse_lfs_pointer(text)
    except TokviewError as error:
        raise TokviewError(f"{found.name} beside it: {error}") from None
    except OSError as error:
        raise TokviewError(f"{found.name} beside it: {error.strerror}") from None
    return text


def _settings(path: Path) -> Settings:
    text = read_sidecar(path)
    if text is None:
        return {}
    try:
        # Python wrote these files, so they can hold Infinity, which a strict parser refuses.
        settings = json.loads(text)
    except ValueError as error:
        raise TokviewError(f"{path.name} beside it: its JSON is broken or cut short ({error})") from None
    if not isinstance(settings, dict):
        raise TokviewError(f"{path.name} beside it: it is not a JSON object")
    return settings


def _is_token(value: object) -> bool:
    if isinstance(value, dict):
        return isinstance(value.get("content"), str)
    return isinstance(value, str)


def special_token(named: str | Token) -> Token:
    """A config names a token by its text, or describes it."""
    if isinstance(named, str):
        return {"content": named, "special": True}
    return named | {"special": True}


class Sidecars:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def config(self) -> Settings:
        """tokenizer_config.json. Before that file listed the added tokens, another named the special ones."""
        config = _settings(self.folder / "tokenizer_config.json")
        if "added_tokens_decoder" in config:
            return config
        return config | _settings(self.folder / "special_tokens_map.json")

    @cached_property
    def _model_config(self) -> Settings:
        return _settings(self.folder / "config.json")

    @property
    def stated_class(self) -> str:
        stated = self.config.get("tokenizer_class") or self._model_config.get("tokenizer_class")
        return str(stated or "").removesuffix("Fast")

    @property
    def model_type(self) -> str:
        return str(self._model_config.get("model_type") or "")

    @cached_property
    def role_tokens(self) -> dict[str, Token]:
        """The tokens that have a name, such as "eos_token" or "image_token"."""
        named = {key: self.config.get(key) for key in (*_USUAL_ROLES, *self.config) if key.endswith("_token")}
        extra = self.config.get("extra_special_tokens")
        if isinstance(extra, dict):
            named |= extra
        return {role: special_token(token) for role, token in named.items() if token and _is_token(token)}

    @property
    def roles(self) -> dict[str, str]:
        return {role: token["content"] for role, token in self.role_tokens.items()}

    def named_tokens(self) -> list[Token]:
        """The special tokens that the config names, with no id."""
        extra = self.config.get("extra_special_tokens")
        if not extra or isinstance(extra, dict):
            extra = self.config.get("additional_special_tokens") or ()
        return [*self.role_tokens.values(), *map(special_token, extra)]

    @property
    def describes_tokens(self) -> bool:
        """Whether `listed_tokens` have flags of their own. Older folders give only their ids."""
        return bool(self.config.get("added_tokens_decoder"))

    @cached_property
    def listed_tokens(self) -> list[Token]:
        """The added tokens that have an id here, in its order."""
        if self.describes_tokens:
            listed = [token | {"id": int(id)} for id, token in self.config["added_tokens_decoder"].items()]
        else:
            specials = {token["content"] for token in self.named_tokens()}
            ids = _settings(self.folder / "added_tokens.json")
            listed = [{"id": id, "content": text, "special": text in specials} for text, id in ids.items()]
        return sorted(listed, key=lambda token: checked_id(token["id"]))

    def chat_templates(self) -> dict[str, str]:
        """A Jinja file comes before a processor's chat_template.json, and that before the config."""
        templates = _by_name(self.config.get("chat_template"))
        templates |= _by_name(_settings(self.folder / "chat_template.json").get("chat_template"))
        files = {path.stem: path for path in sorted(self.folder.glob(f"{TEMPLATES_FOLDER}/*.jinja"))}
        files["default"] = self.folder / "chat_template.jinja"
        texts = {name: read_sidecar(path) for name, path in files.items()}
        return templates | {name: text for name, text in texts.items() if text is not None}


def _by_name(stored: Any) -> dict[str, str]:
    if isinstance(stored, str):
        return {"default": stored}
    if isinstance(stored, dict):
        return dict(stored)
    return {row["name"]: row["template"] for row in stored or ()}
