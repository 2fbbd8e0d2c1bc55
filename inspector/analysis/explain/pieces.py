from inspector.engine.pieces import Piece
from inspector.engine.tokenizer import Tokenizer

__all__ = ["Piece", "pieces_of"]

pieces_of = Tokenizer.pieces
