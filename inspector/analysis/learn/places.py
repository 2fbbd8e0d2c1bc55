"""Where, among a text's tokens, a step of training or a turn of the dial happens. Each gives the tokens' indexes."""

from inspector.analysis.learn.train import Pair
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens


def places_of_pair(pair: Pair, tokenizer: Tokenizer, text: str, tokens: Tokens) -> list[int]:
    """Of its left half. Two tokens on either side of a split are no pair, and training does not count them."""
    piece_starts = {piece.start for piece in tokenizer.pieces(text)}
    spelled = list(map(tokenizer.vocabulary.bytes_of, tokens.ids))
    places = []
    for index in range(len(tokens) - 1):
        is_pair = spelled[index] == pair.left and spelled[index + 1] == pair.right
        if is_pair and tokens.ends[index] not in piece_starts:
            places.append(index)
    return places


def places_of_id(id: int, tokens: Tokens) -> list[int]:
    return [index for index, other in enumerate(tokens.ids) if other == id]


def places_of_new(tokens: Tokens, earlier: Tokens) -> list[int]:
    """Of the tokens that the same text did not have, with fewer merges."""
    had = set(zip(earlier.ids, earlier.starts))
    return [index for index, token in enumerate(zip(tokens.ids, tokens.starts)) if token not in had]
