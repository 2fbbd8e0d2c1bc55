"""The dial and training."""

import json
from collections import Counter
from itertools import pairwise

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from inspector.analysis.learn.dial import Dial
from inspector.analysis.learn.places import places_of_pair
from inspector.analysis.learn.train import SPLITS, Pair, Trainer, train
from inspector.analysis.learn.words import counted_words
from inspector.catalog.splits import split_called
from inspector.engine.spec import JOINT, Bpe, Spec
from inspector.engine.splitting import counted_pieces
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.write_tokenizer_json import write_tokenizer_json
from tests.support import oracles, sources, texts
from tests.support.command import tokview
from tests.support.sources import load


@pytest.mark.slow
@pytest.mark.parametrize("merges", [0, 1, 300, 20_000, 50_000])
def test_the_dial_gives_the_ids_of_a_shortened_merge_list(merges):
    document = json.loads(sources.hub_file("gpt2").read_bytes())
    del document["model"]["merges"][merges:]
    text = texts.source_code()[:5000] + "".join(texts.AWKWARD)
    assert Dial(load("gpt2")).at(merges).encode(text) == oracles.from_tokenizers(oracles.saved(document))(text)


@pytest.mark.parametrize("name", ["tekken", "mistral-v3"])
def test_the_dial_runs_from_bytes_to_the_whole_vocabulary(name):
    text = "Привет, strawberry"
    curve = list(Dial(load(name)).curve(text))
    assert curve == sorted(curve, reverse=True) and curve[-1] == len(load(name).encode(text)) and curve[0] >= len(text)


def slow_training(text, count):
    """Counts everything afresh for each merge; `max` takes the first of equals."""
    symbols, merges = [bytes([byte]) for byte in text.encode()], []
    while len(merges) < count and len(symbols) > 1:
        counts = Counter(pairwise(symbols))
        merges.append((*(pair := max(counts, key=counts.get)), counts[pair]))
        merged = []
        for symbol in symbols:
            joins = merged and (merged[-1], symbol) == pair
            merged[len(merged) - bool(joins) :] = [b"".join(pair) if joins else symbol]
        symbols = merged
    return merges, len(symbols)


@given(st.text("aab cé", max_size=60), st.integers(0, 25))
def test_kept_counts_equal_counts_made_afresh(text, count):
    trainer = Trainer(text, ())
    trainer.go_to(count + 3)
    trainer.go_to(count)
    assert (trainer.merges, trainer.learned().token_count) == slow_training(text, count)


def test_the_pairs_on_offer_are_the_commonest_and_of_equals_the_first():
    text = "the cat, the hat, the mat"
    counts = Counter(pairwise(bytes([byte]) for byte in text.encode()))
    assert train(text, (), 0).candidates == [(*pair, count) for pair, count in counts.most_common()]


@pytest.mark.parametrize("split", ["gpt2", "o200k", "bert", "smollm2", "(?<=a)b", "none"])
def test_a_text_split_in_blocks_has_the_words_of_the_whole_in_the_same_order(split, monkeypatch):
    monkeypatch.setattr("inspector.analysis.learn.words._CHARACTERS_IN_A_BLOCK", 100)
    text = texts.source_code()[:3000] + "a\U0001faeab" + "".join(texts.AWKWARD) + "a" * 500
    whole = counted_pieces(text, split_called(split))
    words = counted_words(text, split_called(split))
    assert [(word.decode(), times) for word, times in words.items()] == list(whole.items())


def test_a_run_of_one_letter_doubles_and_its_long_tokens_are_shown_short():
    learned = train("a" * 2**16, (), 100)
    assert [(len(pair.left), pair.occurrences) for pair in learned.merges] == [
        (2**rank, 2 ** (16 - rank) - 1) for rank in range(16)
    ]
    assert Tokenizer(learned.spec(longest=7)).encode("a" * 7) == [257, 256, 97]
    shown = tokview("train", "a" * 2**16).out
    assert "… (65,536 bytes)" in shown and len(shown) < 10_000


def test_tokens_that_would_fill_the_memory_are_refused(monkeypatch):
    monkeypatch.setattr("inspector.analysis.learn.train._ROOM_FOR_TOKENS", 0)
    no_pair_repeats = "".join(map(chr, range(33, 127)))
    assert tokview("train", no_pair_repeats, "--no-split").is_refusal("at most 77 merges")
    assert tokview("train", no_pair_repeats, "--no-split", "--merges", 77).status == 0


@pytest.mark.slow
@pytest.mark.parametrize("split", SPLITS)
def test_tokenizers_gives_the_same_ids_with_a_saved_result(split):
    learned = train(texts.source_code()[:30_000], SPLITS[split], 300)
    library = tokenizers.Tokenizer.from_str(write_tokenizer_json(learned.spec()).decode())
    assert len(library.encode(texts.source_code()[:30_000]).ids) == learned.token_count
    text = texts.source_code()[-5000:] + "".join(texts.AWKWARD)
    assert Tokenizer(learned.spec()).encode(text) == library.encode(text).ids
    assert library.decode(library.encode(text).ids) == text


def test_two_tokens_across_a_split_are_no_pair():
    text = "a1 a1"
    pair = Pair(b"a", b"1", 2)
    for split, places in (("none", [0, 3]), ("gpt2", [])):
        tokenizer = Tokenizer(train(text, SPLITS[split], 0).spec())
        assert places_of_pair(pair, tokenizer, text, tokenizer.tokenize(text)) == places


def test_a_token_that_two_merges_make_takes_one_row():
    merges = [left + JOINT + right for left, right in (("a", "b"), ("b", "c"), ("ab", "c"), ("a", "bc"))]
    dial = Dial(Tokenizer(Spec(model=Bpe(entries=["a", "b", "c", "ab", "bc", "abc"], merges=merges))))
    assert [dial.rows(count) for count in range(5)] == [3, 4, 5, 6, 6]
