"""The files beside a tokenizer: its config, its added tokens and its chat templates."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from inspector.engine.spec import MAX_SLOTS
from inspector.errors import TokviewError
from inspector.formats.common import decode_text, read_limited, refuse_lfs_pointer
from inspector.formats.entries import checked_id
from inspector.formats.folder.layout import TEMPLATES_FOLDER

Settings = dict[str, Any]
# An added token, in the form that a tokenizer.json lists it.
ListedToken = dict[str, Any]

# The order in which transformers gives them ids, if they have none.
_USUAL_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")


class _NamedTemplate(msgspec.Struct):
    name: str
    template: str


def _plain_or_gzipped(path: Path) -> Path | None:
    for file in (path, Path(f"{path}.gz")):
        # A broken link counts, so that it is reported and not passed over.
        if file.is_file() or file.is_symlink():
            return file
    return None


def read_sidecar(path: Path) -> str | None:
    """The text of a file, or of its gzipped twin. None if there is neither."""
    found = _plain_or_gzipped(path)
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


def _is_tokens_by_id(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    for id, token in value.items():
        is_described = isinstance(token, dict) and _is_token(token)
        if not (id.isdecimal() and is_described):
            return False
    return True


def _wrong_type(file_name: str, key: str, wanted: str) -> TokviewError:
    return TokviewError(f"{file_name} beside it: its {key} should be {wanted}")


def special_token(named: str | ListedToken) -> ListedToken:
    """A config names a token by its text, or describes it."""
    if isinstance(named, str):
        return {"content": named, "special": True}
    return named | {"special": True}


class Sidecars:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def config(self) -> Settings:
        return self._tokenizer_config | self._special_tokens_map

    @cached_property
    def _tokenizer_config(self) -> Settings:
        return _settings(self.folder / "tokenizer_config.json")

    @cached_property
    def _special_tokens_map(self) -> Settings:
        """It named the special tokens in the days before tokenizer_config.json listed the added ones."""
        if "added_tokens_decoder" in self._tokenizer_config:
            return {}
        return _settings(self.folder / "special_tokens_map.json")

    def wrong_type(self, key: str, wanted: str) -> TokviewError:
        """The error for a value of `config`."""
        if key in self._special_tokens_map:
            return _wrong_type("special_tokens_map.json", key, wanted)
        return _wrong_type("tokenizer_config.json", key, wanted)

    @cached_property
    def _model_config(self) -> Settings:
        return _settings(self.folder / "config.json")

    @property
    def stated_class(self) -> str:
        stated = self.config.get("tokenizer_class") or self._model_config.get("tokenizer_class")
        return str(stated or "").removesuffix("Fast")

    def embedding_rows(self) -> int | None:
        """config.json's vocab_size. It changes no id, so a broken file is no reason to refuse the tokenizer."""
        try:
            config = self._model_config
        except TokviewError:
            return None
        # A model that also sees or hears describes its text part apart.
        for settings in (config.get("text_config"), config):
            size = settings.get("vocab_size") if isinstance(settings, dict) else None
            if type(size) is int and 0 < size <= MAX_SLOTS:
                return size
        return None

    @property
    def model_type(self) -> str:
        return str(self._model_config.get("model_type") or "")

    @cached_property
    def role_tokens(self) -> dict[str, ListedToken]:
        """The tokens that have a name, such as "eos_token" or "image_token"."""
        named = dict.fromkeys(_USUAL_ROLES)
        for key, value in self.config.items():
            if key.endswith("_token"):
                named[key] = value
        extra = self.config.get("extra_special_tokens")
        if isinstance(extra, dict):
            named |= extra
        tokens = {}
        for role, value in named.items():
            # Such keys also hold other things, as add_bos_token does.
            if value and _is_token(value):
                tokens[role] = special_token(value)
        return tokens

    @property
    def roles(self) -> dict[str, str]:
        return {role: token["content"] for role, token in self.role_tokens.items()}

    def named_tokens(self) -> list[ListedToken]:
        """The special tokens that the config names, with no id."""
        key = "extra_special_tokens"
        # As an object it gives roles, and is in `role_tokens` already.
        if not self.config.get(key) or isinstance(self.config[key], dict):
            key = "additional_special_tokens"
        extra = self.config.get(key) or []
        if not isinstance(extra, list) or not all(map(_is_token, extra)):
            raise self.wrong_type(key, "a list of tokens")
        return [*self.role_tokens.values(), *map(special_token, extra)]

    @property
    def describes_tokens(self) -> bool:
        """Whether `listed_tokens` have flags of their own. Older folders give only their ids."""
        return bool(self.config.get("added_tokens_decoder"))

    @cached_property
    def listed_tokens(self) -> list[ListedToken]:
        """The added tokens that have an id here, in its order."""
        if self.describes_tokens:
            listed = self._described_tokens()
        else:
            listed = self._tokens_with_only_ids()
        return sorted(listed, key=lambda token: checked_id(token["id"]))

    def _described_tokens(self) -> list[ListedToken]:
        by_id = self.config["added_tokens_decoder"]
        if not _is_tokens_by_id(by_id):
            raise self.wrong_type("added_tokens_decoder", 'an object from ids to tokens that have a "content"')
        return [token | {"id": int(id)} for id, token in by_id.items()]

    def _tokens_with_only_ids(self) -> list[ListedToken]:
        specials = {token["content"] for token in self.named_tokens()}
        tokens = []
        for content, id in _settings(self.folder / "added_tokens.json").items():
            tokens.append({"id": id, "content": content, "special": content in specials})
        return tokens

    def context_lengths(self) -> list[object]:
        """What the configs give as the most tokens, the most trusted first."""
        lengths = []
        # It changes no id, so a broken config.json is no reason to refuse the tokenizer.
        with suppress(TokviewError):
            for settings in (self._model_config.get("text_config"), self._model_config):
                if isinstance(settings, dict):
                    lengths.append(settings.get("max_position_embeddings"))
        return [*lengths, self.config.get("model_max_length")]

    def chat_templates(self) -> dict[str, str]:
        """A Jinja file comes before a processor's chat_template.json, and that before the config."""
        in_config = _templates_in(self.config, "tokenizer_config.json")
        processor = _settings(self.folder / "chat_template.json")
        in_processor = _templates_in(processor, "chat_template.json")
        return in_config | in_processor | self._jinja_templates()

    def _jinja_templates(self) -> dict[str, str]:
        paths = sorted(self.folder.glob(f"{TEMPLATES_FOLDER}/*.jinja"))
        files = {path.stem: path for path in paths}
        files["default"] = self.folder / "chat_template.jinja"
        templates = {}
        for name, path in files.items():
            text = read_sidecar(path)
            if text is not None:
                templates[name] = text
        return templates


def _templates_in(settings: Settings, file_name: str) -> dict[str, str]:
    """There is one template, or several by name, as an object or as a list of rows."""
    stored = settings.get("chat_template")
    if isinstance(stored, str):
        return {"default": stored}
    if not stored:
        return {}
    try:
        if isinstance(stored, list):
            rows = msgspec.convert(stored, list[_NamedTemplate])
            return {row.name: row.template for row in rows}
        return msgspec.convert(stored, dict[str, str])
    except msgspec.ValidationError:
        raise _wrong_type(file_name, "chat_template", "a text, or a list of templates with names") from None
