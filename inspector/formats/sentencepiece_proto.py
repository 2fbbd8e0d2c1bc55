"""Parses SentencePiece's `.model`: one protocol buffer, of which only a few fields matter for encoding."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from inspector.errors import TokviewError
from inspector.formats.varints import read_varint

_FLOAT = struct.Struct("<f")
_ZERO_SCORE = _FLOAT.pack(0.0)

# A field starts with a key. Its low bits, the wire type, say how the value is stored, and the rest is its number.
_WIRE_TYPE_BITS = 3
_WIRE_TYPE_MASK = 0b111
_VARINT = 0
_WITH_LENGTH = 2
_FIXED_SIZES = {1: 8, 5: 4}

# The numbers of the fields in sentencepiece_model.proto. Those of the whole model:
_PIECE = 1
_TRAINER = 2
_NORMALIZER = 3
# Of a piece:
_TEXT = 1
_SCORE = 2
_TYPE = 3
# Of the trainer's settings:
_ALGORITHM = 3
_SPACE_AS_SUFFIX = 24
_BYTE_FALLBACK = 35
_BOS_PIECE = 46
_EOS_PIECE = 47
_PAD_PIECE = 48
# Of the normaliser's settings:
_CHARSMAP = 2
_DUMMY_PREFIX = 3
_REMOVE_EXTRA_SPACES = 4
_ESCAPE_SPACES = 5


class PieceType(IntEnum):
    """GGUF numbers its token types the same way."""

    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


class Algorithm(IntEnum):
    UNIGRAM = 1
    BPE = 2


class PieceModel(NamedTuple):
    """What a `.model` file says. The three lists are indexed by id."""

    entries: list[str]
    types: list[int]
    scores: list[float]
    algorithm: int
    byte_fallback: bool
    # The piece for "bos_token" and the like, which the vocabulary need not have.
    role_pieces: dict[str, bytes]
    charsmap: bytes
    adds_dummy_prefix: bool
    removes_extra_spaces: bool

    def ids_of(self, *types: PieceType) -> list[int]:
        return [id for id, type in enumerate(self.types) if type in types]

    def ids_except(self, *types: PieceType) -> frozenset[int]:
        return frozenset(id for id, type in enumerate(self.types) if type not in types)


def single_precision(value: float) -> float:
    """Rounded as a C float is."""
    [rounded] = _FLOAT.unpack(_FLOAT.pack(value))
    return float(rounded)


def parse_model(data: bytes) -> PieceModel:
    pieces = []
    settings = {}
    for number, message in list(_fields(data)):
        if number == _PIECE:
            pieces.append(dict(_fields(message)))
        elif number in (_TRAINER, _NORMALIZER):
            settings[number] = dict(_fields(message))
    if _TRAINER not in settings or _NORMALIZER not in settings:
        raise TokviewError("this SentencePiece model is cut short: its settings, which come last, are missing")
    return _with_defaults(pieces, settings[_TRAINER], settings[_NORMALIZER])


def _with_defaults(pieces: list[dict[int, Any]], trainer: dict[int, Any], normalizer: dict[int, Any]) -> PieceModel:
    """A file leaves out the fields that have their default value."""
    if trainer.get(_SPACE_AS_SUFFIX) or not normalizer.get(_ESCAPE_SPACES, True):
        raise TokviewError("tokview does not implement treat_whitespace_as_suffix or escape_whitespaces=false")
    return PieceModel(
        entries=[piece[_TEXT].decode() for piece in pieces],
        types=[piece.get(_TYPE, PieceType.NORMAL) for piece in pieces],
        scores=[_FLOAT.unpack(piece.get(_SCORE, _ZERO_SCORE))[0] for piece in pieces],
        algorithm=trainer.get(_ALGORITHM, Algorithm.UNIGRAM),
        byte_fallback=bool(trainer.get(_BYTE_FALLBACK)),
        role_pieces={
            "bos_token": trainer.get(_BOS_PIECE, b"<s>"),
            "eos_token": trainer.get(_EOS_PIECE, b"</s>"),
            "pad_token": trainer.get(_PAD_PIECE, b"<pad>"),
        },
        charsmap=normalizer.get(_CHARSMAP) or b"",
        adds_dummy_prefix=bool(normalizer.get(_DUMMY_PREFIX, True)),
        removes_extra_spaces=bool(normalizer.get(_REMOVE_EXTRA_SPACES, True)),
    )


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    """Each field's number, and its value: an integer, or else bytes."""
    at = 0
    while at < len(message):
        key, at = read_varint(message, at)
        number = key >> _WIRE_TYPE_BITS
        wire_type = key & _WIRE_TYPE_MASK
        if wire_type == _VARINT:
            value, at = read_varint(message, at)
            yield number, value
            continue
        size = _FIXED_SIZES.get(wire_type)
        if wire_type == _WITH_LENGTH:
            size, at = read_varint(message, at)
        if size is None or at + size > len(message):
            raise TokviewError("this SentencePiece model is cut short or corrupt")
        yield number, message[at : at + size]
        at += size
