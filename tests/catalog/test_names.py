"""A name means that model."""

import pytest
import tiktoken.model
from tiktoken_ext import openai_public

import inspector
from inspector.catalog.families import families
from inspector.catalog.names import find_family
from tests.support import built, oracles, sources
from tests.support.command import tokview

BY_ENCODING = {
    "gpt2": "gpt2",
    "r50k_base": "gpt2",
    "p50k_base": "p50k",
    "p50k_edit": "p50k-edit",
    "cl100k_base": "cl100k",
    "o200k_base": "o200k",
    "o200k_harmony": "gpt-oss",
}


def ids(*arguments):
    return tokview("encode", "--format", "ids", *arguments)


def test_every_name_and_alias_leads_to_its_own_family():
    for family in families().values():
        for name in (
            family.name,
            *family.aliases,
            *([] if family.differs_from_repo or not family.repo else [family.repo]),
        ):
            assert find_family(name.upper()) is family, name


def test_every_name_that_tiktoken_resolves():
    prefixed = [prefix + rest for prefix in tiktoken.model.MODEL_PREFIX_TO_ENCODING for rest in ("2025-04-14", "x")]
    for name in (*tiktoken.model.MODEL_TO_ENCODING, *prefixed, "ft:gpt-4o-mini-2024-07-18:org:custom:id"):
        assert find_family(name).name == BY_ENCODING[tiktoken.model.encoding_name_for_model(name)], name
    assert {name: find_family(name).name for name in openai_public.ENCODING_CONSTRUCTORS} == BY_ENCODING


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("qwen3-8b", "qwen3"),
        ("qwen3:0.6b", "qwen3"),
        ("Qwen3-235B-A22B-Instruct-2507", "qwen3"),
        ("Qwen2.5-Coder-7B-Instruct", "qwen2.5"),
        ("qwen2-7b", "qwen2"),
        ("gemini", "gemma4"),
        ("gemini-2.5-flash-preview-05-20", "gemma3"),
        ("gemini-3-pro-preview", "gemma3"),
        ("gemini-3.1-pro-preview", "gemma4"),
        ("gemma-3-27b-it", "gemma3"),
        ("gpt-4-1-mini", "o200k"),
        ("gpt-4-1106-preview", "cl100k"),
        ("phi-4", "phi-4"),
        ("phi4-mini", "phi-4-mini"),
        ("Llama-3.3-70B-Instruct", "llama3.1"),
        ("Meta-Llama-3-8B", "llama3.0"),
        ("OLMo-2-1124-7B-Instruct", "olmo"),
        ("deepseek-r1-0528", "deepseek-r1"),
        ("glm-4.7-flash", "glm-5"),
        ("kimi-k2-0905", "kimi-k2"),
        ("mistral-small-2603", "mistral-small-4"),
        ("MiniMax-M2.5", "minimax-m2"),
    ],
)
def test_sizes_and_dates(name, family):
    assert find_family(name).name == family


@pytest.mark.parametrize(
    "name",
    [
        *("deepseek-r1:8b", "deepseek-r1-distill-qwen-7b", "qwen3-8b-base", "qwen4", "gemma2", "gemma-3n"),
        *("gemini-1.5-pro", "phi-3", "phi-4-reasoning", "mistral", "mixtral", "smollm3", "albert", "bart", "mt5", "o2"),
    ],
)
def test_another_tokenizer_is_never_taken_or_suggested(name):
    result = ids("-m", name, "a")
    assert result.is_refusal(name, "repo id") and "Did you mean" not in result.err


@pytest.mark.parametrize(("slip", "meant"), [("deepsek", "deepseek"), ("qewn3", "qwen3"), ("lama3", "llama3")])
def test_a_slip_of_the_fingers_gets_a_suggestion(slip, meant):
    assert ids("-m", slip, "a").is_refusal(f"Did you mean {meant}?")


@pytest.mark.slow
def test_qwens_generations_have_their_own_added_tokens():
    assert ids("-m", "qwen2.5", "<think>").out == "13708,766,29\n"
    oracle = oracles.from_tokenizers(sources.npm_copy("qwen2_5") / "tokenizer.json")
    markers = "".join(token.content for token in sources.load("qwen3").spec.added)
    for specials in ("parse", "text"):
        assert inspector.load("qwen2.5").encode(markers, specials=specials) == oracle(markers, specials)
    assert max(inspector.load("qwen2").encode(markers)) == 151645


@pytest.mark.slow
def test_llama_3_has_the_added_tokens_of_its_repo(home):
    oracle = oracles.from_tokenizers(sources.npm_copy("llama3") / "tokenizer.json")
    markers = "".join(token.content for token in oracle.library.get_added_tokens_decoder().values()) + "<|eom_id|>"
    assert inspector.load("llama-3-8b").encode(markers) == oracle(markers)
    assert inspector.load("llama-3.1").encode("<|eom_id|><|reserved_special_token_247|>") == [128008, 128255]


def test_comma_lists(tmp_path):
    assert ids("-m", "gpt2, qwen3", "-m", "t5", "47") == ids("-m", "gpt2", "-m", "qwen3", "-m", "t5", "47")
    (path := tmp_path / "a,b").write_bytes(built.built_path("NFC").read_bytes())
    assert ids("-m", path, "47") == ids("-m", built.built_path("NFC"), "47")


def test_a_name_that_is_a_folder_too_says_which_was_taken(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("qwen", "qwen3-8b"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "tokenizer.json").write_bytes(built.built_path("NFC").read_bytes())
    family, folder = ids("-m", "qwen3", "47"), ids("-m", "./qwen", "47")
    assert family.err == folder.err == "" and family.out != folder.out
    short, long = ids("-m", "qwen", "47"), ids("-m", "qwen3-8b", "47")
    assert short.out == family.out and "this is the family" in short.err and "./qwen" in short.err
    assert long.out == folder.out and "this is the path" in long.err
