"""The tokens of a text: arrays underneath, and an object only for a token that is asked for."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, pairwise, repeat
from operator import eq, ne
from typing import NamedTuple, overload

from inspector.engine.bulk import is_bulk
from inspector.engine.records import DROPPED, RECORD_SIZE, may_hold, unpack
from inspector.engine.vocabulary import Vocabulary

_IDS_IN_A_REPR = 20


class Token(NamedTuple):
    """`start` and `end` are UTF-8 byte offsets into the original text; `bytes` is what the id itself stands for."""

    id: int
    bytes: bytes
    start: int
    end: int
    rank: int | None
    score: float | None


def kept_ids(records: bytes) -> list[int]:
    # Each record is an id and then a width. `unpack` would copy out the widths too.
    ids: list[int] = array("i", records)[0::2].tolist()
    if may_hold(records, DROPPED):
        return [id for id in ids if id != DROPPED]
    return ids


def count_tokens(records: bytes) -> int:
    count = len(records) // RECORD_SIZE
    if is_bulk(count):
        from inspector.engine.batch.records import count_kept

        return count_kept(records)
    if may_hold(records, DROPPED):
        ids, _ = unpack(records)
        count -= ids.count(DROPPED)
    return count


class Tokens(Sequence[Token]):
    """The spans of the tokens and of `dropped` are in order, and together cover every byte of the text."""

    def __init__(self, records: bytes, vocabulary: Vocabulary) -> None:
        self.records = records
        self._vocabulary = vocabulary
        self.ids, self.starts, self.ends = _kept_columns(records)

    @cached_property
    def dropped(self) -> list[tuple[int, int]]:
        """The spans that no token stands for."""
        if len(self.records) == len(self.ids) * RECORD_SIZE:
            return []
        ids, widths = unpack(self.records)
        spans = pairwise(accumulate(widths, initial=0))
        is_dropped = map(eq, ids, repeat(DROPPED))
        return [(start, end) for start, end in compress(spans, is_dropped) if start < end]

    def __len__(self) -> int:
        return len(self.ids)

    def _token(self, id: int, start: int, end: int) -> Token:
        vocabulary = self._vocabulary
        return Token(id, vocabulary.bytes_of(id), start, end, vocabulary.rank(id), vocabulary.score(id))

    @overload
    def __getitem__(self, index: int) -> Token: ...
    @overload
    def __getitem__(self, index: slice) -> list[Token]: ...
    def __getitem__(self, index: int | slice) -> Token | list[Token]:
        if isinstance(index, slice):
            return list(map(self._token, self.ids[index], self.starts[index], self.ends[index]))
        return self._token(self.ids[index], self.starts[index], self.ends[index])

    def __iter__(self) -> Iterator[Token]:
        return map(self._token, self.ids, self.starts, self.ends)

    def __repr__(self) -> str:
        first_ids = self.ids[:_IDS_IN_A_REPR].tolist()
        more = "…" if len(self) > _IDS_IN_A_REPR else ""
        return f"<{len(self)} tokens: {first_ids}{more}>"


def _kept_columns(records: bytes) -> tuple["array[int]", "array[int]", "array[int]"]:
    """The ids, starts and ends."""
    if is_bulk(len(records) // RECORD_SIZE):
        from inspector.engine.batch.records import kept_columns

        return kept_columns(records)
    ids, widths = unpack(records)
    offsets = array("Q", accumulate(widths, initial=0))
    starts = offsets[:-1]
    ends = offsets[1:]
    if not may_hold(records, DROPPED):
        return ids, starts, ends
    is_kept = list(map(ne, ids, repeat(DROPPED)))
    return _only(ids, is_kept), _only(starts, is_kept), _only(ends, is_kept)


def _only(values: "array[int]", is_kept: list[bool]) -> "array[int]":
    return array(values.typecode, compress(values, is_kept))
