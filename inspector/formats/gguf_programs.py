"""What a program makes of a GGUF's metadata before llama.cpp's tokenizer sees it.

Ollama's first files were made for an engine of its own, which had each model's split in its code. Ollama now repairs
them as it loads them. The facts are from its llama/compat/llama-ollama-compat.cpp.
"""

import base64
from enum import StrEnum
from typing import Any

from inspector.formats.sentencepiece import PieceType

Metadata = dict[str, Any]

_PREFIX = "tokenizer.ggml."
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
    f"{_PREFIX}add_padding_token",
    f"{_PREFIX}add_unknown_token",
)


class Program(StrEnum):
    LLAMA_CPP = "llama.cpp"
    OLLAMA = "Ollama"


def repaired_by_ollama(metadata: Metadata) -> Metadata:
    keys = {key.removeprefix(_PREFIX): value for key, value in metadata.items() if key.startswith(_PREFIX)}
    changes = _repairs(metadata.get("general.architecture", ""), keys, metadata)
    return metadata | {_PREFIX + key: value for key, value in changes.items()}


def _repairs(architecture: str, keys: Metadata, metadata: Metadata) -> Metadata:
    is_unset = keys.get("pre", "") in ("", "default")
    if architecture in _PRE_ALWAYS:
        return {"pre": _PRE_ALWAYS[architecture]}
    if architecture in _PRE_IF_UNSET and is_unset:
        return {"pre": _PRE_IF_UNSET[architecture]}
    if architecture == "llama" and _is_llama_3(keys.get("tokens", [])):
        changes: Metadata = {"pre": "llama-bpe"} if is_unset else {}
        if keys.get("eos_token_id") == _LLAMA_3_END_OF_TEXT or (is_unset and "eos_token_id" not in keys):
            changes["eos_token_id"] = _LLAMA_3_END_OF_TURN
        return changes
    if architecture == "gemma4" and keys.get("model") == "llama":
        return {"model": "gemma4"}
    if architecture == "gemma3" and any(key in metadata for key in _OLLAMAS_GEMMA_3_KEYS):
        return _cut_to_the_embedding(keys)
    if architecture == "gemma3n" and len(keys.get("tokens", [])) > _GEMMA_3_ROWS:
        return _gemma_3n(keys)
    charsmap = keys.get("precompiled_charsmap")
    if architecture == "bert" and charsmap and isinstance(charsmap[0], str):
        return {"precompiled_charsmap": base64.b64decode("".join(charsmap))}
    return {}


def _is_llama_3(tokens: list[str]) -> bool:
    return all(tokens[id : id + 1] == [content] for id, content in _LLAMA_3_TOKENS.items())


def _cut_to_the_embedding(keys: Metadata) -> Metadata:
    return {column: keys[column][:_GEMMA_3_ROWS] for column in ("tokens", "scores", "token_type") if column in keys}


def _gemma_3n(keys: Metadata) -> Metadata:
    changes = _cut_to_the_embedding(keys)
    for id, token in enumerate(changes["tokens"]):
        if token.startswith("<0x") and len(token) == len("<0x00>"):
            changes["token_type"][id] = PieceType.BYTE
        elif token.startswith("<unused"):
            changes["token_type"][id] = PieceType.NORMAL
    return changes | {"model": "llama"}
