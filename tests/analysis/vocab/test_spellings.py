"""A byte-level spelling that is no single slot."""

import pytest

from tests.support import oracles
from tests.support.command import tokview


@pytest.mark.parametrize(("query", "text"), [("áĬł", "አ"), ("ĠhelloĠworld", " hello world"), ("á Ĭ ł", "አ")])
def test_the_search_says_what_it_spells(query, text):
    spells = tokview("vocab", "-m", "gpt2", query, "--format", "json").json["spells"]
    assert (spells["text"], spells["ids"]) == (text, oracles.for_family("gpt2")[0](text))


def test_the_table_says_so_too_and_part_of_a_character_is_in_hex():
    assert "spells አ, which is no single slot" in tokview("vocab", "-m", "gpt2", "áĬł").out
    assert "spells ‹e1 8a›" in tokview("vocab", "-m", "gpt2", "áĬ").out


@pytest.mark.parametrize("query", ["café", "Ġworld", "zzzzqq", "猫"])
def test_plain_text_and_a_slots_own_spelling_get_no_note(query):
    assert tokview("vocab", "-m", "gpt2", query, "--format", "json").json["spells"] is None
