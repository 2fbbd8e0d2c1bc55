"""SentencePiece's `.model`, as the SentencePiece library runs it."""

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
from inspector.formats.common import SPACE_MARK, UNKNOWN_PENALTY, UNMARK_SPACES, Frame, Reading, framed
from inspector.formats.entries import has_two_halves
from inspector.formats.sentencepiece_proto import Algorithm, PieceModel, PieceType, parse_model, single_precision

# A user-defined symbol scores this for each byte after its first. Other pieces score below zero.
_SYMBOL_SCORE_PER_BYTE = 0.1


def read_sentencepiece(data: bytes) -> Reading:
    pieces = parse_model(data)
    model = _model(pieces)
    added = _added_tokens(pieces)
    added_ids = {token.content: token.id for token in added}
    roles = _roles(pieces, added_ids)
    spec = Spec(
        model=model,
        added=added,
        normalizers=_normalizers(pieces),
        decoding=Decoding("one" if pieces.adds_dummy_prefix else "none"),
        roles=roles,
        source=Source("SentencePiece"),
    )
    return Reading(framed(spec, _frame(roles, added_ids)))


def _model(pieces: PieceModel) -> Model:
    if pieces.algorithm == Algorithm.BPE:
        return _bpe(pieces)
    if pieces.algorithm == Algorithm.UNIGRAM:
        return _unigram(pieces)
    raise TokviewError("tokview does not implement SentencePiece's word and char models")


def _bpe(pieces: PieceModel) -> Bpe:
    known = set(pieces.entries)
    for id in pieces.ids_of(PieceType.UNUSED):
        unused = pieces.entries[id]
        if has_two_halves(unused, known):
            raise TokviewError(f"tokview does not implement merging through an unused piece ({unused!r})")
    return Bpe(
        entries=pieces.entries,
        scores=pieces.scores,
        reserved=pieces.ids_except(PieceType.NORMAL),
        space=SPACE_MARK,
        byte_fallback=pieces.byte_fallback,
        unknown_id=_unknown_id(pieces),
        fuse_unknown=True,
    )


def _unigram(pieces: PieceModel) -> Unigram:
    scores = list(pieces.scores)
    for id in pieces.ids_of(PieceType.USER_DEFINED):
        length = len(pieces.entries[id].encode())
        scores[id] = single_precision(_SYMBOL_SCORE_PER_BYTE * (length - 1))
    return Unigram(
        entries=pieces.entries,
        scores=scores,
        reserved=pieces.ids_except(PieceType.NORMAL, PieceType.USER_DEFINED),
        space=SPACE_MARK,
        byte_fallback=pieces.byte_fallback,
        unknown_id=_unknown_id(pieces),
        fuse_unknown=True,
        unknown_score=unknown_score(pieces.scores, pieces.types),
        single_precision=True,
    )


def unknown_score(scores: list[float], types: list[int]) -> float:
    normal_scores = [score for score, type in zip(scores, types) if type == PieceType.NORMAL]
    lowest = min(normal_scores, default=0.0)
    return single_precision(lowest - UNKNOWN_PENALTY)


def _unknown_id(pieces: PieceModel) -> int | None:
    if PieceType.UNKNOWN not in pieces.types:
        return None
    return pieces.types.index(PieceType.UNKNOWN)


def _added_tokens(pieces: PieceModel) -> tuple[AddedToken, ...]:
    tokens = []
    for id in pieces.ids_of(PieceType.CONTROL, PieceType.UNKNOWN):
        tokens.append(AddedToken(id, pieces.entries[id]))
    # BPE freezes a user-defined symbol where it finds one; Unigram only gives it a high score.
    if pieces.algorithm == Algorithm.BPE:
        for id in pieces.ids_of(PieceType.USER_DEFINED):
            content = pieces.entries[id].replace(SPACE_MARK, " ")
            tokens.append(AddedToken(id, content, special=False, stage="verbatim"))
    return tuple(tokens)


def _roles(pieces: PieceModel, added_ids: dict[str, int]) -> dict[str, str]:
    roles = {}
    for role, piece in pieces.role_pieces.items():
        content = piece.decode()
        if content in added_ids:
            roles[role] = content
    return roles


def _frame(roles: dict[str, str], added_ids: dict[str, int]) -> Frame:
    if "bos_token" in roles:
        bos_id = added_ids[roles["bos_token"]]
        return Frame(prefix_ids=(bos_id,))
    # A model with no BOS, such as T5's, marks the end instead.
    if "eos_token" in roles:
        eos_id = added_ids[roles["eos_token"]]
        return Frame(suffix_ids=(eos_id,))
    return Frame()


def _normalizers(pieces: PieceModel) -> tuple[Rewrite, ...]:
    rules = []
    if pieces.charsmap:
        symbols = tuple(pieces.entries[id] for id in pieces.ids_of(PieceType.USER_DEFINED))
        rules.append(Charsmap(pieces.charsmap, by_grapheme=False, keep=symbols))
    prefix = []
    if pieces.adds_dummy_prefix:
        prefix.append(Prepend(" "))
    if not pieces.removes_extra_spaces:
        return (*prefix, *rules, UNMARK_SPACES)
    return (
        *rules,
        Strip(left=True, right=False, only_spaces=True),
        Replace(Pattern(" {2,}"), " "),
        # SentencePiece strips the end once it has marked the spaces, so a ▁ that the user typed there goes too.
        UNMARK_SPACES,
        Strip(left=False, right=True, only_spaces=True),
        *prefix,
    )
