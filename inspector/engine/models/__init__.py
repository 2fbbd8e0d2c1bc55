"""The last stage: from one piece of text to ids."""

from inspector.engine.merge_table import MergeTable
from inspector.engine.models.merging import BpeEncoder
from inspector.engine.models.unigram import UnigramEncoder
from inspector.engine.models.wordpiece import WordLevelEncoder, WordPieceEncoder
from inspector.engine.spec import Bpe, Model, Unigram, WordLevel, WordPiece

__all__ = ["BpeEncoder", "Encoder", "encoder_for"]

Encoder = BpeEncoder | UnigramEncoder | WordPieceEncoder | WordLevelEncoder


def encoder_for(model: Model) -> Encoder:
    match model:
        case Bpe():
            return BpeEncoder(MergeTable(model))
        case Unigram():
            return UnigramEncoder(model)
        case WordPiece():
            return WordPieceEncoder(model)
        case WordLevel():
            return WordLevelEncoder(model)
