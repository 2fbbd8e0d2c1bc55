"""Replays the usual mistakes on one vocabulary, and names the one that reproduces the other side's ids."""

import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from inspector.analysis.decode.difference import first_difference
from inspector.analysis.parity.added_tokens import other_added_tokens
from inspector.analysis.parity.cut_short import cut_short
from inspector.analysis.parity.dropped_bytes import dropped_bytes, dropped_outside_ascii
from inspector.analysis.parity.frames import Unframed, unframings, without_padding
from inspector.analysis.parity.mistakes import Mistake, usual_mistakes, with_ascii_whitespace, with_other_splits
from inspector.analysis.parity.other_families import UNSETTLED_IDS, OtherFamilies
from inspector.analysis.parity.other_texts import Rewriting, escapes_in, other_texts
from inspector.analysis.parity.reasons import Cause, Reason
from inspector.analysis.parity.smallest import Replay, smallest_example
from inspector.analysis.parity.stages import first_stage_against
from inspector.analysis.parity.windows import Window, window_around
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.folder.rivals import rival_tokenizer

_OTHER_SPECIALS: dict[Specials, str] = {
    "text": "the other side reads special added tokens as text",
    "ordinary": "the other side reads added tokens as text",
    "parse": "the other side matches added tokens that this side reads as text",
}
_SPACE_OUTSIDE_ASCII = re.compile(r"[^\S\x00-\x7f]")


class Diagnosis(NamedTuple):
    # Empty if a long case could not be narrowed down.
    reasons: list[Reason]
    # The part of a long case that was looked at. None for all of it.
    window: Window | None = None


class _Fit(NamedTuple):
    """A mistake that gives the other side's ids."""

    reason: Reason
    replay: Replay


class Diagnoser:
    """It keeps the mistaken tokenizers that it builds, so one should serve for many texts."""

    def __init__(self, tokenizer: Tokenizer, specials: Specials = "parse", *, is_twin: bool = False) -> None:
        """A twin is a tokenizer that is run here. It is known to get the same text, and to give all of its ids."""
        self._tokenizer = tokenizer
        self._specials: Specials = specials
        self._is_twin = is_twin
        self._families = OtherFamilies(specials)

    def diagnose(self, text: str, theirs: Sequence[int], *, add_special: bool = False) -> list[Reason]:
        """Why `theirs` is not what this tokenizer gives; nothing if it is."""
        their_ids = list(theirs)
        if reason := self._transformers_version(text, their_ids, add_special=add_special):
            return [reason]

        # BOS and EOS go wrong on their own, so they are taken off before the rest is looked at.
        ours = self._encode(self._tokenizer, text)
        candidates = self._unframings(their_ids, ours, add_special=add_special)
        for candidate in candidates:
            if candidate.body == ours:
                return candidate.reasons

        family = self._other_family(text, their_ids)
        for candidate in candidates:
            if fits := self._replayed(text, candidate.body):
                return [*candidate.reasons, self._first_of(text, [*fits, *family])]
        if family:
            return [self._first_of(text, family)]
        reasons = self._cut_short(text, their_ids, candidates)
        reasons = reasons or self._other_text_cut_short(text, their_ids, candidates)
        if reasons:
            return reasons
        for candidate in candidates:
            if reason := self._inferred(text, candidate.body):
                return [*candidate.reasons, reason]

        likeliest = _starting_like(ours, candidates)
        return [*likeliest.reasons, self._last_resort(text, likeliest.body)]

    def diagnose_in_part(
        self, text: str, theirs: list[int], *, add_special: bool = False, goes_on: bool = False
    ) -> Diagnosis:
        """For a text that is too long to replay each mistake on: BOS and EOS, and the first difference between them.

        If the text `goes_on`, it is only the head of the one that their ids are for.
        """
        ours = self._encode(self._tokenizer, text)
        candidates = self._unframings(theirs, ours, add_special=add_special)
        for candidate in candidates:
            if _is_same(ours, candidate.body, goes_on=goes_on):
                return Diagnosis(candidate.reasons)
        if family := self._other_family(text, theirs, goes_on=goes_on):
            return Diagnosis([self._first_of(text, family)])
        if reasons := self._cut_short(text, theirs, candidates, goes_on=goes_on):
            return Diagnosis(reasons)

        likeliest = _starting_like(ours, candidates)
        at = first_difference(ours, likeliest.body) or 0
        window = window_around(self._tokenizer, text, likeliest.body, at, self._specials)
        if window is None:
            return Diagnosis([])
        return Diagnosis([*likeliest.reasons, self._reason_within(window)], window)

    def _reason_within(self, window: Window) -> Reason:
        if reason := self._transformers_version(window.text, window.theirs, add_special=False):
            return reason
        if fits := self._replayed(window.text, window.theirs):
            return self._first_of(window.text, fits)
        return self._inferred(window.text, window.theirs) or self._last_resort(window.text, window.theirs)

    def _unframings(self, theirs: list[int], ours: list[int], *, add_special: bool) -> list[Unframed]:
        spec = self._tokenizer.spec
        unpadded = Unframed(theirs, []) if self._is_twin else without_padding(spec, theirs, ours)
        candidates = unframings(spec, unpadded.body, add_special=add_special)
        return [Unframed(each.body, unpadded.reasons + each.reasons) for each in candidates]

    def _first_of(self, text: str, fits: list[_Fit]) -> Reason:
        """The ids cannot tell these apart, so the others are named too."""
        reason, replay = fits[0]
        if self._is_twin:
            return reason
        detail = reason.detail
        for other in fits[1:]:
            detail += f"; or {other.reason.detail}"
        return reason._replace(detail=detail, smallest=smallest_example(self._tokenizer, text, replay, self._specials))

    def _encode(self, tokenizer: Tokenizer, text: str, *, add_special: bool = False) -> list[int]:
        return tokenizer.encode(text, specials=self._specials, add_special=add_special)

    def _transformers_version(self, text: str, theirs: list[int], *, add_special: bool) -> Reason | None:
        def gives_theirs(tokenizer: Tokenizer) -> bool:
            return self._encode(tokenizer, text, add_special=add_special) == theirs

        for rival in self._rivals:
            if gives_theirs(rival) and not gives_theirs(self._tokenizer):
                return Reason(
                    Cause.TRANSFORMERS,
                    f"these are the ids of {rival.name}, which puts the rules of the folder's class before its files",
                )
        return None

    def _replayed(self, text: str, theirs: list[int]) -> list[_Fit]:
        """An engine's mistake that fits, and a change to the text that does. The more specific are tried first."""
        in_the_engine = (
            self._other_specials(text, theirs)
            or self._usual_mistake(text, theirs)
            or self._ascii_whitespace(text, theirs)
            or self._other_split(text, theirs)
        )
        return [fit for fit in (in_the_engine, self._other_text(text, theirs)) if fit]

    def _inferred(self, text: str, theirs: list[int]) -> Reason | None:
        """These are fitted to the ids at hand, and so would also fit much that has a plainer cause."""
        for infer in (other_added_tokens, dropped_bytes, dropped_outside_ascii):
            if reason := infer(self._tokenizer, text, theirs, self._specials):
                return reason
        return None

    def _other_specials(self, text: str, theirs: list[int]) -> _Fit | None:
        for specials, detail in _OTHER_SPECIALS.items():
            replay = partial(self._tokenizer.encode, specials=specials)
            if replay(text) == theirs:
                return _Fit(Reason(Cause.ADDED_TOKENS, detail), replay)
        return None

    def _usual_mistake(self, text: str, theirs: list[int]) -> _Fit | None:
        for mistake in self._mistakes:
            if fit := self._fit_of(mistake, text, theirs):
                return fit
        return None

    def _ascii_whitespace(self, text: str, theirs: list[int]) -> _Fit | None:
        # Without such a space it changes nothing, and its patterns need not be compiled.
        if not _SPACE_OUTSIDE_ASCII.search(text) or self._with_ascii_whitespace is None:
            return None
        return self._fit_of(self._with_ascii_whitespace, text, theirs)

    def _fit_of(self, mistake: Mistake, text: str, theirs: list[int]) -> _Fit | None:
        replay = partial(self._encode, mistake.tokenizer)
        return _Fit(mistake.reason, replay) if replay(text) == theirs else None

    def _other_split(self, text: str, theirs: list[int]) -> _Fit | None:
        """Several families' patterns often fit, and then all are named."""
        fitting = []
        for name, variant in self._other_splits.items():
            if self._encode(variant, text) == theirs:
                fitting.append(name)
        if not fitting:
            return None
        reason = Reason(Cause.SPLIT, f"the other side's ids come out with the split pattern of {', '.join(fitting)}")
        return _Fit(reason, partial(self._encode, self._other_splits[fitting[0]]))

    def _other_text(self, text: str, theirs: list[int]) -> _Fit | None:
        if self._is_twin:
            return None
        for rewriting, rewritten in other_texts(text):
            if self._encode(self._tokenizer, rewritten) == theirs:
                return _Fit(rewriting.reason, partial(self._encode_rewritten, rewriting))
        return None

    def _encode_rewritten(self, rewriting: Rewriting, text: str) -> list[int]:
        return self._encode(self._tokenizer, rewriting.apply(text))

    def _other_family(self, text: str, theirs: list[int], *, goes_on: bool = False) -> list[_Fit]:
        """One at most, which names all the families that fit."""
        fitting = [] if self._is_twin else self._families.that_give(text, theirs, goes_on=goes_on)
        if not fitting:
            return []
        names = ", ".join(family.name for family in fitting)
        reason = Reason(Cause.FAMILY, f"these are the ids of {names}", family=fitting[0].name)
        return [_Fit(reason, partial(self._encode, fitting[0]))]

    def _cut_short(
        self, text: str, theirs: list[int], candidates: list[Unframed], *, goes_on: bool = False
    ) -> list[Reason]:
        if self._is_twin:
            return []
        for body, reasons in candidates:
            framing_ids = len(theirs) - len(body)
            if reason := cut_short(self._tokenizer, text, body, self._specials, framing_ids, goes_on=goes_on):
                return [*reasons, reason]
        return []

    def _other_text_cut_short(self, text: str, theirs: list[int], candidates: list[Unframed]) -> list[Reason]:
        """Two mistakes at once. A single id is the start or the end of too many texts to show that."""
        telling = [candidate for candidate in candidates if len(candidate.body) > 1]
        for rewriting, rewritten in other_texts(text):
            if reasons := self._cut_short(rewritten, theirs, telling):
                return [rewriting.reason, *reasons]
        return []

    def _last_resort(self, text: str, theirs: list[int]) -> Reason:
        is_spellable = all(0 <= id < self._tokenizer.vocabulary.size for id in theirs)
        if is_spellable and not self._is_twin and (reason := escapes_in(self._tokenizer.decode(theirs), text)):
            return reason
        phase, evidence = first_stage_against(self._tokenizer, text, theirs, self._specials)
        return Reason(Cause.UNEXPLAINED, f"the first stage that differs is the {phase}; {evidence}")

    @cached_property
    def _rivals(self) -> list[Tokenizer]:
        return [rival_tokenizer(self._tokenizer, rival) for rival in self._tokenizer.spec.rivals]

    @cached_property
    def _mistakes(self) -> list[Mistake]:
        return usual_mistakes(self._tokenizer)

    @cached_property
    def _with_ascii_whitespace(self) -> Mistake | None:
        return with_ascii_whitespace(self._tokenizer)

    @cached_property
    def _other_splits(self) -> dict[str, Tokenizer]:
        return with_other_splits(self._tokenizer)


def _is_same(ours: list[int], theirs: list[int], *, goes_on: bool) -> bool:
    if not goes_on:
        return ours == theirs
    settled = ours[:-UNSETTLED_IDS]
    return theirs[: len(settled)] == settled


def _starting_like(ours: list[int], candidates: list[Unframed]) -> Unframed:
    """The first whose body starts with our first id, or else the first of all."""
    for candidate in candidates:
        if candidate.body[:1] == ours[:1]:
            return candidate
    return candidates[0]
