"""Two tokenizers that should be the same, such as a GGUF and its tokenizer.json."""

from collections.abc import Iterator
from typing import NamedTuple

from inspector.analysis.parity.corpus import adversarial_texts
from inspector.analysis.parity.descriptions import PartDifference, described_differences
from inspector.analysis.parity.reasons import Cause, Reason
from inspector.analysis.parity.search import Divergence, TwinSearch
from inspector.analysis.vocab.audit import Audit, audit_of
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.progress import Progress, no_progress


class TwinComparison(NamedTuple):
    specials: Specials
    descriptions: list[PartDifference]
    # The texts that were tried, and those that gave different ids, both without specials added.
    inputs: int
    differing: int
    divergences: list[Divergence]

    @property
    def agrees(self) -> bool:
        """Descriptions may differ and still give the same ids."""
        return not self.divergences

    @property
    def identical(self) -> int:
        return self.inputs - self.differing

    @property
    def undiagnosed(self) -> int:
        diagnosed = sum(len(each.texts) for each in self.divergences if not each.add_special)
        return self.differing - diagnosed


def compare_twins(
    first: Tokenizer, second: Tokenizer, specials: Specials = "parse", progress: Progress = no_progress
) -> TwinComparison:
    """They are tried on the adversarial texts, and on a witness for every live slot of either."""
    descriptions = described_differences(first, second)
    first_audit = audit_of(first, progress)
    second_audit = audit_of(second, progress)
    texts = [
        *adversarial_texts(first).values(),
        *adversarial_texts(second).values(),
        *_witnesses(first, first_audit),
        *_witnesses(second, second_audit),
    ]
    distinct_texts = list(dict.fromkeys(texts))

    search = TwinSearch(first, second, first_audit, second_audit, specials=specials)
    divergences = search.run(distinct_texts, progress)
    divergences += _around_every_text(Cause.BOS, first.spec.prefix_ids, second.spec.prefix_ids)
    divergences += _around_every_text(Cause.EOS, first.spec.suffix_ids, second.spec.suffix_ids)
    return TwinComparison(specials, descriptions, len(distinct_texts), search.differing, divergences)


def _witnesses(tokenizer: Tokenizer, audit: Audit) -> Iterator[str]:
    for id in range(tokenizer.vocabulary.size):
        if witness := audit.finding(id, tokenizer.vocabulary).witness:
            yield witness


def _around_every_text(cause: Cause, ours: tuple[int, ...], theirs: tuple[int, ...]) -> list[Divergence]:
    if ours == theirs:
        return []
    detail = f"with specials added, this side adds {_listed(ours)} and the other {_listed(theirs)}"
    return [Divergence(Reason(cause, detail), texts=[""], add_special=True)]


def _listed(ids: tuple[int, ...]) -> str:
    return str(list(ids)) if ids else "nothing"
