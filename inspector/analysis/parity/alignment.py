"""Two rows of tokens, cut into columns that stand for the same part of the text."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from inspector.engine.vocabulary import Vocabulary


class Spelled(NamedTuple):
    id: int
    # Empty for an id that the vocabulary lacks.
    bytes: bytes


class Column(NamedTuple):
    ours: list[Spelled]
    theirs: list[Spelled]

    @property
    def agrees(self) -> bool:
        return [token.id for token in self.ours] == [token.id for token in self.theirs]


def spelled(vocabulary: Vocabulary, ids: Sequence[int]) -> list[Spelled]:
    return [Spelled(id, vocabulary.bytes_of(id) if 0 <= id < vocabulary.size else b"") for id in ids]


def aligned(ours: list[Spelled], theirs: list[Spelled]) -> list[Column]:
    """It takes time in proportion to the square of the length. Tokens pair up by their bytes, whatever their ids."""
    # The equal start is paired first, so that the first column that differs is at the first id that does.
    columns = []
    for our_token, their_token in zip(ours, theirs):
        if our_token.id != their_token.id:
            break
        columns.append(Column([our_token], [their_token]))
    ours = ours[len(columns) :]
    theirs = theirs[len(columns) :]

    matcher = SequenceMatcher(None, [token.bytes for token in ours], [token.bytes for token in theirs], autojunk=False)
    for _kind, our_start, our_end, their_start, their_end in matcher.get_opcodes():
        columns += _cut_at_shared_edges(ours[our_start:our_end], theirs[their_start:their_end])
    return columns


def _cut_at_shared_edges(ours: list[Spelled], theirs: list[Spelled]) -> Iterator[Column]:
    """The side that has spelled less takes the next token, and a column ends where both have spelled the same."""
    column = Column([], [])
    our_bytes = b""
    their_bytes = b""
    while ours or theirs:
        if ours and (not theirs or len(our_bytes) <= len(their_bytes)):
            column.ours.append(ours.pop(0))
            our_bytes += column.ours[-1].bytes
        else:
            column.theirs.append(theirs.pop(0))
            their_bytes += column.theirs[-1].bytes
        if column.ours and column.theirs and our_bytes == their_bytes:
            yield column
            column = Column([], [])
    if column.ours or column.theirs:
        yield column
