"""Encoding only around an edit gives what encoding everything gives."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.analysis.compare.comparison import compare
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.live import LiveComparison, count_passage
from inspector.analysis.compare.seek import NotCounted, Seek, seek_next
from inspector.engine.cuts import cuts_at
from inspector.engine.tokens import kept_ids
from inspector.text.buffer import Buffer
from tests.support import built, families, sources, texts

PROSE = "It's 1234567 words,  or so.\n\n  Another line: naïve 是的 café\t(ok) "
REAL = [*sources.BUNDLED, "deepseek-v3", "cl100k", "roberta", "xlm-r"]
GGUF = ["falcon", "llama-spm", "bert-bge", "deepseek-coder"]


def tokenizer_of(name):
    if name in built.RECIPES:
        return sources.load(built.built_path(name))
    if name in built.SENTENCEPIECE_RECIPES:
        return sources.load(built.sentencepiece_path(name))
    return sources.load(sources.reference(f"gguf/ggml-vocab-{name}.gguf")) if name in GGUF else families.tokenizer(name)


def assert_equals_a_full_encode(live):
    lineup = live.lineup
    whole = compare(lineup.tokenizers, live.buffer.text(), lineup.specials, lineup.add_special)
    blocks = list(live.blocks_from(0))
    for family, tokens in enumerate(whole.tokens):
        pieced = [(t.id, base + t.start, base + t.end) for base, block in blocks for t in block.tokens[family]]
        assert pieced == [(t.id, t.start, t.end) for t in tokens]
    assert [(base + a, base + b) for base, block in blocks for a, b in block.disagreements] == whole.disagreements
    assert live.is_counted and live.totals.costs == whole.costs
    assert live.totals.disagreements == len(whole.disagreements)


def check_random_edits(tokenizers, examples):
    some_text = texts.mixed_text(tokenizers[0], max_size=6)
    edit = st.tuples(st.floats(0, 1), st.integers(0, 12), some_text)

    @settings(max_examples=examples)
    @given(
        st.lists(some_text, max_size=6), st.lists(edit, max_size=5), st.sampled_from(["parse", "text"]), st.booleans()
    )
    def check(parts, edits, specials, add_special):
        buffer = Buffer(PROSE.join(parts))
        live = LiveComparison(buffer, Lineup(tokenizers, specials, add_special), block_bytes=24)
        buffer.listeners.append(live.edited)
        assert_equals_a_full_encode(live)
        for place, length, text in edits:
            start = buffer.character_start(int(place * len(buffer)))
            buffer.replace(start, buffer.character_start(start + length), text)
            live.block_at(start)
            assert_equals_a_full_encode(live)
        while buffer.undo() is not None:
            pass
        assert buffer.text() == PROSE.join(parts)
        assert_equals_a_full_encode(live)

    check()


@pytest.mark.slow
@pytest.mark.parametrize("name", [*REAL, *GGUF, *built.RECIPES, *built.SENTENCEPIECE_RECIPES])
class TestEveryKind:
    def test_random_edits(self, name):
        check_random_edits([tokenizer_of(name)], settings.default.max_examples // 8)

    def test_every_cut_is_sound(self, name):
        tokenizer = tokenizer_of(name)

        @settings(max_examples=settings.default.max_examples // 5)
        @given(texts.mixed_text(tokenizer))
        def check(middle):
            text, is_cut = f"a few words {middle} and some more", tokenizer.cut_test("parse")
            whole = tokenizer.encode(text)
            for at in (at for at in range(len(text)) if cuts_at(is_cut, text, at)):
                assert kept_ids(tokenizer.records(text[:at]) + tokenizer.records(text[at:], continued=True)) == whole, (
                    at
                )

        check()


def test_random_edits_under_all_bundled_families_at_once():
    check_random_edits(list(map(sources.load, sources.BUNDLED)), settings.default.max_examples // 2)


@pytest.mark.parametrize("unit", [PROSE, "我是一个学生，喜欢俱乐部。\n", '{"a":[1,2],"b":"cd"},'])
@pytest.mark.parametrize("names", [sources.BUNDLED[:4], ["mistral-v3"], ["bert"]])
def test_an_edit_in_a_long_text_encodes_only_its_block(names, unit):
    buffer = Buffer(unit * 20_000)
    live = LiveComparison(buffer, Lineup(list(map(sources.load, names))))
    buffer.listeners.append(live.edited)
    middle = buffer.character_start(len(buffer) // 2)
    buffer.replace(middle, middle, "x")
    assert len(live.block_at(middle)[1].data) < 3000
    assert not live.is_counted


def live_on(text, names=("qwen3", "gpt2"), add_special=False):
    buffer = Buffer(text)
    live = LiveComparison(buffer, Lineup(list(map(sources.load, names)), add_special=add_special))
    buffer.listeners.append(live.edited)
    return live


def run_errands(live, cursor=0):
    while errand := live.errand(cursor):
        live.take(errand, list(count_passage(live.lineup, errand.passage)))


@pytest.mark.parametrize("names", [["qwen3", "gpt2"], ["mistral-v3", "t5"]])
@pytest.mark.slow
def test_errands_count_a_long_text_with_a_long_block_in_it(names):
    live = live_on(PROSE * 1500 + "ab" * 10_000 + PROSE * 2000, names, add_special=True)
    in_the_long_block = len((PROSE * 1500).encode()) + 10_000
    run_errands(live)
    assert live.is_counted and not live.is_slow_at(in_the_long_block)
    assert_equals_a_full_encode(live)
    live.buffer.replace(in_the_long_block, in_the_long_block, "x")
    assert live.is_slow_at(in_the_long_block)
    run_errands(live, in_the_long_block)
    assert_equals_a_full_encode(live)


@pytest.mark.parametrize("place", [0, 50_000, 200_000])
@pytest.mark.parametrize("meanwhile", ["edit", "look"])
def test_an_errand_that_has_gone_stale_does_no_harm(place, meanwhile):
    live = live_on("It is 1234 words. " * 15_000)
    errand = live.errand(0)
    counted = list(count_passage(live.lineup, errand.passage))
    if meanwhile == "edit":
        live.buffer.replace(place, place + 1, "9876 ")
    else:
        live.block_at(place)
    live.take(errand, counted)
    run_errands(live)
    assert live.totals.costs == compare(live.lineup.tokenizers, live.buffer.text()).costs


@pytest.mark.parametrize("backwards", [False, True])
def test_seeking_visits_every_disagreement_and_comes_round(backwards):
    live = live_on(("the cat sat. " * 60 + "47 ") * 5)
    expected = compare(live.lineup.tokenizers, live.buffer.text()).disagreements
    if backwards:
        expected.reverse()
    found = [seek_next(live, Seek(0, backwards, skips_cursor=False))]
    for _ in expected:
        found.append(seek_next(live, Seek(found[-1][0], backwards, skips_cursor=True)))
    assert len(expected) == 5 and found == [*expected, expected[0]]


@pytest.mark.parametrize("ending", ["47", ""])
def test_a_far_disagreement_waits_for_the_counting(ending):
    text = "the cat sat. " * 3000
    live = live_on(text + ending)
    seek = Seek(0, backwards=False, skips_cursor=False)
    with pytest.raises(NotCounted):
        seek_next(live, seek)
    run_errands(live)
    expected = (len(text) - 1, len(text) + 2) if ending else None
    assert seek_next(live, seek, encodable_bytes=0) == expected
