"""A comparison that follows a buffer, encoding only the block around an edit and only the blocks that are asked for."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import add, sub

from inspector.analysis.compare.comparison import Comparison
from inspector.analysis.compare.costs import Cost
from inspector.engine.cuts import CONTEXT, PLACES_TRIED, find_cut
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens
from inspector.text.buffer import Buffer, Change, Span

BLOCK_BYTES = 384
_CONTEXT_BYTES = 4 * CONTEXT
_BLOCKS_KEPT = 400
_LONG_BLOCK_BYTES = 12_000


@dataclass(eq=False)
class _Block:
    comparison: Comparison | None = None
    # Each family's tokens, each family's lost bytes, then the disagreements.
    # They outlive the comparison, which is let go to save memory.
    counts: list[int] = field(default_factory=list)
    # No cut was found in it, as in a run of 100,000 letters. It stays so after an edit, until cuts are sought again.
    is_long: bool = False


class LiveComparison:
    def __init__(
        self,
        buffer: Buffer,
        tokenizers: Sequence[Tokenizer],
        specials: Specials = "parse",
        add_special: bool = False,
        block_bytes: int = BLOCK_BYTES,
    ) -> None:
        self.buffer, self.tokenizers = buffer, tokenizers
        self.specials, self.add_special = specials, add_special
        self._block_bytes = block_bytes
        self._cut_tests = [tokenizer.cut_test(specials) for tokenizer in tokenizers]
        self._starts = [0]
        self._blocks = [_Block()]
        self._recent: deque[_Block] = deque()
        self._totals = [0] * (2 * len(tokenizers) + 1)
        self._counted_until = 0

    def edited(self, change: Change) -> None:
        """Cuts near an edit may no longer hold, so the blocks that they divided become one."""
        first = max(bisect_left(self._starts, change.start - _CONTEXT_BYTES) - 1, 0)
        after = bisect_right(self._starts, change.start + len(change.removed) + _CONTEXT_BYTES)
        for block in self._blocks[first:after]:
            if block.counts:
                self._totals = list(map(sub, self._totals, block.counts))
        growth = len(change.inserted) - len(change.removed)
        self._starts[first + 1 :] = [start + growth for start in self._starts[after:]]
        self._blocks[first:after] = [_Block(is_long=any(block.is_long for block in self._blocks[first:after]))]
        self._counted_until = min(self._counted_until, first)

    def _end(self, index: int) -> int:
        return self._starts[index + 1] if index + 1 < len(self._starts) else len(self.buffer)

    def _is_cut(self, left: str, right: str) -> bool:
        return all(test(left, right) for test in self._cut_tests)

    def _cut_near(self, offset: int, direction: int, bounds: Span, size: int) -> int | None:
        """A cut about `size` bytes to one side of `offset`, or ever further away if there is none."""
        while bounds[0] + size // 2 < (near := offset + direction * size) < bounds[1] - size // 2:
            near = self.buffer.character_start(near)
            before = self.buffer.text_near(near - _CONTEXT_BYTES - 4, near)
            window = before + self.buffer.text_near(near, near + PLACES_TRIED + _CONTEXT_BYTES)
            if (at := find_cut(self._is_cut, window, len(before))) is not None:
                cut = near + len(window[len(before) : at].encode())
                if cut < bounds[1] and (direction > 0 or cut <= offset):
                    return cut
            size *= 4
        return None

    def _index_at(self, offset: int, size: int) -> int:
        """The block that holds an offset, cut down to about this size if it has not been encoded yet."""
        index = bisect_right(self._starts, offset) - 1
        if not (self._blocks[index].counts or self._blocks[index].comparison):
            bounds = self._starts[index], self._end(index)
            for direction in (1, -1):
                if cut := self._cut_near(offset, direction, bounds, size):
                    self._starts.insert(index + 1, cut)
                    self._blocks[index : index + 1] = _Block(), _Block()
            index = bisect_right(self._starts, offset) - 1
            self._blocks[index].is_long = self._end(index) - self._starts[index] > _LONG_BLOCK_BYTES
        return index

    def _encoding_of(self, index: int) -> Callable[[], Comparison]:
        """The work of encoding a block, with all that it needs copied, so that another thread can do it."""
        block, text = self._blocks[index], self.buffer.text(self._starts[index], self._end(index))
        is_first, is_last = index == 0, index == len(self._blocks) - 1

        def tokens_of(tokenizer: Tokenizer) -> Tokens:
            records = tokenizer.records(text, self.specials, continued=not is_first)
            framed = tokenizer.framed(records, start=is_first, end=is_last) if self.add_special else records
            return Tokens(framed, tokenizer.vocabulary)

        def encode() -> Comparison:
            comparison = Comparison(text, self.tokenizers, list(map(tokens_of, self.tokenizers)))
            _ = comparison.disagreements, comparison.costs
            block.comparison = comparison
            return comparison

        return encode

    def _comparison(self, index: int) -> Comparison:
        block = self._blocks[index]
        if not (comparison := block.comparison):
            comparison = self._encoding_of(index)()
            self._recent.append(block)
            if len(self._recent) > _BLOCKS_KEPT:
                self._recent.popleft().comparison = None
        if not block.counts:
            tokens = [cost.tokens for cost in comparison.costs]
            lost = [cost.lost for cost in comparison.costs]
            block.counts = [*tokens, *lost, len(comparison.disagreements)]
            self._totals = list(map(add, self._totals, block.counts))
        return comparison

    def is_slow_at(self, offset: int) -> bool:
        """Whether `block_at` would take longer than a key should. Finding that out is quick."""
        block = self._blocks[bisect_right(self._starts, offset) - 1]
        if not block.is_long:
            block = self._blocks[self._index_at(offset, self._block_bytes)]
        return block.is_long and not block.comparison

    def work_at(self, offset: int) -> Callable[[], Comparison]:
        """What another thread can do to make `block_at` quick. An edit in the meantime only wastes it."""
        return self._encoding_of(self._index_at(offset, self._block_bytes))

    def block_at(self, offset: int) -> tuple[int, Comparison]:
        """The start of the block that holds an offset, and its comparison, whose offsets count from that start."""
        index = self._index_at(offset, self._block_bytes)
        return self._starts[index], self._comparison(index)

    def blocks_from(self, offset: int, direction: int = 1) -> Iterator[tuple[int, Comparison]]:
        while True:
            start, comparison = self.block_at(offset)
            yield start, comparison
            offset = start + len(comparison.data) if direction > 0 else start - 1
            if not 0 <= offset < len(self.buffer):
                return

    def _first_uncounted(self) -> int | None:
        blocks = self._blocks
        self._counted_until = next(
            (i for i in range(self._counted_until, len(blocks)) if not blocks[i].counts), len(blocks)
        )
        return self._counted_until if self._counted_until < len(blocks) else None

    @property
    def is_counted(self) -> bool:
        return self._first_uncounted() is None

    def count_next_block(self) -> Callable[[], Comparison] | None:
        """If the block is a long one, this returns the work for another thread instead."""
        if (index := self._first_uncounted()) is None:
            return None
        # Few of these blocks will be edited, and longer ones keep the list of them short.
        index = self._index_at(self._starts[index], 4 * self._block_bytes)
        if self._blocks[index].is_long and not self._blocks[index].comparison:
            return self._encoding_of(index)
        self._comparison(index)
        return None

    @property
    def costs(self) -> list[Cost]:
        """So far; see `is_counted`."""
        families = len(self.tokenizers)
        return list(map(Cost, self._totals[:families], self._totals[families:-1]))

    @property
    def disagreement_count(self) -> int:
        return self._totals[-1]

    def disagreements_before(self, block_start: int) -> int | None:
        """None while some of the text before that block is still to be counted."""
        index, uncounted = bisect_left(self._starts, block_start), self._first_uncounted()
        is_known = uncounted is None or uncounted >= index
        return sum([block.counts[-1] for block in self._blocks[:index]]) if is_known else None
