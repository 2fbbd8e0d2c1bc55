"""The model of each kind of GGUF vocabulary, with the steps before it and the way that it decodes."""

from inspector.engine.patterns.known import literal
from inspector.engine.spec import (
    Bpe,
    Charsmap,
    Decoding,
    Pattern,
    Prepend,
    Replace,
    Rewrite,
    Spec,
    Split,
    Step,
    Strip,
    Translate,
    Unicode,
    Unigram,
    WordPiece,
)
from inspector.engine.tables import named_class
from inspector.errors import TokviewError
from inspector.formats.common import SPACE_MARK, UNMARK_SPACES
from inspector.formats.entries import joined_merges, unspell_entries, unspell_merges
from inspector.formats.gguf.rules import GgufKind, pattern_called
from inspector.formats.gguf.vocabulary import GgufVocabulary
from inspector.formats.sentencepiece import unknown_score
from inspector.formats.sentencepiece_proto import PieceType

_TYPES_THAT_UNIGRAM_MATCHES = (PieceType.NORMAL, PieceType.USER_DEFINED, PieceType.UNUSED)


def spec_of_kind(vocabulary: GgufVocabulary) -> Spec:
    """It has no added tokens yet, and none around a text."""
    match vocabulary.kind:
        case GgufKind.GPT2 | GgufKind.GEMMA4:
            return _bpe_by_merges(vocabulary)
        case GgufKind.LLAMA:
            return _bpe_by_scores(vocabulary)
        case GgufKind.BERT:
            return _wordpiece(vocabulary)
        case GgufKind.T5:
            return _unigram(vocabulary)


def _prepend_scheme(vocabulary: GgufVocabulary) -> object:
    return vocabulary.keys.get("metaspace_prepend_scheme", vocabulary.rules.metaspace_prepend_scheme)


def _dummy_prefix(vocabulary: GgufVocabulary) -> Prepend:
    only_first = _prepend_scheme(vocabulary) == "first"
    return Prepend(" ", unless_present=only_first, only_at_start=only_first)


def _bpe_by_scores(vocabulary: GgufVocabulary) -> Spec:
    model = Bpe(
        entries=vocabulary.tokens,
        scores=list(map(float, vocabulary.column("scores", 0.0))),
        space=SPACE_MARK,
        byte_fallback=True,
        unknown_id=vocabulary.role_ids.get("unk"),
    )
    has_prefix = vocabulary.keys.get("add_space_prefix", vocabulary.rules.add_space_prefix)
    if not has_prefix:
        return Spec(model=model, normalizers=(UNMARK_SPACES,))
    normalizers = (UNMARK_SPACES, _dummy_prefix(vocabulary))
    return Spec(model=model, normalizers=normalizers, decoding=Decoding("one"))


def _bpe_by_merges(vocabulary: GgufVocabulary) -> Spec:
    rules = vocabulary.rules
    scheme = _prepend_scheme(vocabulary)

    normalizers: list[Rewrite] = [Replace(literal(old), new) for old, new in rules.replace]
    if rules.marks_spaces:
        normalizers.append(UNMARK_SPACES)
        if scheme == "first":
            normalizers.append(_dummy_prefix(vocabulary))

    splits: list[Step] = [Split(pattern_called(name)) for name in rules.splits]
    if scheme == "always":
        # Each line gets a space at its start, unless it has one, and is then cut before every space.
        splits.append(Replace(Pattern(r"\A(?=[^\n ])"), " "))
        splits.append(Split(literal(" "), "join-next"))

    model = _model_with_merges(vocabulary)
    return Spec(model=model, normalizers=tuple(normalizers), splits=tuple(splits))


def _model_with_merges(vocabulary: GgufVocabulary) -> Bpe:
    rules = vocabulary.rules
    if "merges" not in vocabulary.keys and not rules.merges_optional:
        raise TokviewError("this GGUF file holds no merges")
    merges = joined_merges(vocabulary.keys.get("merges", ()))
    if rules.marks_spaces:
        return Bpe(
            entries=vocabulary.tokens,
            merges=_without_repeats(merges),
            byte_fallback=True,
            space=SPACE_MARK,
            lookup=rules.lookup,
        )
    entries, foreign_ids = unspell_entries(vocabulary.tokens)
    return Bpe(
        entries=entries,
        reserved=foreign_ids,
        merges=_without_repeats(unspell_merges(merges)),
        byte_level=True,
        lookup=rules.lookup,
    )


def _without_repeats(merges: list[str]) -> list[str]:
    """Of two equal merges llama.cpp keeps the first, and the engine the last. A blank keeps the others' ranks.

    >>> _without_repeats(["a", "b", "a", "c"])
    ['a', 'b', '', 'c']
    """
    seen = set()
    kept = []
    for merge in merges:
        if merge in seen:
            kept.append("")
        else:
            seen.add(merge)
            kept.append(merge)
    return kept


def _wordpiece(vocabulary: GgufVocabulary) -> Spec:
    model = WordPiece(
        entries=vocabulary.tokens,
        space=SPACE_MARK,
        unknown_id=vocabulary.role_ids.get("unk"),
        max_length=None,
    )
    # These vocabularies mark the start of a word, where BERT's own marks its inside.
    splits = (
        Split(Pattern(" +"), "remove"),
        Split(Pattern(named_class("llama.cpp-stands-alone"))),
        Prepend(" "),
    )
    normalizers = _wordpiece_normalizers(vocabulary)
    return Spec(model=model, normalizers=normalizers, splits=splits, decoding=Decoding("one"))


def _wordpiece_normalizers(vocabulary: GgufVocabulary) -> tuple[Rewrite, ...]:
    keys = vocabulary.keys
    lowercase = keys.get("normalizer.lowercase", True)
    steps = [Translate("llama.cpp-clean-controls")]
    if keys.get("normalizer.strip_accents", lowercase):
        steps.append(Translate("llama.cpp-base-letters"))
        # Lone marks go too, but only since llama.cpp has written these keys.
        if any(key.startswith("normalizer.") for key in keys):
            steps.append(Translate("llama.cpp-strip-marks"))
    if lowercase:
        steps.append(Translate("llama.cpp-lowercase"))
    return tuple(steps)


def _unigram(vocabulary: GgufVocabulary) -> Spec:
    stored_scores = vocabulary.column("scores", 0.0)
    scores = list(map(float, stored_scores))
    reserved = set()
    for id, type in enumerate(vocabulary.types):
        if type == PieceType.USER_DEFINED:
            scores[id] = 0.0
        if type not in _TYPES_THAT_UNIGRAM_MATCHES:
            reserved.add(id)
    model = Unigram(
        entries=vocabulary.tokens,
        scores=scores,
        reserved=frozenset(reserved),
        space=SPACE_MARK,
        unknown_id=vocabulary.role_ids.get("unk"),
        unknown_score=unknown_score(stored_scores, vocabulary.types),
        fuse_unknown=True,
    )
    return Spec(model=model, normalizers=_unigram_normalizers(vocabulary), decoding=Decoding("one"))


def _unigram_normalizers(vocabulary: GgufVocabulary) -> tuple[Rewrite, ...]:
    keys = vocabulary.keys
    steps: list[Rewrite] = []
    if keys.get("normalizer.nfc"):
        steps.append(Unicode("NFC"))
    if charsmap := keys.get("precompiled_charsmap"):
        # Its bytes may be stored as signed numbers.
        blob = bytes(byte & 0xFF for byte in charsmap)
        steps.append(Charsmap(blob, by_grapheme=False))
    if keys.get("remove_extra_whitespaces"):
        steps.append(Strip(left=True, right=True, only_spaces=True))
        steps.append(Replace(Pattern(" {2,}"), " "))
        steps.append(Prepend(" "))
    elif keys.get("add_space_prefix"):
        # The prefix goes before the first character that is not a space, so a text of spaces alone gets none.
        steps.append(Replace(Pattern(r"\A(?= *[^ ])"), " "))
    return (*steps, UNMARK_SPACES)
