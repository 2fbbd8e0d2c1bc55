from functools import cache

import pytest

from inspector import TokviewError
from inspector.analysis.vocab.audit import Status, audit_of
from inspector.analysis.vocab.browse import Browser, overlap
from tests.support import oracles, sources


@cache
def browser(name):
    return Browser(sources.load(name))


@pytest.mark.parametrize("query", ["是", "æĺ¯", "e6 98 af", "e698af", r"\xe6\x98\xaf", "20412", "/^是$/"])
def test_every_way_to_ask_for_a_slot(query):
    assert browser("qwen3").search(query)[0] == 20412


@pytest.mark.parametrize(
    ("name", "query"), [("bert", "##ing"), ("t5", "▁the"), ("gpt2", "Ġworld"), ("smollm2", "<|im_end|>")]
)
def test_stored_spellings(name, query):
    assert browser(name).search(query)[0] == oracles.for_family(name)[0].library.token_to_id(query)


@pytest.mark.parametrize("query", ["e", "straw", " "])
def test_text_search_finds_exactly_the_slots_that_hold_it(query):
    found = browser("qwen3").search(query, "text")
    assert sorted(found) == [id for id, data in enumerate(browser("qwen3").all_bytes) if query.encode() in data]


def test_filters_and_order():
    qwen, audit = browser("qwen3"), audit_of(sources.load("qwen3"))
    found = qwen.narrowed(range(qwen.size), audit, [Status.SPLIT_BLOCKED], "Thai", "length")
    lengths = [len(qwen.all_bytes[id]) for id in found]
    assert len(found) > 1000 and lengths == sorted(lengths, reverse=True)
    assert max(qwen.regions(50, audit), key=lambda region: region.dead_share).first_id > 120_000


def test_a_slot_knows_its_parents():
    assert browser("gpt2").slot(2857).parents == (b"4", b"7")


@pytest.mark.parametrize(("query", "by"), [("(", "regex"), ("xyz", "hex"), ("a", "id")])
def test_bad_queries(query, by):
    with pytest.raises(TokviewError):
        browser("gpt2").search(query, by)


def test_overlap_of_two_vocabularies():
    ours, theirs = (oracles.for_family(name)[0].library.get_vocab() for name in ("gpt2", "smollm2"))
    found = overlap(browser("gpt2"), browser("smollm2"), lambda side: side.search(""))
    assert sorted(found.shared) == sorted((ours[entry], theirs[entry]) for entry in ours.keys() & theirs.keys())
    assert (len(found.only_first), len(found.only_second)) == (
        len(ours.keys() - theirs.keys()),
        len(theirs.keys() - ours.keys()),
    )
