"""From a model's weights to the scores of a vocabulary's slots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inspector.analysis.vocab.audit import Audit, Status, audit_of
from inspector.analysis.vocab.audit.report import PLACEHOLDER
from inspector.analysis.vocab.training.fit import check_fit, check_size
from inspector.analysis.vocab.training.measures import Known, MeasuredRows, TensorMeasures
from inspector.analysis.vocab.training.scores import (
    STEPS,
    THRESHOLD,
    NoSoundReference,
    Reference,
    RowMeasure,
    TrainingScores,
)
from inspector.catalog.files import naming
from inspector.catalog.weights.sources import Weights
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.weights.embeddings import Embeddings, check_readable
from inspector.formats.weights.rows import RowReader
from inspector.formats.weights.tensors import Tensor
from inspector.progress import Progress, no_progress

_HIGHEST_SCORE = 60


class _Attempt(NamedTuple):
    tensor: Tensor
    measured: MeasuredRows


def check_worth_downloading(tokenizer: Tokenizer, weights: Weights) -> None:
    with naming(weights.model):
        check_size(tokenizer, weights.embeddings.input)


def score_weights(tokenizer: Tokenizer, weights: Weights, progress: Progress = no_progress) -> TrainingScores:
    """Raises NoSoundReference if they fit, but can give no score."""
    with naming(weights.model):
        own_spec = weights.own_tokenizer(progress)
        own = Tokenizer(own_spec, weights.model) if own_spec else None
        check_fit(tokenizer, weights.embeddings.input, own)
        # Values that are not numbers are refused by name, which says more than NumPy's warnings.
        with np.errstate(all="ignore"):
            attempts = _attempts(tokenizer, weights, progress)
    if not attempts or not attempts[-1].measured.is_sound:
        raise NoSoundReference(_why_no_score(weights.model, attempts, is_vocabulary_checked=own is not None))
    return _as_scores(tokenizer, weights, attempts[-1], is_vocabulary_checked=own is not None)


def _plan(embeddings: Embeddings) -> dict[Tensor, list[RowMeasure]]:
    """What to try, in order. Lengths fail where the embeddings are tied, but a model may only lack its output layer."""
    if embeddings.output:
        return {embeddings.input: [RowMeasure.LENGTH], embeddings.output: [RowMeasure.DIRECTION]}
    return {embeddings.input: [RowMeasure.DIRECTION, RowMeasure.LENGTH]}


def _attempts(tokenizer: Tokenizer, weights: Weights, progress: Progress) -> list[_Attempt]:
    """Up to the first that is sound, so that an output layer is read only if it is needed."""
    slot_count = tokenizer.vocabulary.size
    known = _known_untrained(audit_of(tokenizer, progress), slot_count, weights.embeddings.input.row_count)
    attempts = []
    for tensor, measures in _plan(weights.embeddings).items():
        check_readable(tensor)
        with weights.files.on_disk(tensor, progress) as (path, in_file), path.open("rb") as file:
            tensor_measures = TensorMeasures(RowReader(file, in_file), known, slot_count, progress)
            for measured in filter(None, map(tensor_measures.by, measures)):
                attempts.append(_Attempt(tensor, measured))
                if measured.is_sound:
                    return attempts
    return attempts


def _known_untrained(audit: Audit, slot_count: int, row_count: int) -> Known:
    """The surest first. Other dead slots will not do: a model may have been trained with another normaliser."""
    placeholders = [id for id, reason in audit.reasons.items() if reason == PLACEHOLDER and id < row_count]
    return {
        Reference.INVALID_UTF8: audit.ids_with(Status.INVALID_UTF8),
        Reference.PADDING: list(range(slot_count, row_count)),
        Reference.PLACEHOLDERS: sorted(placeholders),
    }


def _why_no_score(model: str, attempts: Sequence[_Attempt], *, is_vocabulary_checked: bool) -> str:
    cause = "its rows hardly differ"
    if attempts:
        measured = min((attempt.measured for attempt in attempts), key=lambda measured: measured.reference_score)
        rows = f"{len(measured.reference_rows):,} {measured.reference.meaning}"
        cause = f"its {rows} do not stand out as untrained (they score up to {measured.reference_score:.2f})"
    message = f"{model} gets no score, for want of a sound reference: {cause}"
    if not is_vocabulary_checked:
        message += "; the weights may also be for another vocabulary"
    return message


def _as_scores(
    tokenizer: Tokenizer, weights: Weights, attempt: _Attempt, *, is_vocabulary_checked: bool
) -> TrainingScores:
    vocabulary = tokenizer.vocabulary
    measured = attempt.measured
    # Rounded down, so that no score crosses the threshold.
    steps = (np.minimum(measured.scores, _HIGHEST_SCORE) * STEPS).astype(np.int32)
    low = np.flatnonzero(steps[: vocabulary.size] < THRESHOLD * STEPS)
    lowest_first = low[np.argsort(steps[low], kind="stable")].tolist()
    return TrainingScores(
        # A path need not be valid text, and the file that it is kept in must be.
        model=weights.model.encode(errors="replace").decode(),
        tensor=attempt.tensor.name,
        is_tied=weights.embeddings.output is None,
        measure=measured.measure,
        reference=measured.reference,
        reference_count=len(measured.reference_rows),
        is_vocabulary_checked=is_vocabulary_checked,
        slot_count=vocabulary.size,
        steps=steps.tolist(),
        candidates=[id for id in lowest_first if id not in vocabulary.added],
        low_added=[id for id in lowest_first if id in vocabulary.added],
        added=frozenset(vocabulary.added),
    )
