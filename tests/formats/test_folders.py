"""A folder gives its model's ids, as transformers does, or is refused."""

import gzip
import json
import shutil

import pytest

import inspector
from inspector.formats.folder.rivals import rival_tokenizer
from tests.support import built, oracles, sources, texts
from tests.support.command import tokview
from tests.support.transformers_ids import from_version_4, from_version_5

MARKERS = ["<s>", "</s>", "<|user|>", "[MASK]", "[SEP]", "<mask>", "<extra_id_0>", "<|endoftext|>", "<new>", "<image>"]
TEXTS = [
    *(before + part + after for part in (*texts.AWKWARD, *MARKERS) for before, after in [("", "Hi"), (" a ", " b ")]),
    *built.CORPUS[:200],
    "``Quoted'' (and) \"so\" – £5.",
    "",
]
NEW_TOKENS = {"eos_token": "<new>", "extra_special_tokens": {"image_token": "<image>"}}


def make_folder(folder, files, **config):
    for name, source in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(source, folder / name) if hasattr(source, "exists") else (folder / name).write_text(
            json.dumps(source)
        )
    if config:
        (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


def hub_files(name, *files):
    return {file: sources.hub_file(name, file) for file in files}


def llama(folder, source="mistral-v1", **config):
    return make_folder(
        folder, {"tokenizer.model": sources.packaged(source)}, tokenizer_class="LlamaTokenizer", **config
    )


def with_merges(folder, name, tokenizer_class, **config):
    return make_folder(folder, hub_files(name, "vocab.json", "merges.txt"), tokenizer_class=tokenizer_class, **config)


def with_json(folder, name, tokenizer_class, **config):
    return make_folder(folder, hub_files(name, "tokenizer.json"), tokenizer_class=tokenizer_class, **config)


def ours(tokenizer):
    return [tokenizer.encode(text, add_special=True) for text in TEXTS]


def assert_same(found, expected):
    for text, ids, wanted in zip(TEXTS, found, expected, strict=True):
        assert ids == wanted, text


# How to make each folder, and the version of transformers that keeps to its files.
VERSIONS_DIFFER = {
    "albert": (lambda _: sources.model("albert-without-json"), 5),
    "t5": (lambda f: make_folder(f, hub_files("t5", "spiece.model", "config.json")), 5),
    "phi-3 without its json": (lambda _: sources.model("phi-3-without-json"), 4),
    "llama": (llama, 4),
    "llama, legacy": (lambda f: llama(f, "mistral-v3", legacy=True, add_bos_token=True, add_eos_token=True), 4),
    "llama, no prefix": (lambda f: llama(f, add_prefix_space=False, add_bos_token=False, **NEW_TOKENS), 4),
    "phi-3": (lambda _: sources.model("phi-3-mini"), 4),
    "smollm2": (lambda f: with_json(f, "smollm2", "GPT2Tokenizer"), 4),
    "flan-t5": (lambda f: make_folder(f, hub_files("flan-t5", "tokenizer.json", "tokenizer_config.json")), 4),
}
VERSIONS_AGREE = {
    "gpt2 with BOS": lambda f: with_merges(f, "gpt2", "GPT2Tokenizer", add_bos_token=True, add_prefix_space=True),
    "qwen2": lambda f: with_merges(f, "smollm2", "Qwen2Tokenizer", **NEW_TOKENS),
    "gpt-neox": lambda f: with_merges(f, "gpt2", "GPTNeoXTokenizer", pad_token=None),
    "smollm2's pair": lambda f: with_merges(f, "smollm2", "GPT2Tokenizer"),
    "bert by model type": lambda f: make_folder(f, hub_files("bert-cased", "vocab.txt", "config.json")),
    "mpnet": lambda f: make_folder(f, hub_files("mpnet", "vocab.txt", "tokenizer_config.json")),
    "named tokens": lambda f: with_json(f, "gpt2", "PreTrainedTokenizerFast", **NEW_TOKENS),
    "listed specials": lambda f: with_json(f, "gpt2", "GPT2Tokenizer", extra_special_tokens=["<new>", "Hi"]),
    "older specials": lambda f: with_json(f, "t5", "PreTrainedTokenizerFast", additional_special_tokens=["<new>"]),
    "config over file": lambda f: with_json(f, "bert-cased", "BertTokenizer", do_lower_case=True),
    "prefix by config": lambda f: with_json(f, "roberta", "RobertaTokenizer", add_prefix_space=True),
    "listed with a gap": lambda f: with_json(
        f, "gpt2", "GPT2Tokenizer", added_tokens_decoder={"60000": {"content": "<new>", "lstrip": True}}
    ),
    "clip": lambda _: sources.model("clip"),
}


@pytest.mark.slow
@pytest.mark.parametrize("case", VERSIONS_DIFFER)
def test_where_the_versions_differ_the_file_is_followed_and_the_other_is_known(tmp_path, case):
    make, followed = VERSIONS_DIFFER[case]
    folder = make(tmp_path)
    by_version = {4: from_version_4(folder, TEXTS), 5: from_version_5(folder, TEXTS)}
    tokenizer = inspector.load(folder)
    assert_same(ours(tokenizer), by_version.pop(followed))
    [(other, expected)] = by_version.items()
    [rival] = tokenizer.spec.rivals
    assert_same(ours(rival_tokenizer(tokenizer, rival)), expected)
    assert f"transformers {other} gives other ids" in tokenizer.notes[0]


@pytest.mark.slow
@pytest.mark.parametrize("case", VERSIONS_AGREE)
def test_other_folders_give_the_ids_of_transformers(tmp_path, case):
    folder = VERSIONS_AGREE[case](tmp_path)
    tokenizer = inspector.load(folder)
    assert_same(ours(tokenizer), from_version_5(folder, TEXTS))
    assert tokenizer.notes == []


def ids(*arguments):
    return tokview("encode", "--format", "ids", "-m", *arguments)


@pytest.mark.slow
def test_albert_and_phi_3():
    assert ids(sources.model("albert-without-json"), "Hello", "--add-special").out == "2,10975,3\n"
    assert ids(sources.model("phi-3-without-json"), "<|user|>Hi").out == "32010,18567\n"
    result = ids(sources.model("phi-3-mini"), "<|user|>Hi")
    assert result.out == "32010,6324\n" and "transformers 5" in result.err


def test_parity_names_the_version_of_transformers():
    result = tokview(
        "parity", "-m", sources.model("phi-3-mini"), "<|user|>Hi", "--ids", "32010,18567", "--format", "json"
    )
    [reason] = result.json["mismatches"][0]["reasons"]
    assert reason["cause"] == "transformers version" and "transformers 5" in reason["detail"]


@pytest.mark.slow
def test_a_model_type_for_which_transformers_5_follows_the_file(tmp_path):
    shutil.copytree(sources.model("phi-3-mini"), folder := tmp_path / "phi")
    folder.chmod(0o755)
    (folder / "config.json").write_text('{"model_type": "phi3"}')
    tokenizer = inspector.load(folder)
    assert_same(ours(tokenizer), from_version_5(folder, TEXTS))
    assert tokenizer.notes == []


@pytest.mark.slow
def test_transformers_4_adds_the_bos_that_the_config_asks_for(tmp_path):
    files = {"tokenizer.json": sources.hub_file("gpt2"), "config.json": {"model_type": "phi3", "limit": float("inf")}}
    folder = make_folder(
        tmp_path, files, tokenizer_class="LlamaTokenizerFast", bos_token="<|endoftext|>", add_bos_token=True
    )
    tokenizer = inspector.load(folder)
    assert tokenizer.encode("Hi", add_special=True) == from_version_5(folder, ["Hi"])[0] == [17250]
    assert from_version_4(folder, ["Hi"]) == [[50256, 17250]]
    assert "transformers 4 adds other special tokens" in tokenizer.notes[0]


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"tokenizer_config.json": {"tokenizer_class": "XLMRobertaTokenizer"}}, "XLMRobertaTokenizer"),
        ({"tokenizer_config.json": {"tokenizer_class": "T5Tokenizer"}}, "T5Tokenizer"),
        ({"config.json": {"model_type": "xlnet"}}, "XLNetTokenizer"),
        ({"config.json": {"model_type": "next-years"}}, "next-years"),
    ],
)
def test_a_class_that_tokview_does_not_know_is_refused_by_name(tmp_path, files, named):
    folder = make_folder(tmp_path, files | {"tokenizer.model": sources.packaged("mistral-v1")})
    assert ids(folder, "a").is_refusal(named)
    assert ids(folder / "tokenizer.model", "a").status == 0


def test_a_known_vocabulary_does_not_stand_in_for_an_unknown_class(tmp_path):
    folder = make_folder(tmp_path, {"qwen.tiktoken": sources.packaged("qwen3")}, tokenizer_class="QWenTokenizer")
    assert ids(folder, "a").is_refusal("QWenTokenizer", "--like")


def test_with_no_class_the_model_file_is_followed_and_the_config_adds_tokens(tmp_path):
    added = {"32000": {"content": "<|im_end|>", "special": True}}
    files = {"any-name.model": sources.packaged("mistral-v1")}
    folder = make_folder(
        tmp_path, files, added_tokens_decoder=added, add_bos_token=False, add_eos_token=True, pad_token="<p>"
    )
    assert inspector.load(folder).encode("<|im_end|><p>", add_special=True) == [32000, 32001, 2]
    assert 32000 not in inspector.load(folder / "any-name.model").encode("<|im_end|>")
    shutil.copy(sources.packaged("mistral-v3"), folder / "other.model")
    assert ids(folder, "a").is_refusal("several", "any-name.model", "other.model")


@pytest.mark.slow
def test_tekken_json_comes_before_a_tokenizer_json_with_a_wrong_split(tmp_path):
    files = {"tekken.json": sources.packaged("tekken"), "tokenizer.json": sources.hub_file("gpt2")}
    tokenizer = inspector.load(make_folder(tmp_path, files))
    assert tokenizer.encode("It's 'The' end") == oracles.for_family("tekken")[0]("It's 'The' end")
    assert "tekken.json" in tokenizer.notes[0]


def test_chat_templates_in_order_of_precedence(tmp_path):
    folder = make_folder(tmp_path, {"tokenizer/tokenizer.json": built.built_path("NFC")}) / "tokenizer"
    make_folder(folder, {}, chat_template="config")
    assert inspector.load(tmp_path).spec.chat_templates == {"default": "config"}
    make_folder(folder, {"chat_template.json": {"chat_template": "processor"}})
    assert inspector.load(tmp_path).spec.chat_templates == {"default": "processor"}
    (folder / "chat_template.jinja").write_text("jinja")
    assert inspector.load(tmp_path).spec.chat_templates == {"default": "jinja"}


@pytest.mark.parametrize("content", [b"", b"[]", b'{"eos_token": '])
def test_a_damaged_config_is_an_error(tmp_path, content):
    folder = make_folder(tmp_path, {"tokenizer.json": built.built_path("NFC")})
    (folder / "tokenizer_config.json").write_bytes(content)
    assert ids(folder, "a").is_refusal("tokenizer_config.json")


@pytest.mark.parametrize(
    ("file", "key", "value"),
    [
        ("tokenizer_config.json", "added_tokens_decoder", ["<new>"]),
        ("tokenizer_config.json", "added_tokens_decoder", {"900": "<new>"}),
        ("tokenizer_config.json", "added_tokens_decoder", {"<new>": {"content": "<new>"}}),
        ("tokenizer_config.json", "extra_special_tokens", "<new>"),
        ("tokenizer_config.json", "extra_ids", "100"),
        ("tokenizer_config.json", "chat_template", 5),
        ("special_tokens_map.json", "additional_special_tokens", [5]),
        ("chat_template.json", "chat_template", [{"template": "no name"}]),
    ],
)
def test_a_config_value_of_the_wrong_type_is_refused_by_name(tmp_path, file, key, value):
    files = {"spiece.model": built.sentencepiece_path("unigram"), "config.json": {"model_type": "t5"}}
    folder = make_folder(tmp_path, files | {file: {key: value}})
    with pytest.raises(inspector.TokviewError, match=f"{file} beside it: its {key} should be "):
        inspector.load(folder)


def test_a_gzipped_config_is_read(tmp_path):
    folder = make_folder(tmp_path, {"tokenizer.json": sources.hub_file("gpt2")})
    config = {"eos_token": "<new>", "split_special_tokens": True}
    (folder / "tokenizer_config.json.gz").write_bytes(gzip.compress(json.dumps(config).encode()))
    result = ids(folder, "<new>")
    assert result.out == "50257\n" and "--specials text" in result.err


@pytest.mark.slow
def test_transformers_4_adds_bos_for_gpt_neox_too(tmp_path):
    files = {"tokenizer.json": sources.model("gpt-neox.json")}
    folder = make_folder(tmp_path, files, tokenizer_class="GPTNeoXTokenizer", add_bos_token=True)
    tokenizer = inspector.load(folder)
    [rival] = tokenizer.spec.rivals
    assert [tokenizer.encode("Hi", add_special=True)] == from_version_5(folder, ["Hi"])
    assert [rival_tokenizer(tokenizer, rival).encode("Hi", add_special=True)] == from_version_4(folder, ["Hi"])
