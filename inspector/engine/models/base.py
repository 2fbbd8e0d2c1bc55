"""What every kind of model shares: spelling a piece as the vocabulary does, and text that has no entry."""

import re
from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import zip_longest
from typing import Generic, TypeVar

from inspector.engine.entries import Finder, ids_by_entry
from inspector.engine.memo import Memo
from inspector.engine.merge_table import MergeTable
from inspector.engine.records import DROPPED, unpack, utf8, width
from inspector.engine.spec import BaseModel
from inspector.engine.traces import ModelTrace

Description = TypeVar("Description", bound=BaseModel)

# A token's id (None for text with no entry), and how many characters of the spelled piece it takes.
Run = tuple[int | None, int]

# A lone surrogate.
_IN_NO_ENTRY = "\ud800"


class PieceEncoder(ABC, Generic[Description]):
    def __init__(self, model: Description, merges: MergeTable | None = None) -> None:
        self.model = model
        self.merges = merges
        self._id_finder = merges.id_finder if merges else Finder(partial(ids_by_entry, model), model.entries, b"")
        self._in_some_entry = Memo(lambda pair: pair in self._all_entries)

    @cached_property
    def ids(self) -> dict[str, int]:
        return self._id_finder.as_dict()

    def id_of(self, entry: str, default: int) -> int:
        """For a few entries, which need not wait for `ids` to be built."""
        id: int = self._id_finder.get(entry, default)
        return id

    @abstractmethod
    def encode(self, piece: str) -> bytes:
        """The records of one piece."""

    @abstractmethod
    def trace(self, piece: str) -> ModelTrace: ...

    @cached_property
    def columns(self) -> bytes:
        """For the batch loop; see `engine/numbering.py`. Empty if that cannot run this model."""
        return b""

    def parts_of_entry(self, entry: str) -> list[str | None]:
        """What the model cuts an entry's own spelling into. None is a character that has no entry."""
        return [entry]

    def ids_of(self, piece: str) -> list[int]:
        ids, _ = unpack(self.encode(piece))
        return [id for id in ids if id != DROPPED]

    def spell(self, piece: str) -> str:
        """A piece as entries are written: a character for each byte, or else a mark for each space."""
        if self.model.byte_level:
            return piece if piece.isascii() else utf8(piece).decode("latin-1")
        if self.model.space:
            return piece.replace(" ", self.model.space)
        return piece

    @cached_property
    def byte_ids(self) -> dict[int, int]:
        """The id of the `<0xXX>` token of each byte."""
        if not self.model.byte_fallback:
            return {}
        bytes_by_name = {f"<0x{byte:02X}>": byte for byte in range(256)}
        ids = {}
        for id, entry in enumerate(self.model.entries):
            if entry in bytes_by_name:
                ids[bytes_by_name[entry]] = id
        return ids

    def _fallback_ids(self, spelled: str) -> list[int]:
        """A `<0xXX>` token for each byte, or none at all if one of them is missing."""
        data = spelled.encode("latin-1" if self.model.byte_level else "utf-8")
        try:
            return list(map(self.byte_ids.__getitem__, data))
        except KeyError:
            return []

    def records(self, piece: str, runs: Iterable[Run]) -> bytes:
        """Measure runs in bytes. Text with no entry falls back to bytes, or else is unknown, or else is dropped."""
        model = self.model
        spelled = self.spell(piece)
        # A character of `spelled` stands for one byte, or else for one character of the piece.
        is_narrow = model.byte_level or piece.isascii()
        unknown = DROPPED if model.unknown_id is None else model.unknown_id
        # By turns an id and a width.
        numbers = array("i")
        end = 0
        for found, length in runs:
            start = end
            end += length
            size = length if is_narrow else width(piece[start:end])
            if found is None and model.byte_fallback:
                fallback = self._fallback_ids(spelled[start:end])
                if fallback:
                    # The three bytes of ▁ stand for one space, so the last two get no width.
                    for pair in zip_longest(fallback, [1] * size, fillvalue=0):
                        numbers.extend(pair)
                    continue
            id = unknown if found is None else found
            if id == unknown and model.fuse_unknown and numbers and numbers[-2] == unknown:
                numbers[-1] += size
            else:
                numbers.extend((id, size))
        return numbers.tobytes()

    @property
    def is_local(self) -> bool:
        """Whether a piece may be encoded in parts wherever no entry spans the join."""
        return False

    @cached_property
    def _all_entries(self) -> str:
        return "\0".join(self.ids)

    def keeps_apart(self, left: str, right: str) -> bool:
        """Whether the text on each side of two neighbouring characters can be encoded on its own."""
        last = self.spell(left)[-1]
        first = self.spell(right)[0]
        return self.is_local and not self._may_fuse(last, first) and not self._in_some_entry[last + first]

    def _may_fuse(self, last: str, first: str) -> bool:
        """Whether two neighbours could be parts of one unknown token."""
        return last not in self.ids or first not in self.ids

    @cached_property
    def word_joiners(self) -> str | None:
        """The characters that some entry has before a space, as `>▁<` has. None if pieces cannot be cut into words."""
        space = self.model.space
        if not space or space not in self.ids or not self.is_local:
            return None
        if self.model.word_joiners is not None:
            return self.model.word_joiners
        # The pattern finds the mark and then looks back, which is many times quicker than the other way round.
        entries = _IN_NO_ENTRY.join(self.ids)
        before_a_space = re.findall(f"{space}(?<=([^{_IN_NO_ENTRY}{space}]){space})", entries)
        return "".join(sorted(set(before_a_space)))

    def word_pattern(self) -> re.Pattern[str] | None:
        """Where spaces are marked, few entries have one inside, so a long piece falls into words that can be cached.

        A word is some spaces and then other characters. It runs on after a joiner.
        """
        if self.word_joiners is None:
            return None
        if not self.word_joiners:
            return re.compile(" *[^ ]*")
        return re.compile(f" *[^ ]*(?:(?<=[{re.escape(self.word_joiners)}]) +[^ ]*)*")
