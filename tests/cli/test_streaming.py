"""`encode` works on a long text a page at a time, and must write what the whole text at once would give."""

import json
from contextlib import ExitStack, contextmanager
from itertools import islice
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.compare import disputes, encoded, summary
from inspector.analysis.compare.comparison import compare
from inspector.analysis.compare.encoded import EncodedText
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.summary import summarise, summarise_encoded
from inspector.display import shades
from inspector.display.cells import Look, View, token_cells
from inspector.display.compare.for_scripts import comparison_json
from inspector.display.compare.uncoloured import uncoloured_lines
from inspector.display.export import svg
from inspector.display.painting import painted_lines
from inspector.display.rows import wrapped
from inspector.text import reading
from tests.support import families, texts
from tests.support.command import tokview

LINEUPS = [("gpt2", "qwen3"), ("bert", "gpt2"), ("t5", "mistral-v3", "bert", "smollm2"), ("t5",)]
REPEATS = st.tuples(st.sampled_from(texts.AWKWARD), st.integers(1, 40)).map(lambda pair: pair[0] * pair[1])
TEXTS = st.lists(texts.mixed_text() | REPEATS | st.sampled_from(["</s>", "[CLS]", " 1234"]), max_size=5).map("".join)
SAMPLE = "".join(texts.AWKWARD) + texts.source_code()[:3000] + "a" * 500 + " " * 300 + "</s> 1234567\n\n\n" * 3


@contextmanager
def in_tiny_pages():
    """Every text is long, and every limit is met many times in a line."""
    limits = [
        (summary, "LONG_TEXT_BYTES", 0),
        (encoded, "_RECORDS_IN_A_PAGE", 5),
        (disputes, "_DISAGREEMENTS_IN_A_BATCH", 3),
        (reading, "_CHUNK_BYTES", 97),
        (svg, "_MOVES_PACKED_TOGETHER", 3),
    ]
    with ExitStack() as stack:
        for limit in limits:
            stack.enter_context(mock.patch.object(*limit))
        yield


def compared(names, text, add_special):
    return compare([families.tokenizer(name) for name in names], text, add_special=add_special)


@pytest.mark.parametrize("names", LINEUPS, ids=",".join)
@given(text=TEXTS, add_special=st.booleans())
def test_json_and_the_summary_are_those_of_the_whole_comparison(names, text, add_special):
    whole = compared(names, text, add_special)
    with in_tiny_pages():
        written = "".join(comparison_json(EncodedText.of(whole)))
        paged = summarise_encoded(EncodedText.of(whole))
    found = json.loads(written)
    assert written == json.dumps(found) + "\n"
    expected = [(start, end, whole.kind(start, end)) for start, end in whole.disagreements]
    assert [tuple(disagreement.values()) for disagreement in found["disagreements"]] == expected
    for family, tokens in zip(found["families"], whole.tokens, strict=True):
        spans = [(token["id"], token["start"], token["end"]) for token in family["tokens"]]
        assert spans == list(zip(tokens.ids, tokens.starts, tokens.ends))
        assert [tuple(span.values()) for span in family["dropped"]] == tokens.dropped
    assert paged == summarise(whole)
    assert list(paged.kinds) == list(summarise(whole).kinds)


@given(text=TEXTS, name=st.sampled_from(["qwen3", "t5", "bert", "smollm2", "mistral-v3"]))
def test_blocks_give_the_tokens_of_the_whole_text(text, name):
    tokenizer = families.tokenizer(name)
    text = SAMPLE[-500:] + text * 3
    with in_tiny_pages():
        (tokens,) = EncodedText(text.encode(), Lineup([tokenizer])).whole().tokens
    whole = tokenizer.tokenize(text)
    assert list(tokens) == list(whole)
    assert tokens.dropped == whole.dropped


@given(text=TEXTS, names=st.sampled_from(LINEUPS[:3]), add_special=st.booleans())
def test_shades_in_one_pass_are_those_of_the_app(text, names, add_special):
    whole = compared(names, text, add_special)
    with in_tiny_pages(), mock.patch.object(shades, "_STRETCHES_IN_A_PAGE", 13):
        paged = EncodedText.of(whole)
        found = disputes.Disputes(paged)
        assert found.count() == len(whole.disagreements)
        for index, family in enumerate(paged.families):
            inks = shades.inks_in_order(paged.data, found.stretches(), family.token_starts())
            count = family.cost.tokens
            assert list(islice(inks, count)) == list(islice(shades.inks_from(whole, index, 0), count))


@pytest.mark.parametrize("view", [View.TEXT, View.IDS, View.BYTES])
@given(text=TEXTS, name=st.sampled_from(["qwen3", "t5", "bert"]), width=st.integers(1, 60))
def test_uncoloured_lines_are_the_painted_ones(view, text, name, width):
    whole = compared([name], text, add_special=True)
    look = Look(view=view, bars=True)
    expected = ""
    for row in wrapped(token_cells(whole.tokenizers[0], whole.tokens[0], whole.data, look), width):
        for line in painted_lines(row.cells, look):
            expected += "".join(segment.text for segment in line) + "\n"
    with in_tiny_pages():
        assert "".join(uncoloured_lines(EncodedText.of(whole).family(0), whole.data, look, width)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("names", LINEUPS[2:], ids=",".join)
@pytest.mark.parametrize(
    "options",
    [
        "--format ids",
        "--format json",
        "--summary",
        "--aligned",
        "--view ranks --export out.html",
        "--format ids --aligned --export out.svg",
    ],
)
def test_the_command_writes_the_same_in_pages(options, names, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def outputs():
        result = tokview("encode", "-m", ",".join(names), "--add-special", *options.split(), stdin=SAMPLE.encode())
        assert result.status == 0
        return result.out, [path.read_bytes() for path in tmp_path.glob("out.*")]

    whole = outputs()
    with in_tiny_pages():
        assert outputs() == whole


def test_markdown_has_the_same_text_in_pages():
    def cut_text():
        markdown = tokview("encode", "-m", "t5,bert,smollm2", "--format", "markdown", stdin=SAMPLE.encode()).out
        return markdown[: markdown.index("\n|times|")]

    whole = cut_text()
    with in_tiny_pages():
        assert cut_text() == whole
