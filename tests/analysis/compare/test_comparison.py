import pytest

from inspector.analysis.compare.comparison import compare
from inspector.analysis.compare.kinds import Kind
from inspector.analysis.parity.stages import Phase, first_stage_between
from tests.support.sources import load


@pytest.mark.parametrize(
    ("names", "text", "span", "kind", "stage"),
    [
        (["qwen3", "gpt2"], "47 +", (0, 2), Kind.DIGITS, Phase.SPLIT),
        (["qwen3", "gpt2"], "猫", (0, 3), Kind.BYTES, Phase.MODEL),
        (["qwen3", "gpt2"], "a    b", (1, 4), Kind.WHITESPACE, Phase.MODEL),
        (["qwen3", "gpt2"], "e\u0301", (0, 3), Kind.NORMALISATION, Phase.NORMALISER),
        (["qwen3", "gpt2"], "a<|im_end|>", (1, 11), Kind.SPECIAL, Phase.ADDED_TOKENS),
        (["qwen3", "tekken"], "a strawberry", (1, 12), Kind.WORD, Phase.MODEL),
    ],
)
def test_each_kind_of_disagreement(names, text, span, kind, stage):
    tokenizers = list(map(load, names))
    comparison = compare(tokenizers, text)
    assert comparison.disagreements == [span]
    assert comparison.kind(*span) == kind
    assert first_stage_between(tokenizers, text, *span) == stage


def test_bos_and_a_single_family_make_no_disagreement():
    assert compare([load("tekken"), load("gpt2")], "Hello world", add_special=True).disagreements == []
    assert compare([load("gpt2")], "47 猫").disagreements == []
