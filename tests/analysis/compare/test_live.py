"""Encoding only around an edit gives what encoding everything gives."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.analysis.compare.comparison import compare
from inspector.analysis.compare.live import LiveComparison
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
    whole = compare(live.tokenizers, live.buffer.text(), live.specials, live.add_special)
    blocks = list(live.blocks_from(0))
    for family, tokens in enumerate(whole.tokens):
        pieced = [(t.id, base + t.start, base + t.end) for base, block in blocks for t in block.tokens[family]]
        assert pieced == [(t.id, t.start, t.end) for t in tokens]
    assert [(base + a, base + b) for base, block in blocks for a, b in block.disagreements] == whole.disagreements
    assert live.is_counted and live.costs == whole.costs
    assert live.disagreement_count == len(whole.disagreements)


def check_random_edits(tokenizers, examples):
    some_text = texts.mixed_text(tokenizers[0], max_size=6)
    edit = st.tuples(st.floats(0, 1), st.integers(0, 12), some_text)

    @settings(max_examples=examples)
    @given(
        st.lists(some_text, max_size=6), st.lists(edit, max_size=5), st.sampled_from(["parse", "text"]), st.booleans()
    )
    def check(parts, edits, specials, add_special):
        buffer = Buffer(PROSE.join(parts))
        live = LiveComparison(buffer, tokenizers, specials, add_special, block_bytes=24)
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
    live = LiveComparison(buffer, list(map(sources.load, names)))
    buffer.listeners.append(live.edited)
    middle = buffer.character_start(len(buffer) // 2)
    buffer.replace(middle, middle, "x")
    assert len(live.block_at(middle)[1].data) < 3000
    assert not live.is_counted
