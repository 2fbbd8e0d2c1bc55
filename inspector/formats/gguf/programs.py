"""What a program makes of a GGUF's metadata before llama.cpp's tokenizer sees it.

Ollama's first files were made for an engine of its own, which had each model's split in its code. Ollama now repairs
them as it loads them. The facts are from its llama/compat/llama-ollama-compat.cpp.
"""

import base64
from enum import StrEnum

from inspector.formats.gguf.metadata import KEY_PREFIX, Metadata, tokenizer_keys
from inspector.formats.sentencepiece_proto import PieceType

_PRE_ALWAYS = {"gptoss": "gpt-4o", "glm4moelite": "glm4", "glmocr": "chatglm-bpe"}
_PRE_IF_UNSET = {"mistral3": "tekken", "lfm2": "lfm2"}
_LLAMA_3_TOKENS = {128006: "<|start_header_id|>", 128009: "<|eot_id|>"}
_LLAMA_3_END_OF_TEXT = 128001
_LLAMA_3_END_OF_TURN = 128009
# Ollama's Gemma 3 files list tokens past the last row of the embedding.
_GEMMA_3_ROWS = 262_144
_OLLAMAS_GEMMA_3_KEYS = (
    "gemma3.mm.tokens_per_image",
    "gemma3.rope.global.freq_base",
    "gemma3.rope.local.freq_base",
    f"{KEY_PREFIX}add_padding_token",
    f"{KEY_PREFIX}add_unknown_token",
)


class Program(StrEnum):
    LLAMA_CPP = "llama.cpp"
    OLLAMA = "Ollama"


def repaired_by_ollama(metadata: Metadata) -> Metadata:
    repaired = dict(metadata)
    for key, value in _repairs(metadata).items():
        repaired[KEY_PREFIX + key] = value
    return repaired


def _repairs(metadata: Metadata) -> Metadata:
    """The tokenizer's keys that change, under their short names."""
    keys = tokenizer_keys(metadata)
    architecture = metadata.get("general.architecture", "")
    if architecture in _PRE_ALWAYS:
        return {"pre": _PRE_ALWAYS[architecture]}
    if architecture in _PRE_IF_UNSET and _is_pre_unset(keys):
        return {"pre": _PRE_IF_UNSET[architecture]}
    match architecture:
        case "llama" if _is_llama_3(keys):
            return _llama_3(keys)
        case "gemma4" if keys.get("model") == "llama":
            return {"model": "gemma4"}
        case "gemma3" if any(key in metadata for key in _OLLAMAS_GEMMA_3_KEYS):
            return _cut_to_the_embedding(keys)
        case "gemma3n" if len(keys.get("tokens", [])) > _GEMMA_3_ROWS:
            return _gemma_3n(keys)
        case "bert":
            return _charsmap_from_base64(keys)
    return {}


def _is_pre_unset(keys: Metadata) -> bool:
    return keys.get("pre", "") in ("", "default")


def _is_llama_3(keys: Metadata) -> bool:
    tokens = keys.get("tokens", [])
    if len(tokens) <= max(_LLAMA_3_TOKENS):
        return False
    return all(tokens[id] == content for id, content in _LLAMA_3_TOKENS.items())


def _llama_3(keys: Metadata) -> Metadata:
    changes: Metadata = {}
    if _is_pre_unset(keys):
        changes["pre"] = "llama-bpe"
        if "eos_token_id" not in keys:
            changes["eos_token_id"] = _LLAMA_3_END_OF_TURN
    if keys.get("eos_token_id") == _LLAMA_3_END_OF_TEXT:
        changes["eos_token_id"] = _LLAMA_3_END_OF_TURN
    return changes


def _cut_to_the_embedding(keys: Metadata) -> Metadata:
    changes: Metadata = {}
    for column in ("tokens", "scores", "token_type"):
        if column in keys:
            changes[column] = keys[column][:_GEMMA_3_ROWS]
    return changes


def _gemma_3n(keys: Metadata) -> Metadata:
    changes = _cut_to_the_embedding(keys)
    for id, token in enumerate(changes["tokens"]):
        if token.startswith("<0x") and len(token) == len("<0x00>"):
            changes["token_type"][id] = PieceType.BYTE
        elif token.startswith("<unused"):
            changes["token_type"][id] = PieceType.NORMAL
    return changes | {"model": "llama"}


def _charsmap_from_base64(keys: Metadata) -> Metadata:
    charsmap = keys.get("precompiled_charsmap")
    if charsmap and isinstance(charsmap[0], str):
        return {"precompiled_charsmap": base64.b64decode("".join(charsmap))}
    return {}
