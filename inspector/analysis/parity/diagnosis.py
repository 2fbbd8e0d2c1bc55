"""Replays the usual mistakes on one vocabulary, and names the one that reproduces the other side's ids."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby

from msgspec.structs import replace

from inspector.analysis.parity.mistakes import Cause, Mistake, Reason, usual_mistakes, with_model
from inspector.analysis.parity.stages import first_stage_against
from inspector.engine.spec import Bpe, Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.folder.rivals import rival_tokenizer


class Diagnoser:
    def __init__(self, tokenizer: Tokenizer, specials: Specials = "parse") -> None:
        self._tokenizer, self._spec = tokenizer, tokenizer.spec
        self._specials: Specials = specials

    def diagnose(self, text: str, theirs: Sequence[int], *, add_special: bool = False) -> list[Reason]:
        """Why `theirs` is not what this tokenizer gives; nothing if it is."""
        ours, theirs = self._tokenizer.encode(text, specials=self._specials), list(theirs)
        if reason := self._transformers_version(text, theirs, add_special):
            return [reason]
        readings = list(self._frames(theirs, add_special))
        for reasons, body in readings:
            if body == ours:
                return reasons
        for reasons, body in readings:
            if reason := self._explain(text, body):
                return [*reasons, reason]
        reasons, body = next(((r, body) for r, body in readings if body[:1] == ours[:1]), readings[0])
        stage, detail = first_stage_against(self._tokenizer, text, body, self._specials)
        return [*reasons, Reason(Cause.UNEXPLAINED, f"the first stage that differs is the {stage}; {detail}")]

    @cached_property
    def _rivals(self) -> list[Tokenizer]:
        return [rival_tokenizer(self._tokenizer, rival) for rival in self._spec.rivals]

    def _transformers_version(self, text: str, theirs: list[int], add_special: bool) -> Reason | None:
        def gives_theirs(tokenizer: Tokenizer) -> bool:
            return tokenizer.encode(text, specials=self._specials, add_special=add_special) == theirs

        for rival in self._rivals:
            if gives_theirs(rival) and not gives_theirs(self._tokenizer):
                detail = (
                    f"these are the ids of {rival.name}, which puts the rules of the folder's class before its files"
                )
                return Reason(Cause.TRANSFORMERS, detail)
        return None

    def _frames(self, theirs: list[int], add_special: bool) -> Iterator[tuple[list[Reason], list[int]]]:
        """Each way to read their ids as a start, a body and an end, the expected one first."""

        def choices(cause: Cause, own: Sequence[int], role: str) -> list[tuple[list[int], list[Reason]]]:
            mark = list(own or self._spec.role_ids(role))
            if not mark:
                return [([], [])]
            if add_special and own:
                wrong = {0: f"{cause} is missing on the other side", 2: f"{cause} is doubled on the other side"}
                return [(mark, []), *((mark * n, [Reason(cause, detail)]) for n, detail in wrong.items())]
            wrong = {
                1: f"the other side adds {cause}, and this side does not",
                2: f"{cause} is doubled on the other side",
            }
            return [([], []), *((mark * n, [Reason(cause, detail)]) for n, detail in wrong.items())]

        for start, first in choices(Cause.BOS, self._spec.prefix_ids, "bos_token"):
            for end, last in choices(Cause.EOS, self._spec.suffix_ids, "eos_token"):
                body = theirs[len(start) : len(theirs) - len(end)]
                if start + body + end == theirs:
                    yield first + last, body

    def _explain(self, text: str, theirs: list[int]) -> Reason | None:
        modes: dict[Specials, str] = {
            "text": "the other side reads special added tokens as text",
            "ordinary": "the other side reads added tokens as text",
            "parse": "the other side matches added tokens that this side reads as text",
        }
        for mode, detail in modes.items():
            if self._tokenizer.encode(text, specials=mode) == theirs:
                return Reason(Cause.ADDED_TOKENS, detail)
        fitting = [
            reason for reason, variant in self._variants if variant.encode(text, specials=self._specials) == theirs
        ]
        if fitting and fitting[0].cause is Cause.SPLIT:
            names = ", ".join(reason.detail for reason in fitting)
            return Reason(Cause.SPLIT, f"the other side's ids come out with the split pattern of {names}")
        return fitting[0] if fitting else self._other_added_tokens(text, theirs) or self._lost_bytes(text, theirs)

    @cached_property
    def _variants(self) -> list[Mistake]:
        return usual_mistakes(self._tokenizer)

    def _other_added_tokens(self, text: str, theirs: list[int]) -> Reason | None:
        """Their added tokens are unknown here, but each must stand where their other ids leave a gap in the text."""
        tokenizer, vocabulary = self._tokenizer, self._tokenizer.vocabulary
        runs = [
            (is_added, list(run))
            for is_added, run in groupby(
                theirs, lambda id: id in vocabulary.added or not 0 <= id < vocabulary.size or not vocabulary.entry(id)
            )
        ]
        rest, gap, named = tokenizer.stages.normalize(text) if tokenizer.spec.model.byte_level else text, [], []
        for index, (is_added, ids) in enumerate(runs):
            if is_added:
                gap = ids
                continue
            part = tokenizer.decode(ids)
            at = 0 if not gap else len(rest) - len(part) if index == len(runs) - 1 else rest.find(part, len(gap))
            if at < len(gap) or not rest.startswith(part, at) or tokenizer.encode(part, specials="ordinary") != ids:
                return None
            named += [(rest[:at], gap)] if gap else []
            rest, gap = rest[at + len(part) :], []
        if bool(rest) != bool(gap):
            return None
        named += [(rest, gap)] if gap else []
        strange = [(part, ids) for part, ids in named if tokenizer.encode(part, specials=self._specials) != ids]
        if not strange:
            return Reason(Cause.ADDED_TOKENS, "the other side reads some added tokens as text") if named else None
        part, ids = strange[0]
        return Reason(
            Cause.ADDED_TOKENS, f"the other side has other added tokens: “{part[:60]}” is {','.join(map(str, ids[:8]))}"
        )

    def _lost_bytes(self, text: str, theirs: list[int]) -> Reason | None:
        tokenizer, model = self._tokenizer, self._spec.model
        if not all(0 <= id < tokenizer.vocabulary.size for id in theirs):
            return None
        ours = tokenizer.encode(text, specials=self._specials)
        ours_bytes, their_bytes = (b"".join(map(tokenizer.vocabulary.bytes_of, ids)) for ids in (ours, theirs))
        lost = bytes(sorted(set(ours_bytes) - set(their_bytes)))
        if not lost or ours_bytes.translate(None, lost) != their_bytes:
            return None
        slots = {tokenizer.encoder.ids.get(chr(byte), -1) for byte in lost}
        variants = [replace(model, byte_fallback=False, unknown_id=None)]
        if isinstance(model, Bpe) and model.byte_level:
            holders = frozenset(
                id for entry, id in tokenizer.encoder.ids.items() if not set(entry).isdisjoint(lost.decode("latin-1"))
            )
            variants = [
                replace(model, reserved=model.reserved | holders | slots, drop_before_merging=early)
                for early in (True, False)
            ]
        is_reproduced = any(
            with_model(tokenizer, variant).encode(text, specials=self._specials) == theirs for variant in variants
        )
        filtered = tokenizer.encode(
            text.encode().translate(None, lost).decode(errors="ignore"), specials=self._specials
        )
        if is_reproduced or filtered == theirs:
            return Reason(Cause.DROPPED_BYTES, f"the other side drops the bytes {lost[:12].hex(' ')}")
        return None
