"""Entries that are held as one string behave as their list does."""

import pickle
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

import inspector
from inspector.engine.packed_spec import packed, unpacked
from inspector.engine.spec import Bpe, Spec
from inspector.engine.strings import Strings

LISTS = st.lists(st.text(max_size=4), max_size=8)


@given(LISTS)
def test_strings_read_like_their_list(expected):
    strings = Strings.of(expected)
    places = range(-len(expected), len(expected))
    assert [strings[at] for at in places] == [expected[at] for at in places]
    assert strings[1:3] == expected[1:3]
    assert list(strings) == expected
    assert ("" in strings) == ("" in expected)
    assert strings == expected == Strings.of(expected)
    assert strings != Strings.of([*expected, ""])
    with pytest.raises(IndexError):
        strings[len(expected)]


@given(LISTS, st.none() | LISTS)
def test_a_spec_comes_back_from_its_bytes(entries, merges):
    spec = Spec(model=Bpe(entries=entries, merges=merges))
    again = unpacked(packed(spec))
    assert again == spec
    assert packed(again) == packed(spec)


def test_strings_that_overlap_are_refused():
    with pytest.raises(inspector.TokviewError, match="corrupt"):
        list(Strings("abc", array("I", [0, 3, 0, 3])))


def test_a_sentence_and_a_job_need_no_list_of_the_entries():
    tokenizer = inspector.load("gpt2")
    sent = pickle.loads(pickle.dumps(tokenizer))
    assert tokenizer.encode("Hello world") == sent.encode("Hello world") == [15496, 995]
    for model in (tokenizer.spec.model, sent.spec.model):
        assert "as_list" not in vars(model.entries) | vars(model.merges)
