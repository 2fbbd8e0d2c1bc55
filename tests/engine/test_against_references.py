"""Real tokenizers give the ids of their reference libraries."""

import json

import pytest
from hypothesis import given

from tests.support import families, oracles, sources, texts


@pytest.mark.parametrize("name", families.REAL)
class TestFamily:
    def test_mixed_text(self, name):
        tokenizer, (oracle, modes) = families.tokenizer(name), oracles.for_family(name)

        @given(texts.mixed_text(tokenizer))
        def check(text):
            texts.assert_matches(tokenizer, oracle, text, modes)

        check()

    def test_source_code(self, name):
        oracle, modes = oracles.for_family(name)
        texts.assert_matches(families.tokenizer(name), oracle, texts.source_code(), modes[:1])

    def test_twelve_languages(self, name):
        oracle, modes = oracles.for_family(name)
        texts.assert_matches(families.tokenizer(name), oracle, "".join(texts.languages().values()), modes[:1])


@pytest.mark.parametrize("family", sources.UTOK_NAMES)
def test_bare_tables_pass_their_fixtures(family):
    tokenizer = sources.load(sources.utok(family))
    lines = sources.reference(f"utok/{sources.UTOK_NAMES[family]}.jsonl").read_bytes().splitlines()
    for case in map(json.loads, lines):
        assert tokenizer.encode(case["text"], specials="text") == case["ids"], case["text"]


def test_cases_that_other_engines_got_wrong():
    for case in map(json.loads, sources.reference("cases.jsonl").read_bytes().splitlines()):
        assert families.tokenizer(case["family"]).encode(case["text"]) == case["ids"], case["why"]


@pytest.mark.parametrize("name", ["gpt2", "qwen3", "o200k", "kimi-k2", "deepseek-v3", "smollm2", "bert", "t5"])
def test_every_assigned_character(name):
    """The references split by Unicode 16 and normalise by Unicode 9; Python and `regex` know other versions."""
    tokenizer, (oracle, _) = families.tokenizer(name), oracles.for_family(name)
    planes = [*range(0x3400), *range(0xA000, 0xAC10), *range(0xD7A0, 0xD800), *range(0xF900, 0x14000)]
    planes += [*range(0x16000, 0x17000), *range(0x1CC00, 0x1FC00), *range(0x2B700, 0x2BA00), *range(0x32380, 0x32400)]
    for start in range(0, len(planes), 2000):
        text = "".join(f"A{chr(code)}Ab e{chr(code)}\u0301" for code in planes[start : start + 2000])
        assert tokenizer.encode(text) == oracle(text), f"near U+{planes[start]:04X}"
