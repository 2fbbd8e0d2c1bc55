"""A folder whose tokenizer is a SentencePiece model, which transformers converts by the rules of its class.

Versions 4 and 5 convert it differently. For each kind of model, tokview takes the one that keeps to the file.
"""

import base64
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.entries import joined_merges
from inspector.formats.folder import classes
from inspector.formats.folder.classes import Files, TokenizerClass
from inspector.formats.folder.documents import with_config_tokens
from inspector.formats.folder.rivals import rival_of, with_rivals
from inspector.formats.folder.sidecars import Sidecars, Token
from inspector.formats.folder.tokens import frame_by_flags, frame_of_class, frame_with_bos, framed, with_listed_tokens
from inspector.formats.hf_steps import Component
from inspector.formats.sentencepiece import read_sentencepiece
from inspector.formats.sentencepiece_proto import Algorithm, PieceModel, PieceType, parse_model
from inspector.formats.tokenizer_json import read_tokenizer_json

_FORMAT = "SentencePiece, converted"
_USUAL_EXTRA_IDS = 100
_COMMA_PENALTY = 100


def read_sentencepiece_folder(data: bytes, sidecars: Sidecars) -> Spec:
    name = classes.class_name(sidecars)
    if not name:
        return _without_a_class(data, sidecars)
    pieces = parse_model(data)
    files = Files.SENTENCEPIECE_BPE if pieces.algorithm == Algorithm.BPE else Files.SENTENCEPIECE_UNIGRAM
    known = classes.class_called(name, files)
    if known is None:
        raise TokviewError(
            f"it has no tokenizer.json, and tokview does not know what transformers' {name[:60]} makes of a "
            f"{files.value}. Save one with transformers, or name the model file to run it as SentencePiece does."
        )
    if pieces.algorithm == Algorithm.BPE:
        return _converted_bpe(pieces, known, sidecars)
    return _converted_unigram(pieces, known, sidecars)


def _without_a_class(data: bytes, sidecars: Sidecars) -> Spec:
    spec = read_sentencepiece(data).spec
    spec = with_listed_tokens(replace(spec, roles=spec.roles | sidecars.roles), sidecars)
    return framed(spec, frame_by_flags(spec, sidecars, (spec.prefix_ids, spec.suffix_ids)))


def _converted_bpe(pieces: PieceModel, known: TokenizerClass, sidecars: Sidecars) -> Spec:
    """As transformers 4 does it, which merges by the file's scores. Version 5 merges by id, and adds no BOS unasked."""
    model = {
        "type": "BPE",
        "vocab": {entry: id for id, entry in enumerate(pieces.entries)},
        "merges": _merges(pieces, _best_score_first),
        "unk_token": pieces.entries[pieces.types.index(PieceType.UNKNOWN)],
        "byte_fallback": True,
        "fuse_unk": True,
    }
    own_tokens = _own_tokens(pieces, PieceType.CONTROL, PieceType.USER_DEFINED)
    document = with_config_tokens({"model": model, "added_tokens": own_tokens}, known, sidecars)
    steps_in_4 = known.steps_in_4 or known.steps
    spec = read_tokenizer_json(document | steps_in_4(sidecars.config, []), _FORMAT).spec
    spec = framed(spec, frame_with_bos(spec, sidecars))
    if classes.class_in_5(sidecars) is not known:
        return spec
    rival = rival_of(spec, "transformers 5", document | known.steps(sidecars.config, []))
    if rival:
        by_id = joined_merges(_merges(pieces, _lowest_id_first))
        prefix_ids, suffix_ids = frame_of_class(spec, known, sidecars)
        rival = replace(rival, merges=by_id, prefix_ids=prefix_ids, suffix_ids=suffix_ids)
    return with_rivals(spec, [rival], "its SentencePiece model, as transformers 4 does")


def _converted_unigram(pieces: PieceModel, known: TokenizerClass, sidecars: Sidecars) -> Spec:
    """As transformers 5 does it, which drops spaces at the end as the file does. Version 4 can keep them."""
    rows = list(zip(pieces.entries, pieces.scores))
    own_tokens = _own_tokens(pieces, PieceType.CONTROL)
    if known is classes.T5:
        numbers = reversed(range(sidecars.config.get("extra_ids", _USUAL_EXTRA_IDS)))
        sentinels = [f"<extra_id_{number}>" for number in numbers]
        rows += [(sentinel, 0.0) for sentinel in sentinels]
        own_tokens += [{"content": sentinel, "special": True} for sentinel in sentinels]
    model = {"type": "Unigram", "vocab": rows, "unk_id": pieces.types.index(PieceType.UNKNOWN)}
    document = with_config_tokens({"model": model, "added_tokens": own_tokens}, known, sidecars)
    compiled: list[Component] = [{"type": "Precompiled", "precompiled_charsmap": base64.b64encode(pieces.charsmap)}]
    spec = read_tokenizer_json(document | known.steps(sidecars.config, compiled), _FORMAT).spec
    spec = framed(spec, frame_of_class(spec, known, sidecars))
    steps_in_4 = known.steps_in_4 or known.steps
    rival = rival_of(spec, "transformers 4", document | steps_in_4(sidecars.config, compiled))
    if rival and known is classes.ALBERT:
        rival = replace(rival, scores=[_alberts_score_in_4(entry, score) for entry, score in rows])
    return with_rivals(spec, [rival], "its SentencePiece model, as transformers 5 does")


def _alberts_score_in_4(entry: str, score: float) -> float:
    """A piece such as `20,` is held back, so that the comma gets a token of its own."""
    ends_number_with_comma = entry.endswith(",") and entry[-2:-1].isdigit()
    return score - _COMMA_PENALTY if ends_number_with_comma else score


def _own_tokens(pieces: PieceModel, *kinds: PieceType) -> list[Token]:
    return [
        {"content": entry, "special": kind == PieceType.CONTROL, "normalized": False}
        for entry, kind in zip(pieces.entries, pieces.types)
        if kind in kinds
    ]


class _Halving(NamedTuple):
    """A way to make a piece from two others."""

    left: str
    right: str
    id: int
    score: float


def _best_score_first(halving: _Halving) -> tuple[float, int, int]:
    """Of equal scores, the longer left half goes first, and then the longer right half."""
    return -halving.score, -len(halving.left), -len(halving.right)


def _lowest_id_first(halving: _Halving) -> tuple[float, int, int]:
    return halving.id, len(halving.left), len(halving.right)


def _merges(pieces: PieceModel, order: Callable[[_Halving], tuple[float, int, int]]) -> list[tuple[str, str]]:
    """A SentencePiece model lists no merges, so every way to halve a piece into two others becomes one."""
    known = set(pieces.entries)
    halvings = [
        _Halving(entry[:at], entry[at:], id, pieces.scores[id])
        for id, entry in enumerate(pieces.entries)
        for at in range(1, len(entry))
        if entry[:at] in known and entry[at:] in known
    ]
    return [(halving.left, halving.right) for halving in sorted(halvings, key=order)]
