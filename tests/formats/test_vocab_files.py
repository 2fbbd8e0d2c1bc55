"""The older layouts and model folders give the ids of the tokenizer.json that they stand for."""

import json
import shutil

import pytest
from hypothesis import given
from tokenizers import Tokenizer

import inspector
from tests.support import built, oracles, sources, texts


def folder_of(tmp_path, name, *files):
    for file in files:
        shutil.copy(sources.hub_file(name, file), tmp_path / file)
    return tmp_path


def assert_same_as(path, oracle):
    tokenizer = inspector.load(path)

    @given(texts.mixed_text(tokenizer))
    def check(text):
        texts.assert_matches(tokenizer, oracle, text)

    check()


@pytest.mark.parametrize("name", ["gpt2", "roberta", "smollm2"])
def test_vocab_json_with_merges(tmp_path, name):
    assert_same_as(folder_of(tmp_path, name, "vocab.json", "merges.txt") / "vocab.json", oracles.for_family(name)[0])


@pytest.mark.parametrize("name", ["bert", "bert-cased"])
@pytest.mark.parametrize("config", [[], ["tokenizer_config.json"]])
def test_vocab_txt(tmp_path, name, config):
    assert_same_as(folder_of(tmp_path, name, "vocab.txt", *config), oracles.for_family(name)[0])


def test_clips_layout(tmp_path):
    from transformers import CLIPTokenizer

    model = json.loads(built.built_path("clip").read_bytes())["model"]
    vocab = model["vocab"] | {
        token: len(model["vocab"]) + n for n, token in enumerate(["<|startoftext|>", "<|endoftext|>"])
    }
    (tmp_path / "vocab.json").write_text(json.dumps(vocab))
    (tmp_path / "merges.txt").write_text("#version: 0.2\n" + "\n".join(map(" ".join, model["merges"])), "utf-8")
    library = CLIPTokenizer(vocab=vocab, merges=list(map(tuple, model["merges"])))
    text = " ".join(texts.AWKWARD)
    oracle = oracles.from_tokenizers(Tokenizer.from_str(library.backend_tokenizer.to_str()))
    assert inspector.load(tmp_path).encode(text, add_special=True) == oracle(text, add_special=True)


def test_a_folders_config_adds_tokens_and_chooses_bos(tmp_path):
    shutil.copy(sources.packaged("mistral-v1"), tmp_path / "tokenizer.model")
    added = {"32000": {"content": "<|im_end|>", "special": True}}
    (tmp_path / "tokenizer_config.json").write_text(
        json.dumps({"added_tokens_decoder": added, "add_bos_token": False, "add_eos_token": True})
    )
    assert inspector.load(tmp_path).encode("<|im_end|>", add_special=True) == [32000, 2]
    assert 32000 not in inspector.load(tmp_path / "tokenizer.model").encode("<|im_end|>")


def test_a_folder_whose_class_renumbers_its_model_is_refused(tmp_path):
    shutil.copy(sources.packaged("mistral-v1"), tmp_path / "sentencepiece.bpe.model")
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "XLMRobertaTokenizer"}')
    with pytest.raises(inspector.TokviewError, match="renumbers"):
        inspector.load(tmp_path)


@pytest.mark.parametrize(
    ("name", "files"),
    [("gpt2", ["vocab.json", "merges.txt"]), ("bert", ["vocab.txt"]), ("t5", ["tokenizer.json"]), ("llama3", [])],
)
def test_crlf_a_bom_and_blank_lines_at_the_end_change_nothing(tmp_path, name, files):
    if not files:
        shutil.copy(sources.packaged(name), tmp_path)
    for path in folder_of(tmp_path, name, *files).iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n\r\n")
    text = "".join(texts.AWKWARD)
    assert inspector.load(tmp_path).encode(text) == oracles.for_family(name)[0](text)
