"""A GGUF's tokenizer keys, with llama.cpp's defaults where the file has none."""

from typing import Any

from inspector.errors import TokviewError
from inspector.formats.gguf.metadata import Metadata, tokenizer_keys
from inspector.formats.gguf.rules import GgufKind, rules_for
from inspector.formats.sentencepiece_proto import PieceType

# The spelling "seperator" is GGUF's.
_ROLE_KEYS = {
    "bos": "bos_token_id",
    "eos": "eos_token_id",
    "unk": "unknown_token_id",
    "sep": "seperator_token_id",
    "pad": "padding_token_id",
    "mask": "mask_token_id",
}


class GgufVocabulary:
    def __init__(self, metadata: Metadata) -> None:
        self.keys = tokenizer_keys(metadata)
        if "tokens" not in self.keys:
            raise TokviewError("this GGUF file holds no vocabulary (of a split model, open the first part)")
        self.kind = _kind_called(self.keys.get("model"))
        self.pre: str = self.keys.get("pre", "")
        if self.kind is GgufKind.GEMMA4:
            self.pre = "gemma4"
        self.rules = rules_for(self.kind, self.pre)
        self.tokens = _as_llama_cpp_holds(self.keys["tokens"])
        self.types = self.column("token_type", PieceType.NORMAL)
        self.role_ids = self._role_ids()

    def column(self, key: str, default: float) -> list[Any]:
        """An array that has a value for each token."""
        size = len(self.tokens)
        if key not in self.keys:
            return [default] * size
        values = self.keys[key]
        if len(values) < size:
            raise TokviewError(f"it has {size:,} tokens but {len(values):,} values in {key}")
        return list(values[:size])

    def _role_ids(self) -> dict[str, int]:
        """An id past the last token is ignored, and so leaves the default in place. A negative one means none."""
        size = len(self.tokens)
        ids = dict(self.rules.ids)
        for role, key in _ROLE_KEYS.items():
            if key in self.keys and self.keys[key] < size:
                ids[role] = self.keys[key]
        return {role: id for role, id in ids.items() if 0 <= id < size}


def _kind_called(name: Any) -> GgufKind:
    try:
        return GgufKind(name)
    except ValueError:
        raise TokviewError(f"tokview does not implement the GGUF tokenizer kind {str(name)[:40]!r}") from None


def _as_llama_cpp_holds(stored: list[str]) -> list[str]:
    """It holds tokens as C strings, which end at a NUL, and it names an empty one by its id."""
    tokens = []
    for id, token in enumerate(stored):
        before_nul = token.partition("\0")[0]
        tokens.append(before_nul or f"[EMPTY_{id}]")
    return tokens
