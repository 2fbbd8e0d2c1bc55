"""A model's scores: which tokens it hardly learned."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Group, RenderableType
from rich.text import Text

from inspector.analysis.vocab.audit import Audit
from inspector.analysis.vocab.training import THRESHOLD, RowMeasure, TrainingScores
from inspector.display.escape import label, one_line
from inspector.display.palette import Palette
from inspector.display.text import chip, grid, heading, plural, say, table
from inspector.display.vocab import SCORE_HEADER, score_text, status_colour, status_name
from inspector.engine.tokenizer import Tokenizer

if TYPE_CHECKING:
    from inspector.catalog.weights.sources import Weights

_CANDIDATES_LISTED = 30
_OTHERS_LISTED = 8
_LONGEST_TOKEN = 32
_MEGABYTE = 1_000_000


def download_size(weights: Weights) -> str:
    """What scoring these weights would fetch."""
    first, second = weights.embeddings
    size = f"{first.size / _MEGABYTE:,.1f} MB of {weights.model}, its {first.name}"
    if second:
        size += f"; if that gives no score, {second.size / _MEGABYTE:,.1f} MB more, its {second.name}"
    return size


def candidate_count(scores: TrainingScores) -> str:
    return plural(len(scores.candidates), "under-trained candidate")


def score_verdict(scores: TrainingScores, id: int) -> str:
    """What a slot's score says, in a few words."""
    if scores.score(id) is None:
        return f"{scores.model} has no row for it"
    if scores.is_candidate(id):
        return f"an under-trained candidate in {scores.model}"
    if not scores.is_ranked(id):
        return f"in {scores.model}; not ranked, since an added token can score low although trained"
    return f"in {scores.model}; the median slot is 1, and candidates are under {THRESHOLD}"


def training_summary(tokenizer: Tokenizer, audit: Audit, scores: TrainingScores, palette: Palette) -> RenderableType:
    parts: list[RenderableType] = [heading(scores.model, palette, candidate_count(scores))]
    if scores.candidates:
        parts += [_candidate_table(tokenizer, audit, scores, palette), Text()]
    facts = [("score", _method(scores)), ("candidates", _candidates_note(audit, scores))]
    if scores.low_added:
        note = f"{len(scores.low_added):,} score under {THRESHOLD}, as they can although trained"
        facts.append(("added tokens", f"{note}: {_first_few(tokenizer, scores.low_added)}"))
    if padding := scores.padding:
        facts.append(("padding", f"{plural(len(padding), 'row')} past the vocabulary, {padding[0]} to {padding[-1]}"))
    if not scores.is_vocabulary_checked:
        facts.append(("fit", "checked only by the number of rows"))
    return Group(*parts, grid(facts, palette))


def ranking_command(family: str) -> str:
    """Plain text, so that it is never wrapped and can be copied."""
    return one_line(f"tokview vocab -m {shlex.quote(family)} --sort training")


def _method(scores: TrainingScores) -> str:
    tying = "tied" if scores.is_tied else "untied"
    reference = f"{scores.reference_count:,} {scores.reference.meaning}"
    if scores.measure is RowMeasure.LENGTH:
        return f"a row's length in {scores.tensor} ({tying}), checked on the {reference}; the median is 1"
    return f"a row's cosine distance in {scores.tensor} ({tying}) from the {reference}; the median is 1"


def _candidates_note(audit: Audit, scores: TrainingScores) -> str:
    note = f"those under {THRESHOLD}"
    if dead := [id for id in scores.candidates if audit.status(id).is_dead]:
        note += f", {len(dead):,} of them dead slots"
    if len(scores.candidates) > _CANDIDATES_LISTED:
        note += f"; {_CANDIDATES_LISTED} are shown, dead slots and single bytes last"
    return note


def _candidate_table(tokenizer: Tokenizer, audit: Audit, scores: TrainingScores, palette: Palette) -> RenderableType:
    bytes_of = tokenizer.vocabulary.bytes_of

    def is_to_be_expected(id: int) -> tuple[bool, bool]:
        return audit.status(id).is_dead, len(bytes_of(id)) == 1

    rows = []
    # Otherwise dead slots and control bytes would fill the table.
    for id in sorted(scores.candidates, key=is_to_be_expected)[:_CANDIDATES_LISTED]:
        status = audit.status(id)
        verdict = say(status_name(status), status_colour(status, palette))
        rows.append((str(id), _short_chip(bytes_of(id), palette), score_text(scores, id), verdict))
    return table([">id", "text", SCORE_HEADER, "status"], rows, palette)


def _short_chip(data: bytes, palette: Palette) -> Text:
    if len(data) > _LONGEST_TOKEN:
        return chip(data[:_LONGEST_TOKEN], palette) + say("…", palette.muted)
    return chip(data, palette)


def _first_few(tokenizer: Tokenizer, ids: Sequence[int]) -> str:
    labels = [label(tokenizer.vocabulary.bytes_of(id)) for id in ids[:_OTHERS_LISTED]]
    if len(ids) > _OTHERS_LISTED:
        labels.append("…")
    return " ".join(labels)
