"""Checks on a Spec: those that the engine needs of any, and the stricter ones for a pack."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from math import isfinite

import msgspec

from inspector.engine.patterns.known import KNOWN_SOURCES
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.spec import JOINT, MAX_SLOTS, Bpe, Model, Replace, Spec, Split, Unigram
from inspector.errors import TokviewError
from inspector.formats import utok
from inspector.formats.entries import checked_id, quoted_merge

_MAX_STEPS = 60
_MAX_PATTERN_LENGTH = 20_000
# A pattern is tried on runs of these characters, and of those at the start of its own source.
_USUAL_SAMPLES = "aA1 \n."
_SAMPLED_SOURCE_LENGTH = 200
_RUN_LENGTH = 48


def check_types(spec: Spec) -> None:
    """Readers pass values on from the file as they are; this finds one of the wrong type."""
    try:
        msgspec.msgpack.decode(msgspec.msgpack.encode(spec, enc_hook=list), type=Spec)
    except (msgspec.ValidationError, OverflowError) as error:
        raise TokviewError(f"a value has the wrong type ({error})") from None


def check_runnable(spec: Spec) -> None:
    _check_model(spec.model)
    _check_named_tokens(spec)
    _check_steps(spec)


def _check_model(model: Model) -> None:
    size = len(model.entries)
    if not 0 < size <= MAX_SLOTS:
        raise TokviewError(f"it has {size:,} entries; a vocabulary has from 1 to {MAX_SLOTS:,}")
    is_unigram = isinstance(model, Unigram)
    uses_scores = is_unigram or bool(model.scores)
    if uses_scores and len(model.scores) != size:
        raise TokviewError(f"it has {len(model.scores):,} scores for {size:,} entries")
    if is_unigram and not all(map(isfinite, model.scores)):
        raise TokviewError("a score is not a finite number")


def _check_named_tokens(spec: Spec) -> None:
    """The added tokens, those around a text, and the unknown token."""
    if not all(token.content for token in spec.added):
        raise TokviewError("an added token is empty")
    size = len(spec.model.entries)
    for token in spec.added:
        size = max(size, checked_id(token.id) + 1)
    named_ids = [*spec.prefix_ids, *spec.suffix_ids]
    if spec.model.unknown_id is not None:
        named_ids.append(spec.model.unknown_id)
    for id in named_ids:
        if not 0 <= id < size:
            raise TokviewError(f"it names id {id}, which is outside its vocabulary of {size:,}")


def _check_steps(spec: Spec) -> None:
    steps = (*spec.normalizers, *spec.splits)
    if len(steps) > _MAX_STEPS:
        raise TokviewError(f"it has more than {_MAX_STEPS} normalising and splitting steps")
    for step in steps:
        if isinstance(step, Split | Replace) and step.pattern.source not in KNOWN_SOURCES:
            check_pattern(step)


def check_pattern(step: Split | Replace) -> None:
    """Try the pattern now, so that the matcher refuses a bad one on opening and not in the middle of a text.

    A pattern that backtracks exponentially does so on a short run of something that it matches, followed by something
    else: `(a|aa)+$` tries every way to cut "aaaa…a!" into ones and twos before it gives up.
    """
    source = step.pattern.source
    if len(source) > _MAX_PATTERN_LENGTH:
        raise TokviewError(f"a pattern is longer than {_MAX_PATTERN_LENGTH:,} characters")
    samples = set(_USUAL_SAMPLES)
    samples.update(filter(str.isascii, source[:_SAMPLED_SOURCE_LENGTH]))
    runs = [char * _RUN_LENGTH + "\0!" for char in sorted(samples)]
    matcher = matcher_for(step.pattern)
    matcher.parts("".join(runs))


def _missing_tokens(merges: Iterable[str], known: Container[str], continuing: str) -> Iterator[tuple[int, str]]:
    """The rank of each merge whose halves or result are not in the vocabulary, and the first one that is not."""
    for rank, merge in enumerate(merges):
        if not merge:
            continue
        left, _, right = merge.partition(JOINT)
        result = left + right.removeprefix(continuing)
        for token in (left, right, result):
            if token not in known:
                yield rank, token
                break


def merges_without_tokens(model: Bpe) -> list[int]:
    missing = _missing_tokens(model.merges or (), set(model.entries), model.continuing)
    return [rank for rank, _ in missing]


def check_merges(merges: Sequence[str], known: Container[str], continuing: str) -> None:
    for rank, token in _missing_tokens(merges, known, continuing):
        merge = quoted_merge(merges[rank])
        raise TokviewError(
            f"its merges are damaged: merge {rank}, {merge}, needs {token[:40]!r}, which is not in the vocabulary"
        )


def check_packable(spec: Spec) -> None:
    model = spec.model
    # In a UTOK1 table an empty entry is a slot that was emptied on purpose.
    if spec.source.format != utok.FORMAT:
        _check_no_gaps(spec)
    _check_unique(model)
    if not isinstance(model, Bpe):
        return
    if ranks := merges_without_tokens(model):
        raise TokviewError(f"{len(ranks):,} merges name a token that it lacks, the first being merge {ranks[0]}")


def _check_no_gaps(spec: Spec) -> None:
    added_ids = {token.id for token in spec.added}
    empty_ids = {id for id, entry in enumerate(spec.model.entries) if not entry}
    if gaps := empty_ids - added_ids:
        raise TokviewError(f"its ids are not contiguous: {len(gaps):,} have no entry, the first being {min(gaps)}")


def _check_unique(model: Model) -> None:
    in_use = (entry for id, entry in enumerate(model.entries) if id not in model.reserved)
    for entry, count in Counter(in_use).items():
        if entry and count > 1:
            first = model.entries.index(entry)
            second = model.entries.index(entry, first + 1)
            raise TokviewError(f"its entries are not unique: ids {first} and {second} are the same")
