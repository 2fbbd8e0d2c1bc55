"""A cache that fills up is emptied, and the ids stay the same."""

import pytest

import inspector
from tests.support import built, oracles, sources, texts

NUMBERED_WORDS = " ".join(f"w{number}" for number in range(300_000))


@pytest.fixture
def tiny_caches(monkeypatch):
    monkeypatch.setattr("inspector.engine.memo._MAX_KEYS", 3)


def awkward_text():
    return "\n".join(built.CORPUS[-300:]) + texts.source_code()[:5000]


@pytest.mark.slow
def test_sentencepiece_bpe_past_the_real_limit():
    oracle, _ = oracles.for_family("mistral-v3")
    tokenizer = inspector.load("mistral-v3")
    assert tokenizer.encode(NUMBERED_WORDS) == oracle(NUMBERED_WORDS)
    assert tokenizer.encode("and it still works") == oracle("and it still works")


@pytest.mark.parametrize("name", sources.BUNDLED)
def test_bundled_families(tiny_caches, name):
    oracle, modes = oracles.for_family(name)
    texts.assert_matches(inspector.load(name), oracle, awkward_text(), modes[:1])


@pytest.mark.slow
@pytest.mark.parametrize("recipe", built.RECIPES)
def test_every_component_of_a_tokenizer_json(tiny_caches, recipe):
    path = built.built_path(recipe)
    texts.assert_matches(inspector.load(path), oracles.from_tokenizers(path), awkward_text(), ["parse"])


@pytest.mark.slow
@pytest.mark.parametrize("recipe", built.SENTENCEPIECE_RECIPES)
def test_every_kind_of_sentencepiece_model(tiny_caches, recipe):
    path = built.sentencepiece_path(recipe)
    texts.assert_matches(inspector.load(path), oracles.from_sentencepiece(path), awkward_text(), ["text"])
