import random

import pytest
from hypothesis import given

import inspector
from tests.support import built, oracles, sources, texts


def path_of(name):
    if name in built.SENTENCEPIECE_RECIPES:
        return built.sentencepiece_path(name)
    return sources.hub_file("t5", "spiece.model") if name == "t5" else sources.packaged(name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["t5", "mistral-v1", "mistral-v3", *built.SENTENCEPIECE_RECIPES])
def test_ids_are_those_of_sentencepiece(name):
    tokenizer, oracle = inspector.load(path_of(name)), oracles.from_sentencepiece(path_of(name))

    @given(texts.mixed_text(tokenizer))
    def check(text):
        texts.assert_matches(tokenizer, oracle, text, ["text"])

    check()
    texts.assert_matches(tokenizer, oracle, "\n".join(built.CORPUS), ["text"])


@pytest.mark.slow
def test_ties_deep_in_a_long_text_follow_single_precision():
    """Far into a text the running score has lost digits, and some ties fall the other way."""
    chance = random.Random(1)
    text = " ".join(chance.choice("ab.-=x0e") * chance.randint(1, 9) for _ in range(30_000))
    assert inspector.load(path_of("t5")).encode(text) == oracles.from_sentencepiece(path_of("t5"))(text)


def test_a_model_and_its_conversion_each_keep_their_own_rule():
    assert inspector.load(path_of("t5")).encode("Ａ\u0301") == [3, 2]
    assert sources.load("t5").encode("Ａ\u0301") == [71]


def test_each_stretch_between_control_tokens_is_encoded_alone():
    oracle = oracles.from_sentencepiece(path_of("mistral-v3"))
    assert sources.load("mistral-v3").encode("[INST]Hi[/INST] there") == [3, *oracle("Hi"), 4, *oracle(" there")]
