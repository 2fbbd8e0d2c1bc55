"""llama.cpp itself as an oracle, through its C library, and GGUF files written by its `gguf` package."""

import ctypes
import json
import os
from functools import cache
from pathlib import Path

import gguf

from tests.support import sources
from tests.support.skips import ExpectedSkip


class ModelParams(ctypes.Structure):
    _fields_ = (("leading", ctypes.c_void_p * 8), ("vocab_only", ctypes.c_bool), ("flags", ctypes.c_bool * 7))


@cache
def library():
    folder = os.environ.get("TOKVIEW_LLAMA_CPP")
    if not folder:
        raise ExpectedSkip("set TOKVIEW_LLAMA_CPP to the folder that llama.cpp is installed in")
    found = sorted(Path(folder).glob("lib/libllama.*"))
    assert found, f"TOKVIEW_LLAMA_CPP is set, but {folder} has no lib/libllama"
    llama = ctypes.CDLL(str(found[0]))
    llama.llama_model_default_params.restype = ModelParams
    llama.llama_model_load_from_file.restype = ctypes.c_void_p
    llama.llama_model_get_vocab.restype = ctypes.c_void_p
    llama.quiet = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: None)
    llama.llama_log_set(llama.quiet, None)
    return llama


def from_llama_cpp(path):
    """None if this build of llama.cpp cannot open the file."""
    llama = library()
    params = llama.llama_model_default_params()
    params.vocab_only = True
    model = llama.llama_model_load_from_file(str(path).encode(), params)
    if not model:
        return None
    vocab = ctypes.c_void_p(llama.llama_model_get_vocab(ctypes.c_void_p(model)))

    def encode(text, specials="parse", add_special=False):
        data = text.encode()
        ids = (ctypes.c_int32 * (len(data) * 4 + 16))()
        return ids[: llama.llama_tokenize(vocab, data, len(data), ids, len(ids), add_special, specials == "parse")]

    return encode


def write_gguf(keys, *, name="test", architecture="llama", endianness=gguf.GGUFEndian.LITTLE, chat_template=None):
    path = sources.scratch("model.gguf")
    writer = gguf.GGUFWriter(path, architecture, endianess=endianness)
    writer.add_name(name)
    if chat_template:
        writer.add_chat_template(chat_template)
    adders = {bool: writer.add_bool, int: writer.add_uint32, str: writer.add_string}
    for key, value in keys.items():
        adders.get(type(value), writer.add_array)(f"tokenizer.ggml.{key}", value)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    return path


def _token_type(added_token):
    if added_token is None:
        return gguf.TokenType.NORMAL.value
    if added_token["special"]:
        return gguf.TokenType.CONTROL.value
    return gguf.TokenType.USER_DEFINED.value


def keys_of_tokenizer_json(path):
    document = json.loads(path.read_bytes())
    added = {token["content"]: token for token in document["added_tokens"]}
    ids = document["model"]["vocab"] | {content: token["id"] for content, token in added.items()}
    tokens = sorted(ids, key=ids.get)
    return {
        "model": "gpt2",
        "tokens": tokens,
        "token_type": [_token_type(added.get(token)) for token in tokens],
        "merges": [merge if isinstance(merge, str) else " ".join(merge) for merge in document["model"]["merges"]],
    }


def keys_of_sentencepiece(path, kind):
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    model = ModelProto.FromString(path.read_bytes())
    keys = {
        "model": kind,
        "tokens": [piece.piece for piece in model.pieces],
        "scores": [piece.score for piece in model.pieces],
        "token_type": [piece.type for piece in model.pieces],
    }
    charsmap = model.normalizer_spec.precompiled_charsmap
    return keys | ({"precompiled_charsmap": charsmap} if charsmap else {})
