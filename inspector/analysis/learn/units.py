"""What a text would be if a model read it in other units, or while it is still being written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from inspector.engine.tokenizer import Tokenizer

_WORD_WITH_ITS_SPACE = re.compile(r" ?\S+|\s")


def characters_of(text: str) -> list[bytes]:
    return [character.encode() for character in text]


def words_of(text: str) -> list[bytes]:
    return [word.encode() for word in _WORD_WITH_ITS_SPACE.findall(text)]


class DecodingStep(NamedTuple):
    """One id reaches a program that shows a model's output."""

    id: int
    data: bytes
    # All the text so far, from a program that holds back part of a character, and from one that does not.
    careful: str
    careless: str


def decoding_steps(tokenizer: Tokenizer, text: str) -> Iterator[DecodingStep]:
    stream = tokenizer.stream()
    careful = ""
    careless = ""
    for token in tokenizer.tokenize(text):
        careful += stream.add_token(token.id)
        careless += token.bytes.decode(errors="replace")
        yield DecodingStep(token.id, token.bytes, careful, careless)
