"""A stretch with no cut is kept in pages, which say all that one comparison of the whole would."""

import random

import pytest

from inspector.analysis.compare.blocks import LONG_BLOCK_BYTES
from inspector.analysis.compare.comparison import compare, tokens_within
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.page import first_own_token
from inspector.analysis.compare.positions import overflow, tokens_starting_in, tokens_touching
from inspector.analysis.compare.seek import Seek, seek_next
from inspector.analysis.compare.selection import comparison_of, selected_in, touched_ids
from inspector.analysis.compare.survey import survey, survey_text
from tests.analysis.compare.test_live import PROSE, live_on, run_errands

_CHANCE = random.Random(1)
EMOJI = "".join(chr(_CHANCE.randrange(0x1F300, 0x1F650)) for _ in range(8000))
CASES = {
    "emoji": (EMOJI, ["qwen3", "gpt2"]),
    "one unknown token": (EMOJI, ["bert", "gpt2"]),
    "one unknown token alone": ("a" * 30_000, ["bert"]),
    "no shared edge": ("x" + "a" * 30_000, ["qwen3", "gpt2", "tekken"]),
    "dropped blanks": ("a" + "\n" * 30_000 + "b", ["bert", "qwen3", "gpt2"]),
    "amid prose": (PROSE * 30 + "x" + "a" * 30_000 + PROSE * 30, ["gpt2", "tekken", "smollm2"]),
}


@pytest.fixture(params=CASES)
def counted(request):
    """A live comparison, and the comparison of its whole text."""
    text, names = CASES[request.param]
    live = live_on(text, names, add_special=True)
    run_errands(live)
    assert any(block.kept for _, block in live.stretches())
    return live, compare(live.lineup.tokenizers, text, add_special=True)


def test_pages_are_small_and_hold_every_token_once(counted):
    live, whole = counted
    assert (live.totals.costs, live.totals.disagreements) == (whole.costs, len(whole.disagreements))
    blocks = list(live.blocks_from(0))
    assert max(len(block.data) for _, block in blocks) < LONG_BLOCK_BYTES
    for family, tokens in enumerate(whole.tokens):
        pieced = []
        for base, block in blocks:
            pieced += [(t.id, base + t.start) for t in block.tokens[family][first_own_token(block, family) :]]
        assert pieced == [(t.id, t.start) for t in tokens]


def test_counts_are_exact_at_the_edges_of_pages(counted):
    live, whole = counted
    size = len(live.buffer)
    for edge, _ in list(live.stretches())[1:]:
        for start in (edge - 1, edge, edge + 1):
            end = min(start + 4097, size)
            assert tokens_touching(live, (start, end)) == [len(tokens_within(own, start, end)) for own in whole.tokens]
            starting = [sum(start <= at < end for at in own.starts) for own in whole.tokens]
            assert tokens_starting_in(live, (start, end)) == starting
    limit = len(whole.tokens[-1]) * 2 // 3
    room = limit - len(whole.tokenizers[-1].spec.suffix_ids)
    assert overflow(live, len(whole.tokens) - 1, limit).span[0] == whole.tokens[-1].starts[room]


def test_a_disagreement_across_pages_is_found_and_listed_once(counted):
    live, whole = counted
    listed = survey_text(whole.data, live.lineup)
    assert [(g.kind, g.occurrences, g.counts) for g in listed] == [
        (g.kind, g.occurrences, g.counts) for g in survey(whole)
    ]
    found = seek_next(live, Seek(20_000, backwards=True, skips_cursor=True))
    earlier = [start for start, _ in whole.disagreements if start < 20_000]
    assert (found and found[0]) == max(earlier, default=None)


def test_a_selection_has_the_tokens_of_the_whole(counted):
    live, whole = counted
    span = (16_000, 16_400)
    for tokenizer, tokens in zip(whole.tokenizers, whole.tokens):
        alone = Lineup([tokenizer], add_special=True)
        expected = [tokens.ids[index] for index in tokens_within(tokens, *span)]
        assert touched_ids(alone, selected_in(live.buffer, alone, span)) == expected
    part = comparison_of(live.lineup, selected_in(live.buffer, live.lineup, span))
    assert len(part.data) >= 400
    for own, tokens in zip(part.tokens, whole.tokens):
        assert own.ids.tobytes() in tokens.ids.tobytes()


def test_an_edit_anywhere_in_a_stretch_has_all_of_it_encoded_again():
    live = live_on("a" * 40_000)
    run_errands(live)
    live.buffer.replace(20_001, 20_001, "x")
    assert live.is_slow_at(0) and live.is_slow_at(40_000) and live.totals.size == 0
    run_errands(live)
    assert live.totals.costs == compare(live.lineup.tokenizers, live.buffer.text()).costs


def test_the_text_beside_a_long_stretch_is_shown_without_encoding_that():
    live = live_on(PROSE * 20 + "a" * 200_000 + PROSE * 20)
    assert 0 < sum(len(block.data) for _, block in live.blocks_from(0)) < LONG_BLOCK_BYTES
    assert live.ready_from(0, len(live.buffer)) > 200_000
    assert live.totals.size < LONG_BLOCK_BYTES
