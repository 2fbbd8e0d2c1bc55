"""A comparison that follows a buffer.

Only the blocks that are looked at are encoded here, so a key costs the same in any size of text. A job counts the
rest: `errand` hands out a stretch of text, `count_passage` runs in the job's process, and `take` adds its result.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from inspector.analysis.compare.blocks import COUNTED_BLOCK_BYTES, Block, BlockList, Landmarks
from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.costs import Cost, cost_of
from inspector.analysis.compare.lineup import Lineup, RawPassage
from inspector.analysis.compare.page import Page
from inspector.analysis.compare.totals import RunningTotals, Totals
from inspector.engine.cuts import passages
from inspector.progress import Progress, no_progress
from inspector.text.buffer import Buffer, Change, Span
from inspector.text.reading import utf8_chunks

_BLOCK_BYTES = 128
_BLOCKS_IN_A_SHORT_TEXT = 12
# Enough for the batch loop to be at its best, and little enough that the counts on screen rise several times a second.
_ERRAND_BYTES = 512 * 1024
_COMPARISONS_KEPT = 400


class Errand(NamedTuple):
    """A block for a job to count."""

    block: Block
    passage: RawPassage


def count_passage(lineup: Lineup, passage: RawPassage, progress: Progress = no_progress) -> Iterator[Block]:
    """Cut a passage into blocks, and count each. Only the job's process imports NumPy for it."""
    from inspector.analysis.compare.long.counting import counted_blocks

    return counted_blocks(lineup, passage, progress)


def total_costs(lineup: Lineup, data: bytes) -> list[Cost]:
    """A block at a time, so that a long text takes little memory."""
    costs = []
    for tokenizer in lineup.tokenizers:
        total = Cost(0, 0)
        for passage in passages(tokenizer.cut_test(lineup.specials), utf8_chunks(data)):
            total = total.plus(cost_of(tokenizer, passage.text.encode(), lineup.records(tokenizer, passage)))
        costs.append(total)
    return costs


class LiveComparison:
    def __init__(self, buffer: Buffer, lineup: Lineup, block_bytes: int = _BLOCK_BYTES) -> None:
        self.buffer = buffer
        self.lineup = lineup
        # Of the blocks that are counted so far; see `is_counted`.
        self.totals = Totals.of_nothing(len(lineup.tokenizers))
        self._block_bytes = block_bytes
        # How far from an offset its block is cut. Proving a first cut takes milliseconds, so for a short text that
        # waits until it is edited.
        self._reach = block_bytes
        if len(buffer) <= _BLOCKS_IN_A_SHORT_TEXT * block_bytes:
            self._reach = max(len(buffer), block_bytes)
        self._list = BlockList(buffer, lineup.is_cut)
        self._running = RunningTotals(self._list.blocks, self.totals)
        self._recently_encoded: deque[Block] = deque()
        # Every block before this index is counted.
        self._counted_until = 0

    def edited(self, change: Change) -> None:
        self._reach = self._block_bytes
        index, replaced = self._list.join_around(change)
        if counted := [block.totals for block in replaced if block.totals]:
            self.totals = self.totals.minus(Totals.plus(*counted))
        self._counted_until = min(self._counted_until, index)

    def block_at(self, offset: int) -> tuple[int, Comparison]:
        """The start of the block that holds an offset, and its comparison, whose offsets count from that start."""
        index = self._list.cut_down(offset, self._reach)
        return self._list.starts[index], self._comparison(index)

    def blocks_from(self, offset: int) -> Iterator[tuple[int, Comparison]]:
        """They stop short at a block that waits for a job."""
        while not self.is_slow_at(offset):
            yield self.block_at(offset)
            _, offset = self.span_at(offset)
            if offset >= len(self.buffer):
                return

    def ready_from(self, earliest: int, offset: int) -> int:
        """How far back from an offset `blocks_from` can start and still reach it, but no further than `earliest`."""
        while offset > earliest and not self.is_slow_at(offset - 1):
            offset, _ = self.span_at(offset - 1)
        return max(offset, earliest)

    def is_slow_at(self, offset: int) -> bool:
        """Whether `block_at` would take longer than a key should. Finding that out is quick."""
        block = self.stretch_at(offset)
        if not block.is_long and not block.totals:
            block = self._list.blocks[self._list.cut_down(offset, self._reach)]
        return block.is_long and not block.totals

    def stretch_at(self, offset: int) -> Block:
        """It is the same object for as long as the text there is not edited or cut."""
        return self._list.blocks[self._list.index_at(offset)]

    def span_at(self, offset: int) -> Span:
        """Of that stretch."""
        index = self._list.index_at(offset)
        return self._list.starts[index], self._list.end(index)

    def skip_counted(self, offset: int, is_wanted: Callable[[Landmarks], bool], *, backwards: bool) -> int | None:
        """The nearest offset from here on whose block is not counted, or has landmarks that are wanted."""
        blocks = self._list.blocks
        first = self._list.index_at(offset)
        indexes = range(first, -1, -1) if backwards else range(first, len(blocks))
        for index in indexes:
            landmarks = blocks[index].landmarks
            if landmarks is None or is_wanted(landmarks):
                if backwards:
                    return min(offset, max(self._list.end(index) - 1, 0))
                return max(offset, self._list.starts[index])
        return None

    def _comparison(self, index: int) -> Comparison:
        block = self._list.blocks[index]
        if block.comparison:
            return block.comparison
        if block.kept:
            span = self._list.starts[index], self._list.end(index)
            comparison: Comparison = Page(self.buffer, span, self.lineup.tokenizers, block.kept)
        else:
            comparison = self.lineup.compare(self._list.raw_passage(index).decoded())
        block.comparison = comparison
        if not block.totals:
            block.totals = Totals.of(comparison)
            block.landmarks = Landmarks.of(comparison, self.lineup)
            self.totals = self.totals.plus(block.totals)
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
            self._comparison(self._list.cut_down(self._list.starts[index], COUNTED_BLOCK_BYTES))

    def errand(self, wanted: int) -> Errand | None:
        """What a job should count next: the text at an offset, or else the first stretch that is not counted."""
        if self.stretch_at(wanted).totals:
            first = self._first_uncounted()
            if first is None:
                return None
            wanted = self._list.starts[first]
        block = self.stretch_at(wanted)
        was_long = block.is_long
        index = self._list.cut_down(wanted, self._block_bytes if was_long else _ERRAND_BYTES)
        if not was_long:
            # It was cut this large on purpose. Whether it has cuts inside is found out if it is looked at meanwhile.
            self._list.blocks[index].is_long = False
        return Errand(self._list.blocks[index], self._list.raw_passage(index))

    def is_stale(self, errand: Errand) -> bool:
        """Whether its block was edited, cut or counted in the meantime."""
        return errand.block.totals is not None or errand.block not in self._list.blocks

    def take(self, errand: Errand, counted: Sequence[Block]) -> None:
        """The job of a stale errand was only wasted."""
        if self.is_stale(errand):
            return
        index = self._list.blocks.index(errand.block)
        all_totals = [block.totals for block in counted if block.totals]
        starts = accumulate((totals.size for totals in all_totals[:-1]), initial=self._list.starts[index])
        self._list.starts.replace(index, index + 1, list(starts))
        self._list.blocks[index : index + 1] = counted
        self.totals = self.totals.plus(*all_totals)
