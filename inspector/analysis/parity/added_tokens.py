"""Finds out that the other side has other added tokens.

What their added tokens spell is unknown here, but each must stand where their other ids leave a gap in the text. If
"a<new>b" gives them [64, 50300, 65], and 64 and 65 are "a" and "b", then 50300 is their "<new>".
"""

from itertools import groupby
from typing import NamedTuple

from inspector.analysis.parity.reasons import Cause, Reason
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.vocabulary import Vocabulary

_CHARACTERS_QUOTED = 60
_IDS_LISTED = 8


class _IdRun(NamedTuple):
    ids: list[int]
    are_added: bool


class _Gap(NamedTuple):
    """A part of the text that none of their ordinary ids spell, and the added ids that stand there."""

    text: str
    ids: list[int]


def other_added_tokens(tokenizer: Tokenizer, text: str, theirs: list[int], specials: Specials) -> Reason | None:
    gaps = _gaps(tokenizer, text, _runs(tokenizer.vocabulary, theirs))
    if not gaps:
        return None
    for gap in gaps:
        if tokenizer.encode(gap.text, specials=specials) != gap.ids:
            quoted = gap.text[:_CHARACTERS_QUOTED]
            listed = ",".join(map(str, gap.ids[:_IDS_LISTED]))
            return Reason(Cause.ADDED_TOKENS, f"the other side has other added tokens: “{quoted}” is {listed}")
    # Every added token of theirs is ours too, so ours must be the longer list.
    return Reason(Cause.ADDED_TOKENS, "the other side reads some added tokens as text")


def _runs(vocabulary: Vocabulary, ids: list[int]) -> list[_IdRun]:
    def may_be_added(id: int) -> bool:
        has_entry = 0 <= id < vocabulary.size and vocabulary.entry(id)
        return id in vocabulary.added or not has_entry

    return [_IdRun(list(run), are_added) for are_added, run in groupby(ids, may_be_added)]


def _gaps(tokenizer: Tokenizer, text: str, runs: list[_IdRun]) -> list[_Gap] | None:
    """None unless their ordinary ids spell the rest of the text, just as ours would."""
    rest = text
    # Byte-level ids decode to exactly the normalised text.
    if tokenizer.spec.model.byte_level:
        rest = tokenizer.normalize(text)
    gaps = []
    added_ids: list[int] = []
    for run in runs:
        if run.are_added:
            added_ids = run.ids
            continue
        spelled = tokenizer.decode(run.ids)
        at = _place_of(spelled, rest, len(added_ids), is_last=run is runs[-1])
        if at is None or tokenizer.encode(spelled, specials="ordinary") != run.ids:
            return None
        if added_ids:
            gaps.append(_Gap(rest[:at], added_ids))
        rest = rest[at + len(spelled) :]
        added_ids = []
    if rest and added_ids:
        return [*gaps, _Gap(rest, added_ids)]
    if rest or added_ids:
        return None
    return gaps


def _place_of(spelled: str, rest: str, added_count: int, *, is_last: bool) -> int | None:
    """Where a run stands in the rest of the text, behind some added tokens that take a character or more each."""
    if not added_count:
        at = 0
    elif is_last:
        at = len(rest) - len(spelled)
    else:
        at = rest.find(spelled, added_count)
    if at >= added_count and rest.startswith(spelled, at):
        return at
    return None
