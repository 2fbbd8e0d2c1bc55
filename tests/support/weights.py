"""Made models: embeddings with untrained rows planted in them, in the files that real ones come in."""

import json

import gguf
import numpy as np
from safetensors.numpy import save_file

from tests.support import llama_cpp, sources

GPT2_SLOTS = 50257
# GPT-2's slots for the bytes c0, c1 and f5 to ff.
INVALID_UTF8 = [124, 125, *range(177, 188)]
# ` world`, ` Pokemon` and ` strawberry`.
PLANTED = [995, 14878, 41236]
END_OF_TEXT = 50256
UNTRAINED = [*INVALID_UTF8, *PLANTED]
WIDTH = 64


def trained(rows=GPT2_SLOTS, seed=0):
    return np.random.default_rng(seed).standard_normal((rows, WIDTH), np.float32)


def with_alike_rows(ids=UNTRAINED, rows=GPT2_SLOTS):
    """As an output layer leaves them."""
    matrix = trained(rows, seed=1)
    matrix[ids] = trained(1, seed=2) + 0.05 * trained(len(ids), seed=3)
    return matrix


def with_short_rows(ids=UNTRAINED, rows=GPT2_SLOTS):
    """As weight decay leaves them."""
    matrix = trained(rows, seed=4)
    matrix[ids] *= 0.01
    return matrix


def safetensors_file(path, tensors):
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors, path, metadata={"format": "pt"})
    return path


def safetensors_head(name, number_type, shape, size):
    """For the types that NumPy lacks, and for tensors too big to hold."""
    header = json.dumps({name: {"dtype": number_type, "shape": shape, "data_offsets": [0, size]}}).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header


def as_bf16(matrix):
    return (matrix.view(np.uint32) >> 16).astype("<u2")


def model_folder(folder, matrix, tokenizer="gpt2"):
    safetensors_file(folder / "model.safetensors", {"model.embed_tokens.weight": matrix})
    if tokenizer:
        (folder / "tokenizer.json").write_bytes(sources.hub_file(tokenizer).read_bytes())
    return folder


def sharded_folder(folder, inputs, outputs):
    """The shard in the middle is never there, since nothing may need it."""
    shards = [f"model-0000{number}-of-00003.safetensors" for number in (1, 2, 3)]
    safetensors_file(folder / shards[0], {"model.embed_tokens.weight": inputs, "model.norm.weight": inputs[0]})
    safetensors_file(folder / shards[2], {"lm_head.weight": outputs})
    names = ["model.embed_tokens.weight", "model.layers.0.mlp.up_proj.weight", "lm_head.weight"]
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": dict(zip(names, shards))}))
    return folder


def gguf_file(path, tensors, number_type="Q8_0", padding=0, **options):
    """With GPT-2's vocabulary, and the names that llama.cpp's converter gives to padding."""
    keys = llama_cpp.keys_of_tokenizer_json(sources.hub_file("gpt2"))
    writer = gguf.GGUFWriter(path, "gpt2", **options)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(keys["tokens"] + [f"[PAD{GPT2_SLOTS + number}]" for number in range(padding)])
    writer.add_token_types(keys["token_type"] + [gguf.TokenType.UNUSED.value] * padding)
    writer.add_token_merges(keys["merges"])
    writer.add_tensor("output_norm.weight", np.ones(7, np.float32))
    stored_as = gguf.GGMLQuantizationType[number_type]
    for name, matrix in tensors.items():
        writer.add_tensor(name, gguf.quantize(matrix, stored_as), raw_dtype=stored_as)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
