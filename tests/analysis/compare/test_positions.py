"""Counts between two places, against the offsets that `tokenizers` gives for the whole text."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.compare.comparison import compare
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison
from inspector.analysis.compare.positions import overflow, overview, tokens_starting_in, tokens_touching
from inspector.analysis.compare.starts import Starts
from inspector.text.buffer import Buffer
from inspector.text.lines import LineCounter
from tests.support import oracles, texts
from tests.support.sources import load


def live_of(text, names=("gpt2", "qwen3"), **modes):
    buffer = Buffer(text)
    live = LiveComparison(buffer, Lineup(list(map(load, names)), **modes), block_bytes=40)
    buffer.listeners.append(live.edited)
    return live


def ascii_code(size):
    return texts.source_code()[:size].encode("ascii", "ignore").decode()


def gpt2_spans(text):
    """An ASCII text's tokens, which are as long as their spellings."""
    reference = oracles.for_family("gpt2")[0].library
    spans, start = [], 0
    for spelling in reference.encode(text).tokens:
        spans.append((start, start + len(spelling)))
        start += len(spelling)
    return spans


def test_counts_between_two_places_follow_edits():
    live = live_of(ascii_code(20_000))
    chance = random.Random(1)
    for _ in range(12):
        at = chance.randrange(len(live.buffer) - 50)
        live.buffer.replace(at, at + chance.randrange(50), "x = 47\n")
        # In small blocks, so that there are sums of batches to go stale.
        assert list(live.blocks_from(0))
        spans = gpt2_spans(live.buffer.text())
        start, end = sorted(chance.sample(range(len(live.buffer)), 2))
        assert tokens_starting_in(live, (start, end))[0] == sum(start <= first < end for first, _ in spans)
        assert tokens_touching(live, (start, end))[0] == sum(first < end and last > start for first, last in spans)


def test_nothing_is_said_of_text_that_is_not_counted():
    live = live_of(ascii_code(20_000))
    assert tokens_starting_in(live, (0, 19_000)) is None
    assert tokens_starting_in(live, (19_000, 19_010)) is not None
    assert overflow(live, 0, 3000) is None


@pytest.mark.parametrize("limit", [1, 77, 1000])
def test_the_first_token_over_a_limit(limit):
    text = ascii_code(8000)
    live = live_of(text)
    live.count_here()
    spans = gpt2_spans(text)
    assert overflow(live, 0, limit).span == spans[limit]
    assert overflow(live, 0, len(spans)) is None


def test_a_distant_limit_follows_edits():
    live = live_of(ascii_code(20_000))
    for at in (15_000, 10, 9000):
        live.buffer.replace(at, at + 5, "x = 47, 48, 49\n")
        assert list(live.blocks_from(0))
        assert overflow(live, 0, 6000).span == gpt2_spans(live.buffer.text())[6000]


def test_a_limit_keeps_room_for_the_closing_token():
    text = "one two three four five six"
    live = live_of(text, ["bert"], add_special=True)
    live.count_here()
    start, end = overflow(live, 0, 5).span
    # [CLS] one two three [SEP], as `tokenizers` truncates it.
    assert text[start:end] == "four"
    assert overflow(live, 0, 8) is None
    assert tokens_touching(live, (0, len(text) + 1)) == [8]


def test_the_overview_has_every_disagreement_in_its_part():
    text = "the cat sat. " * 100 + "47 and 38. " + "the cat sat. " * 300
    live = live_of(text)
    live.count_here()
    assert [cluster.count for cluster in overview(live, 10).disagreements] == [0, 0, 2, 0, 0, 0, 0, 0, 0, 0]
    assert overview(live, 10).disagreements[2].first == compare(live.lineup.tokenizers, text).disagreements[0][0]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 8), st.text("a\n", max_size=6), st.integers(0, 30))))
def test_line_numbers_follow_edits(edits):
    buffer = Buffer("one\ntwo\n\nthree\n")
    lines = LineCounter(buffer)
    buffer.listeners.append(lines.follow)
    for start, length, text, asked in edits:
        buffer.replace(min(start, len(buffer)), min(start + length, len(buffer)), text)
        offset = min(asked, len(buffer))
        assert lines.line_at(offset) == buffer.text(0, offset).count("\n") + 1


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 3), st.integers(0, 3), st.integers(0, 50))))
def test_starts_that_are_moved_lazily_are_those_of_a_list(steps):
    starts, plain = Starts(), list(range(0, 10**7, 10**6))
    starts.replace(0, 1, plain)
    for place, removed, added, growth in steps:
        first = 1 + place % len(plain)
        after = min(first + removed, len(plain))
        plain[after:] = [start + growth + added for start in plain[after:]]
        starts.move(after, by=growth + added)
        new = [plain[first - 1] + 1 + number for number in range(added)]
        plain[first:after] = new
        starts.replace(first, after, new)
        assert list(starts) == plain == [starts[index] for index in range(len(starts))]
        assert [starts.index_at(start) for start in plain] == list(range(len(plain)))
