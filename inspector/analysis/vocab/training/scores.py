"""How far one model trained each token of a vocabulary."""

from collections.abc import Iterable
from enum import StrEnum

import msgspec

from inspector.errors import TokviewError

# Under this, tokens were found to be untrained when the model was prompted with them. Above it, most were not.
THRESHOLD = 0.1
# Scores are kept as whole numbers of this many to 1.
STEPS = 1000


class NoSoundReference(TokviewError):
    """The weights fit, but show no row to be untrained, so there is nothing to measure the others against."""


class RowMeasure(StrEnum):
    DIRECTION = "direction"
    LENGTH = "length"


class Reference(StrEnum):
    """The rows that are taken to be untrained."""

    INVALID_UTF8 = "invalid-utf8"
    PADDING = "padding"
    PLACEHOLDERS = "placeholders"
    DUPLICATES = "duplicates"
    SHORTEST = "shortest"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Reference.INVALID_UTF8: "invalid-utf8 slots",
    Reference.PADDING: "rows past the vocabulary",
    Reference.PLACEHOLDERS: "reserved placeholders",
    Reference.DUPLICATES: "most nearly duplicate rows",
    Reference.SHORTEST: "shortest rows",
}


class TrainingScores(msgspec.Struct, frozen=True, eq=False):
    model: str
    tensor: str
    is_tied: bool
    measure: RowMeasure
    reference: Reference
    reference_count: int
    # Whether the model's own tokenizer was there to compare. If not, only the number of rows was checked.
    is_vocabulary_checked: bool
    slot_count: int
    # For each row of the tensor, which may have more than there are slots. Near 0 is untrained; STEPS is the median.
    steps: list[int]
    # The slots under the threshold, lowest first. Added tokens can score low although trained, and so are kept apart.
    candidates: list[int]
    low_added: list[int]
    added: frozenset[int]

    def score(self, id: int) -> float | None:
        """None for an added token that the model has no row for."""
        if id >= len(self.steps):
            return None
        return self.steps[id] / STEPS

    def is_ranked(self, id: int) -> bool:
        return id < self.slot_count and id not in self.added

    def is_candidate(self, id: int) -> bool:
        return self.is_ranked(id) and self.steps[id] < THRESHOLD * STEPS

    @property
    def padding(self) -> range:
        """The rows past the vocabulary."""
        return range(self.slot_count, len(self.steps))

    def lowest_first(self, ids: Iterable[int]) -> list[int]:
        """The added tokens and the padding come last, in the order given."""
        ranked = []
        apart = []
        for id in ids:
            if self.is_ranked(id):
                ranked.append(id)
            else:
                apart.append(id)
        return sorted(ranked, key=self.steps.__getitem__) + apart

    def lowest_between(self, start: int, end: int) -> float | None:
        ranked = [steps for id, steps in enumerate(self.steps[start:end], start) if id not in self.added]
        return min(ranked) / STEPS if ranked else None
