"""A comparison that follows a buffer.

Only the blocks that are looked at are encoded here, so a key costs the same in any size of text. A job counts the
rest: `errand` hands out a stretch of text, `count_passage` runs in the job's process, and `take` adds its result.
"""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from inspector.analysis.compare.blocks import Block, BlockList, Landmarks
from inspector.analysis.compare.comparison import Comparison, Digest
from inspector.analysis.compare.costs import Cost
from inspector.analysis.compare.lineup import Lineup, Passage
from inspector.analysis.compare.totals import RunningTotals, Totals
from inspector.text.buffer import Buffer, Change

_BLOCK_BYTES = 128
# Few of the blocks that are only counted will be edited, and longer ones keep the list of them short.
_COUNTED_BLOCK_BYTES = 1536
# Small enough that the counts on screen rise several times a second.
_ERRAND_BYTES = 128 * 1024
_COMPARISONS_KEPT = 400


class Errand(NamedTuple):
    """A block for a job to count."""

    block: Block
    passage: Passage


class CountedBlock(NamedTuple):
    totals: Totals
    landmarks: Landmarks
    # Only for a long block, which would be slow to encode again when it is looked at.
    digest: Digest | None


def count_passage(lineup: Lineup, passage: Passage) -> list[CountedBlock]:
    """Cut a passage into blocks, and count each."""
    buffer = Buffer(passage.text)
    blocks = BlockList(buffer, lineup.is_cut)
    counted = []
    offset = 0
    while True:
        index = blocks.cut_down(offset, _COUNTED_BLOCK_BYTES)
        comparison = lineup.compare(blocks.passage(index).inside(passage))
        digest = comparison.digest() if blocks.blocks[index].is_long else None
        counted.append(CountedBlock(Totals.of(comparison), Landmarks.of(comparison, lineup), digest))
        offset = blocks.end(index)
        if offset == len(buffer):
            return counted


def total_costs(lineup: Lineup, text: str) -> list[Cost]:
    """A block at a time, so that a long text takes little memory."""
    live = LiveComparison(Buffer(text), lineup)
    live.count_here()
    return live.totals.costs


class LiveComparison:
    def __init__(self, buffer: Buffer, lineup: Lineup, block_bytes: int = _BLOCK_BYTES) -> None:
        self.buffer = buffer
        self.lineup = lineup
        # Of the blocks that are counted so far; see `is_counted`.
        self.totals = Totals.of_nothing(len(lineup.tokenizers))
        self._block_bytes = block_bytes
        self._list = BlockList(buffer, lineup.is_cut)
        self._running = RunningTotals(self._list.blocks, self.totals)
        self._recently_encoded: deque[Block] = deque()
        # Every block before this index is counted.
        self._counted_until = 0

    def edited(self, change: Change) -> None:
        index, replaced = self._list.join_around(change)
        for block in replaced:
            if block.totals:
                self.totals = self.totals.minus(block.totals)
        self._counted_until = min(self._counted_until, index)

    def block_at(self, offset: int) -> tuple[int, Comparison]:
        """The start of the block that holds an offset, and its comparison, whose offsets count from that start."""
        index = self._list.cut_down(offset, self._block_bytes)
        return self._list.starts[index], self._comparison(index)

    def blocks_from(self, offset: int) -> Iterator[tuple[int, Comparison]]:
        while True:
            start, comparison = self.block_at(offset)
            yield start, comparison
            offset = start + len(comparison.data)
            if offset >= len(self.buffer):
                return

    def is_slow_at(self, offset: int) -> bool:
        """Whether `block_at` would take longer than a key should. Finding that out is quick."""
        block = self.stretch_at(offset)
        if not block.is_long:
            block = self._list.blocks[self._list.cut_down(offset, self._block_bytes)]
        return block.is_long and not block.comparison

    def stretch_at(self, offset: int) -> Block:
        """It is the same object for as long as the text there is not edited or cut."""
        return self._list.blocks[self._list.index_at(offset)]

    def _comparison(self, index: int) -> Comparison:
        block = self._list.blocks[index]
        if block.comparison:
            return block.comparison
        comparison = self.lineup.compare(self._list.passage(index))
        block.comparison = comparison
        if not block.totals:
            block.totals = Totals.of(comparison)
            block.landmarks = Landmarks.of(comparison, self.lineup)
            self.totals = self.totals.plus(block.totals)
        if not block.is_long:
            self._recently_encoded.append(block)
        if len(self._recently_encoded) > _COMPARISONS_KEPT:
            self._recently_encoded.popleft().comparison = None
        return comparison

    def _first_uncounted(self) -> int | None:
        if self.is_counted:
            return None
        blocks = self._list.blocks
        while self._counted_until < len(blocks):
            if not blocks[self._counted_until].totals:
                return self._counted_until
            self._counted_until += 1
        return None

    @property
    def is_counted(self) -> bool:
        # An empty text has a block too.
        return self.uncounted_bytes == 0 and self._list.blocks[0].totals is not None

    @property
    def uncounted_bytes(self) -> int:
        return len(self.buffer) - self.totals.size

    def stretches(self) -> Iterator[tuple[int, Block]]:
        """Every block with its start, as it is: none is cut or encoded for this."""
        return zip(self._list.starts, self._list.blocks)

    def totals_between(self, start: int, end: int) -> Totals | None:
        """From the start of one block to the start of another. None while that is still to be counted."""
        return self._running.between(self._list.index_at(start), self._list.index_at(end))

    def locate(self, family: int, token: int) -> tuple[int, int] | None:
        """The start of the block that holds a family's token, and its index there. None until that much is counted."""
        found = self._running.locate(family, token)
        if found is None:
            return None
        block_index, index_in_block = found
        return self._list.starts[block_index], index_in_block

    def count_here(self) -> None:
        """For when so little is left that a job is not worth starting."""
        while (index := self._first_uncounted()) is not None:
            self._comparison(self._list.cut_down(self._list.starts[index], _COUNTED_BLOCK_BYTES))

    def errand(self, cursor: int) -> Errand | None:
        """What a job should count next: a long block at the cursor, or else the first stretch that is not counted."""
        if self.is_slow_at(cursor):
            index = self._list.cut_down(cursor, self._block_bytes)
        elif (first := self._first_uncounted()) is not None:
            index = self._list.cut_down(self._list.starts[first], _ERRAND_BYTES)
            # It was cut this large on purpose. Whether it has cuts inside is found out if it is looked at meanwhile.
            self._list.blocks[index].is_long = False
        else:
            return None
        return Errand(self._list.blocks[index], self._list.passage(index))

    def take(self, errand: Errand, counted: list[CountedBlock]) -> None:
        """If the errand's block was edited, cut or counted in the meantime, the job was only wasted."""
        if errand.block.totals or errand.block not in self._list.blocks:
            return
        index = self._list.blocks.index(errand.block)
        start = self._list.starts[index]
        starts = []
        blocks = []
        for totals, landmarks, digest in counted:
            end = start + totals.size
            block = Block(totals, landmarks)
            if digest:
                block.is_long = True
                block.comparison = Comparison.from_digest(self.buffer.text(start, end), self.lineup.tokenizers, digest)
            starts.append(start)
            blocks.append(block)
            self.totals = self.totals.plus(totals)
            start = end
        self._list.starts.replace(index, index + 1, starts)
        self._list.blocks[index : index + 1] = blocks
