"""What reaches the model: the text after added tokens, normalisers and splits, with each piece's place."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from inspector.engine.records import DROPPED, record, unpack, width
from inspector.engine.spec import AddedToken

# No real id is below DROPPED, so the ids from here down can stand for the pieces.
_FIRST_STAND_IN = DROPPED - 1


class Piece(NamedTuple):
    """`text` is normalised; `start` and `end` are byte offsets into the original."""

    text: str
    start: int
    end: int
    added_id: int | None = None

    def holds(self, other: "Piece") -> bool:
        return self.start <= other.start and other.end <= self.end


class PieceRecorder:
    """Stands in for the model, and makes each piece one token. The real stages then carry its place back as usual."""

    def __init__(self, words: re.Pattern[str] | None) -> None:
        self._words = words
        self._texts: list[str] = []

    def encode(self, piece: str) -> bytes:
        parts = self._words.findall(piece) if self._words else [piece]
        records = []
        for part in filter(None, parts):
            records.append(record(_FIRST_STAND_IN - len(self._texts), width(part)))
            self._texts.append(part)
        return b"".join(records)

    def pieces_in(self, records: bytes, added: Mapping[int, AddedToken]) -> list[Piece]:
        ids, widths = unpack(records)
        pieces = []
        end = 0
        for id, size in zip(ids, widths):
            start = end
            end += size
            if id <= _FIRST_STAND_IN:
                pieces.append(Piece(self._texts[_FIRST_STAND_IN - id], start, end))
            elif id != DROPPED:
                pieces.append(Piece(added[id].content, start, end, id))
        return pieces
