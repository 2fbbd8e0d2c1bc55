"""In what way the families differ over a stretch of text."""

from collections.abc import Iterable
from enum import StrEnum

from inspector.engine.tokenizer import Tokenizer
from inspector.text.buffer import MAX_CHARACTER_BYTES, is_inside_character


class Kind(StrEnum):
    DIGITS = "digits grouped differently"
    BYTES = "character split into bytes"
    WHITESPACE = "whitespace"
    NORMALISATION = "normalisation"
    SPECIAL = "special token against text"
    WORD = "word cut differently"


# Of several things that go on in one disagreement, the one that comes earliest in a tokenizer weighs the most.
KINDS_BY_WEIGHT = (Kind.WHITESPACE, Kind.WORD, Kind.DIGITS, Kind.BYTES, Kind.NORMALISATION, Kind.SPECIAL)
_WHITESPACE, _WORD, _DIGITS, _BYTES, _NORMALISATION, _SPECIAL = range(len(KINDS_BY_WEIGHT))
_ORDINARY = 0


def kind_of(data: bytes, disputed: Iterable[int], token_weight: int) -> Kind:
    """Of a disagreement, given its disputed boundaries and the greatest `weight_of_token` in it."""
    weight = token_weight
    for offset in disputed:
        # No boundary weighs more than this.
        if weight >= _BYTES:
            break
        weight = max(weight, _weight_of_boundary(data, offset))
    return KINDS_BY_WEIGHT[weight]


def weight_of_token(tokenizer: Tokenizer, id: int, source: bytes) -> int:
    """`source` is the text that it covers."""
    if not source or id == tokenizer.spec.model.unknown_id:
        return _ORDINARY
    spelling = tokenizer.vocabulary.bytes_of(id).strip()
    # Gemma's line ends and runs of spaces are added tokens, but there is nothing special about them.
    if spelling and id in tokenizer.vocabulary.added:
        return _SPECIAL
    if spelling != source.strip():
        return _NORMALISATION
    return _ORDINARY


def _weight_of_boundary(data: bytes, offset: int) -> int:
    if is_inside_character(data, offset):
        return _BYTES
    left = chr(data[offset - 1])
    right = chr(data[offset])
    if not (left + right).isascii():
        left = data[max(offset - MAX_CHARACTER_BYTES, 0) : offset].decode(errors="ignore")[-1]
        right = data[offset : offset + MAX_CHARACTER_BYTES].decode(errors="ignore")[0]
    if left.isnumeric() and right.isnumeric():
        return _DIGITS
    if left.isspace() or right.isspace():
        return _WHITESPACE
    return _WORD
