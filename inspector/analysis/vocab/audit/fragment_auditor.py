"""The verdict on a slot that starts or ends inside a character."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import cycle, islice
from math import ceil

from inspector.analysis.vocab.audit import steps
from inspector.analysis.vocab.audit.completions import Completer, Completions, all_neighbours_have_slots, completer_for
from inspector.analysis.vocab.audit.fragments import Stretch, text_of
from inspector.analysis.vocab.audit.reasons import Prover
from inspector.analysis.vocab.audit.report import SlotFinding
from inspector.analysis.vocab.audit.statuses import Status
from inspector.engine.tokenizer import Tokenizer

_FEW_COMPLETIONS = 3
_MANY_COMPLETIONS = 600
# Every character of up to three bytes that starts with a given one.
_MOST_COMPLETIONS = 4096
_AROUND = (("", ""), ("a", ""), ("", "a"), ("\n", "1"))
# A slot that lacks the end-of-word mark needs its piece to go on, with a symbol or with a letter.
_AROUND_WITH_MARKS = (("", ""), ("", "!"), ("", "a"), ("", "\u2e3b"), ("", "\u0298"))

_ALWAYS_MERGED = "whatever completes its character is always merged with it"
_NEVER_WHOLE = "whatever completes its character, no piece holds the result"
_ALWAYS_REWRITTEN = "whatever completes its character, the normaliser rewrites the result"
_MERGED_OR_NEVER_WHOLE = "whatever completes its character is merged with it, or is never in one piece with it"


class FragmentAuditor:
    def __init__(
        self, tokenizer: Tokenizer, prover: Prover, first_witness: Callable[[int, Iterable[str]], str | None]
    ) -> None:
        self._tokenizer = tokenizer
        self._prover = prover
        self._first_witness = first_witness
        self._completer = completer_for(tokenizer)
        self._word_end = tokenizer.spec.model.word_end
        self._around = _AROUND_WITH_MARKS if self._word_end else _AROUND
        # The proofs take it that the model is handed whole characters, and drops none of their bytes.
        may_see_parts = steps.cuts_characters(tokenizer.spec) or steps.drops_text_first(tokenizer)
        self._sees_whole_characters = not may_see_parts

    def finding(self, id: int, entry: str, stretch: Stretch) -> SlotFinding:
        """Cheap searches and cheap proofs come first, since they settle nearly every fragment."""
        if stretch.tail and self._ends_word(entry) and self._sees_whole_characters:
            return SlotFinding(Status.INVALID_UTF8, reason="it ends a word in the middle of a character")
        few = self._completer.texts_around(entry, stretch, _FEW_COMPLETIONS)
        if witness := self._first_witness(id, self._in_contexts(few) if self._word_end else few):
            return SlotFinding(Status.FRAGMENT, witness)
        if self._chains_are_complete and self._completer.rules_out_all(entry, stretch):
            return SlotFinding(Status.SHADOWED, reason=_ALWAYS_MERGED)
        many = self._completer.texts_around(entry, stretch, _MANY_COMPLETIONS)
        if witness := self._first_witness(id, self._in_contexts(many)):
            return SlotFinding(Status.FRAGMENT, witness)
        if dead := self._by_every_completion(entry, stretch):
            return dead
        if witness := self._first_witness(id, self._in_contexts(self._completed_every_way(entry, stretch))):
            return SlotFinding(Status.FRAGMENT, witness)
        return SlotFinding(Status.UNKNOWN)

    def _ends_word(self, entry: str) -> bool:
        return bool(self._word_end) and entry.endswith(self._word_end)

    def _in_contexts(self, texts: Iterable[str]) -> Iterator[str]:
        listed = list(texts)
        for before, after in self._around:
            for text in listed:
                yield before + text + after

    @cached_property
    def _chains_are_complete(self) -> bool:
        return all_neighbours_have_slots(self._tokenizer)

    def _by_every_completion(self, entry: str, stretch: Stretch) -> SlotFinding | None:
        """A piece holds whole characters, so one that holds the fragment holds some completion of each of its ends.

        If every completion of one end is ruled out, the slot is dead. In Tekken, `о` and then d0 is completed by the
        64 letters from U+0400. The capitals among them start a new piece, and the small ones are merged with it.
        """
        if not self._sees_whole_characters:
            return None
        for ways in self._ways_for_each_end(Completer(), entry, stretch):
            if dead := self._never_in_a_piece(ways):
                return dead
        if self._chains_are_complete:
            for ways in self._ways_for_each_end(self._completer, entry, stretch):
                if self._never_in_a_piece(ways):
                    return SlotFinding(Status.SHADOWED, reason=_MERGED_OR_NEVER_WHOLE)
        return None

    def _ways_for_each_end(self, completer: Completer, entry: str, stretch: Stretch) -> Iterator[list[Completions]]:
        # Continuation bytes alone may be the middle of a character, and not its end.
        if stretch.head and (stretch.middle or stretch.tail or self._ends_word(entry)):
            yield completer.of_head(entry, stretch)
        if stretch.tail:
            yield completer.of_tail(entry, stretch)

    def _never_in_a_piece(self, ways: list[Completions]) -> SlotFinding | None:
        all_are_rewritten = True
        for way in ways:
            left = self._prover.left_by_splits(*way)
            if len(left) < len(way.characters):
                all_are_rewritten = False
            for char in left:
                dead = self._prover.before_model(way.before + char + way.after)
                if dead is None:
                    return None
                if dead.status is not Status.NORMALIZED_AWAY:
                    all_are_rewritten = False
        if all_are_rewritten:
            return SlotFinding(Status.NORMALIZED_AWAY, reason=_ALWAYS_REWRITTEN)
        return SlotFinding(Status.SPLIT_BLOCKED, reason=_NEVER_WHOLE)

    def _completed_every_way(self, entry: str, stretch: Stretch) -> list[str]:
        """With each character that the proofs leave, or with an even sample if there are very many."""
        starts = [""]
        ends = [text_of(stretch.middle)]
        if stretch.head:
            starts = [way.before + char for way, char in self._sample(self._completer.of_head(entry, stretch))]
        if stretch.tail:
            ends = [way.before + char for way, char in self._sample(self._completer.of_tail(entry, stretch))]
        # The neighbours on the two sides do not bear on each other, so there is no need to try every pair.
        pairs = islice(zip(cycle(starts), cycle(ends)), max(len(starts), len(ends)))
        return [start + end for start, end in pairs]

    def _sample(self, ways: list[Completions]) -> list[tuple[Completions, str]]:
        left = []
        for way in ways:
            left += [(way, char) for char in self._prover.left_by_splits(*way)]
        interval = ceil(len(left) / _MOST_COMPLETIONS) or 1
        return left[::interval]
