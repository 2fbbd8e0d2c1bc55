"""Real tokenizers give the ids of their reference libraries."""

import json

import pytest
from hypothesis import given

from tests.support import families, oracles, sources, texts

NOT_BUNDLED = [pytest.param(name, marks=pytest.mark.slow) for name in families.REAL if name not in sources.BUNDLED]
# Most of Unicode, less the long runs of ideographs and Hangul, whose characters all behave alike.
CODE_POINTS = [
    *range(0x3400),
    *range(0xA000, 0xAC10),
    *range(0xD7A0, 0xD800),
    *range(0xF900, 0x14000),
    *range(0x16000, 0x17000),
    *range(0x1CC00, 0x1FC00),
    *range(0x2B700, 0x2BA00),
    *range(0x32380, 0x32400),
]
CODE_POINTS_IN_A_TEXT = 2000


@pytest.mark.parametrize("name", [*sources.BUNDLED, *NOT_BUNDLED])
class TestFamily:
    def test_mixed_text(self, name):
        tokenizer = families.tokenizer(name)
        oracle, modes = oracles.for_family(name)

        @given(texts.mixed_text(tokenizer))
        def check(text):
            texts.assert_matches(tokenizer, oracle, text, modes)

        check()

    @pytest.mark.slow
    def test_source_code(self, name):
        oracle, modes = oracles.for_family(name)
        texts.assert_matches(families.tokenizer(name), oracle, texts.source_code(), modes[:1])

    @pytest.mark.slow
    def test_twelve_languages(self, name):
        oracle, modes = oracles.for_family(name)
        texts.assert_matches(families.tokenizer(name), oracle, "".join(texts.languages().values()), modes[:1])


@pytest.mark.slow
@pytest.mark.parametrize("family", sources.UTOK_NAMES)
def test_bare_tables_pass_their_fixtures(family):
    tokenizer = sources.load(sources.utok(family))
    lines = sources.reference(f"utok/{sources.UTOK_NAMES[family]}.jsonl").read_bytes().splitlines()
    for case in map(json.loads, lines):
        assert tokenizer.encode(case["text"], specials="text") == case["ids"], case["text"]


@pytest.mark.slow
def test_cases_that_other_engines_got_wrong():
    for case in map(json.loads, sources.reference("cases.jsonl").read_bytes().splitlines()):
        assert families.tokenizer(case["family"]).encode(case["text"]) == case["ids"], case["why"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt2", "qwen3", "o200k", "kimi-k2", "deepseek-v3", "smollm2", "bert", "t5"])
def test_every_assigned_character(name):
    """The references split by Unicode 16 and normalise by Unicode 9; Python and `regex` know other versions."""
    tokenizer = families.tokenizer(name)
    oracle, _ = oracles.for_family(name)
    for start in range(0, len(CODE_POINTS), CODE_POINTS_IN_A_TEXT):
        characters = map(chr, CODE_POINTS[start : start + CODE_POINTS_IN_A_TEXT])
        text = "".join(f"A{char}Ab e{char}\u0301" for char in characters)
        assert tokenizer.encode(text) == oracle(text), f"near U+{CODE_POINTS[start]:04X}"
