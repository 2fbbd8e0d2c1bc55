"""The older layouts and model folders give the ids of the tokenizer.json that they stand for."""

import gzip
import json
import shutil

import pytest
from hypothesis import given
from tokenizers import Tokenizer

import inspector
from tests.support import built, oracles, sources, texts
from tests.support.command import tokview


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


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt2", "roberta", "smollm2"])
def test_vocab_json_with_merges(tmp_path, name):
    assert_same_as(folder_of(tmp_path, name, "vocab.json", "merges.txt") / "vocab.json", oracles.for_family(name)[0])


@pytest.mark.parametrize("name", ["bert", "bert-cased"])
@pytest.mark.parametrize("config", [[], ["tokenizer_config.json"]])
def test_vocab_txt(tmp_path, name, config):
    assert_same_as(folder_of(tmp_path, name, "vocab.txt", *config), oracles.for_family(name)[0])


@pytest.mark.slow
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


@pytest.mark.slow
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


SAMPLE = "Hello world, it's naïve of 猫 to count 12345."


@pytest.mark.slow
@pytest.mark.parametrize("line_end", [b" \n", b"\t \r\n", b"\r", b"\r\r\n"])
@pytest.mark.parametrize(("name", "files"), [("gpt2", ["merges.txt", "vocab.json"]), ("bert", ["vocab.txt"])])
def test_trailing_spaces_and_old_line_ends_change_nothing(tmp_path, name, files, line_end):
    path = folder_of(tmp_path, name, *files) / files[0]
    path.write_bytes(path.read_bytes().replace(b"\n", line_end))
    assert inspector.load(tmp_path).encode(SAMPLE) == oracles.for_family(name)[0](SAMPLE)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "files"), [("t5", ["tokenizer.json"]), ("gpt2", ["vocab.json", "merges.txt"]), ("bert", ["vocab.txt"])]
)
def test_gzip(tmp_path, name, files):
    for file in files:
        (tmp_path / f"{file}.gz").write_bytes(gzip.compress(sources.hub_file(name, file).read_bytes(), 1))
    for path in (tmp_path, tmp_path / f"{files[0]}.gz"):
        assert inspector.load(path).encode(SAMPLE) == oracles.for_family(name)[0](SAMPLE)


@pytest.mark.slow
@pytest.mark.parametrize("names", [("encoder.json", "vocab.bpe"), ("gpt2-vocab.json", "gpt2-merges.txt")])
def test_the_names_that_gpt2s_pair_first_had(tmp_path, names):
    for file, name in zip(("vocab.json", "merges.txt"), names):
        shutil.copy(sources.hub_file("gpt2", file), tmp_path / name)
    assert inspector.load(tmp_path).encode(SAMPLE) == oracles.for_family("gpt2")[0](SAMPLE)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda lines: [*lines[:9], "zzq Ġxq", *lines[9:]], ["merge 8", "zzq", "not in the vocabulary"]),
        (lambda lines: [*lines[:9], "a b c", *lines[9:]], ["merge 8", "not a pair"]),
        (lambda lines: lines[:30_000], ["cut short"]),
        (lambda _: ["version https://git-lfs.github.com/spec/v1"], ["merges.txt", "git lfs pull"]),
    ],
)
def test_damaged_merges_are_an_error(tmp_path, damage, words):
    path = folder_of(tmp_path, "gpt2", "vocab.json", "merges.txt") / "merges.txt"
    path.write_text("\n".join(damage(path.read_text("utf-8").splitlines())), "utf-8")
    assert tokview("encode", "-m", tmp_path, "a").is_refusal(*words)


@pytest.mark.slow
def test_a_few_missing_merges_get_a_note(tmp_path):
    path = folder_of(tmp_path, "gpt2", "vocab.json", "merges.txt") / "merges.txt"
    path.write_text("\n".join(path.read_text("utf-8").splitlines()[:-300]), "utf-8")
    assert "no merge makes 300 of its entries" in inspector.load(tmp_path).notes[0]
