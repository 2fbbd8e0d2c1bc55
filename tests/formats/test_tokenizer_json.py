import json
import struct
import subprocess

import msgspec
import pytest
import zstandard
from hypothesis import example, given

import inspector
from inspector.formats.tokenizer_json import read_tokenizer_json
from inspector.formats.utok import write_table
from tests.support import built, oracles, sources, texts

VERSION_2_SCRIPT = """
import json, sys, tokenizers
source, target, texts = json.load(sys.stdin)
tokenizers.Tokenizer.from_file(source).save(target)
tokenizer = tokenizers.Tokenizer.from_file(target).compile()
print(json.dumps([list(tokenizer.encode(text, add_special_tokens=True).ids) for text in texts]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", built.RECIPES)
def test_each_component_gives_the_ids_of_tokenizers(name):
    path = built.built_path(name)
    tokenizer, oracle = inspector.load(path), oracles.from_tokenizers(path)

    @given(texts.mixed_text(tokenizer))
    @example(" <n> a  <n>  b <l> c <r>  Hello")
    @example("ing\U0001dfcd")
    def check(text):
        texts.assert_matches(tokenizer, oracle, text)

    check()
    texts.assert_matches(tokenizer, oracle, "\n".join(built.CORPUS), ["parse"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["gpt2", "smollm2", "roberta", "t5", "xlm-r", "bert", "llama2", "prefix-space", "clip", "words-then-metaspace"],
)
def test_version_2_files_give_the_ids_of_tokenizers_1(name, tmp_path):
    source = built.built_path(name) if name in built.RECIPES else sources.hub_file(name)
    samples = [a + b + c for a in texts.AWKWARD for b in ("", " ", "<mask> ", "</s>") for c in ("", "\n x ", " ▁x")]
    target = tmp_path / "tokenizer.json"
    request = json.dumps([str(source), str(target), samples])
    reply = subprocess.run(
        [*oracles.tokenizers_1(), "python", "-c", VERSION_2_SCRIPT], input=request, text=True, capture_output=True
    )
    assert json.loads(target.read_bytes())["version"] == "2.0", reply.stderr
    tokenizer = inspector.load(target)
    for text, ids in zip(samples, json.loads(reply.stdout), strict=True):
        assert tokenizer.encode(text, add_special=True) == ids, text


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"normalizer": {"type": "Rot13"}}, "Rot13"),
        ({"pre_tokenizer": {"type": "UnicodeScripts"}}, "UnicodeScripts"),
        ({"post_processor": {"type": "Shuffle"}}, "Shuffle"),
        ({"decoder": {"type": "CTC"}}, "CTC"),
        ({"model": {"type": "Neural", "vocab": {"a": 0}}}, "Neural"),
        ({"model": {"vocab": {"a": 0}, "merges": [], "dropout": 0.1}}, "dropout"),
        ({"pre_tokenizer": {"type": "Split", "pattern": {"Regex": r"(a)\1"}}}, r"\\1"),
        ({"version": "3.0"}, "3.0"),
    ],
)
def test_what_is_not_implemented_is_refused_by_name(change, named):
    with pytest.raises(inspector.TokviewError, match=named):
        inspector.load(oracles.saved({"model": {"vocab": {"a": 0}, "merges": []}} | change))


RUNS = " ".join(char * length for char in "-=.*0" for length in range(1, 40))


@pytest.mark.parametrize("opened", ["bundled", "file", "folder"])
def test_unigram_ties_go_as_in_tokenizers(opened, tmp_path):
    file = sources.hub_file("t5")
    (tmp_path / "tokenizer.json").write_bytes(file.read_bytes())
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "T5Tokenizer"}')
    tokenizer = inspector.load({"bundled": "t5", "file": file, "folder": tmp_path}[opened])
    assert tokenizer.encode(RUNS) == oracles.from_tokenizers(file)(RUNS)


def test_a_unigram_pack_from_0_1_0_breaks_ties_as_tokenizers_does(tmp_path):
    file = sources.hub_file("t5")
    as_written = read_tokenizer_json(json.loads(file.read_bytes())).spec
    body = b"TOKVIEW\n\x01\0\0\0" + zstandard.compress(msgspec.msgpack.encode(as_written))
    skippable_frame = struct.pack("<II", 0x184D2A50, len(body)) + body
    (tmp_path / "old.pack").write_bytes(zstandard.compress(write_table([])) + skippable_frame)
    assert inspector.load(tmp_path / "old.pack").encode(RUNS) == oracles.from_tokenizers(file)(RUNS)


def assert_matches_short_and_long(document, text):
    path = oracles.saved(document)
    tokenizer = inspector.load(path)
    oracle = oracles.from_tokenizers(path)
    long_text = text * (70_000 // len(text))
    assert tokenizer.encode(text) == oracle(text)
    assert tokenizer.encode(long_text) == oracle(long_text)


def test_a_pattern_that_looks_past_a_line_break_for_the_end():
    split = {"type": "Split", "pattern": {"Regex": r"a\Z|\n"}, "behavior": "Removed", "invert": False}
    model = {"type": "BPE", "vocab": {"a": 0, "b": 1, "\n": 2}, "merges": []}
    assert_matches_short_and_long({"pre_tokenizer": split, "model": model}, "ba\n")


def test_an_entry_with_a_nul_before_a_space():
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": False}
    model = {"type": "BPE", "vocab": {"\0": 0, "▁": 1, "\0▁": 2, "?": 3}, "merges": [["\0", "▁"]], "unk_token": "?"}
    assert_matches_short_and_long({"pre_tokenizer": metaspace, "model": model}, "\0 ")


def test_a_wordpiece_limit_of_zero_makes_every_word_unknown():
    model = {"type": "WordPiece", "vocab": {"?": 0, "a": 1}, "unk_token": "?", "continuing_subword_prefix": "##"}
    document = {"pre_tokenizer": {"type": "Whitespace"}, "model": model | {"max_input_chars_per_word": 0}}
    assert_matches_short_and_long(document, "a ")


def test_a_blank_token_that_strips_takes_in_the_next_one():
    flags = {"single_word": False, "lstrip": True, "rstrip": True, "normalized": False, "special": False}
    added = [{"id": 1, "content": "\n", **flags}]
    model = {"type": "BPE", "vocab": {"a": 0}, "merges": []}
    assert_matches_short_and_long({"added_tokens": added, "model": model}, "a\n\n\n")


def test_added_tokens_take_the_ids_that_tokenizers_gives_them():
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized", "special"), False)
    added = [{"id": id, "content": content, **flags} for id, content in [(20, "X"), (9, "b"), (7, "Y"), (30, "X")]]
    path = oracles.saved({"added_tokens": added, "model": {"type": "BPE", "vocab": {"a": 0, "b": 1}, "merges": []}})
    assert inspector.load(path).encode("XbYa") == oracles.from_tokenizers(path)("XbYa")
