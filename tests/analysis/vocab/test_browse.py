from functools import cache

import pytest

from inspector import TokviewError
from inspector.analysis.vocab.audit import ANY_DEAD, Status, audit_of, statuses_named
from inspector.analysis.vocab.browse import Browser
from inspector.analysis.vocab.search import SlotChoice, find_overlap, find_slots, statuses_of
from tests.support import oracles, sources


@cache
def browser(name):
    return Browser(sources.load(name))


def reference_vocabulary(name):
    oracle, _ = oracles.for_family(name)
    return oracle.library.get_vocab()


@pytest.mark.parametrize("query", ["是", "æĺ¯", "e6 98 af", "e698af", r"\xe6\x98\xaf", "20412", "/^是$/"])
def test_every_way_to_ask_for_a_slot(query):
    assert browser("qwen3").search(query)[0] == 20412


@pytest.mark.parametrize(
    ("name", "query"), [("bert", "##ing"), ("t5", "▁the"), ("gpt2", "Ġworld"), ("smollm2", "<|im_end|>")]
)
def test_stored_spellings(name, query):
    assert browser(name).search(query)[0] == reference_vocabulary(name)[query]


@pytest.mark.parametrize("query", ["e", "straw", " "])
def test_text_search_finds_exactly_the_slots_that_hold_it(query):
    found = browser("qwen3").search(query, "text")
    holders = [rank for data, rank in sources.ranks("qwen3").items() if query.encode() in data]
    added = oracles.for_family("qwen3")[0].library.get_added_tokens_decoder()
    holders += [id for id, token in added.items() if query in token.content]
    assert holders and sorted(found) == sorted(holders)


def test_filters_and_order():
    choice = SlotChoice(statuses=[Status.SPLIT_BLOCKED], script="Thai", order="length")
    found = find_slots(sources.load("qwen3"), choice)
    lengths = [len(found.browser.all_bytes[id]) for id in found.shown]
    assert len(found.shown) > 1000
    assert lengths == sorted(lengths, reverse=True)


def test_dead_stands_for_every_dead_status():
    found = find_slots(sources.load("qwen3"), SlotChoice(statuses=statuses_named([ANY_DEAD])))
    assert found.total == audit_of(sources.load("qwen3")).dead_count


def test_the_map_shows_where_the_dead_slots_are():
    regions = browser("qwen3").regions(50, audit_of(sources.load("qwen3")))
    deadest = max(regions, key=lambda region: region.dead_share)
    assert deadest.first_id > 120_000


def test_a_slot_knows_its_parents():
    assert browser("gpt2").slot(2857).parents == (b"4", b"7")


@pytest.mark.parametrize(("query", "by"), [("(", "regex"), ("xyz", "hex"), ("a", "id")])
def test_bad_queries(query, by):
    with pytest.raises(TokviewError):
        browser("gpt2").search(query, by)


def test_overlap_of_two_vocabularies():
    ours = reference_vocabulary("gpt2")
    theirs = reference_vocabulary("smollm2")
    found = find_overlap(sources.load("gpt2"), sources.load("smollm2"), SlotChoice())
    shared = [(ours[entry], theirs[entry]) for entry in ours.keys() & theirs.keys()]
    assert sorted(found.shared) == sorted(shared)
    assert len(found.only_first) == len(ours.keys() - theirs.keys())
    assert len(found.only_second) == len(theirs.keys() - ours.keys())


@pytest.mark.parametrize("name", ["gpt2", "t5", "bert", "mistral-v3"])
def test_with_no_stored_audit_only_the_slots_shown_are_judged_and_as_the_audit_would(name, monkeypatch):
    tokenizer = sources.load(name)
    audit = audit_of(tokenizer)
    monkeypatch.setattr("inspector.analysis.vocab.search.stored_audit", lambda spec: None)
    monkeypatch.setattr("inspector.analysis.vocab.search.audit_of", lambda *_: pytest.fail("a whole audit was run"))
    ids = [id for status in Status for id in audit.ids_with(status)[:5]]
    assert statuses_of(tokenizer, ids) == {id: audit.status(id) for id in ids}
    found = find_slots(tokenizer, SlotChoice(), limit=3)
    assert (found.total, list(found.shown)) == (tokenizer.vocabulary.size, [0, 1, 2])
