"""An option is honoured or refused."""

import json

import pytest
import tokenizers

import inspector
from tests.support import built, oracles, sources, texts
from tests.support.command import tokview

TEXT = "It's 1234567 o'clock,\n\n  NaOH's  "


@pytest.mark.parametrize(
    ("option", "arguments"),
    [
        ("--pattern", "explain -m gpt2 a --pattern x"),
        ("--like", "encode a --like gpt2"),
        ("--like", "count - -m gpt2 --like qwen3"),
        ("--like", "probe --like gpt2"),
        ("--like", "pack gpt2 out.pack --like gpt2"),
        ("--split", "pack gpt2 out.zst --bare --split none"),
        ("--like", "fetch o200k --like gpt2"),
        ("--like", "app --like gpt2"),
        ("--from", "fetch gpt2 --from vocab.json"),
        ("--aligned", "encode a --aligned --format json"),
        ("--encoding", "encode a --encoding cp1252"),
        ("--stream", "decode -m gpt2 1 --stream --format text"),
        ("--by", "vocab -m gpt2 --by hex"),
        ("--add-special", "parity -m gpt2 -m qwen3 --add-special"),
        ("--add-special", "parity -m gpt2 corpus.tsv ref.tsv --add-special"),
        ("-f", "parity -m gpt2 --write out -f text.txt"),
        ("--encoding", "parity -m gpt2 --write out --encoding utf-16"),
        ("--split", "train a --split qwen3 --no-split"),
        ("--split", "train a --split cl100"),
        ("--split", "encode a --split qwen9"),
        ("--split", "encode a --split ./missing.json"),
        ("--split", "encode a --split qwen3,gpt2"),
        ("--split", "encode a --split ollama:absent"),
        ("-f", "encode -f one.txt -f two.txt"),
    ],
)
def test_refused(option, arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert tokview(*arguments.split()).is_refusal(option)
    assert list(tmp_path.iterdir()) == []


def test_the_api_refuses_too():
    with pytest.raises(inspector.TokviewError, match="--like applies to nothing"):
        inspector.load("gpt2", like="qwen3")


def test_like_goes_to_the_file_that_needs_it(tmp_path):
    table = {entry: rank for entry, rank in sources.ranks("llama3").items() if rank < 5000}
    path = tmp_path / "ranks"
    path.write_bytes(sources.rank_file(table))
    [qwens_pattern] = sources.rules("qwen3")["splits"]
    expected = [oracles.for_family("gpt2")[0](TEXT), oracles.from_tiktoken(table, qwens_pattern, {})(TEXT)]
    result = tokview("encode", TEXT, "-m", "gpt2", "-m", path, "--like", "qwen3", "--format", "ids")
    assert result.out.split() == [",".join(map(str, ids)) for ids in expected]


@pytest.mark.slow
def test_like_chooses_among_the_families_of_a_recognised_vocabulary():
    path = sources.packaged("qwen3")
    assert "recognised as qwen3" in inspector.load(path).notes[0]
    assert inspector.load(path, like="qwen2.5").encode("<think>") == [13708, 766, 29]
    assert tokview("encode", "-m", path, "a", "--like", "gpt2").is_refusal("--like", "--split")


def with_pre_tokenizer(path, *steps):
    library = tokenizers.Tokenizer.from_file(str(path))
    library.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(list(steps))
    return oracles.from_tokenizers(library)


def isolating(pattern):
    return tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated")


@pytest.mark.slow
def test_split_takes_a_family_a_pattern_or_none():
    text = TEXT + "".join(texts.AWKWARD)
    cases = {
        "deepseek-r1": [*map(isolating, sources.rules("deepseek-v3")["splits"]), built.JUST_BYTES],
        "qwen3-8b": [*map(isolating, sources.rules("qwen3")["splits"]), built.JUST_BYTES],
        "smollm2": [tokenizers.pre_tokenizers.Digits(individual_digits=True), built.BYTES],
        r"\d": [isolating(r"\d"), built.JUST_BYTES],
        "none": [built.JUST_BYTES],
    }
    for split, steps in cases.items():
        expected = with_pre_tokenizer(sources.hub_file("gpt2"), *steps)(text)
        assert inspector.load("gpt2", split=split).encode(text) == expected, split


def test_split_applies_to_every_tokenizer_and_keeps_their_space_marks():
    result = tokview("encode", "-m", "gpt2,t5", "--split", r"\d", "a 47", "--format", "json")
    gpt2, t5 = result.json["families"]
    assert [bytes.fromhex(token["bytes"]) for token in gpt2["tokens"]] == [b"a", b" ", b"4", b"7"]
    assert [bytes.fromhex(token["bytes"]) for token in t5["tokens"]] == [b" ", b"a", b" ", b"4", b"7"]


@pytest.mark.parametrize("family", ["cl100k", "deepseek-v3", "smollm2", "bert"])
def test_train_takes_a_familys_split_and_saves_it(tmp_path, family):
    text = "1234567 x  \n1234567  \n  y " * 9
    result = tokview("train", text, "--split", family, "--merges", 50, "-o", tmp_path / "t.json", "--format", "json")
    numbers = [merge["text"] for merge in result.json["merges"] if merge["text"].isdigit()]
    longest_number = max(map(len, numbers), default=1)
    assert longest_number == {"cl100k": 3, "deepseek-v3": 3, "smollm2": 1, "bert": 7}[family]
    assert len(oracles.from_tokenizers(tmp_path / "t.json")(text)) == result.json["tokens"]


def test_vocab_narrows_and_orders_a_comparison():
    def compared(*options):
        return tokview("vocab", "-m", "gpt2", "-m", "smollm2", "--format", "json", *options).json

    dead = compared("--status", "dead")
    assert dead["shared_count"] + dead["only_first_count"] == 13
    assert 0 < compared("--script", "Han")["only_first_count"] < 100
    longest = compared("--sort", "length", "--limit", "1")
    vocab = oracles.for_family("gpt2")[0].library.get_vocab()
    assert longest["only_first"] == [vocab[max(vocab, key=len)]] and longest["only_first_count"] > 1


def test_parity_reports_twins_in_the_mode_that_it_searched(tmp_path):
    document = json.loads(built.built_path("NFC").read_bytes())
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    for name, special in (("first", True), ("second", False)):
        token = {"id": 900, "content": "<x>", "special": special, **flags}
        (tmp_path / name).write_text(json.dumps(document | {"added_tokens": [*document["added_tokens"], token]}))
    report = tokview("parity", "-m", tmp_path / "first", "-m", tmp_path / "second", "--specials", "text").out
    as_text = oracles.from_tokenizers(tmp_path / "first")("<x>", "text")
    assert str(as_text) in report and "[900]" in report


def test_parity_writes_its_result_as_json(tmp_path):
    result = tokview("parity", "-m", built.built_path("NFC"), "--write", tmp_path, "--format", "json").json
    assert result["cases"] == len((tmp_path / "corpus.tsv").read_text().splitlines()) > 0
