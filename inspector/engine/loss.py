"""Text that a tokenizer loses: the bytes, whitespace aside, that it drops or turns into the unknown token."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress

from inspector.engine.bulk import LONG_TEXT_BYTES
from inspector.engine.memo import Memo
from inspector.engine.records import DROPPED, may_hold, unpack, width
from inspector.engine.stages.rewrite import WHITESPACE
from inspector.engine.tokens import Tokens
from inspector.engine.vocabulary import Vocabulary

_WITHOUT_WHITESPACE = str.maketrans("", "", WHITESPACE)
# Nearly every text has these. Other characters are tried as they turn up.
_USUAL_ASCII = b"\t\n\r" + bytes(range(0x20, 0x7F))


def _size_without_whitespace(data: bytes) -> int:
    # A span can start or end inside a character.
    text = data.decode(errors="surrogateescape")
    return width(text.translate(_WITHOUT_WHITESPACE))


class LossMeter:
    def __init__(self, records_of: Callable[[str], bytes], vocabulary: Vocabulary, unknown_id: int | None) -> None:
        self._records_of = records_of
        self._vocabulary = vocabulary
        self._unknown_id = unknown_id
        self._lossy_ids = {DROPPED}
        if self._unknown_id is not None:
            self._lossy_ids.add(self._unknown_id)
        self._dropped_from = Memo(self._dropped_when_alone)

    def measure(self, data: bytes, records: bytes) -> int:
        """How many bytes of a text are lost, given its UTF-8 and the records that were made of it."""
        if len(data) >= LONG_TEXT_BYTES:
            return self._measure_long(data, records)
        droppable = self._droppable_in(data)
        has_lossy_records = any(may_hold(records, id) for id in self._lossy_ids)
        if not droppable and not has_lossy_records:
            return 0
        ids, widths = unpack(records)
        offsets = list(accumulate(widths, initial=0))
        in_own_records = self._in_lossy_records(data, ids, offsets)
        return in_own_records + self._inside_tokens(data, ids, offsets, droppable)

    def _measure_long(self, data: bytes, records: bytes) -> int:
        from inspector.engine import long_loss

        characters = long_loss.distinct_characters(data.translate(None, self._kept_ascii))
        droppable = {character: spans for character in characters if (spans := self._dropped_from[character])}
        has_lossy_records = any(long_loss.holds(records, id) for id in self._lossy_ids)
        if not droppable and not has_lossy_records:
            return 0
        enclosed_in = long_loss.enclosed_finder(data, droppable)
        lost = 0
        for page in long_loss.pages(records):
            lost += self._size_of(long_loss.lossy_spans(data, page, list(self._lossy_ids)))
            if not droppable:
                continue
            for id, enclosed, times in enclosed_in(page):
                if id not in self._lossy_ids and enclosed not in self._vocabulary.bytes_of(id):
                    lost += len(enclosed) * times
        return lost

    def _in_lossy_records(self, data: bytes, ids: Sequence[int], offsets: list[int]) -> int:
        is_lossy = map(self._lossy_ids.__contains__, ids)
        lossy_places = compress(range(len(ids)), is_lossy)
        return self._size_of([data[offsets[at] : offsets[at + 1]] for at in lossy_places])

    def _size_of(self, spans: list[bytes]) -> int:
        """What is lost of the texts of lossy records."""
        if self._unknown_id is not None:
            # A text that spells out `<unk>` gets that token, and decodes back to itself.
            own_text = self._vocabulary.bytes_of(self._unknown_id)
            spans = [span for span in spans if span.strip() != own_text]
        return _size_without_whitespace(b" ".join(spans))

    def _inside_tokens(self, data: bytes, ids: Sequence[int], offsets: list[int], droppable: list[str]) -> int:
        """A dropped byte has no record of its own if its neighbours merge: SmolLM2 makes one token of `!\\x04!`."""
        lost = 0
        for start, end in self._droppable_spans(data, droppable):
            at = bisect_right(offsets, start) - 1
            id = ids[at]
            is_inside_a_token = id not in self._lossy_ids and end <= offsets[at + 1]
            if is_inside_a_token and data[start:end] not in self._vocabulary.bytes_of(id):
                lost += end - start
        return lost

    def _droppable_spans(self, data: bytes, droppable: list[str]) -> Iterator[tuple[int, int]]:
        for character in droppable:
            for found in re.finditer(re.escape(character.encode()), data):
                for start, end in self._dropped_from[character]:
                    yield found.start() + start, found.start() + end

    def _droppable_in(self, data: bytes) -> list[str]:
        """The characters of a text that this tokenizer drops, whole or in part, when it is given each one alone."""
        doubtful = data.translate(None, self._kept_ascii).decode()
        return list(filter(self._dropped_from.__getitem__, set(doubtful)))

    @cached_property
    def _kept_ascii(self) -> bytes:
        return bytes(code for code in _USUAL_ASCII if not self._dropped_from[chr(code)])

    def _dropped_when_alone(self, character: str) -> list[tuple[int, int]]:
        records = self._records_of(character)
        if character in WHITESPACE or not may_hold(records, DROPPED):
            return []
        return Tokens(records, self._vocabulary).dropped
