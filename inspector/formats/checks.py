"""Checks on a Spec: those that the engine needs of any, and the stricter ones for a pack."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from math import isfinite

import msgspec

from inspector.engine.patterns.known import KNOWN_SOURCES
from inspector.engine.patterns.matcher import matcher_for
from inspector.engine.spec import JOINT, MAX_SLOTS, Bpe, Replace, Spec, Split, Unigram
from inspector.errors import TokviewError
from inspector.formats.common import checked_id

_MAX_STEPS = 60
_MAX_PATTERN_LENGTH = 20_000
# A pattern that backtracks exponentially does so on a short run of something it matches, followed by something else.
_RUN = 48


def check_types(spec: Spec) -> None:
    """Readers pass values on from the file as they are; this finds one of the wrong type."""
    try:
        msgspec.msgpack.decode(msgspec.msgpack.encode(spec), type=Spec)
    except (msgspec.ValidationError, OverflowError) as error:
        raise TokviewError(f"a value has the wrong type ({error})") from None


def check_runnable(spec: Spec) -> None:
    model = spec.model
    if not 0 < len(model.entries) <= MAX_SLOTS:
        raise TokviewError(f"it has {len(model.entries):,} entries; a vocabulary has from 1 to {MAX_SLOTS:,}")
    if (model.scores or isinstance(model, Unigram)) and len(model.scores) != len(model.entries):
        raise TokviewError(f"it has {len(model.scores):,} scores for {len(model.entries):,} entries")
    if not all(map(isfinite, model.scores)) and isinstance(model, Unigram):
        raise TokviewError("a score is not a finite number")
    if not all(token.content for token in spec.added):
        raise TokviewError("an added token is empty")
    size = max([len(model.entries), *(checked_id(token.id) + 1 for token in spec.added)])
    for id in (*spec.prefix_ids, *spec.suffix_ids, *([] if model.unknown_id is None else [model.unknown_id])):
        if not 0 <= id < size:
            raise TokviewError(f"it names id {id}, which is outside its vocabulary of {size:,}")
    steps = (*spec.normalizers, *spec.splits)
    if len(steps) > _MAX_STEPS:
        raise TokviewError(f"it has more than {_MAX_STEPS} normalising and splitting steps")
    for step in steps:
        if isinstance(step, Split | Replace) and step.pattern.source not in KNOWN_SOURCES:
            check_pattern(step)


def check_pattern(step: Split | Replace) -> None:
    source = step.pattern.source
    if len(source) > _MAX_PATTERN_LENGTH:
        raise TokviewError(f"a pattern is longer than {_MAX_PATTERN_LENGTH:,} characters")
    samples = sorted({"a", "A", "1", " ", "\n", ".", *(char for char in source[:200] if char.isascii())})
    matcher_for(step.pattern).parts("".join(f"{char * _RUN}\0!" for char in samples))


def _missing_tokens(merges: Iterable[str], known: Container[str], continuing: str) -> Iterator[tuple[int, str]]:
    """The rank of each merge whose halves or result are not in the vocabulary, and the first one that is not."""
    for rank, merge in enumerate(merges):
        if not merge:
            continue
        left, _, right = merge.partition(JOINT)
        for token in (left, right, left + right.removeprefix(continuing)):
            if token not in known:
                yield rank, token
                break


def merges_without_tokens(model: Bpe) -> list[int]:
    return [rank for rank, _ in _missing_tokens(model.merges or (), set(model.entries), model.continuing)]


def check_merges(merges: Sequence[str], known: Container[str], continuing: str) -> None:
    for rank, token in _missing_tokens(merges, known, continuing):
        pair = merges[rank].replace(JOINT, " ")
        raise TokviewError(
            f"its merges are damaged: merge {rank}, {pair[:40]!r}, needs {token[:40]!r}, which is not in the vocabulary"
        )


def check_packable(spec: Spec) -> None:
    model, added = spec.model, {token.id for token in spec.added}
    gaps = [id for id, entry in enumerate(model.entries) if not entry and id not in added]
    # In a UTOK1 table an empty entry is a slot that was emptied on purpose.
    if gaps and spec.source.format != "UTOK1":
        raise TokviewError(f"its ids are not contiguous: {len(gaps):,} have no entry, the first being {gaps[0]}")
    counts = Counter(entry for id, entry in enumerate(model.entries) if entry and id not in model.reserved)
    if twice := next((entry for entry, count in counts.items() if count > 1), None):
        ids = [id for id, entry in enumerate(model.entries) if entry == twice]
        raise TokviewError(f"its entries are not unique: ids {ids[0]} and {ids[1]} are the same")
    if isinstance(model, Bpe) and (ranks := merges_without_tokens(model)):
        raise TokviewError(f"{len(ranks):,} merges name a token that it lacks, the first being merge {ranks[0]}")
