"""Other programs' models are found where they keep them, and cut text as they do."""

import base64
import json

import pytest

import inspector
from inspector.catalog.local import local_models
from tests.support import built, llama_cpp, oracles, sources
from tests.support.command import tokview

TEXT = "It's 2027, isn't it?  7 <|eot_id|> नमस्ते don't_stop()"
OLLAMA = ".ollama/models"
MODEL_LAYER = {"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:abc"}


def small_gguf(recipe="NFC", **keys):
    keys = llama_cpp.keys_of_tokenizer_json(built.built_path(recipe)) | {"pre": "gpt-2"} | keys
    return llama_cpp.write_gguf({key: value for key, value in keys.items() if value is not None})


def put(home, files):
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        data = content.read_bytes() if hasattr(content, "read_bytes") else json.dumps(content).encode()
        (home / name).write_bytes(data)


def assert_opens(*names):
    for name in names:
        assert inspector.load(name).encode("It's 2027") == oracles.from_tokenizers(built.built_path("NFC"))("It's 2027")


def names():
    return [model.name for model in local_models()]


def test_ollama(home):
    manifest = {"layers": [MODEL_LAYER]}
    children = [{"runner": "mlx", "digest": "sha256:absent"}, {"runner": "llamacpp", "digest": "sha256:child"}]
    mlx = {
        "layers": [{"mediaType": "application/vnd.ollama.image.json", "name": "tokenizer.json", "digest": "sha256:j"}]
    }
    files = {
        "manifests/registry.ollama.ai/library/tiny/latest": manifest,
        "manifests/registry.ollama.ai/library/broken/latest": [],
        "manifests/hf.co/User/Repo/Q4_K_M": manifest,
        "manifests-v2/ollama.com/someone/new/1b": {"manifests": children},
        "manifests-v2/ollama.com/library/mlx/latest": mlx,
        "blobs/sha256-child": manifest,
        "blobs/sha256-abc": small_gguf(),
        "blobs/sha256-j": built.built_path("NFC"),
    }
    put(home / OLLAMA, files)
    assert names() == [
        "ollama:mlx:latest",
        "ollama:someone/new:1b",
        "ollama:hf.co/User/Repo:Q4_K_M",
        "ollama:tiny:latest",
    ]
    assert_opens(*names(), "ollama:tiny", "ollama:hf.co/user/repo:q4_k_m", "ollama:User/Repo:Q4_K_M")
    assert all(name in tokview("families").out for name in names())
    assert tokview("encode", "-m", "ollama:huge", "a").is_refusal("not on this computer", "ollama:tiny:latest")


def put_in_ollama(home, blob, *layers):
    manifest = {"layers": [MODEL_LAYER, *layers]}
    put(home / OLLAMA, {"manifests/registry.ollama.ai/library/m/latest": manifest, "blobs/sha256-abc": blob})


@pytest.mark.slow
def test_ollama_repairs_llama_3s_split(home):
    source = sources.npm_copy("llama3") / "tokenizer.json"
    blob = llama_cpp.write_gguf(llama_cpp.keys_of_tokenizer_json(source) | {"pre": "default"})
    put_in_ollama(home, blob)
    expected = oracles.from_tokenizers(source)(TEXT)
    assert inspector.load("ollama:m").encode(TEXT) == expected
    assert inspector.load(home / OLLAMA / "blobs/sha256-abc").encode(TEXT) == expected
    assert len(inspector.load(blob).encode(TEXT)) > len(expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("architecture", "stored", "run"),
    [
        ("gptoss", {"pre": "default"}, {"pre": "gpt-4o"}),
        ("mistral3", {}, {"pre": "tekken"}),
        ("mistral3", {"pre": "qwen2"}, {"pre": "qwen2"}),
        ("glmocr", {"pre": "llama-bpe"}, {"pre": "chatglm-bpe"}),
        ("glm4moelite", {"pre": "default"}, {"pre": "glm4"}),
        ("lfm2", {"pre": "default"}, {"pre": "lfm2"}),
        ("llama", {}, {}),
    ],
)
def test_ollamas_other_repairs(home, architecture, stored, run):
    keys = llama_cpp.keys_of_tokenizer_json(sources.hub_file("gpt2"))
    put_in_ollama(home, llama_cpp.write_gguf(keys | stored, architecture=architecture))
    oracle = llama_cpp.from_llama_cpp(llama_cpp.write_gguf(keys | run))
    assert inspector.load("ollama:m").encode(TEXT, add_special=True) == oracle(TEXT, add_special=True)


def test_ollamas_gemma_4_says_llama(home):
    keys = llama_cpp.keys_of_tokenizer_json(built.built_path("gemma")) | {"bos_token_id": 1}
    keys["merges"] = [merge for merge in keys["merges"] if "\n" not in merge]
    put_in_ollama(home, llama_cpp.write_gguf(keys | {"model": "llama"}, architecture="gemma4"))
    oracle = llama_cpp.from_llama_cpp(llama_cpp.write_gguf(keys | {"model": "gemma4"}))
    assert inspector.load("ollama:m").encode(TEXT) == oracle(TEXT)


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["gemma3", "gemma3n"])
def test_ollama_drops_gemmas_tokens_past_the_embedding(home, architecture):
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁", "a", "<unused0>"]
    types = [2, 3, 3, *[6] * 256, 1, 1, 4]
    tokens += [f"filler{id}" for id in range(len(tokens), 262_144)]
    types += [1] * (262_144 - len(types))
    stored = {"model": "llama", "tokens": [*tokens, "<image>"], "token_type": [*types, 3], "add_padding_token": False}
    put_in_ollama(home, llama_cpp.write_gguf(stored, architecture=architecture))
    if architecture == "gemma3n":
        types[tokens.index("<unused0>")] = 1
    oracle = llama_cpp.from_llama_cpp(llama_cpp.write_gguf({"model": "llama", "tokens": tokens, "token_type": types}))
    assert inspector.load("ollama:m").encode("a<image><unused0>") == oracle("a<image><unused0>")


@pytest.mark.slow
def test_ollama_decodes_a_normaliser_that_was_stored_as_base64(home):
    keys = llama_cpp.keys_of_sentencepiece(sources.hub_file("t5", "spiece.model"), "t5")
    as_letters = list(base64.b64encode(keys["precompiled_charsmap"]).decode())
    put_in_ollama(home, llama_cpp.write_gguf(keys | {"precompiled_charsmap": as_letters}, architecture="bert"))
    oracle = llama_cpp.from_llama_cpp(llama_cpp.write_gguf(keys))
    assert inspector.load("ollama:m").encode("ﬁne Ａ") == oracle("ﬁne Ａ")


def test_chat_says_when_ollama_has_a_template_of_its_own(home):
    keys = llama_cpp.keys_of_tokenizer_json(built.built_path("NFC")) | {"pre": "gpt-2"}
    template = {"mediaType": "application/vnd.ollama.image.template", "digest": "sha256:t"}
    put_in_ollama(home, llama_cpp.write_gguf(keys, chat_template="x"), template)
    assert "template of its own" in tokview("chat", "-m", "ollama:m", '[{"role": "user", "content": "a"}]').err
    assert tokview("encode", "-m", "ollama:m", "a").err == ""


def test_lm_studio(home):
    moved = home / "disk/models"
    index = {
        "models": [
            {"defaultIdentifier": "maker/mix", "entryPoint": {"absPath": str(moved / "a/mix/Mix-of-Experts-Q4.gguf")}}
        ]
    }
    files = {
        ".lmstudio/settings.json": {"downloadsFolder": str(moved)},
        ".lmstudio/.internal/model-index-cache.json": index,
        "disk/models/a/mix/Mix-of-Experts-Q4.gguf": small_gguf(),
        "disk/models/a/v-GGUF/v-mmproj-f16.gguf": {},
        "disk/models/a/v-GGUF/v-q4_0.gguf": small_gguf(),
        "disk/models/b/v2/v-q4_0.gguf": small_gguf("clip"),
        "disk/models/b/apple-MLX/tokenizer.json": built.built_path("NFC"),
    }
    put(home, files)
    assert names() == [
        "lmstudio:Mix-of-Experts-Q4",
        "lmstudio:a/v-GGUF/v-q4_0",
        "lmstudio:b/v2/v-q4_0",
        "lmstudio:apple-MLX",
    ]
    assert_opens(
        "lmstudio:Mix-of-Experts-Q4", "lmstudio:maker/mix", "lmstudio:v", "lmstudio:apple-mlx", moved / "a/v-GGUF"
    )
    assert tokview("encode", "-m", "lmstudio:v-q4_0", "a").is_refusal("several", "lmstudio:b/v2/v-q4_0")


def test_llama_cpp_and_the_hubs_cache(home, monkeypatch):
    monkeypatch.setenv("LLAMA_CACHE", str(home / "llama"))
    files = {
        "huggingface/hub/models--Some--Model/snapshots/1/tokenizer.json": built.built_path("NFC"),
        "huggingface/hub/models--Some--Pictures/snapshots/1/config.json": {},
        "huggingface/hub/models--Some--GGUF/snapshots/1/Q8_0/big-Q8_0-00001-of-00002.gguf": small_gguf(),
        "huggingface/hub/models--Some--GGUF/snapshots/1/Q8_0/big-Q8_0-00002-of-00002.gguf": {},
        "llama/org_repo_small-Q8_0.gguf": small_gguf(),
        "llama/._org_repo_small-Q8_0.gguf": {},
    }
    put(home, files)
    assert names() == ["Some/GGUF", "Some/Model", "llama.cpp:org_repo_small-Q8_0", "llama.cpp:big-Q8_0-00001-of-00002"]
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert_opens(*names(), "some/model", "llama.cpp:Some/GGUF:Q8_0", "llama.cpp:org/repo:q8_0")
