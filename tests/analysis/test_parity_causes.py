"""Causes outside the tokenizer: another text, a part of the ids, another family. And what engines have really done."""

import pytest
import tokenizers
import zstandard

from inspector.analysis.parity.check import check_text
from inspector.analysis.parity.reasons import Cause
from tests.support import families, oracles, sources
from tests.support.command import tokview


def reference(name, text):
    return oracles.for_family(name)[0](text)


def reasons_for(name, text, theirs, *, add_special=False):
    (mismatch,) = check_text(families.tokenizer(name), text, theirs, add_special=add_special).mismatches
    return mismatch.reasons


@pytest.mark.parametrize(
    ("name", "text", "their_text", "cause", "words"),
    [
        ("gpt2", "Hi there ", "Hi there", Cause.WHITESPACE, "strips trailing spaces"),
        ("gpt2", "Hi there\n", "Hi there", Cause.WHITESPACE, "strips trailing line ends"),
        ("gpt2", " Hi there", "Hi there", Cause.WHITESPACE, "strips leading spaces"),
        ("qwen3", "\n Hi \n", "Hi", Cause.WHITESPACE, "leading and trailing"),
        ("mistral-v3", "Hi", "Hi ", Cause.WHITESPACE, "has a trailing space"),
        ("mistral-v3", " Hi", "Hi", Cause.DUMMY_PREFIX, "or the other side strips leading spaces"),
        ("gpt2", "Hi", "Hi\n", Cause.WHITESPACE, "trailing line feed"),
        ("qwen3", "a\nb", "a\r\nb", Cause.WHITESPACE, "has CR LF"),
        ("qwen3", "a<|im_end|>\nb", "a<|im_end|>b", Cause.WHITESPACE, "after an added token"),
        ("gpt2", "x\ny", r"x\ny", Cause.ESCAPES, r"has a literal \n"),
        ("gpt2", "x\ty", r"x\ty", Cause.ESCAPES, r"has a literal \t"),
        ("gpt2", r"x\ny", "x\ny", Cause.ESCAPES, "as a line feed"),
        ("gpt2", r"caf\u00e9\t", "café\t", Cause.ESCAPES, "reads the literal escapes"),
        ("qwen3", 'a "猫"', r"a \"\u732b\"", Cause.ESCAPES, "JSON"),
        ("gpt2", "a < b", "a &lt; b", Cause.ESCAPES, "HTML"),
        ("gpt2", "café", "cafÃ©", Cause.ENCODING, "Latin-1"),
        ("gpt2", "Answer: hi", "Answer: ", Cause.CUT_SHORT, "after a trailing space"),
        ("mistral-v3", "Answer: hi", "Answer: ", Cause.CUT_SHORT, "after a trailing space"),
        ("gpt2", "a strawberry", "a strawb", Cause.CUT_SHORT, "at character 8"),
        ("gpt2", "Hi there", "Hi", Cause.CUT_SHORT, "the first 1 of 2"),
        ("gpt2", "\u3000\t  ", "\u3000", Cause.CUT_SHORT, "truncated"),
        ("gpt2", "one two three", " two three", Cause.CUT_SHORT, "the last 2 of 3"),
    ],
)
def test_another_text_is_named(name, text, their_text, cause, words):
    (reason,) = reasons_for(name, text, reference(name, their_text))
    assert reason.cause is cause and words in reason.detail


def test_a_trailing_space_that_t5_would_strip():
    result = tokview("parity", "-m", "t5", "  cat  ", "--add-special", "--ids", "1712,3,1")
    assert result.status == 1 and "whitespace: the other side keeps a trailing space" in result.out


def test_the_smallest_input_comes_with_both_sides_ids():
    theirs = reference("gpt2", r"one\ntwo three")
    result = tokview("parity", "-m", "gpt2", "one\ntwo three", "--ids", str(theirs), "--format", "json")
    (reason,) = result.json["mismatches"][0]["reasons"]
    assert reason["smallest"] == {"text": "\n", "ours": reference("gpt2", "\n"), "theirs": reference("gpt2", r"\n")}


def test_a_limit_counts_bos_and_eos_and_padding_is_told_from_text():
    text = "one two three four five"
    (cut,) = reasons_for("bert", text, [101, *reference("bert", text)[:2], 102], add_special=True)
    assert "the first 4 of 7 ids" in cut.detail
    (padded,) = reasons_for("bert", text, [101, *reference("bert", text), 102, 0, 0], add_special=True)
    assert padded.cause is Cause.PADDING


@pytest.mark.parametrize(("other", "before", "after"), [("qwen3", [], []), ("mistral-v3", [1], []), ("t5", [], [1])])
def test_another_family_is_named_with_or_without_its_own_specials(other, before, after):
    text = "Hello there, world"
    (reason,) = reasons_for("bert", text, before + reference(other, text) + after, add_special=True)
    assert (reason.cause, reason.family) == (Cause.FAMILY, other)


def test_ids_that_only_resemble_a_known_cause_get_none():
    for theirs in (reference("gpt2", r"x\nz"), reference("gpt2", "x\nz "), reference("qwen3", "x\ny and")):
        assert [reason.cause for reason in reasons_for("gpt2", "x\ny and so", theirs)] == [Cause.UNEXPLAINED]


@pytest.mark.slow
def test_a_long_text_has_these_causes_too():
    text = "one word, " * 11_000 + "the end "
    wrong = {
        Cause.CUT_SHORT: reference("gpt2", text)[:512],
        Cause.WHITESPACE: reference("gpt2", text.rstrip()),
        Cause.FAMILY: reference("qwen3", text),
    }
    for cause, theirs in wrong.items():
        assert [reason.cause for reason in reasons_for("gpt2", text, theirs)] == [cause]


# From public reports.


@pytest.mark.slow
def test_a_port_that_loads_cl100k_for_llama3(tmp_path, monkeypatch):
    """github.com/gh-markt/cpp-tiktoken/issues/12"""
    monkeypatch.setenv("TOKVIEW_HOME", str(tmp_path))
    cl100k = sources.openai_rank_file("cl100k")
    theirs = "[15225 57668 75146 35304 88852 13177 64479 17885 108 31944 12870 228 10646]"
    arguments = ("parity", "-m", families.path_of("llama3"), "请你基于以下「评估标准」", "--ids", theirs)
    assert "cl100k" not in tokview(*arguments).out
    assert tokview("fetch", "cl100k", "--from", cl100k).status == 0
    assert "another family: these are the ids of cl100k" in tokview(*arguments).out


@pytest.mark.slow
def test_a_java_port_whose_whitespace_is_ascii():
    """github.com/knuddelsgmbh/jtokkit/issues/33"""
    (reason,) = reasons_for("cl100k", "\u3000\u3000a", [44529, 64])
    assert reason.cause is Cause.SPLIT and "only ASCII whitespace" in reason.detail


def test_llama_cpp_with_no_dummy_prefix_after_bos():
    """github.com/ggml-org/llama.cpp/issues/4772, whose ids are 768 lower than these pieces' in this vocabulary."""
    (reason,) = reasons_for("mistral-v3", "<s>G", [1, 28777 + 768])
    assert reason.cause is Cause.DUMMY_PREFIX


@pytest.mark.slow
def test_a_prompt_pasted_into_a_web_page_with_its_escapes():
    """github.com/dqbd/tiktokenizer/issues/15, between its special tokens."""
    (reason,) = reasons_for("cl100k", "user\nhello", [882, 1734, 15339])
    assert reason.cause is Cause.ESCAPES


def test_ollama_not_stripping_berts_accents():
    """github.com/ollama/ollama/pull/15627"""
    library = tokenizers.Tokenizer.from_file(str(sources.hub_file("bert")))
    library.normalizer = tokenizers.normalizers.BertNormalizer(strip_accents=False)
    text = "Hokkaidō and Éire"
    (reason,) = reasons_for("bert", text, library.encode(text, add_special_tokens=False).ids)
    assert "does not strip accents" in reason.detail and reason.smallest.text in ("ō", "É")


def test_llama_cpp_dropping_berts_accented_letters():
    """github.com/ggml-org/llama.cpp/issues/5496"""
    (reason,) = reasons_for("bert", "Filipović, likewise", [10882, 15000, 4492, 2072, 1010, 10655])
    assert "drops the characters outside ASCII" in reason.detail


@pytest.mark.slow
def test_transformers_js_leaving_out_clips_word_ends():
    """github.com/huggingface/transformers.js/issues/74"""
    theirs = "49406,4340,595,64,7738,25512,684,18169,49407"
    text = "this is a test string of text"
    result = tokview("parity", "-m", sources.model("clip"), text, "--add-special", "--ids", theirs)
    assert "does not put </w>" in result.out


# Several rows.


def test_every_pasted_row_is_checked_against_its_line_or_else_the_whole_text():
    rows = [reference("gpt2", "Hello world"), reference("gpt2", "Bye now ")]
    by_line = tokview("parity", "-m", "gpt2", "Hello world\nBye now", "--ids", str(rows), "--format", "json").json
    assert (by_line["cases"], by_line["identical"], by_line["mismatches"][0]["name"]) == (2, 1, "row 2")
    assert "its own line" in by_line["notes"][-1]
    rows = [reference("gpt2", "Hello\nworld"), reference("gpt2", r"Hello\nworld")]
    whole = tokview("parity", "-m", "gpt2", "Hello\nworld", "--ids", str(rows))
    assert whole.status == 1 and "the whole text" in whole.out and "1/2 cases identical" in whole.out


@pytest.mark.parametrize(
    ("their_text", "cause"), [(r"one\ntwo three four", Cause.ESCAPES), (" one\ntwo three four", Cause.WHITESPACE)]
)
def test_a_changed_text_that_is_also_truncated_has_both_causes(their_text, cause):
    reasons = reasons_for("gpt2", "one\ntwo three four", reference("gpt2", their_text)[:-1])
    assert [reason.cause for reason in reasons] == [cause, Cause.CUT_SHORT]


def test_list_chooses_among_the_lists_of_a_paste():
    pasted = f"chosen_ids={reference('gpt2', 'Hi there')}, rejected_ids={reference('gpt2', 'Go away')}"
    command = ("parity", "-m", "gpt2", "Hi there", "--format", "json", "--ids", pasted)
    assert tokview(*command).is_refusal("--list NAME")
    assert tokview(*command, "--list", "chosen_ids").json["identical"] == 1
    assert tokview(*command, "--list", "rejected_ids").json["identical"] == 0
    assert tokview("parity", "-m", "gpt2", "-m", "qwen3", "--list", "ids").is_refusal("--list")


@pytest.mark.parametrize(("text", "is_cut"), [("x\ny", False), ("x\ny and z", True)])
def test_a_literal_escape_is_named_even_if_its_letter_does_not_merge_with_the_next(text, is_cut):
    theirs = reference("gpt2", r"x\n") + reference("gpt2", "y")
    (reason,) = reasons_for("gpt2", text, theirs)
    assert reason.cause is Cause.ESCAPES and r"a literal \n" in reason.detail
    assert ("cut short" in reason.detail) == is_cut


def test_an_id_that_is_an_empty_slot_is_not_blamed_on_the_merges(tmp_path):
    """As in DeepSeek's bare table, where BOS is an added token and so left out."""
    table = tmp_path / "table"
    entries = [b"", *(bytes([byte]) for byte in range(256))]
    packed = b"".join(bytes([len(entry)]) + entry for entry in entries)
    table.write_bytes(zstandard.compress(b"UTOK1\n" + len(entries).to_bytes(4, "little") + packed))
    result = tokview("parity", "-m", table, "--pattern", ".+", "a", "--ids", "0,98")
    assert "their id 0 is an empty slot" in result.out
