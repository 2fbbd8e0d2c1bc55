"""A comparison that follows a buffer, encoding only the block around an edit and only the blocks that are asked for."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from operator import add, sub

from inspector.analysis.buffer import Buffer, Change
from inspector.analysis.compare import Comparison, Span
from inspector.engine.cuts import CONTEXT, PLACES_TRIED, find_cut
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.engine.tokens import Tokens

BLOCK_BYTES = 384
_CONTEXT_BYTES = 4 * CONTEXT
_BLOCKS_KEPT = 400


@dataclass(eq=False)
class _Block:
    comparison: Comparison | None = None
    # Each family's tokens, then the disagreements. They outlive the comparison, which is let go to save memory.
    counts: list[int] = field(default_factory=list)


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
        self._totals = [0] * (len(tokenizers) + 1)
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
        self._blocks[first:after] = [_Block()]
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
        index = bisect_right(self._starts, offset) - 1
        if not self._blocks[index].counts:
            bounds = self._starts[index], self._end(index)
            for direction in (1, -1):
                if cut := self._cut_near(offset, direction, bounds, size):
                    self._starts.insert(index + 1, cut)
                    self._blocks.insert(index + 1, _Block())
        return bisect_right(self._starts, offset) - 1

    def _comparison(self, index: int) -> Comparison:
        block = self._blocks[index]
        if comparison := block.comparison:
            return comparison
        text, tokens = self.buffer.text(self._starts[index], self._end(index)), []
        for tokenizer in self.tokenizers:
            records = tokenizer.records(text, self.specials, continued=index > 0)
            if self.add_special:
                records = tokenizer.framed(records, start=index == 0, end=index == len(self._blocks) - 1)
            tokens.append(Tokens(records, tokenizer.vocabulary))
        comparison = block.comparison = Comparison(text, self.tokenizers, tokens)
        if not block.counts:
            block.counts = [*map(len, tokens), len(comparison.disagreements)]
            self._totals = list(map(add, self._totals, block.counts))
        self._recent.append(block)
        if len(self._recent) > _BLOCKS_KEPT:
            self._recent.popleft().comparison = None
        return comparison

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

    def count_next_block(self) -> None:
        if (index := self._first_uncounted()) is not None:
            # Few of these blocks will be edited, and longer ones keep the list of them short.
            self._comparison(self._index_at(self._starts[index], 4 * self._block_bytes))

    @property
    def token_counts(self) -> list[int]:
        """So far; see `is_counted`."""
        return self._totals[:-1]

    @property
    def disagreement_count(self) -> int:
        return self._totals[-1]

    def disagreements_before(self, block_start: int) -> int | None:
        """None while some of the text before that block is still to be counted."""
        index, uncounted = bisect_left(self._starts, block_start), self._first_uncounted()
        is_known = uncounted is None or uncounted >= index
        return sum([block.counts[-1] for block in self._blocks[:index]]) if is_known else None
