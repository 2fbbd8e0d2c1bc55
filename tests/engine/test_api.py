import doctest
import importlib
import random
import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import inspector
from inspector.engine import bpe
from inspector.engine.patterns.known import PATTERNS
from tests.support import built, oracles, sources, texts
from tests.support.sources import load

WITH_EXAMPLES = [
    path for path in sorted((sources.ROOT / "inspector").rglob("*.py")) if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.stem)
def test_examples_in_docstrings(path):
    name = ".".join(path.relative_to(sources.ROOT).with_suffix("").parts).removesuffix(".__init__")
    failed, tried = doctest.testmod(importlib.import_module(name))
    assert tried and not failed


def test_tokens_have_ids_bytes_spans_and_ranks():
    tokens = load("gpt2").tokenize("47 world")
    assert [tuple(token[:5]) for token in tokens] == [(2857, b"47", 0, 2, 2601), (995, b" world", 2, 8, 739)]
    assert tokens[-1] == tokens[1:][0]
    assert load("gpt2").tokenize("4")[0].rank is None
    assert load("t5").tokenize("the")[0].score < 0


def test_spans_are_in_the_original_text_across_nfc():
    assert [(t.bytes, t.start, t.end) for t in load("qwen3").tokenize("e\u0301 x")] == [
        ("é".encode(), 0, 3),
        (b" x", 3, 5),
    ]


def test_dropped_bytes_have_spans_of_their_own_unless_a_token_surrounds_them():
    tokens = load("smollm2").tokenize("a\x04b")
    assert (list(tokens.starts), list(tokens.ends), tokens.dropped) == ([0, 2], [1, 3], [(1, 2)])
    assert [(t.bytes, t.start, t.end) for t in load("smollm2").tokenize("!\x04!")] == [(b"!!", 0, 3)]


@pytest.mark.parametrize("name", ["gpt2", "tekken", "mistral-v3"])
@given(text=texts.mixed_text())
def test_each_token_is_the_bytes_of_its_span(name, text):
    data = text.replace("▁", "").encode()
    for token in load(name).tokenize(data.decode()):
        assert token.bytes == data[token.start : token.end] or (name, token.start) == ("mistral-v3", 0)


def test_the_three_modes_of_specials():
    text = "<|im_end|><think>"
    qwen = load("qwen3")
    assert qwen.encode(text) == [151645, 151667]
    assert qwen.encode(text, specials="text")[-1] == 151667 and 151645 not in qwen.encode(text, specials="text")
    assert max(qwen.encode(text, specials="ordinary")) < 151643


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.encode("a\ud800"), "lone surrogate"),
        (lambda t: t.encode("a", specials="all"), "specials must be"),
        (lambda t: t.encode("a " * 300_000 + "\ud800"), "character 600000 .* lone surrogate"),
        (lambda t: t.records("a\udc80"), "lone surrogate"),
        (lambda t: t.records("a" * 70_000 + "\ud800"), "lone surrogate"),
        (lambda t: t.records_of_all(["a" * 70_000, "\udc80"]), "lone surrogate"),
        (lambda t: t.records("a" * 70_000, "all"), "specials must be"),
        (lambda t: t.decode([-1]), "outside the vocabulary"),
        (lambda t: t.decode([50257]), "outside the vocabulary"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(inspector.TokviewError, match=message):
        call(load("gpt2"))


@pytest.mark.parametrize("family", ["qwen3", "qwen3.5", "glm-5", "kimi-k2", "cl100k", "o200k"])
def test_known_patterns_are_the_makers(family):
    assert [PATTERNS[{"glm-5": "llama3"}.get(family, family)].source] == sources.rules(family)["splits"]


@pytest.mark.parametrize("name", ["gpt2", "smollm2", "t5", "bert", "mistral-v3"])
@pytest.mark.parametrize("unit", [" ", "a", "7", "\n", "\u0301\u0323", "是", "ab", None])
def test_one_very_long_piece(name, unit):
    text = "e" + (unit * 3001 if unit else "".join(random.Random(1).choices("etaoinshr", k=6000)))
    oracle, modes = oracles.for_family(name)
    texts.assert_matches(load(name), oracle, text, modes[:1])


def test_work_on_a_long_piece_grows_in_proportion(monkeypatch):
    """Counted, not timed: the loop's cost is the square of what it is handed at once."""
    lengths, merge = [], bpe.merge
    monkeypatch.setattr(
        "inspector.engine.merge_table.merge",
        lambda symbols, *more: lengths.append(len(symbols)) or merge(symbols, *more),
    )
    costs = []
    for size in (10_000, 100_000):
        lengths.clear()
        text = "".join(random.Random(size).choices("abcdefghijklmnopqrstuvwxyz", k=size))
        inspector.load("qwen3").plain_records(text)
        costs.append(sum(length**2 for length in lengths))
    assert costs[1] < 12 * costs[0]


@given(
    st.text("abc", max_size=300),
    st.permutations([a + b for a in "abc" for b in ("a", "b", "c", "ab", "ca", "bb", "abc")]),
)
def test_windows_give_what_the_plain_loop_gives(text, order):
    ranks = {entry: rank for rank, entry in enumerate(order)}
    assert bpe.merge_in_windows(text, lambda window: bpe.merge(list(window), ranks)) == bpe.merge(list(text), ranks)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt2", "smollm2", "t5", "bert", "llama2", "llama2-stripping-token", "gemma"])
def test_decoding_gives_the_text_of_tokenizers(name):
    path = built.built_path(name) if name in built.RECIPES else sources.hub_file(name)
    tokenizer = load(path)
    library = oracles.from_tokenizers(path).library

    @given(texts.mixed_text(tokenizer))
    @example("a Hello  b ▁▁ <n>")
    def check(text):
        ids = library.encode(text).ids
        assert tokenizer.decode(ids) == library.decode(ids, skip_special_tokens=False)

    check()


def streamed(tokenizer, ids):
    """The text that comes one id at a time, from a stream that was used before and reset."""
    stream = tokenizer.stream()
    stream.add_tokens(ids[:3])
    stream.reset()
    return "".join(map(stream.add_token, ids)) + stream.flush()


def any_ids(tokenizer):
    """Half are low ids, which hold the single bytes, so that characters are cut and left unfinished."""
    last = tokenizer.vocabulary.size - 1
    return st.lists(st.integers(0, last) | st.integers(0, min(1300, last)), max_size=20)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["qwen3", "gpt2", "smollm2", "t5", "bert", "whitespace"])
@given(data=st.data())
def test_streaming_any_ids_gives_the_text_of_tokenizers(name, data):
    if name in built.RECIPES:
        tokenizer = load(built.built_path(name))
        oracle = oracles.from_tokenizers(built.built_path(name))
    else:
        tokenizer = load(name)
        oracle, _ = oracles.for_family(name)
    ids = data.draw(any_ids(tokenizer))
    expected = oracle.library.decode(ids, skip_special_tokens=False)
    assert streamed(tokenizer, ids) == expected
    assert tokenizer.decode(ids) == expected


@pytest.mark.parametrize("name", ["tekken", "mistral-v3"])
@given(text=texts.mixed_text())
def test_streaming_the_references_ids_gives_the_text_back(name, text):
    oracle, _ = oracles.for_family(name)
    text = text.replace("▁", " ")  # SentencePiece cannot tell its space mark from a space.
    assert streamed(load(name), oracle(text)) == text


def test_streaming_puts_a_space_after_the_end_of_a_word():
    path = built.built_path("clip")
    ids = oracles.from_tokenizers(path)("The  parser's arguments")
    assert streamed(load(path), ids) == "the parser 's arguments"


def test_the_stream_holds_back_an_unfinished_character():
    stream = load("gpt2").stream()
    assert [(stream.add_token(id), stream.held) for id in (163, 234, 104)] == [
        ("", b"\xe7"),
        ("", b"\xe7\x8c"),
        ("猫", b""),
    ]
    assert (stream.add_token(163), stream.flush(), stream.held) == ("", "\ufffd", b"")


def test_commands_and_the_api_load_neither_textual_nor_the_network_nor_numpy():
    script = """
import sys, inspector, inspector.cli
inspector.load("gpt2").encode("a")
for arguments in (["encode", "a"], ["families"], ["pack", "--help"], ["--help"]):
    assert inspector.cli.run(arguments) == 0
assert not {"textual", "httpx2", "huggingface_hub", "numpy"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
