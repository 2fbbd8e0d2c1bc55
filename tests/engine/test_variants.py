"""Tokenizers that are made from another: with other steps, another model, or fewer merges."""

import pickle

from msgspec.structs import replace

from inspector.engine.shortcuts import worked_out
from inspector.engine.spec import JOINT, Bpe, Spec, Translate
from inspector.engine.tokenizer import Tokenizer
from tests.support.sources import load

TEXT = "Hello strawberry"


def pickled_and_back(tokenizer):
    return pickle.loads(pickle.dumps(tokenizer))


def test_a_variant_with_other_steps_shares_the_models_tables():
    gpt2 = load("gpt2")
    lowering = gpt2.variant(normalizers=(Translate("lowercase"),))
    assert lowering.encode(TEXT) == gpt2.encode(TEXT.lower())
    assert lowering.vocabulary.merges is gpt2.vocabulary.merges
    assert pickled_and_back(lowering).encode(TEXT) == lowering.encode(TEXT)


def test_the_first_merges_stay_the_only_ones_in_a_variant_and_in_a_pickle():
    early = load("gpt2").with_first_merges(100)
    ids = early.encode(TEXT)
    assert 256 <= max(ids) < 256 + 100
    assert early.variant().encode(TEXT) == ids
    assert pickled_and_back(early).encode(TEXT) == ids
    assert pickled_and_back(early.variant()).encode(TEXT) == ids


def test_a_merge_inside_a_word_counts_once():
    entries = ["a", "##b", "##c", "##bc", "abc"]
    merges = [f"##b{JOINT}##c", f"a{JOINT}##bc"]
    tokenizer = Tokenizer(Spec(model=Bpe(entries=entries, merges=merges, continuing="##")))
    assert tokenizer.with_first_merges(0).encode("abc") == [0, 1, 2]
    assert tokenizer.with_first_merges(1).encode("abc") == [0, 3]
    assert tokenizer.with_first_merges(2).encode("abc") == [4]


def test_a_variant_with_other_merges_forgets_what_was_worked_out_for_the_old_ones():
    """é is c3 a9. With the old merges it is always put together first, so merging may start from it."""
    entries = ["a", "\xc3", "\xa9", "\xc3\xa9", "a\xc3"]
    within = f"\xc3{JOINT}\xa9"
    across = f"a{JOINT}\xc3"
    old = Tokenizer(worked_out(Spec(model=Bpe(entries=entries, merges=[within], byte_level=True))))
    new = old.variant(model=replace(old.spec.model, merges=[across, within]))
    assert old.encode("aé") == [0, 3]
    assert new.encode("aé") == [4, 2]
