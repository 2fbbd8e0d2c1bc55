"""Goes through the slots: its own text first, then the proofs, then a search for a context."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from operator import ne

from inspector.analysis.vocab.audit import fragments, steps
from inspector.analysis.vocab.audit.fragment_auditor import FragmentAuditor
from inspector.analysis.vocab.audit.idle_merges import merges_that_never_fire
from inspector.analysis.vocab.audit.reasons import ANYWHERE, PlaceInPiece, Prover
from inspector.analysis.vocab.audit.report import PLACEHOLDER, Audit, SlotFinding
from inspector.analysis.vocab.audit.respelling import Respeller
from inspector.analysis.vocab.audit.statuses import STATUSES, Status
from inspector.engine.records import record
from inspector.engine.spec import AddedToken
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.checks import merges_without_tokens
from inspector.progress import Progress

# What is put around a slot's text, in the search for a witness. The first witness is kept, so the order matters.
_BEFORE = ("", "\n", " ", "1", "!", "a", "A", "'", "a'", "中", "\t", "\u0298", "\u2603")
_AFTER = ("", "M", "a", " ", "1", "\n", "!", "s", "re", " a", "中", "\u0298", "\u200c\u200c")
# A rare letter and a rare symbol, which keep a piece going without being likely to join the slot's text.
_GOING_ON = ("\u0298", "\u2e3b")
_RARE_CHARACTERS = ("\U00010348", "\U0001f9ff", "\ua66e", "\u2e3b")
_PLACEHOLDER = re.compile(r"reserved|unused|place.?holder|<SPECIAL_\d|\[control_\d|dummy|\[PAD\d", re.IGNORECASE)

_SLOTS_AT_ONCE = 32_768
_CHARACTERS_LOOKED_UP = 20_000
_CHARACTERS_ENCODED = 5000
_WORD_STARTERS = 4


class Auditor:
    def __init__(self, tokenizer: Tokenizer) -> None:
        # A tokenizer of its own, so that a quarter of a million one-off pieces stay out of the caller's cache.
        self._tokenizer = tokenizer.variant()
        self._vocabulary = tokenizer.vocabulary
        self._model = tokenizer.spec.model
        self._merges = tokenizer.vocabulary.merges
        self._prover = Prover(self._tokenizer)
        self._respeller = Respeller(self._tokenizer, self._prover.normalizers.inside)
        self._looks_up = self._merges is not None and self._merges.model.lookup != "never"

    def audit(self, progress: Progress) -> Audit:
        vocabulary = self._vocabulary
        # Every slot starts as the first status, which is "reachable".
        statuses = bytearray(vocabulary.size)
        witnesses = {}
        reasons = {}
        for id in self._doubtful_slots(progress):
            data = vocabulary.uncached_bytes_of(id)
            status, witness, reason = self._finding(id, data)
            statuses[id] = STATUSES.index(status)
            if witness and witness.encode() != data:
                witnesses[id] = witness
            if reason:
                reasons[id] = reason
        broken = []
        idle = []
        if self._merges:
            # Only merges whose tokens all have ids can be put in columns.
            if not self._merges.columns:
                broken = merges_without_tokens(self._merges.model)
            idle = merges_that_never_fire(self._merges, statuses)
        return Audit(bytes(statuses), witnesses, reasons, vocabulary.bytes_without_slot, broken, idle)

    def status(self, id: int) -> Status:
        """What `audit` finds for one slot. No slot's verdict depends on another's."""
        data = self._vocabulary.uncached_bytes_of(id)
        if not self._doubtful([id], [data]):
            return Status.REACHABLE
        return self._finding(id, data).status

    def _doubtful_slots(self, progress: Progress) -> Iterator[int]:
        size = self._vocabulary.size
        task = f"auditing {self._tokenizer.name}"
        for first in range(0, size, _SLOTS_AT_ONCE):
            progress(task, first, size)
            ids = range(first, min(first + _SLOTS_AT_ONCE, size))
            for id in self._doubtful(ids, self._vocabulary.bytes_of_range(ids)):
                progress(task, id, size)
                yield id

    def _doubtful(self, ids: Sequence[int], all_bytes: Sequence[bytes]) -> list[int]:
        """The slots that fail the quick test, which nearly every slot passes: its own text gives it, and only it."""
        # Part of a character is left out, so that the slot's text is too short to pass.
        texts = [data.decode(errors="ignore") for data in all_bytes]
        own_records = map(record, ids, map(len, all_bytes))
        gives_other = map(ne, self._tokenizer.records_of_all(texts), own_records)
        set_apart = self._set_apart.intersection(ids)
        return sorted(set_apart.union(compress(ids, gives_other)))

    @cached_property
    def _set_apart(self) -> frozenset[int]:
        return self._reached_only_by_lookup.union(self._vocabulary.added)

    @cached_property
    def _reached_only_by_lookup(self) -> frozenset[int]:
        if self._merges and self._looks_up:
            return self._merges.unmergeable
        return frozenset()

    def _first_witness(self, id: int, texts: Iterable[str]) -> str | None:
        for text in texts:
            if id in self._tokenizer.encode(text):
                return text
        return None

    def _finding(self, id: int, data: bytes) -> SlotFinding:
        """Each kind of slot that the model does not simply match is dealt with in turn, and then come those it does."""
        vocabulary = self._vocabulary
        entry = vocabulary.entry(id)
        if id in vocabulary.added:
            return self._added_finding(vocabulary.added[id], entry)
        if not entry:
            return SlotFinding(Status.EMPTY)
        if id == self._model.unknown_id and (finding := self._unknown_token_finding(id)):
            return finding
        stretch = fragments.stretch_of(data.decode("latin-1"))
        if stretch is None:
            return SlotFinding(Status.INVALID_UTF8)
        if id in vocabulary.fallback_bytes:
            return self._fallback_finding(id, data)
        if id in self._model.reserved:
            return SlotFinding(Status.NO_MERGE, reason="the model sets it aside, and matches no text to it")
        winner = vocabulary.entry_ids[entry]
        if winner != id:
            return SlotFinding(Status.DUPLICATE, reason=f"slot {winner} has the same bytes, and wins")
        if stretch.has_part_of_a_character:
            return self._prover.by_model(entry) or self._fragments.finding(id, entry, stretch)
        # Lookup can find a whole piece that merging does not reach. It is no help to a fragment, which is never one.
        dead = None if self._looks_up else self._prover.by_model(entry)
        return dead or self._text_finding(id, entry, data.decode())

    def _unknown_token_finding(self, id: int) -> SlotFinding | None:
        """It is emitted for other text than its own, so the proofs apply only if no text is unknown to the model."""
        if witness := self._first_witness(id, [*_RARE_CHARACTERS, *_alone_and_in_a_word(string.printable)]):
            return SlotFinding(Status.SPECIAL, witness, "it stands for text that has no slot")
        if steps.may_meet_unknown_text(self._tokenizer):
            return SlotFinding(Status.UNKNOWN)
        return None

    def _added_finding(self, token: AddedToken, entry: str) -> SlotFinding:
        witness = self._first_witness(token.id, (token.content, f"a{token.content}"))
        if not witness:
            return self._unmatched_added_finding(token)
        reason = PLACEHOLDER if _PLACEHOLDER.search(token.content) else None
        has_ranked_merges = self._merges is not None and not self._model.scores
        if entry and has_ranked_merges and not self._vocabulary.merge_that_makes(token.id):
            return SlotFinding(Status.SENTINEL, witness, reason)
        return SlotFinding(Status.SPECIAL, witness, reason)

    def _unmatched_added_finding(self, token: AddedToken) -> SlotFinding:
        for other in reversed(self._vocabulary.added.values()):
            if other.content == token.content and other.id != token.id:
                return SlotFinding(Status.DUPLICATE, reason=f"slot {other.id} has the same text")
        return SlotFinding(Status.UNKNOWN)

    def _fallback_finding(self, id: int, byte: bytes) -> SlotFinding:
        """A `<0xXX>` slot is emitted for a character that holds its byte and has no slot of its own."""
        vocabulary = self._vocabulary
        holders = fragments.characters_holding(byte.decode("latin-1"))[:_CHARACTERS_LOOKED_UP]
        without_slot = [char for char in holders if vocabulary.entry_for(char) not in vocabulary.entry_ids]
        witness = self._first_witness(id, _alone_and_in_a_word(without_slot[:_CHARACTERS_ENCODED]))
        if witness:
            return SlotFinding(Status.REACHABLE if byte.isascii() else Status.FRAGMENT, witness)
        # Unigram can also match the six characters `<0x41>` as they are written.
        entry = vocabulary.entry(id)
        if self._may_match_as_written(entry):
            witness = self._first_witness(id, self._in_contexts(entry, ANYWHERE))
            return SlotFinding(Status.CONTEXT_ONLY, witness) if witness else SlotFinding(Status.UNKNOWN)
        if not without_slot:
            return SlotFinding(
                Status.DUPLICATE, reason="every character with this byte has a slot of its own, which wins"
            )
        # Yi's digits are added tokens, so its `<0x30>` is never needed.
        dead = self._prover.before_model(byte.decode()) if byte.isascii() else None
        return dead or SlotFinding(Status.UNKNOWN)

    def _may_match_as_written(self, entry: str) -> bool:
        if entry not in self._vocabulary.entry_ids or self._prover.before_model(entry):
            return False
        return self._looks_up or not self._prover.by_model(entry)

    def _text_finding(self, id: int, entry: str, text: str) -> SlotFinding:
        """For a slot of whole characters."""
        needs_lookup = id in self._reached_only_by_lookup
        if witness := self._own_witness(id, text):
            return SlotFinding(Status.LOOKUP_ONLY if needs_lookup else Status.REACHABLE, witness)
        place = self._place_of(entry, text)
        if dead := self._prover.before_model(text, place):
            return dead
        for spelling in self._spellings(text):
            if witness := self._first_witness(id, self._in_contexts(spelling, place)):
                return SlotFinding(Status.LOOKUP_ONLY if needs_lookup else Status.CONTEXT_ONLY, witness)
        return SlotFinding(Status.UNKNOWN)

    def _place_of(self, entry: str, text: str) -> PlaceInPiece:
        # Lookup takes a piece as it is spelled, without marks.
        if self._looks_up:
            return ANYWHERE
        model = self._model
        continues = bool(model.continuing) and entry.startswith(model.continuing) and entry != text
        goes_on = self._merges is not None and not entry.endswith(model.word_end)
        return PlaceInPiece(continues, goes_on)

    def _spellings(self, text: str) -> Iterator[str]:
        """A text that the normalisers rewrite is seldom its own witness, so it comes last."""
        survives = text.strip(" ") in self._prover.normalizers.inside(text)
        if survives:
            yield text
        yield from self._respeller.of(text)
        if not survives:
            yield text

    def _own_witness(self, id: int, text: str) -> str | None:
        """The slot's own text, if that gives the slot and no other token that takes any of the text."""
        # A tokenizer that adds a dummy prefix supplies the space itself.
        candidates = [text.removeprefix(" "), text] if text.startswith(" ") else [text]
        for candidate in filter(None, candidates):
            tokens = self._tokenizer.tokenize(candidate)
            spans = zip(tokens.ids, tokens.starts, tokens.ends)
            counted = [found for found, start, end in spans if start < end or found == id]
            if counted == [id]:
                return candidate
        return None

    def _in_contexts(self, text: str, place: PlaceInPiece) -> Iterator[str]:
        if place.goes_on:
            for after in _GOING_ON:
                yield text + after
        befores = list(_BEFORE)
        if place.continues or self._model.space:
            befores = self._word_starters + befores
        for after in _AFTER:
            for before in befores:
                yield before + text + after

    @cached_property
    def _word_starters(self) -> list[str]:
        """Rare letters, which start a word without being likely to join what follows."""
        if self._model.byte_level:
            return []
        characters = [entry for entry in self._vocabulary.entry_ids if len(entry) == 1]
        small_letters = [char for char in characters if unicodedata.category(char) == "Ll"]
        return small_letters[-_WORD_STARTERS:]

    @cached_property
    def _fragments(self) -> FragmentAuditor:
        return FragmentAuditor(self._tokenizer, self._prover, self._first_witness)


def _alone_and_in_a_word(characters: Iterable[str]) -> Iterator[str]:
    for char in characters:
        yield char
        yield f"a{char}a"
