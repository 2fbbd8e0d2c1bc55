"""Ranks and scores are named for what they are."""

import pytest

from inspector.display.ranks import priority_name, priority_notes, priority_text
from inspector.display.vocab import slot_headers
from tests.support import sources


@pytest.mark.parametrize(
    ("family", "id", "name", "text"),
    [
        ("gpt2", 256, "merge rank", "0"),
        ("qwen3", 256, "token rank", "256"),
        ("tekken", 1256, "token rank", "256"),
        ("mistral-v3", 1256, "score", "-229"),
        ("mistral-v3", 1027, "score", "-1e9"),
        ("t5", 256, "score", "-8.13"),
        ("bert", 256, "no rank", "–"),
    ],
)
def test_each_number_has_its_name(family, id, name, text):
    tokenizer = sources.load(family)
    assert (priority_name(tokenizer), priority_text(tokenizer, id)) == (name, text)
    assert f">{name}" in slot_headers(tokenizer)
    assert priority_notes(tokenizer, id)[:1] == ([] if family == "bert" else [f"{name} {text}"])
