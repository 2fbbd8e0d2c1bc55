from functools import cache
from itertools import product

import gguf
import pytest
from hypothesis import given, settings
from tokenizers import pre_tokenizers

import inspector
from inspector.engine.spec import Split
from inspector.formats.gguf.rules import llama_cpp_rules
from tests.support import built, sources, texts
from tests.support.llama_cpp import from_llama_cpp, keys_of_sentencepiece, keys_of_tokenizer_json, write_gguf
from tests.support.skips import ExpectedSkip

SUITE = ["bert-bge", "deepseek-coder", "falcon", "gpt-2", "llama-spm", "starcoder"]
NEWER_THAN_BUILD_9222 = {
    *("glm5", "laguna", "spark2_5", "tekken-num3", "nemotron-3.5-embed", "inkling2"),
    *("granite-embed-multi-97m", "minicpm5", "ufakzeka", "k2-horizon", "zonos3"),
}


@cache
def telltale_keys():
    """A vocabulary in which any two bytes merge, so that a piece's edge in the wrong place shows in the ids."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    pairs = sorted(product(letters, repeat=2), key=lambda pair: (ord(pair[0]) * 7919 + ord(pair[1]) * 104729) % 65521)
    tokens = [*letters, *map("".join, pairs), "Hello", "<s>", "<mask>"]
    types = [1] * (len(tokens) - 2) + [3, 3]
    merges = list(map(" ".join, pairs))
    return {"model": "gpt2", "tokens": tokens, "token_type": types, "merges": merges, "bos_token_id": len(tokens) - 2}


def assert_matches_llama_cpp(path, examples=settings.default.max_examples):
    oracle = from_llama_cpp(path)
    assert oracle, "llama.cpp cannot open the file"
    tokenizer = inspector.load(path)
    # Build 9222 leaves the tilde out of \p{S}. Later builds put it back, and so does tokview.
    avoided = (
        "~" if any(r"\p{S}" in step.pattern.source for step in tokenizer.spec.splits if isinstance(step, Split)) else ""
    )

    @settings(max_examples=examples)
    @given(texts.mixed_text(tokenizer))
    def check(text):
        texts.assert_matches(tokenizer, oracle, text.replace(avoided, ""))

    check()
    texts.assert_matches(
        tokenizer,
        oracle,
        "".join(a + b for a in texts.AWKWARD for b in texts.AWKWARD[::5]).replace(avoided, ""),
        ["parse"],
    )


@pytest.mark.parametrize("name", SUITE)
def test_llama_cpp_suite(name):
    path = sources.reference(f"gguf/ggml-vocab-{name}.gguf")
    inputs = path.with_suffix(".gguf.inp").read_bytes().decode().split("\n__ggml_vocab_test__\n")[:-1]
    outputs = path.with_suffix(".gguf.out").read_text().splitlines()
    tokenizer = inspector.load(path)
    for text, ids in zip(inputs, outputs, strict=True):
        assert tokenizer.encode(text, specials="text") == list(map(int, ids.split())), text


@pytest.mark.slow
@pytest.mark.parametrize("name", SUITE)
def test_suite_files_on_other_text(name):
    assert_matches_llama_cpp(sources.reference(f"gguf/ggml-vocab-{name}.gguf"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "pre", [rules["names"][0] for rules in llama_cpp_rules()["pre"] if not rules.get("marks_spaces")]
)
def test_each_set_of_patterns(pre):
    path = write_gguf(telltale_keys() | {"pre": pre})
    if pre in NEWER_THAN_BUILD_9222 and not from_llama_cpp(path):
        raise ExpectedSkip("this build of llama.cpp is older than that name")
    assert_matches_llama_cpp(path, examples=settings.default.max_examples // 5)


@pytest.mark.slow
@pytest.mark.parametrize("options", product([False, True], repeat=2))
def test_unigram(options):
    keys = keys_of_sentencepiece(sources.hub_file("t5", "spiece.model"), "t5")
    assert_matches_llama_cpp(write_gguf(keys | dict(zip(["add_space_prefix", "remove_extra_whitespaces"], options))))


def test_gemma4():
    keys = keys_of_tokenizer_json(built.built_path("gemma"))
    keys["tokens"].append("\n\n\n")
    keys["token_type"].append(1)
    keys["merges"] = [merge for merge in keys["merges"] if "\n" not in merge]
    assert_matches_llama_cpp(write_gguf(keys | {"model": "gemma4", "bos_token_id": 1}))


def test_phi3_strips_after_its_control_tokens():
    keys = keys_of_sentencepiece(sources.packaged("mistral-v1"), "llama")
    for key, more in {"tokens": ["<|endoftext|>", "<|user|>"], "scores": [0.0, 0.0], "token_type": [3, 3]}.items():
        keys[key] += more
    assert_matches_llama_cpp(write_gguf(keys, name="Phi3"))


@pytest.mark.slow
@pytest.mark.parametrize("pre", [{}, {"pre": "next-years-model"}])
def test_missing_or_unknown_pre_offers_like(pre):
    keys = keys_of_tokenizer_json(sources.hub_file("gpt2"))
    path = write_gguf(keys | pre)
    with pytest.raises(inspector.TokviewError, match=r"tokenizer\.ggml\.pre.*--like"):
        inspector.load(path)
    stated = inspector.load(write_gguf(keys | {"pre": "gpt-2"}))
    assert inspector.load(path, like="gpt2").encode("It's 2027") == stated.encode("It's 2027")


@pytest.mark.slow
@pytest.mark.parametrize(("pre", "split_as"), [("glm4", "chatglm-bpe"), ("inkling2", "gpt-4o")])
def test_names_that_look_whole_pieces_up_since_build_9222(pre, split_as):
    """No merge makes `Hello` in this vocabulary. Otherwise they cut as a name that the build knows."""
    tokenizer = inspector.load(write_gguf(telltale_keys() | {"pre": pre}))
    assert tokenizer.encode("Hello") == [telltale_keys()["tokens"].index("Hello")]
    text = "It's नमस्ते e\u0301x 12345"
    assert tokenizer.encode(text) == from_llama_cpp(write_gguf(telltale_keys() | {"pre": split_as}))(text)


def test_big_endian_files_and_whole_number_scores():
    keys = {
        "model": "llama",
        "tokens": ["<unk>", "<s>", "</s>", "▁", "a", "▁a", "aa"],
        "scores": [0, 0, 0, -5, -5, -2, -1],
    }
    assert inspector.load(write_gguf(keys, endianness=gguf.GGUFEndian.BIG)).encode("aa a") == [3, 6, 5]


@pytest.mark.slow
def test_weights_are_never_read():
    path = write_gguf(telltale_keys() | {"pre": "gpt-2"})
    expected = inspector.load(path).encode("weights")
    with path.open("r+b") as file:
        file.truncate(40 * 10**9)
    assert inspector.load(path).encode("weights") == expected
    path.unlink()
