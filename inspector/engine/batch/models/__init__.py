"""The batch form of each model."""

from functools import partial

from inspector.engine.batch.models.base import encoded_plainly
from inspector.engine.batch.models.bpe import BatchBpe
from inspector.engine.batch.models.unigram import BatchUnigram
from inspector.engine.batch.models.wordpiece import BatchWordPiece
from inspector.engine.batch.models.words import run_by_word
from inspector.engine.batch.pieces import Pieces, Run
from inspector.engine.batch.ragged import Ragged
from inspector.engine.models import BpeEncoder, Encoder
from inspector.engine.models.unigram import UnigramEncoder
from inspector.engine.models.wordpiece import WordPieceEncoder


def batch_model_for(encoder: Encoder) -> Run:
    run = _model_for(encoder)
    if not encoder.model.space:
        return run
    return partial(run_by_word, encoder, run)


def _model_for(encoder: Encoder) -> Run:
    """The few models that have no columns are run plainly, a piece at a time."""
    if encoder.columns:
        match encoder:
            case BpeEncoder():
                return BatchBpe(encoder).run
            case UnigramEncoder():
                return BatchUnigram(encoder).run
            case WordPieceEncoder():
                return BatchWordPiece(encoder).run

    def run(pieces: Pieces) -> Ragged:
        return encoded_plainly(encoder, pieces.data)

    return run
