"""What every kind of model shares: spelling a piece as the vocabulary does, and text that has no entry."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from inspector.engine.memo import Memo
from inspector.engine.records import DROPPED, record, utf8, width
from inspector.engine.spec import BaseModel

Description = TypeVar("Description", bound=BaseModel)

# A token's id (None for text with no entry), and how many characters of the spelled piece it takes.
Run = tuple[int | None, int]

_numbers: list[int] = []


def numbered(keys: Sequence[str]) -> dict[str, int]:
    """Each key's place. All vocabularies share the int objects, which saves a third of the time and memory."""
    global _numbers
    numbers = _numbers
    if len(numbers) < len(keys):
        numbers = _numbers = [*numbers, *range(len(numbers), len(keys))]
    return dict(zip(keys, numbers))


class PieceEncoder(ABC, Generic[Description]):
    def __init__(self, model: Description) -> None:
        self.model = model
        entries = model.entries
        if model.reserved:
            entries = ["" if id in model.reserved else entry for id, entry in enumerate(entries)]
        # Of two entries with one spelling, the later one wins.
        self.ids = numbered(entries)
        self.ids.pop("", None)
        self._in_some_entry = Memo(lambda pair: pair in self._all_entries)

    @abstractmethod
    def encode(self, piece: str) -> bytes:
        """The records of one piece."""

    def spell(self, piece: str) -> str:
        if self.model.byte_level:
            return piece if piece.isascii() else utf8(piece).decode("latin-1")
        return piece.replace(" ", self.model.space) if self.model.space else piece

    @cached_property
    def byte_ids(self) -> dict[int, int]:
        """The id of the `<0xXX>` token of each byte."""
        if not self.model.byte_fallback:
            return {}
        bytes_by_name = {f"<0x{byte:02X}>": byte for byte in range(256)}
        return {bytes_by_name[entry]: id for id, entry in enumerate(self.model.entries) if entry in bytes_by_name}

    def records(self, piece: str, runs: Iterable[Run]) -> bytes:
        model, spelled = self.model, self.spell(piece)
        # A character of `spelled` stands for one byte, or else for one character of the piece.
        is_narrow = model.byte_level or piece.isascii()
        ids: list[int] = []
        widths: list[int] = []
        at = 0
        for id, length in runs:
            size = length if is_narrow else width(piece[at : at + length])
            if id is None and model.byte_fallback:
                data = spelled[at : at + length].encode("latin-1" if model.byte_level else "utf-8")
                if all(byte in self.byte_ids for byte in data):
                    ids += map(self.byte_ids.__getitem__, data)
                    widths += [int(index < size) for index in range(len(data))]
                    at += length
                    continue
            is_unknown = id is None
            if id is None:
                id = DROPPED if model.unknown_id is None else model.unknown_id
            if (is_unknown or id == model.unknown_id) and model.fuse_unknown and ids and ids[-1] == id:
                widths[-1] += size
            else:
                ids.append(id)
                widths.append(size)
            at += length
        return b"".join(map(record, ids, widths))

    @property
    def is_local(self) -> bool:
        """Whether a piece may be encoded in parts wherever no entry spans the join."""
        return False

    @cached_property
    def _all_entries(self) -> str:
        return "\0".join(self.ids)

    def keeps_apart(self, left: str, right: str) -> bool:
        last, first = self.spell(left)[-1], self.spell(right)[0]
        return self.is_local and last in self.ids and first in self.ids and not self._in_some_entry[last + first]

    def word_pattern(self) -> re.Pattern[str] | None:
        """Where spaces are marked, few entries have one inside, so a long piece falls into words that can be cached."""
        space = self.model.space
        if space not in self.ids or not self.is_local:
            return None
        before_a_space = re.findall(f"{space}(?<=([^\0{space}]){space})", self._all_entries)
        joiners = re.escape("".join(sorted(set(before_a_space))))
        return re.compile(f" *[^ ]*(?:(?<=[{joiners}]) +[^ ]*)*" if joiners else " *[^ ]*")
