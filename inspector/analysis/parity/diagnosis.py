"""Replays the usual mistakes on one vocabulary, and names the one that reproduces the other side's ids."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from inspector.analysis.decode.difference import first_difference
from inspector.analysis.parity.added_tokens import other_added_tokens
from inspector.analysis.parity.dropped_bytes import dropped_bytes
from inspector.analysis.parity.frames import Unframed, unframings
from inspector.analysis.parity.mistakes import Mistake, usual_mistakes, with_other_splits
from inspector.analysis.parity.reasons import Cause, Reason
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


class Diagnosis(NamedTuple):
    # Empty if a long case could not be narrowed down.
    reasons: list[Reason]
    # The part of a long case that was looked at. None for all of it.
    window: Window | None = None


class Diagnoser:
    """It keeps the mistaken tokenizers that it builds, so one should serve for many texts."""

    def __init__(self, tokenizer: Tokenizer, specials: Specials = "parse") -> None:
        self._tokenizer = tokenizer
        self._specials: Specials = specials

    def diagnose(self, text: str, theirs: Sequence[int], *, add_special: bool = False) -> list[Reason]:
        """Why `theirs` is not what this tokenizer gives; nothing if it is."""
        their_ids = list(theirs)
        if reason := self._transformers_version(text, their_ids, add_special=add_special):
            return [reason]

        # BOS and EOS go wrong on their own, so they are taken off before the rest is looked at.
        candidates = unframings(self._tokenizer.spec, their_ids, add_special=add_special)
        ours = self._encode(self._tokenizer, text)
        for candidate in candidates:
            if candidate.body == ours:
                return candidate.reasons
        for candidate in candidates:
            if reason := self._known_mistake(text, candidate.body):
                return [*candidate.reasons, reason]

        likeliest = _starting_like(ours, candidates)
        return [*likeliest.reasons, self._unexplained(text, likeliest.body)]

    def diagnose_in_part(self, text: str, theirs: list[int], *, add_special: bool = False) -> Diagnosis:
        """For a text that is too long to replay each mistake on: BOS and EOS, and the first difference between them."""
        candidates = unframings(self._tokenizer.spec, theirs, add_special=add_special)
        ours = self._encode(self._tokenizer, text)
        for candidate in candidates:
            if candidate.body == ours:
                return Diagnosis(candidate.reasons)

        likeliest = _starting_like(ours, candidates)
        at = first_difference(ours, likeliest.body) or 0
        window = window_around(self._tokenizer, text, likeliest.body, at, self._specials)
        if window is None:
            return Diagnosis([])
        reason = (
            self._transformers_version(window.text, window.theirs, add_special=False)
            or self._known_mistake(window.text, window.theirs)
            or self._unexplained(window.text, window.theirs)
        )
        return Diagnosis([*likeliest.reasons, reason], window)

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

    def _known_mistake(self, text: str, theirs: list[int]) -> Reason | None:
        """Several can give the same ids, so the more specific come first."""
        return (
            self._other_specials(text, theirs)
            or self._usual_mistake(text, theirs)
            or self._other_split(text, theirs)
            or other_added_tokens(self._tokenizer, text, theirs, self._specials)
            or dropped_bytes(self._tokenizer, text, theirs, self._specials)
        )

    def _other_specials(self, text: str, theirs: list[int]) -> Reason | None:
        for specials, detail in _OTHER_SPECIALS.items():
            if self._tokenizer.encode(text, specials=specials) == theirs:
                return Reason(Cause.ADDED_TOKENS, detail)
        return None

    def _usual_mistake(self, text: str, theirs: list[int]) -> Reason | None:
        for mistake in self._mistakes:
            if self._encode(mistake.tokenizer, text) == theirs:
                return mistake.reason
        return None

    def _other_split(self, text: str, theirs: list[int]) -> Reason | None:
        """Several families' patterns often fit, and then all are named."""
        fitting = []
        for name, variant in self._other_splits.items():
            if self._encode(variant, text) == theirs:
                fitting.append(name)
        if not fitting:
            return None
        return Reason(Cause.SPLIT, f"the other side's ids come out with the split pattern of {', '.join(fitting)}")

    def _unexplained(self, text: str, theirs: list[int]) -> Reason:
        phase, evidence = first_stage_against(self._tokenizer, text, theirs, self._specials)
        return Reason(Cause.UNEXPLAINED, f"the first stage that differs is the {phase}; {evidence}")

    @cached_property
    def _rivals(self) -> list[Tokenizer]:
        return [rival_tokenizer(self._tokenizer, rival) for rival in self._tokenizer.spec.rivals]

    @cached_property
    def _mistakes(self) -> list[Mistake]:
        return usual_mistakes(self._tokenizer)

    @cached_property
    def _other_splits(self) -> dict[str, Tokenizer]:
        return with_other_splits(self._tokenizer)


def _starting_like(ours: list[int], candidates: list[Unframed]) -> Unframed:
    """The first whose body starts with our first id, or else the first of all."""
    for candidate in candidates:
        if candidate.body[:1] == ours[:1]:
            return candidate
    return candidates[0]
