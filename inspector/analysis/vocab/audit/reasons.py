"""Proofs that a slot is dead. Each gives a finding only when it holds for every text, and otherwise None.

For a slot to be emitted, its text has to come out of the normalisers, escape the added tokens, lie within one piece,
and then be chosen by the model. Each proof shows that one of these can never happen.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from inspector.analysis.vocab.audit import steps
from inspector.analysis.vocab.audit.normalizers import NormalizerProver
from inspector.analysis.vocab.audit.preemption import Preemption
from inspector.analysis.vocab.audit.report import SlotFinding
from inspector.analysis.vocab.audit.statuses import Status
from inspector.engine.spec import Prepend, Rewrite, Split, WordPiece
from inspector.engine.splitting import never_leaves_whole, sorted_apart
from inspector.engine.tokenizer import Tokenizer

_SYMBOLS_QUOTED = 8


class PlaceInPiece(NamedTuple):
    """What a slot's marks ask of its piece."""

    # Something before it, as `##ing` does.
    continues: bool = False
    # Something after it, as `the` does where there is a `the</w>`.
    goes_on: bool = False


ANYWHERE = PlaceInPiece()


class Prover:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._vocabulary = tokenizer.vocabulary
        self._spec = tokenizer.spec
        self._preemption = Preemption(tokenizer)
        self.normalizers = NormalizerProver(tokenizer)

    # The model

    def by_model(self, entry: str) -> SlotFinding | None:
        """If the model does not give an entry for the entry's own spelling, it gives it for no text.

        BPE: say `abc` alone ends as `ab` + `c`. To come out of `xabcy` whole, it must be built by merges that stay
        within its edges. Those come in the same order as without `x` and `y`, so they too end at `ab` + `c`.

        Unigram: say `a` + `b` scores higher than `ab`. Then any path through `ab` is beaten by the same path through
        `a` + `b`.

        This is about merging and scoring only. The caller allows for a model that looks whole pieces up first.
        """
        parts = self._vocabulary.parts_of_entry(entry)
        if len(parts) == 1:
            return None
        quoted = self._quoted(parts)
        if not self._vocabulary.has_merges:
            return SlotFinding(Status.SHADOWED, reason=f"the path {quoted} always scores higher")
        if self._has_a_merge(entry):
            reason = f"a merge makes it, but earlier ones always win and stop at {quoted}"
            return SlotFinding(Status.SHADOWED, reason=reason)
        return SlotFinding(Status.NO_MERGE, reason=f"no merge makes it; merging stops at {quoted}")

    def _has_a_merge(self, entry: str) -> bool:
        if entry in self._made_by_listed_merges:
            return True
        # In a rank file a token's merge is the last one of merging its own bytes, so here there is none.
        if not self._spec.model.scores:
            return False
        # With scores, any two entries that spell a third one merge.
        known = self._vocabulary.entry_ids
        halves = [(entry[:at], entry[at:]) for at in range(1, len(entry))]
        return any(left in known and right in known for left, right in halves)

    @cached_property
    def _made_by_listed_merges(self) -> set[str]:
        merges = self._vocabulary.merges
        return set(merges.listed_results()) if merges else set()

    def _quoted(self, symbols: Sequence[str | None]) -> str:
        quoted = []
        for symbol in symbols[:_SYMBOLS_QUOTED]:
            data = self._vocabulary.bytes_of_symbol(symbol or "?")
            quoted.append(f"“{data.decode(errors='backslashreplace')}”")
        if len(symbols) > _SYMBOLS_QUOTED:
            quoted.append("…")
        return " + ".join(quoted)

    # The stages before the model

    def before_model(self, text: str, place: PlaceInPiece = ANYWHERE) -> SlotFinding | None:
        """No piece ever holds the text at that place."""
        # Where text is dropped before merging, the halves of a slot need not have been neighbours.
        if len(text) > 1 and self._drops_text_first:
            return self._by_a_character(text)
        return (
            self.normalizers.of(text, continues=place.continues)
            or self._by_split(text, place)
            or self._preemption.of(text)
        )

    def _by_a_character(self, text: str) -> SlotFinding | None:
        findings = map(self.before_model, text)
        dead = next(filter(None, findings), None)
        if dead and dead.status is Status.DUPLICATE:
            return dead._replace(status=Status.SPLIT_BLOCKED)
        return dead

    @cached_property
    def _drops_text_first(self) -> bool:
        return steps.drops_text_first(self._tokenizer)

    def _by_split(self, text: str, place: PlaceInPiece) -> SlotFinding | None:
        """No token crosses the edge of a piece, so it is enough that one split always cuts through the text.

        Qwen cuts out each digit alone, so a slot `12` would be dead. So does CLIP, which marks the end of a piece: its
        slot `0</w>` is live, and its `0`, which needs something after it, is dead.
        """
        spec = self._spec
        for at, step in enumerate(spec.splits):
            if not isinstance(step, Split) or step.on_spelling:
                continue
            later_rewrites = steps.rewrites_among(spec.splits[at:])
            seen = steps.text_before(later_rewrites, text)
            if seen is None:
                continue
            if " " in seen and steps.may_leave_space_marks(spec, [*spec.normalizers, *spec.splits[:at]]):
                continue
            needed = place
            if later_rewrites:
                # What stands beside the text may be a space that one of them wrote.
                needed = PlaceInPiece(continues=self._follows_more_than_a_space(later_rewrites, text))
            if never_leaves_whole(step, seen, after_something=needed.continues, before_something=needed.goes_on):
                return SlotFinding(Status.SPLIT_BLOCKED)
        return None

    def _follows_more_than_a_space(self, rewrites: Sequence[Rewrite], text: str) -> bool:
        """llama.cpp's WordPiece has no `##`: it puts a space before each piece, and so has `▁!` and `!` for `##!`.

        `!` has no space, so some token comes before it. If the space alone is no entry, that token holds more.
        """
        if not isinstance(self._spec.model, WordPiece) or self._spec.model.continuing or text.startswith(" "):
            return False
        return list(rewrites) == [Prepend(" ")] and self._vocabulary.slot_of(b" ") is None

    def left_by_splits(self, before: str, characters: str, after: str) -> str:
        """Those of the characters that might be in one piece with the text around them. There may be a million."""
        if self._drops_text_first:
            return characters
        splits = [step for step in self._spec.splits if isinstance(step, Split)]
        groups = sorted_apart(splits, characters)
        return "".join(group for group in groups if not self._by_split(before + group[0] + after, ANYWHERE))
