"""SentencePiece's `.model`: one protocol buffer, of which only a few fields matter for encoding."""

import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from inspector.engine.spec import (
    AddedToken,
    Bpe,
    Charsmap,
    Decoding,
    Model,
    Pattern,
    Prepend,
    Replace,
    Rewrite,
    Source,
    Spec,
    Strip,
    Unigram,
)
from inspector.errors import TokviewError
from inspector.formats.common import SPACE_MARK, UNMARK_SPACES, Reading
from inspector.formats.utok import read_varint

UNKNOWN_PENALTY = 10.0
_FLOAT = struct.Struct("<f")
_FIXED_SIZES = {1: 8, 5: 4}
# Field numbers in sentencepiece_model.proto.
_PIECE, _TRAINER, _NORMALIZER = 1, 2, 3
_TEXT, _SCORE, _TYPE = 1, 2, 3
_KIND, _SPACE_AS_SUFFIX, _BYTE_FALLBACK = 3, 24, 35
_ROLE_PIECES = {"bos_token": (46, b"<s>"), "eos_token": (47, b"</s>"), "pad_token": (48, b"<pad>")}
_CHARSMAP, _DUMMY_PREFIX, _REMOVE_EXTRA_SPACES, _ESCAPE_SPACES = 2, 3, 4, 5
_UNIGRAM, _BPE = 1, 2


class PieceType(IntEnum):
    """GGUF numbers its token types the same way."""

    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    at = 0
    while at < len(message):
        key, at = read_varint(message, at)
        wire_type = key & 7
        if wire_type == 0:
            number, at = read_varint(message, at)
            yield key >> 3, number
            continue
        size, at = read_varint(message, at) if wire_type == 2 else (_FIXED_SIZES.get(wire_type, -1), at)
        if not 0 <= size <= len(message) - at:
            raise TokviewError("this SentencePiece model is cut short or corrupt")
        yield key >> 3, message[at : at + size]
        at += size


def single_precision(value: float) -> float:
    return float(_FLOAT.unpack(_FLOAT.pack(value))[0])


class PieceModel(NamedTuple):
    """The fields of a `.model` file."""

    entries: list[str]
    types: list[int]
    scores: list[float]
    trainer: dict[int, Any]
    normalizer: dict[int, Any]

    @property
    def is_bpe(self) -> bool:
        return bool(self.trainer.get(_KIND, _UNIGRAM) == _BPE)

    @property
    def charsmap(self) -> bytes:
        return bytes(self.normalizer.get(_CHARSMAP, b""))


def parse_model(data: bytes) -> PieceModel:
    parts = list(_fields(data))
    pieces = [dict(_fields(message)) for number, message in parts if number == _PIECE]
    sections = {number: dict(_fields(message)) for number, message in parts if number in (_TRAINER, _NORMALIZER)}
    if len(sections) < 2:
        raise TokviewError("this SentencePiece model is cut short: its settings, which come last, are missing")
    trainer, normalizer = sections[_TRAINER], sections[_NORMALIZER]
    if trainer.get(_SPACE_AS_SUFFIX) or not normalizer.get(_ESCAPE_SPACES, 1):
        raise TokviewError("tokview does not implement treat_whitespace_as_suffix or escape_whitespaces=false")
    entries = [piece[_TEXT].decode() for piece in pieces]
    types = [piece.get(_TYPE, PieceType.NORMAL) for piece in pieces]
    scores = [_FLOAT.unpack(piece.get(_SCORE, bytes(4)))[0] for piece in pieces]
    return PieceModel(entries, types, scores, trainer, normalizer)


def read_sentencepiece(data: bytes) -> Reading:
    entries, types, scores, trainer, normalizer = parse_model(data)
    model = _model(trainer, entries, types, scores)

    symbols = {id: entries[id] for id, kind in enumerate(types) if kind == PieceType.USER_DEFINED}
    added = [AddedToken(id, entries[id]) for id, t in enumerate(types) if t in (PieceType.CONTROL, PieceType.UNKNOWN)]
    # BPE freezes a user-defined symbol where it finds one; Unigram only gives it a high score.
    if isinstance(model, Bpe):
        added += [AddedToken(id, text.replace(SPACE_MARK, " "), False, "verbatim") for id, text in symbols.items()]
    controls = {token.content: token.id for token in added}
    named = {role: trainer.get(field, default).decode() for role, (field, default) in _ROLE_PIECES.items()}
    roles = {role: text for role, text in named.items() if text in controls}
    has_prefix = bool(normalizer.get(_DUMMY_PREFIX, 1))
    spec = Spec(
        model=model,
        added=tuple(added),
        normalizers=_normalizers(normalizer, tuple(symbols.values())),
        prefix_ids=(controls[roles["bos_token"]],) if "bos_token" in roles else (),
        # A model with no BOS, such as T5's, marks the end instead.
        suffix_ids=(controls[roles["eos_token"]],) if "eos_token" in roles and "bos_token" not in roles else (),
        decoding=Decoding("one" if has_prefix else "none"),
        roles=roles,
        source=Source("SentencePiece"),
    )
    return Reading(spec)


def _model(trainer: dict[int, Any], entries: list[str], types: list[int], scores: list[float]) -> Model:
    shared: dict[str, Any] = {
        "entries": entries,
        "space": SPACE_MARK,
        "byte_fallback": bool(trainer.get(_BYTE_FALLBACK)),
        "unknown_id": types.index(PieceType.UNKNOWN) if PieceType.UNKNOWN in types else None,
        "fuse_unknown": True,
    }
    kind = trainer.get(_KIND, _UNIGRAM)
    if kind == _BPE:
        known = set(entries)
        for unused in (entry for entry, t in zip(entries, types) if t == PieceType.UNUSED):
            if any(unused[:at] in known and unused[at:] in known for at in range(1, len(unused))):
                raise TokviewError(f"tokview does not implement merging through an unused piece ({unused!r})")
        return Bpe(scores=scores, reserved=frozenset(i for i, t in enumerate(types) if t != PieceType.NORMAL), **shared)
    if kind != _UNIGRAM:
        raise TokviewError("tokview does not implement SentencePiece's word and char models")
    lowest = min((score for score, t in zip(scores, types) if t == PieceType.NORMAL), default=0.0)
    for id in (id for id, t in enumerate(types) if t == PieceType.USER_DEFINED):
        scores[id] = single_precision(0.1 * (len(entries[id].encode()) - 1))
    reserved = frozenset(id for id, t in enumerate(types) if t not in (PieceType.NORMAL, PieceType.USER_DEFINED))
    unknown_score = single_precision(lowest - UNKNOWN_PENALTY)
    return Unigram(scores=scores, reserved=reserved, unknown_score=unknown_score, single_precision=True, **shared)


def _normalizers(normalizer: dict[int, Any], symbols: tuple[str, ...]) -> tuple[Rewrite, ...]:
    rules = [Charsmap(blob, False, symbols)] if (blob := normalizer.get(_CHARSMAP)) else []
    prefix = [Prepend(" ")] if normalizer.get(_DUMMY_PREFIX, 1) else []
    if not normalizer.get(_REMOVE_EXTRA_SPACES, 1):
        return (*prefix, *rules, UNMARK_SPACES)
    squeeze = Strip(True, False, only_spaces=True), Replace(Pattern(" {2,}"), " ")
    return (*rules, *squeeze, UNMARK_SPACES, Strip(False, True, only_spaces=True), *prefix)
