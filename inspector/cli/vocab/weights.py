"""What `audit --weights` does before the audit is printed."""

from typing import NamedTuple

from inspector.analysis.vocab.training import NoSoundReference, TrainingScores, remember_scores
from inspector.analysis.vocab.training.scoring import check_worth_downloading, score_weights
from inspector.catalog.weights.sources import Weights, find_weights
from inspector.cli.inputs import Named
from inspector.cli.output import hint, progress_bar
from inspector.display.training import download_size
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError


class Scored(NamedTuple):
    tokenizer: Tokenizer
    # What -m takes for it.
    family: str
    scores: TrainingScores | None


def scored(named: Named, source: str) -> Scored:
    # A mistake in -m is reported before the hub is asked for anything.
    tokenizer = named.load_one() if named.names else None
    weights = find_weights(source)
    tokenizer = tokenizer or _own_tokenizer(named, weights)
    family = named.names[0] if named.names else weights.tokenizer_name
    if weights.needs_download:
        check_worth_downloading(tokenizer, weights)
        hint(f"downloading {download_size(weights)}")
    try:
        with progress_bar() as progress:
            scores = score_weights(tokenizer, weights, progress)
    except NoSoundReference as error:
        hint(str(error))
        return Scored(tokenizer, family, None)
    if not scores.is_vocabulary_checked:
        hint(f"no tokenizer came with {scores.model}, so only its number of rows was checked against {tokenizer.name}")
    try:
        remember_scores(tokenizer, scores)
    except TokviewError as error:
        hint(str(error))
    return Scored(tokenizer, family, scores)


def _own_tokenizer(named: Named, weights: Weights) -> Tokenizer:
    try:
        return named._replace(names=[weights.tokenizer_name]).load_one()
    except TokviewError as error:
        raise TokviewError(f"name the model's tokenizer with -m, since its own does not open ({error})") from None
