"""Token counts of files of any size: read a block at a time, and counted on every core."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from inspector import jobs
from inspector.analysis.compare.costs import Cost
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.data.claude import Estimator
from inspector.analysis.data.files import FoundFile, Listing
from inspector.analysis.data.tallies import Counts, Skipped, Tally, with_total
from inspector.engine.cuts import Cutter, Passage
from inspector.engine.records import width
from inspector.errors import TokviewError
from inspector.progress import Progress, no_progress
from inspector.text.files import file_chunks, name_of

_BATCH_BYTES = 512 * 1024
_BYTES_WITHOUT_PROGRESS = 2 * 1024 * 1024
# Each worker takes a moment to start and holds the tokenizers again, so a small count does without them.
_SMALL_BYTES = 12 * 1024 * 1024


class _FileBlock(NamedTuple):
    """A stretch of a file that one family can encode alone."""

    tally_index: int
    family: int
    size: int
    passage: Passage


class _BlockCost(NamedTuple):
    tally_index: int
    family: int
    size: int
    cost: Cost


def count_files(
    listing: Listing,
    lineup: Lineup,
    estimators: Sequence[Estimator] = (),
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Counts:
    reader = _Reader(lineup, estimators, encoding)
    batches = _batches(reader.blocks(listing.files))
    expected = listing.size
    done = 0
    for counted in _counted(lineup, batches, expected):
        for block in counted:
            reader.tallies[block.tally_index].add_to(block.family, block.cost)
            done += block.size // len(lineup.tokenizers)
        if done > _BYTES_WITHOUT_PROGRESS:
            progress("counting", done, expected or None)
    names = [tokenizer.name for tokenizer in lineup.tokenizers]
    labels = [estimator.label for estimator in estimators]
    return with_total(names + labels, reader.tallies)


class _Reader:
    """Cuts files into blocks. It starts a tally for each file, with all that is known without encoding it."""

    def __init__(self, lineup: Lineup, estimators: Sequence[Estimator], encoding: str | None) -> None:
        self.tallies: list[Tally] = []
        self._lineup = lineup
        self._estimators = estimators
        self._encoding = encoding
        # BOS and EOS, which even an empty file has.
        self._frames = lineup.compare(Passage("", is_first=True, is_last=True)).costs

    def blocks(self, files: Iterable[FoundFile]) -> Iterator[_FileBlock]:
        for file in files:
            estimates = [Cost(0, 0) for _ in self._estimators]
            tally = Tally(name_of(file.path), self._frames + estimates)
            self.tallies.append(tally)
            try:
                yield from self._blocks_of(file, tally)
            except TokviewError:
                if file.is_named:
                    raise
                tally.skipped = Skipped.BINARY
            except OSError:
                if file.is_named:
                    raise
                tally.skipped = Skipped.UNREADABLE

    def _blocks_of(self, file: FoundFile, tally: Tally) -> Iterator[_FileBlock]:
        cutters = [Cutter(tokenizer.cut_test(self._lineup.specials)) for tokenizer in self._lineup.tokenizers]
        for chunk in self._chunks(file, tally):
            tally.bytes += width(chunk)
            for family, cutter in enumerate(cutters):
                if passage := cutter.add(chunk):
                    yield self._block(family, passage)
        for family, cutter in enumerate(cutters):
            yield self._block(family, cutter.finish())

    def _block(self, family: int, passage: Passage) -> _FileBlock:
        return _FileBlock(len(self.tallies) - 1, family, width(passage.text), passage)

    def _chunks(self, file: FoundFile, tally: Tally) -> Iterator[str]:
        for chunk in file_chunks(file.path, self._encoding):
            if not file.is_named and "\0" in chunk:
                raise TokviewError(f"{file.path} is binary")
            for column, estimator in enumerate(self._estimators, start=len(self._frames)):
                tally.add_to(column, estimator.cost(chunk))
            yield chunk


def _batches(blocks: Iterable[_FileBlock]) -> Iterator[list[_FileBlock]]:
    """Each is of one family: a long block alone, or many short ones."""
    waiting: dict[int, list[_FileBlock]] = defaultdict(list)
    sizes: Counter[int] = Counter()
    for block in blocks:
        if block.size >= _BATCH_BYTES:
            yield [block]
            continue
        waiting[block.family].append(block)
        sizes[block.family] += block.size
        if sizes[block.family] >= _BATCH_BYTES:
            del sizes[block.family]
            yield waiting.pop(block.family)
    yield from waiting.values()


def _counted(lineup: Lineup, batches: Iterator[list[_FileBlock]], expected: int) -> Iterator[list[_BlockCost]]:
    """Here for as long as the work looks small, and then on every core."""
    read = 0
    for batch in batches:
        read += sum(block.size for block in batch if block.family == 0)
        if max(read, expected) > _SMALL_BYTES and jobs.core_count() > 1:
            yield from jobs.spread(partial(_in_a_worker, lineup), _count_batch, chain([batch], batches))
            return
        yield _count_batch(lineup, batch)


def _in_a_worker(lineup: Lineup) -> Lineup:
    gc.disable()  # Encoding makes no cycles.
    return lineup


def _count_batch(lineup: Lineup, batch: list[_FileBlock]) -> list[_BlockCost]:
    tokenizer = lineup.tokenizers[batch[0].family]
    costs = lineup.bare_costs(tokenizer, [block.passage for block in batch])
    return [_BlockCost(block.tally_index, block.family, block.size, cost) for block, cost in zip(batch, costs)]
