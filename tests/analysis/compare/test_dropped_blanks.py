"""A blank that one family drops is no disagreement on its own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.compare.boundaries import boundaries_of
from inspector.analysis.compare.comparison import compare
from inspector.analysis.compare.kinds import Kind
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Buffer
from tests.analysis.compare.test_live import assert_equals_a_full_encode
from tests.support import sources
from tests.support.sources import load

BLANKS = [" ", "  ", "     ", "\n", "\n\n", " \n ", "\r\n", "\t", "\xa0", "\u3000"]


def disputed_texts(names, text):
    comparison = compare(list(map(load, names)), text)
    return [comparison.data[start:end].decode() for start, end in comparison.disagreements]


@pytest.mark.parametrize("blank", BLANKS)
@pytest.mark.parametrize("other", ["gpt2", "qwen3", "mistral-v3"])
def test_dropped_blanks_between_words_and_at_the_ends(other, blank):
    assert disputed_texts([other, "bert"], blank.join(["", "the", "cat", "is", "here.", ""])) == []


def test_t5_drops_all_but_one_space_of_a_run():
    assert disputed_texts(["gpt2", "t5", "bert"], " the    cat \n\n is here.\n") == []


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (["tekken", "bert"], "the strawberry is", [" strawberry"]),
        # The other two still differ over the blanks.
        (["gpt2", "qwen3", "bert"], "a    b", ["   "]),
        (["gpt2", "qwen3", "bert"], "end.\nnext", [".\n"]),
        # T5 spends a token on this space. That differs from "·x", but not from dropping it.
        (["gpt2", "t5"], "the x", [" x"]),
        (["bert", "t5"], "the x", []),
    ],
)
def test_what_is_still_a_disagreement(names, text, expected):
    assert disputed_texts(names, text) == expected


def test_a_token_that_reaches_across_a_dropped_blank_is_disputed():
    gpt2 = load("gpt2")
    # One token of six bytes stands in for a vocabulary whose tokens span words.
    across = Tokens(gpt2.records("people"), gpt2.vocabulary)
    assert len(across) == 1
    boundaries = boundaries_of(b"of the", [across, load("bert").tokenize("of the")])
    assert list(boundaries.shared(0, 7)) == [0, 6]
    assert list(boundaries.disputed(0, 7)) == [2]


@given(
    st.lists(st.sampled_from([*BLANKS, "cat", "strawberry", ".", "47", "猫", "\x04", "\u200b"]), max_size=80),
    st.sampled_from([["gpt2", "bert"], ["qwen3", "smollm2", "bert"], ["t5", "bert"], ["tekken", "t5"]]),
)
def test_blocks_give_what_the_whole_text_gives(parts, names):
    lineup = Lineup(list(map(load, names)))
    assert_equals_a_full_encode(LiveComparison(Buffer("".join(parts)), lineup, block_bytes=12))


@pytest.mark.slow
@pytest.mark.parametrize("text", ["a     b", "end.\n\n\nnext"])
def test_gemmas_added_blanks_are_whitespace(text):
    comparison = compare([load(sources.npm_copy("gemma3")), load("gpt2")], text)
    assert [comparison.kind(*span) for span in comparison.disagreements] == [Kind.WHITESPACE]
