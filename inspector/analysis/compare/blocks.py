"""A buffer divided at cuts (see `engine/cuts.py`), so that each block can be encoded alone.

It starts as one block. A cut is looked for only when someone asks for the text near it, so opening 50 MB costs nothing.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.lineup import Lineup, RawPassage
from inspector.analysis.compare.page import KeptPage
from inspector.analysis.compare.starts import Starts
from inspector.analysis.compare.totals import Totals
from inspector.engine.cuts import CONTEXT, PLACES_TRIED, CutTest, find_cut
from inspector.text.buffer import MAX_CHARACTER_BYTES, Buffer, Change

_CONTEXT_BYTES = MAX_CHARACTER_BYTES * CONTEXT
# Encoding more than this takes longer than a key should.
LONG_BLOCK_BYTES = 12_000
# Few of the blocks that are only counted will be edited, and longer ones keep the list of them short.
COUNTED_BLOCK_BYTES = 1536
# Where there is no cut, the next try is this many times as far away.
_WIDENING = 4
# Nearly every family can be cut at this space, and few in an indent.
_SPACE_BETWEEN_WORDS = re.compile(rb"(?<=\w) \w")


class Landmarks(NamedTuple):
    """The offsets in a block at which disagreements and flags start, in order."""

    disagreements: Sequence[int]
    flags: Sequence[int]

    @classmethod
    def of(cls, comparison: Comparison, lineup: Lineup) -> "Landmarks":
        disagreements = [start for start, _ in comparison.disagreements]
        flags = [start for start, _ in lineup.flagged_spans(comparison.text, comparison.records)]
        # Arrays, since a long text has millions.
        return cls(array("I", disagreements), array("I", flags))


@dataclass(eq=False, slots=True)
class Block:
    """It stands for one stretch of text for life: an edit or a new cut puts other blocks in its place."""

    # None until it is counted. These two outlive the comparison, which is let go to save memory.
    totals: Totals | None = None
    landmarks: Landmarks | None = None
    comparison: Comparison | None = None
    # No cut was found in it, as in a run of 100,000 letters. It stays so after an edit, until cuts are sought again.
    is_long: bool = False
    # A job divides a long block into pages, which cannot be encoded alone and so keep their records.
    kept: KeptPage | None = None
    # Of such pages, only the first does.
    starts_at_cut: bool = True


class BlockList:
    def __init__(self, buffer: Buffer, is_cut: CutTest) -> None:
        self.starts = Starts()
        self.blocks = [Block()]
        self._buffer = buffer
        self._is_cut = is_cut

    def index_at(self, offset: int) -> int:
        return self.starts.index_at(offset)

    def end(self, index: int) -> int:
        if index + 1 < len(self.starts):
            return self.starts[index + 1]
        return len(self._buffer)

    def size(self, index: int) -> int:
        return self.end(index) - self.starts[index]

    def raw_passage(self, index: int) -> RawPassage:
        data = self._buffer.utf8(self.starts[index], self.end(index))
        return RawPassage(data, is_first=index == 0, is_last=index == len(self.blocks) - 1)

    def in_order(self, reach: int) -> Iterator[int]:
        """The index of each block, which is cut down as it is reached."""
        index = 0
        while index < len(self.blocks):
            yield self.cut_down(self.starts[index], reach)
            index += 1

    def join_around(self, change: Change) -> tuple[int, list[Block]]:
        """Cuts near an edit may no longer hold, so the blocks that they divided become one.

        Returns that block's index, and the blocks that it replaces.
        """
        # A cut is proved from the text around it, so one within this stretch has lost its proof.
        doubtful_from = change.start - _CONTEXT_BYTES
        doubtful_until = change.start + len(change.removed) + _CONTEXT_BYTES
        first = self.index_at(max(doubtful_from - 1, 0))
        after = self.index_at(doubtful_until) + 1
        # An edit may change tokens anywhere up to the nearest cuts.
        while not self.blocks[first].starts_at_cut:
            first -= 1
        while after < len(self.blocks) and not self.blocks[after].starts_at_cut:
            after += 1
        replaced = self.blocks[first:after]
        joined = Block()
        self.blocks[first:after] = [joined]
        growth = len(change.inserted) - len(change.removed)
        self.starts.move(after, by=growth)
        self.starts.replace(first + 1, after, [])
        if self.size(first) > LONG_BLOCK_BYTES:
            joined.is_long = any(block.is_long or block.kept for block in replaced)
        return first, replaced

    def cut_down(self, offset: int, reach: int) -> int:
        """The index of the block that holds an offset. One that is not counted is first cut, about `reach` each way."""
        index = self.index_at(offset)
        if self.blocks[index].totals:
            return index
        start = self.starts[index]
        end = self.end(index)
        for direction in (1, -1):
            if cut := self._cut_near(offset, direction * reach, start, end):
                self.starts.replace(index + 1, index + 1, [cut])
                self.blocks[index : index + 1] = [Block(), Block()]
        index = self.index_at(offset)
        self.blocks[index].is_long = self.size(index) > LONG_BLOCK_BYTES
        return index

    def _cut_near(self, offset: int, distance: int, start: int, end: int) -> int | None:
        """A cut between `start` and `end`, about this far to one side of `offset`, or further if there is none."""
        while True:
            near = offset + distance
            # A cut must not leave a sliver at either end.
            margin = abs(distance) // 2
            if not start + margin < near < end - margin:
                return None
            # A job seeks thousands of cuts, so it starts where the first try is likely to do.
            if distance >= COUNTED_BLOCK_BYTES:
                near = self._likely_cut_after(near)
            cut = self._cut_after(near)
            if cut is not None and cut < end and (distance > 0 or cut <= offset):
                return cut
            distance *= _WIDENING

    def _likely_cut_after(self, offset: int) -> int:
        space = _SPACE_BETWEEN_WORDS.search(self._buffer.utf8(offset, offset + PLACES_TRIED))
        return offset + space.start() if space else offset

    def _cut_after(self, offset: int) -> int | None:
        """`find_cut` counts characters, so it is given a small window of the text."""
        offset = self._buffer.character_start(offset)
        before = self._buffer.text_near(offset - _CONTEXT_BYTES - MAX_CHARACTER_BYTES, offset)
        after = self._buffer.text_near(offset, offset + PLACES_TRIED + _CONTEXT_BYTES)
        place = find_cut(self._is_cut, before + after, len(before))
        if place is None:
            return None
        skipped = after[: place - len(before)]
        return offset + len(skipped.encode())
