"""Goes through the slots: its own text first, then the proofs, then a search for a context."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, product

from inspector.analysis.vocab.audit import fragments
from inspector.analysis.vocab.audit.reasons import Prover
from inspector.analysis.vocab.audit.report import PLACEHOLDER, Audit, Finding
from inspector.analysis.vocab.audit.statuses import STATUSES, Status
from inspector.engine.models import BpeEncoder
from inspector.engine.records import record
from inspector.engine.spec import AddedToken, Bpe
from inspector.engine.tokenizer import Tokenizer
from inspector.formats.checks import merges_without_tokens
from inspector.progress import Progress

_BEFORE = ("", "\n", " ", "1", "!", "a", "A", "'", "a'", "中", "\t", "\u0298", "\u2603")
_AFTER = ("", "M", "a", " ", "1", "\n", "!", "s", "re", " a", "中", "\u0298", "\u200c\u200c")
_RARE_CHARACTERS = ("\U00010348", "\U0001f9ff", "\ua66e", "\u2e3b")
_PLACEHOLDER = re.compile(r"reserved|unused|place.?holder|<SPECIAL_\d|\[control_\d|dummy|\[PAD\d", re.IGNORECASE)
_COMPLETIONS_TRIED = 600
_NEVER_IN_A_PIECE = (Status.SPLIT_BLOCKED, Status.NORMALIZED_AWAY, Status.INVALID_UTF8)


class Auditor:
    def __init__(self, tokenizer: Tokenizer) -> None:
        # A tokenizer of its own, so that a quarter of a million one-off pieces stay out of the caller's cache.
        self._tokenizer = Tokenizer(tokenizer.spec, tokenizer.name, tokenizer.encoder)
        self._encoder, self._vocabulary, self._model = tokenizer.encoder, tokenizer.vocabulary, tokenizer.spec.model
        self._prover = Prover(self._tokenizer)
        self._looks_up = isinstance(self._model, Bpe) and self._model.lookup != "never"

    def audit(self, progress: Progress) -> Audit:
        statuses, witnesses, reasons = bytearray(self._vocabulary.size), {}, {}
        for id in range(self._vocabulary.size):
            if id % 4096 == 0:
                progress(f"auditing {self._tokenizer.name}", id, self._vocabulary.size)
            data = self._vocabulary.uncached_bytes_of(id)
            if self._is_plainly_reachable(id, data):
                continue
            status, witness, reason = self._finding(id, data)
            statuses[id] = STATUSES.index(status)
            if witness and witness.encode() != data:
                witnesses[id] = witness
            if reason:
                reasons[id] = reason
        broken = merges_without_tokens(self._model) if isinstance(self._model, Bpe) else []
        return Audit(bytes(statuses), witnesses, reasons, self._bytes_without_slot, broken, self._idle_merges(statuses))

    def _is_plainly_reachable(self, id: int, data: bytes) -> bool:
        try:
            text = data.decode()
        except UnicodeDecodeError:
            return False
        is_own = self._tokenizer.records(text) == record(id, len(data))
        return is_own and id not in self._vocabulary.added and not self._needs_lookup(id)

    def _needs_lookup(self, id: int) -> bool:
        return self._looks_up and isinstance(self._encoder, BpeEncoder) and id in self._encoder.unmergeable

    def _first_witness(self, id: int, texts: Iterable[str]) -> str | None:
        return next((text for text in texts if id in self._tokenizer.encode(text)), None)

    def _finding(self, id: int, data: bytes) -> Finding:
        entry = self._vocabulary.entry(id)
        if id in self._vocabulary.added:
            return self._added_finding(self._vocabulary.added[id], entry)
        if not entry:
            return Finding(Status.EMPTY)
        if id == self._model.unknown_id and (witness := self._first_witness(id, _RARE_CHARACTERS)):
            return Finding(Status.SPECIAL, witness, "it stands for text that has no slot")
        if not (stretch := fragments.stretch_of(data.decode("latin-1"))):
            return Finding(Status.INVALID_UTF8)
        if id in self._vocabulary.fallback_bytes:
            return self._fallback_finding(id, data[0])
        if id in self._model.reserved:
            return Finding(Status.NO_MERGE, reason="the model sets it aside, and matches no text to it")
        if (twin := self._encoder.ids[entry]) != id:
            return Finding(Status.DUPLICATE, reason=f"slot {twin} has the same bytes, and wins")
        is_fragment = bool(stretch.head or stretch.tail)
        if (is_fragment or not self._looks_up) and (dead := self._prover.by_model(id, entry)):
            return dead
        return (
            self._fragment_finding(id, entry, stretch) if is_fragment else self._text_finding(id, entry, data.decode())
        )

    def _added_finding(self, token: AddedToken, entry: str) -> Finding:
        if not (witness := self._first_witness(token.id, (token.content, f"a{token.content}"))):
            twins = [t.id for t in self._vocabulary.added.values() if t.content == token.content and t.id != token.id]
            return (
                Finding(Status.DUPLICATE, reason=f"slot {twins[-1]} has the same text")
                if twins
                else Finding(Status.UNKNOWN)
            )
        encoder = self._encoder
        is_sentinel = (
            isinstance(encoder, BpeEncoder) and entry and not encoder.model.scores and not encoder.making(token.id)
        )
        reason = PLACEHOLDER if _PLACEHOLDER.search(token.content) else None
        return Finding(Status.SENTINEL if is_sentinel else Status.SPECIAL, witness, reason)

    def _fallback_finding(self, id: int, byte: int) -> Finding:
        if byte < 0x80:
            holders = chr(byte)
        else:
            holding = fragments.characters_starting_with if byte >= 0xC0 else fragments.characters_ending_with
            holders = holding(chr(byte))
        missing = [char for char in holders[:20_000] if self._encoder.spell(char) not in self._encoder.ids]
        # Unigram can also match the six characters `<0x41>` as they are written.
        if witness := self._first_witness(id, [] if missing else [self._vocabulary.entry(id)]):
            return Finding(Status.CONTEXT_ONLY, witness)
        if not missing:
            return Finding(Status.DUPLICATE, reason="every character with this byte has a slot of its own, which wins")
        if witness := self._first_witness(id, (text for char in missing[:5000] for text in (char, f"a{char}a"))):
            return Finding(Status.FRAGMENT if byte >= 0x80 else Status.REACHABLE, witness)
        return (byte < 0x80 and self._dead_in_context(holders)) or Finding(Status.UNKNOWN)

    def _dead_in_context(self, text: str, *, continues: bool = False) -> Finding | None:
        if " " in text and self._prover.sees_space_marks:
            return None
        # Where bytes are dropped before merging, the halves of a slot need not be neighbours in the text.
        drops = isinstance(self._model, Bpe) and self._model.drop_before_merging and self._bytes_without_slot
        blocked = None if drops and len(text) > 1 else self._prover.by_split(text, continues=continues)
        return self._prover.by_normalizer(text, continues=continues) or blocked

    def _text_finding(self, id: int, entry: str, text: str) -> Finding:
        live = Status.LOOKUP_ONLY if self._needs_lookup(id) else None
        # A tokenizer that adds a dummy prefix supplies the space itself.
        for own in filter(None, dict.fromkeys((text.removeprefix(" "), text))):
            tokens = self._tokenizer.tokenize(own)
            if [i for i, start, end in zip(tokens.ids, tokens.starts, tokens.ends) if start < end or i == id] == [id]:
                return Finding(live or Status.REACHABLE, own)
        continues = bool(self._model.continuing) and entry.startswith(self._model.continuing) and entry != text
        dead = self._dead_in_context(text, continues=continues)
        befores = (*self._word_starters, *_BEFORE) if continues or self._model.space else _BEFORE
        contexts = (before + text + after for after, before in product(_AFTER, befores))
        if witness := None if dead else self._first_witness(id, contexts):
            return Finding(live or Status.CONTEXT_ONLY, witness)
        return dead or self._behind_added_token(text) or Finding(Status.UNKNOWN)

    def _behind_added_token(self, text: str) -> Finding | None:
        for token in self._vocabulary.added.values():
            if token.content in text and token.stage != "normalized" and not token.special and not token.single_word:
                status = Status.DUPLICATE if token.content == text else Status.SPLIT_BLOCKED
                return Finding(status, reason=f"added token {token.id} is cut out of the text first")
        return None

    def _fragment_finding(self, id: int, entry: str, stretch: fragments.Stretch) -> Finding:
        tried = self._completions(entry, stretch, 3)
        if witness := self._first_witness(id, tried):
            return Finding(Status.FRAGMENT, witness)
        completer = self._completer
        if completer and not self._bytes_without_slot:
            for side in (completer.beginnings(entry), completer.endings(entry)):
                if next(side, None) is None:
                    return Finding(Status.SHADOWED, reason="whatever completes its character is always merged with it")
        texts = list(self._completions(entry, stretch, _COMPLETIONS_TRIED))
        witness = self._first_witness(
            id, (b + text + a for b, a in zip(("", "a", "", "\n"), ("", "", "a", "1")) for text in texts)
        )
        return Finding(Status.FRAGMENT, witness) if witness else Finding(Status.UNKNOWN)

    def _completions(self, entry: str, stretch: fragments.Stretch, limit: int) -> Iterator[str]:
        """Whole texts around a fragment, with characters of as many categories as can be had."""
        if completer := self._completer:
            beginnings: Iterable[str] = completer.beginnings(entry)
        else:
            chars = fragments.characters_ending_with(stretch.head) if stretch.head else ""
            beginnings = [char.encode().decode("latin-1")[: -len(stretch.head)] for char in chars[:limit]] or [""]
        for beginning in _varied(islice(beginnings, limit), lambda start: fragments.text_of(start + stretch.head)):
            tail = (fragments.stretch_of(beginning + entry) or stretch).tail
            if completer:
                endings: Iterable[str] = completer.endings(entry, beginning)
            else:
                chars = fragments.characters_starting_with(tail) if tail else ""
                endings = [char.encode().decode("latin-1")[len(tail) :] for char in chars[:limit]] or [""]
            for ending in _varied(islice(endings, limit), lambda end: fragments.text_of(tail + end)):  # noqa: B023
                yield fragments.text_of(beginning + entry + ending)

    @cached_property
    def _completer(self) -> fragments.Completer | None:
        is_plain = not (self._model.continuing or self._model.word_end)
        return fragments.Completer(self._encoder) if isinstance(self._encoder, BpeEncoder) and is_plain else None

    @cached_property
    def _word_starters(self) -> list[str]:
        """Rare letters, which start a word without being likely to join what follows."""
        letters = [entry for entry in self._encoder.ids if len(entry) == 1 and unicodedata.category(entry) == "Ll"]
        return [] if self._model.byte_level else letters[-4:]

    @cached_property
    def _bytes_without_slot(self) -> list[int]:
        if self._model.byte_level:
            return [byte for byte in range(256) if chr(byte) not in self._encoder.ids]
        return [byte for byte in range(256) if byte not in self._encoder.byte_ids] if self._model.byte_fallback else []

    def _idle_merges(self, statuses: bytearray) -> list[int]:
        encoder = self._encoder
        if not isinstance(encoder, BpeEncoder) or not encoder.model.merges:
            return []
        results = list(map(encoder.ids.get, self._prover.merge_results))
        makers = Counter(results)

        def fires(rank: int, id: int) -> bool:
            status = STATUSES[statuses[id]]
            if status in _NEVER_IN_A_PIECE:
                return False
            is_only_way = makers[id] == 1 and status is Status.REACHABLE
            return is_only_way or ((made := encoder.making(id)) is not None and made[2] == rank)

        # A merge that names a missing token is reported on its own; one that is empty repeats an earlier one.
        return [
            rank
            for rank, id in enumerate(results)
            if not (encoder.model.merges[rank] if id is None else fires(rank, id))
        ]


def _varied(completions: Iterable[str], text_of: Callable[[str], str]) -> Iterator[str]:
    """Only the first few of each sort, as far as a split or a normaliser can tell them apart."""
    seen = Counter[tuple[object, ...]]()
    for completion in completions:
        text = text_of(completion)
        sort = (*map(unicodedata.category, text), unicodedata.is_normalized("NFKC", text), "\u3040" <= text <= "\u9fa5")
        seen[sort] += 1
        if seen[sort] <= 2:
            yield completion
