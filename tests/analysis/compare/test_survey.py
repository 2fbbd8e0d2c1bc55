import pickle

import pytest

from inspector.analysis.compare.comparison import compare
from inspector.analysis.compare.kinds import Kind
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.compare.survey import TOKENS_KEPT, survey, survey_text
from tests.support.sources import load

TEXT = "2027 and 47 and 猫 and 47 and 47 and a strawberry"


def tokenizers(*names):
    return list(map(load, names))


def cut(finding, family):
    return [portion.source for portion in finding.portions(family)]


def test_findings_are_gathered_by_kind_with_the_costliest_first():
    digits, *others = survey(compare(tokenizers("qwen3", "gpt2"), TEXT))
    assert digits.kind is Kind.DIGITS
    assert [(finding.data, finding.cost, len(finding.starts)) for finding in digits.findings] == [
        (b" 47", 2, 3),
        (b"20", 1, 1),
        (b"27", 1, 1),
    ]
    assert (digits.occurrences, digits.total_cost) == (5, 8)
    assert digits.counts == [13, 5]
    assert all(group.total_cost <= digits.total_cost for group in others)
    assert cut(digits.findings[0], 0) == [b" ", b"4", b"7"]
    assert cut(digits.findings[0], 1) == [b" 47"]


def test_every_occurrence_can_be_reached():
    comparison = compare(tokenizers("qwen3", "tekken", "gpt2", "t5"), TEXT)
    spans = []
    for group in survey(comparison):
        for finding in group.findings:
            spans += map(finding.span, range(len(finding.starts)))
            assert all(b"".join(cut(finding, family)) == finding.data for family in range(4))
    assert sorted(spans) == comparison.disagreements


def test_bos_costs_a_disagreement_nothing():
    [group] = survey(compare(tokenizers("tekken", "gpt2"), "47", add_special=True))
    assert group.findings[0].counts == (2, 1)


def test_a_long_disagreement_is_counted_whole_and_kept_in_part():
    [group] = survey(compare(tokenizers("bert", "gpt2"), "q" * 1000))
    [finding] = group.findings
    assert finding.counts[1] > TOKENS_KEPT
    assert len(cut(finding, 1)) == TOKENS_KEPT


@pytest.mark.parametrize("text", ["", (TEXT + "\n") * 1000], ids=["empty", "long"])
def test_a_block_at_a_time_gives_the_same(text):
    families = tokenizers("tekken", "gpt2")
    reports = []
    groups = survey_text(text.encode(), Lineup(families, add_special=True), lambda *report: reports.append(report))
    assert pickle.loads(pickle.dumps(groups)) == survey(compare(families, text, add_special=True))
    assert (len(reports) > 1) == bool(text)
