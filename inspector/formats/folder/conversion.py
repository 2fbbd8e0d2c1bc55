"""A folder whose tokenizer is a SentencePiece model, which transformers converts by the rules of its class.

Versions 4 and 5 convert it differently. For each kind of model, tokview takes the one that keeps to the file.
"""

import base64
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from inspector.engine.spec import Spec
from inspector.errors import TokviewError
from inspector.formats.common import Frame, framed
from inspector.formats.entries import joined_merges
from inspector.formats.folder import classes
from inspector.formats.folder.classes import Files, TokenizerClass
from inspector.formats.folder.documents import with_config_tokens
from inspector.formats.folder.rivals import rival_of, with_rivals
from inspector.formats.folder.sidecars import ListedToken, Sidecars
from inspector.formats.folder.tokens import frame_by_flags, frame_of_class, frame_with_bos, with_listed_tokens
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
    is_bpe = pieces.algorithm == Algorithm.BPE
    files = Files.SENTENCEPIECE_BPE if is_bpe else Files.SENTENCEPIECE_UNIGRAM
    known = classes.class_called(name, files)
    if known is None:
        raise TokviewError(
            f"it has no tokenizer.json, and tokview does not know what transformers' {name[:60]} makes of a "
            f"{files.value}. Save one with transformers, or name the model file to run it as SentencePiece does."
        )
    if is_bpe:
        return _converted_bpe(pieces, known, sidecars)
    return _converted_unigram(pieces, known, sidecars)


def _without_a_class(data: bytes, sidecars: Sidecars) -> Spec:
    spec = read_sentencepiece(data).spec
    spec = replace(spec, roles=spec.roles | sidecars.roles)
    spec = with_listed_tokens(spec, sidecars)
    own_frame = Frame(spec.prefix_ids, spec.suffix_ids)
    return framed(spec, frame_by_flags(spec, sidecars, own_frame))


def _converted_bpe(pieces: PieceModel, known: TokenizerClass, sidecars: Sidecars) -> Spec:
    """As transformers 4 does it, which merges by the file's scores. Version 5 merges by id, and adds no BOS unasked."""
    document = with_config_tokens(_bpe_document(pieces), known, sidecars)
    make_steps = known.steps_in_4 or known.steps
    steps_in_4 = make_steps(sidecars.config, [])
    spec = read_tokenizer_json(document | steps_in_4, _FORMAT).spec
    spec = framed(spec, frame_with_bos(spec, sidecars))
    if classes.class_in_5(sidecars) is not known:
        return spec

    steps_in_5 = known.steps(sidecars.config, [])
    framed_as_in_5 = framed(spec, frame_of_class(spec, known, sidecars))
    rival = rival_of(framed_as_in_5, "transformers 5", document | steps_in_5)
    if rival:
        merges = _merges(pieces, _lowest_id_first)
        rival = replace(rival, merges=joined_merges(merges))
    return with_rivals(spec, [rival], "its SentencePiece model, as transformers 4 does")


def _bpe_document(pieces: PieceModel) -> Component:
    model = {
        "type": "BPE",
        "vocab": {entry: id for id, entry in enumerate(pieces.entries)},
        "merges": _merges(pieces, _best_score_first),
        "unk_token": pieces.entries[pieces.types.index(PieceType.UNKNOWN)],
        "byte_fallback": True,
        "fuse_unk": True,
    }
    own_tokens = _own_tokens(pieces, PieceType.CONTROL, PieceType.USER_DEFINED)
    return {"model": model, "added_tokens": own_tokens}


def _converted_unigram(pieces: PieceModel, known: TokenizerClass, sidecars: Sidecars) -> Spec:
    """As transformers 5 does it, which drops spaces at the end as the file does. Version 4 can keep them."""
    document = _unigram_document(pieces, _sentinels(known, sidecars))
    document = with_config_tokens(document, known, sidecars)
    charsmap: Component = {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(pieces.charsmap)}
    steps_in_5 = known.steps(sidecars.config, [charsmap])
    spec = read_tokenizer_json(document | steps_in_5, _FORMAT).spec
    spec = framed(spec, frame_of_class(spec, known, sidecars))

    make_steps = known.steps_in_4 or known.steps
    steps_in_4 = make_steps(sidecars.config, [charsmap])
    rival = rival_of(spec, "transformers 4", document | steps_in_4)
    if rival and known is classes.ALBERT:
        scores = map(_alberts_score_in_4, pieces.entries, pieces.scores)
        rival = replace(rival, scores=list(scores))
    return with_rivals(spec, [rival], "its SentencePiece model, as transformers 5 does")


def _sentinels(known: TokenizerClass, sidecars: Sidecars) -> list[str]:
    """T5 has them after the file's last piece, counting down to <extra_id_0>."""
    if known is not classes.T5:
        return []
    count = sidecars.config.get("extra_ids", _USUAL_EXTRA_IDS)
    if not isinstance(count, int):
        raise sidecars.wrong_type("extra_ids", "a whole number")
    return [f"<extra_id_{number}>" for number in reversed(range(count))]


def _unigram_document(pieces: PieceModel, sentinels: list[str]) -> Component:
    rows = list(zip(pieces.entries, pieces.scores))
    own_tokens = _own_tokens(pieces, PieceType.CONTROL)
    for sentinel in sentinels:
        rows.append((sentinel, 0.0))
        own_tokens.append({"content": sentinel, "special": True})
    unknown_id = pieces.types.index(PieceType.UNKNOWN)
    model = {"type": "Unigram", "vocab": rows, "unk_id": unknown_id}
    return {"model": model, "added_tokens": own_tokens}


def _alberts_score_in_4(entry: str, score: float) -> float:
    """A piece such as `20,` is held back, so that the comma gets a token of its own."""
    if entry.endswith(",") and entry[-2:-1].isdigit():
        return score - _COMMA_PENALTY
    return score


def _own_tokens(pieces: PieceModel, *kinds: PieceType) -> list[ListedToken]:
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
    halvings = []
    for id, entry in enumerate(pieces.entries):
        for at in range(1, len(entry)):
            left = entry[:at]
            right = entry[at:]
            if left in known and right in known:
                halvings.append(_Halving(left, right, id, pieces.scores[id]))
    halvings.sort(key=order)
    return [(halving.left, halving.right) for halving in halvings]
