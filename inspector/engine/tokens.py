"""The tokens of a text: arrays underneath, and an object only for a token that is asked for."""

from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, compress, repeat
from operator import ne
from typing import NamedTuple, overload

from inspector.engine.records import DROPPED, RECORD_SIZE, may_hold, unpack
from inspector.engine.vocabulary import Vocabulary


class Token(NamedTuple):
    """`start` and `end` are UTF-8 byte offsets into the original text; `bytes` is what the id itself stands for."""

    id: int
    bytes: bytes
    start: int
    end: int
    rank: int | None
    score: float | None


def kept_ids(records: bytes) -> list[int]:
    ids: list[int] = array("i", records)[0::2].tolist()
    return [id for id in ids if id != DROPPED] if may_hold(records, DROPPED) else ids


def count_tokens(records: bytes) -> int:
    return len(records) // RECORD_SIZE - (unpack(records)[0].count(DROPPED) if may_hold(records, DROPPED) else 0)


class Tokens(Sequence[Token]):
    """The spans of the tokens and of `dropped` are in order, and together cover every byte of the text."""

    def __init__(self, records: bytes, vocabulary: Vocabulary) -> None:
        self.records = records
        self._vocabulary = vocabulary
        self.ids, widths = unpack(records)
        offsets = array("Q", accumulate(widths, initial=0))
        self.starts, self.ends = offsets[:-1], offsets[1:]
        self._columns = self.ids, self.starts, self.ends
        if may_hold(records, DROPPED):
            kept = list(map(ne, self.ids, repeat(DROPPED)))
            self.ids, self.starts, self.ends = (array(each.typecode, compress(each, kept)) for each in self._columns)

    @cached_property
    def dropped(self) -> list[tuple[int, int]]:
        """The spans that no token stands for."""
        if len(self._columns[0]) == len(self.ids):
            return []
        return [(start, end) for id, start, end in zip(*self._columns) if id == DROPPED and start < end]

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
        return f"<{len(self)} tokens: {self.ids[:20].tolist()}{'…' if len(self) > 20 else ''}>"
