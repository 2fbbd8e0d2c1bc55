"""A comparison in a few lines: the counts, and the disagreements that cost the most."""

from typing import NamedTuple

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.costs import Cost
from inspector.analysis.compare.encoded import EncodedText
from inspector.analysis.compare.kinds import Kind
from inspector.analysis.compare.survey import Finding, survey
from inspector.engine.bulk import LONG_TEXT_BYTES
from inspector.engine.records import DROPPED

MAIN_DIFFERENCES = 8
TOKENS_OF_A_MAIN_DIFFERENCE = 12


class Cut(NamedTuple):
    """One family's tokens in a disagreement: the first of them, and how many more there are."""

    tokens: list[bytes]
    more: int


class Difference(NamedTuple):
    times: int
    cuts: list[Cut]


class Summary(NamedTuple):
    size: int
    names: list[str]
    costs: list[Cost]
    # The number of disagreements of each kind.
    kinds: dict[Kind, int]
    differences: list[Difference]


def summarise(comparison: Comparison, *, is_brief: bool = True) -> Summary:
    """If it is not brief it has every different disagreement, with as many tokens as a survey keeps."""
    groups = survey(comparison)
    findings = [finding for group in groups for finding in group.findings]
    findings.sort(key=lambda found: (-found.total_cost, -len(found.starts), found.starts[0]))
    most_tokens = None
    if is_brief:
        findings = findings[:MAIN_DIFFERENCES]
        most_tokens = TOKENS_OF_A_MAIN_DIFFERENCE
    names = [tokenizer.name for tokenizer in comparison.tokenizers]
    kinds = {group.kind: group.occurrences for group in groups}
    differences = [_difference(comparison, finding, most_tokens) for finding in findings]
    return Summary(len(comparison.data), names, comparison.costs, kinds, differences)


def summarise_encoded(text: EncodedText, *, is_brief: bool = True) -> Summary:
    """That of a long text is always brief."""
    if len(text.data) < LONG_TEXT_BYTES:
        return summarise(text.whole(), is_brief=is_brief)
    from inspector.analysis.compare.long.summary import summarise_long

    return summarise_long(text)


def _difference(comparison: Comparison, finding: Finding, most_tokens: int | None) -> Difference:
    cuts = []
    for family, tokenizer in enumerate(comparison.tokenizers):
        ids = [portion.id for portion in finding.portions(family) if portion.id != DROPPED]
        tokens = [tokenizer.vocabulary.bytes_of(id) for id in ids[:most_tokens]]
        cuts.append(Cut(tokens, finding.counts[family] - len(tokens)))
    return Difference(len(finding.starts), cuts)
