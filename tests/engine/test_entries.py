"""Finding entries by their stored sort order, before there is a dict."""

import pytest
from msgspec.structs import replace

import inspector
from inspector.engine.entries import Finder, numbered, sort_order
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

# More than two bytes can number, with a twin, and not in order.
KEYS = [*map(str, range(70_000)), "é", "7"]
PLACES = numbered(KEYS)


def counting_finder():
    builds = []

    def build():
        builds.append(PLACES)
        return PLACES

    return Finder(build, KEYS, sort_order(PLACES)), builds


def test_a_few_searches_answer_as_the_dict_does_without_making_it():
    finder, builds = counting_finder()
    for key in ["", "0", "00", "7", "69999", "70000", "é", "猫"]:
        assert finder.get(key, -1) == PLACES.get(key, -1)
    assert not builds


def test_many_searches_make_the_dict_once():
    finder, builds = counting_finder()
    search = finder.get
    assert [search(key) for key in PLACES] == list(PLACES.values())
    assert len(builds) == 1
    assert finder.get == PLACES.get


@pytest.mark.parametrize("name", ["qwen3", "tekken", "gpt2", "smollm2"])
def test_a_short_text_in_a_bundled_family_makes_no_dict(name, monkeypatch):
    text = "47 + 38 = 85, said the unstrawberrylike 猫\n"
    spec = inspector.load(name).spec
    expected = Tokenizer(replace(spec, model=spec.model.without_shortcuts())).encode(text)
    monkeypatch.delattr(Finder, "as_dict")
    tokenizer = Tokenizer(spec)
    assert tokenizer.encode(text) == expected
    assert tokenizer.loss.measure(text.encode(), tokenizer.records(text)) == 0


def test_a_corrupt_order_is_refused():
    spec = inspector.load("gpt2").spec
    model = replace(spec.model, entry_order=b"\xff" * 3000)
    with pytest.raises(TokviewError, match="sort order is corrupt"):
        Tokenizer(replace(spec, model=model)).encode("a")
