"""A text of any length as each family cuts it, kept compactly and read a page at a time.

A `Comparison` has several numbers and objects for each token. This keeps the text's UTF-8 and compressed records, which
is a byte or two for a token. A page may end after any record, so nothing here needs the families to agree anywhere.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import zstandard

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.costs import Cost, cost_of
from inspector.analysis.compare.lineup import Lineup
from inspector.engine.cuts import CONTEXT, passages
from inspector.engine.records import RECORD_SIZE, unpack, width
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Token, Tokens
from inspector.text.reading import utf8_chunks

_RECORDS_IN_A_PAGE = 8192
_QUICKEST_COMPRESSION = 1


class RecordPage(NamedTuple):
    """The records that cover the text from `start` to `end`."""

    start: int
    end: int
    records: bytes


def in_pages(records: bytes) -> Iterator[bytes]:
    size = _RECORDS_IN_A_PAGE * RECORD_SIZE
    for first in range(0, len(records), size):
        yield records[first : first + size]


def _compressed(page: bytes) -> bytes:
    """A copy, since what `zstandard` returns keeps all the room that the page might have needed."""
    return bytes(memoryview(zstandard.compress(page, _QUICKEST_COMPRESSION)))


class EncodedFamily:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.cost = Cost(0, 0)
        self._packed: list[bytes] = []
        # Page `index` runs from `_edges[index]` to `_edges[index + 1]`.
        self._edges = [0]

    def add(self, data: bytes, records: bytes, *, goes_on_dropping: bool = False) -> None:
        """The next stretch of the text, and its records. The first may be the rest of the last dropped span."""
        if not records:
            return
        self.cost = self.cost.plus(cost_of(self.tokenizer, data, records))
        if goes_on_dropping:
            self._widen_last_record(unpack(records[:RECORD_SIZE])[1][0])
            records = records[RECORD_SIZE:]
        for page in in_pages(records):
            widths = memoryview(page).cast("i")[1::2]
            self._edges.append(self._edges[-1] + sum(widths))
            self._packed.append(_compressed(page))

    def _widen_last_record(self, extra: int) -> None:
        pairs = array("i", zstandard.decompress(self._packed[-1]))
        pairs[-1] += extra
        self._packed[-1] = _compressed(pairs.tobytes())
        self._edges[-1] += extra

    def pages(self, offset: int = 0) -> Iterator[RecordPage]:
        """From the first in which a token may start at this offset."""
        first = max(bisect_left(self._edges, offset) - 1, 0)
        for index in range(first, len(self._packed)):
            yield RecordPage(self._edges[index], self._edges[index + 1], zstandard.decompress(self._packed[index]))

    def records(self) -> bytes:
        """For a short text."""
        return b"".join(page.records for page in self.pages())

    def tokens_in(self, page: RecordPage) -> Tokens:
        """Their offsets count from the page's start."""
        return Tokens(page.records, self.tokenizer.vocabulary)

    def paged_tokens(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, Tokens]]:
        """The start and the tokens of each page in which a token may start in this span."""
        for page in self.pages(start):
            if end is not None and page.start >= end:
                return
            yield page.start, self.tokens_in(page)

    def token_starts(self) -> Iterator[int]:
        for base, tokens in self.paged_tokens():
            yield from map(base.__add__, tokens.starts)

    def first_tokens(self, start: int, end: int, count: int) -> list[Token]:
        """At most this many of the tokens that start in a span."""
        return list(islice(self._tokens_starting(start, end), count))

    def _tokens_starting(self, start: int, end: int) -> Iterator[Token]:
        for base, tokens in self.paged_tokens(start, end):
            for index in range(bisect_left(tokens.starts, start - base), bisect_left(tokens.starts, end - base)):
                token = tokens[index]
                yield token._replace(start=base + token.start, end=base + token.end)


class EncodedText:
    """A family is run when it is first asked for, so that output can start before the others have been."""

    def __init__(self, data: bytes, lineup: Lineup) -> None:
        self.data = data
        self.tokenizers = lineup.tokenizers
        self._lineup = lineup
        self._families: dict[int, EncodedFamily] = {}

    @classmethod
    def of(cls, comparison: Comparison) -> "EncodedText":
        text = cls(comparison.data, Lineup(comparison.tokenizers))
        for index, tokenizer in enumerate(comparison.tokenizers):
            text._families[index] = EncodedFamily(tokenizer)
            text._families[index].add(comparison.data, comparison.tokens[index].records)
        return text

    def family(self, index: int) -> EncodedFamily:
        if index not in self._families:
            self._families[index] = self._encoded(self.tokenizers[index])
        return self._families[index]

    def _encoded(self, tokenizer: Tokenizer) -> EncodedFamily:
        family = EncodedFamily(tokenizer)
        left = ""
        start = 0
        for text, records in record_blocks(self._lineup, tokenizer, utf8_chunks(self.data)):
            is_parted = self._parts_a_dropped_span(tokenizer, left, text[:CONTEXT])
            end = start + width(text)
            # A slice of all of it, for a text without cuts, is no copy.
            family.add(self.data[start:end], records, goes_on_dropping=is_parted)
            left = (left + text[-CONTEXT:])[-CONTEXT:]
            start = end
        return family

    def _parts_a_dropped_span(self, tokenizer: Tokenizer, left: str, right: str) -> bool:
        """A cut may fall inside a run of dropped blanks. The run is still shown as one, wherever the blocks end."""
        if not left or not right:
            return False
        records = tokenizer.records(left + right, self._lineup.specials, continued=True)
        return any(start < width(left) < end for start, end in Tokens(records, tokenizer.vocabulary).dropped)

    @cached_property
    def families(self) -> Sequence[EncodedFamily]:
        return [self.family(index) for index in range(len(self.tokenizers))]

    @property
    def costs(self) -> list[Cost]:
        return [family.cost for family in self.families]

    def whole(self) -> Comparison:
        """For a short text."""
        tokens = [Tokens(family.records(), family.tokenizer.vocabulary) for family in self.families]
        return Comparison(self.data.decode(), self.tokenizers, tokens)


def record_blocks(lineup: Lineup, tokenizer: Tokenizer, chunks: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each of one family's blocks and its records, as the text comes in. Nothing is kept.

    BOS and EOS are blocks of their own, since joining them on would copy records that may be huge.
    """
    yield "", tokenizer.framed(b"", start=lineup.add_special, end=False)
    for passage in passages(tokenizer.cut_test(lineup.specials), chunks):
        yield passage.text, tokenizer.records(passage.text, lineup.specials, continued=not passage.is_first)
    yield "", tokenizer.framed(b"", start=False, end=lineup.add_special)
