"""A model folder: which file holds its tokenizer, and what the files beside that one add."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from inspector.engine.spec import AddedToken, Spec
from inspector.errors import TokviewError
from inspector.formats.common import checked_id, decode_text, parse_json, read_limited

# In order of preference. Where a folder has several, they describe one tokenizer.
MAIN_FILES = (
    "tokenizer.json",
    "tekken.json",
    "tokenizer.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "spm.model",
    "tiktoken.model",
    "*.tiktoken",
    "vocab.json",
    "vocab.txt",
    "tokenizer.model.v*",
)
SIDECAR_FILES = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "chat_template.jinja")
# These number their tokens otherwise than their SentencePiece file does.
_RENUMBERING_CLASSES = ("XLMRoberta", "Camembert", "MBart", "Nllb", "M2M100", "Marian", "XGLM", "Pegasus", "Barthez")


def main_file(folder: Path) -> Path:
    for name in MAIN_FILES:
        if found := sorted(folder.glob(name)):
            return found[0]
    if models := sorted(path for path in folder.glob("*.gguf") if not path.name.startswith("mmproj")):
        return models[0]
    raise TokviewError("this folder holds no tokenizer: no tokenizer.json, .model, vocab.json, vocab.txt or GGUF file")


def read_sidecar(path: Path) -> str:
    try:
        return decode_text(read_limited(path)) if path.is_file() else ""
    except TokviewError as error:
        raise TokviewError(f"{path.name} beside it: {error}") from None


def _settings(path: Path) -> dict[str, Any]:
    text = read_sidecar(path)
    try:
        return dict(parse_json(text or "{}"))
    except (TokviewError, TypeError, ValueError) as error:
        raise TokviewError(f"{path.name} beside it: {error}") from None


def _content(token: Any) -> Any:
    return token.get("content") if isinstance(token, dict) else token


class Sidecars:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.config = _settings(folder / "tokenizer_config.json")
        self._special_map = _settings(folder / "special_tokens_map.json")
        named = {
            key: _content(token) for key, token in (self._special_map | self.config).items() if key.endswith("_token")
        }
        self.roles: dict[str, str] = {role: text for role, text in named.items() if isinstance(text, str)}

    def chat_templates(self) -> dict[str, str]:
        stored = self.config.get("chat_template") or []
        templates = {"default": stored} if isinstance(stored, str) else {row["name"]: row["template"] for row in stored}
        files = {path.stem: path for path in sorted(self._folder.glob("additional_chat_templates/*.jinja"))}
        files["default"] = self._folder / "chat_template.jinja"
        return templates | {name: read_sidecar(path) for name, path in files.items() if path.is_file()}

    def added_tokens(self) -> list[AddedToken]:
        listed = self.config.get("added_tokens_decoder")
        if not listed:
            extra = (self._special_map | self.config).get("additional_special_tokens") or ()
            specials = {*self.roles.values(), *map(_content, extra)}
            ids = _settings(self._folder / "added_tokens.json")
            listed = {id: {"content": text, "special": text in specials} for text, id in ids.items()}
        return [
            AddedToken(
                checked_id(int(id)),
                token["content"],
                bool(token.get("special")),
                "raw",
                *(bool(token.get(flag)) for flag in ("lstrip", "rstrip", "single_word")),
            )
            for id, token in listed.items()
        ]

    def describe(self, spec: Spec) -> Spec:
        """Add what changes no id: the chat templates, and the names that they use."""
        return replace(spec, roles=spec.roles | self.roles, chat_templates=spec.chat_templates | self.chat_templates())

    def extend(self, spec: Spec) -> Spec:
        """Add the tokens that only the config lists, and its choice of BOS and EOS if the main file has no say."""
        stated = str(self.config.get("tokenizer_class"))
        is_bare_model = spec.source.format == "SentencePiece"
        if is_bare_model and (stated.startswith(_RENUMBERING_CLASSES) or (self._folder / "vocab.json").exists()):
            raise TokviewError(f"{stated[:40]} renumbers its SentencePiece ids; open its tokenizer.json instead")
        is_complete = spec.source.format == "tokenizer.json"
        own = {token.id: token for token in spec.added}
        listed = {token.id: token for token in self.added_tokens()}
        if is_complete or is_bare_model:
            contents = {token.content for token in spec.added}
            listed = {id: token for id, token in listed.items() if id not in own and token.content not in contents}
        spec = replace(spec, added=tuple((own | listed).values()))
        ids = {token.content: token.id for token in spec.added}
        for role, field in (("bos_token", "prefix_ids"), ("eos_token", "suffix_ids")):
            if not is_complete and (wanted := self.config.get(f"add_{role}")) is not None:
                id = ids.get((spec.roles | self.roles).get(role, ""))
                spec = replace(spec, **{field: (id,) if wanted and id is not None else ()})
        return spec
