"""Text that a tokenizer loses: the bytes, whitespace aside, that it drops or turns into the unknown token."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, compress

from inspector.engine.bulk import LONG_TEXT_BYTES
from inspector.engine.memo import Memo
from inspector.engine.records import DROPPED, may_hold, unpack, width
from inspector.engine.stages.rewrite import WHITESPACE
from inspector.engine.tokens import Tokens
from inspector.engine.vocabulary import Vocabulary

_WITHOUT_WHITESPACE = str.maketrans("", "", WHITESPACE)
# Nearly every long text has these. Other characters are tried as they turn up.
_USUAL_ASCII = "\t\n\r" + "".join(map(chr, range(0x20, 0x7F)))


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
        # The characters that were tried and are kept, as far as `translate` can take them out of a text.
        self._kept_ascii = b""

    def measure(self, data: bytes, records: bytes) -> int:
        """How many bytes of a text are lost, given its UTF-8 and the records that were made of it."""
        if len(data) < LONG_TEXT_BYTES:
            return self._lost(data, records)
        from inspector.engine.batch import sieve

        # Trying these first leaves the sieve few characters to sort.
        self._droppable(_USUAL_ASCII)
        # What a token loses does not depend on its neighbours, so it is enough to measure one of each kind.
        droppable = self._droppable(sieve.distinct_characters(data, self._kept_ascii))
        samples = sieve.samples(data, records, self._lossy_ids, droppable)
        return sum(self._lost(sample.data, sample.records) * sample.times for sample in samples)

    def _lost(self, data: bytes, records: bytes) -> int:
        droppable = self._droppable(set(self._doubtful_in(data)))
        has_lossy_records = any(may_hold(records, id) for id in self._lossy_ids)
        if not droppable and not has_lossy_records:
            return 0
        ids, widths = unpack(records)
        offsets = list(accumulate(widths, initial=0))
        in_own_records = self._in_lossy_records(data, ids, offsets)
        return in_own_records + self._inside_tokens(data, ids, offsets, droppable)

    def _in_lossy_records(self, data: bytes, ids: Sequence[int], offsets: list[int]) -> int:
        is_lossy = map(self._lossy_ids.__contains__, ids)
        lossy_places = compress(range(len(ids)), is_lossy)
        spans = [data[offsets[at] : offsets[at + 1]] for at in lossy_places]
        if self._unknown_id is not None:
            # A text that spells out `<unk>` gets that token, and decodes back to itself.
            own_text = self._vocabulary.bytes_of(self._unknown_id)
            spans = [span for span in spans if span.strip() != own_text]
        return _size_without_whitespace(b" ".join(spans))

    def _inside_tokens(self, data: bytes, ids: Sequence[int], offsets: list[int], droppable: list[str]) -> int:
        """A dropped byte has no record of its own if its neighbours merge: SmolLM2 makes one token of `!\\x04!`."""
        lost = 0
        for character in droppable:
            own = character.encode()
            for start, end in self._dropped_from[character]:
                part = own[start:end]
                found = data.find(own)
                while found >= 0:
                    at = bisect_right(offsets, found + start) - 1
                    # One token can cover millions, so all whose part ends inside this one are counted at once.
                    reach = offsets[at + 1] + len(own) - end
                    if ids[at] not in self._lossy_ids and part not in self._vocabulary.bytes_of(ids[at]):
                        lost += len(part) * data.count(own, found, reach)
                    found = data.find(own, offsets[at + 1] - start)
        return lost

    def _doubtful_in(self, data: bytes) -> str:
        return data.translate(None, self._kept_ascii).decode()

    def _droppable(self, characters: Iterable[str]) -> list[str]:
        """Those that this tokenizer drops, whole or in part, when it is given each one alone."""
        return list(filter(self._dropped_from.__getitem__, characters))

    def _dropped_when_alone(self, character: str) -> list[tuple[int, int]]:
        records = self._records_of(character)
        if character in WHITESPACE or not may_hold(records, DROPPED):
            if character.isascii():
                self._kept_ascii += character.encode()
            return []
        return Tokens(records, self._vocabulary).dropped
