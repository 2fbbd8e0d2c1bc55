"""Token counts of files of any size: read a block at a time, and counted on every core."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

from inspector import jobs
from inspector.analysis.compare.costs import Cost
from inspector.analysis.compare.lineup import Lineup
from inspector.analysis.data.claude import Estimator
from inspector.analysis.data.contents import NoText, text_of
from inspector.analysis.data.files import FoundFile, Listing
from inspector.analysis.data.folders import folder_totals
from inspector.analysis.data.tallies import Counts, Tally, with_total
from inspector.engine.cuts import Cutter, Passage
from inspector.engine.records import width
from inspector.progress import Progress, no_progress
from inspector.text.files import name_of

_BATCH_BYTES = 512 * 1024
_BATCH_BLOCKS = 4096
_BYTES_WITHOUT_PROGRESS = 2 * 1024 * 1024
# Each worker takes a moment to start and holds the tokenizers again, so a small count does without them.
_SMALL_BYTES = 12 * 1024 * 1024
# Opening a file and keeping its tally takes about as long as encoding this much.
_BYTES_LIKE_A_FILE = 512


class _FileBlock(NamedTuple):
    """A stretch of a file that one family can encode alone."""

    place: int
    family: int
    size: int
    passage: Passage


class _BlockCost(NamedTuple):
    place: int
    family: int
    size: int
    cost: Cost


class CountStep(NamedTuple):
    # The files that were finished or skipped since the last step, in any order.
    tallies: list[Tally]
    # In bytes. What comes through a pipe is not in the total.
    done: int
    total: int


def count_files(
    listing: Listing,
    lineup: Lineup,
    estimators: Sequence[Estimator] = (),
    encoding: str | None = None,
    progress: Progress = no_progress,
) -> Counts:
    tallies = []
    for step in finished_tallies(listing, lineup, estimators, encoding):
        tallies += step.tallies
        if step.done > _BYTES_WITHOUT_PROGRESS:
            progress("counting", step.done, step.total or None)
    tallies.sort(key=lambda tally: tally.place)
    names = [tokenizer.name for tokenizer in lineup.tokenizers]
    labels = [estimator.label for estimator in estimators]
    counts = with_total(names + labels, tallies)
    counts.folders = folder_totals(listing.files, tallies)
    if listing.baseline is not None:
        counts.baseline = tallies[listing.baseline]
    return counts


def finished_tallies(
    listing: Listing, lineup: Lineup, estimators: Sequence[Estimator] = (), encoding: str | None = None
) -> Iterator[CountStep]:
    """A step after every batch, even one that finishes no file. Each entry of the listing is in exactly one step."""
    reader = _Reader(listing, lineup, estimators, encoding)
    yield reader.step()
    if lineup.tokenizers:
        expected = listing.size + _BYTES_LIKE_A_FILE * len(listing.files)
        for counted in _counted(lineup, _batches(reader.blocks()), expected):
            reader.add_costs(counted)
            yield reader.step()
    else:
        # Estimates are made as a file is read, so there are no blocks.
        for place in range(len(listing.files)):
            list(reader.blocks_of(place))
            yield reader.step()
    yield reader.step()


@dataclass
class _Unfinished:
    tally: Tally
    is_read: bool = False
    blocks_out: int = 0
    bytes_done: int = 0


class _Reader:
    """Cuts files into blocks, and adds up their costs as they come back."""

    def __init__(self, listing: Listing, lineup: Lineup, estimators: Sequence[Estimator], encoding: str | None) -> None:
        self._files = listing.files
        self._estimators = estimators
        self._encoding = encoding
        self._cut_tests = [tokenizer.cut_test(lineup.specials) for tokenizer in lineup.tokenizers]
        # BOS and EOS, which even an empty file has.
        frames = lineup.compare(Passage("", is_first=True, is_last=True)).costs
        self._starting_costs = frames + [Cost(0, 0) for _ in estimators]
        self._total = listing.size
        self._done = 0
        self._unfinished: dict[int, _Unfinished] = {}
        self._finished: list[Tally] = []
        for place, entry in enumerate(listing.left_out, start=len(listing.files)):
            tally = Tally(name_of(entry.path), self._no_costs(), 0, entry.reason, entry.detail, entry.is_folder)
            tally.place = place
            self._finished.append(tally)

    def step(self) -> CountStep:
        step = CountStep(self._finished, self._done, self._total)
        self._finished = []
        return step

    def blocks(self) -> Iterator[_FileBlock]:
        for place in range(len(self._files)):
            yield from self.blocks_of(place)

    def blocks_of(self, place: int) -> Iterator[_FileBlock]:
        file = self._files[place]
        tally = Tally(name_of(file.path), self._starting_costs.copy(), place=place)
        unfinished = _Unfinished(tally)
        self._unfinished[place] = unfinished
        try:
            for family, passage in self._passages(file, tally):
                unfinished.blocks_out += 1
                yield _FileBlock(place, family, width(passage.text), passage)
        except NoText as error:
            tally.skipped = error.reason
            tally.detail = error.detail
        unfinished.is_read = True
        if not unfinished.blocks_out:
            self._finish(place)

    def add_costs(self, blocks: Iterable[_BlockCost]) -> None:
        for block in blocks:
            unfinished = self._unfinished[block.place]
            unfinished.tally.add_to(block.family, block.cost)
            share = block.size // len(self._cut_tests)
            unfinished.bytes_done += share
            self._done += share
            unfinished.blocks_out -= 1
            if unfinished.is_read and not unfinished.blocks_out:
                self._finish(block.place)

    def _passages(self, file: FoundFile, tally: Tally) -> Iterator[tuple[int, Passage]]:
        """Each with its family."""
        cutters = [Cutter(test) for test in self._cut_tests]
        for chunk in text_of(file, self._encoding):
            tally.bytes += width(chunk)
            for column, estimator in enumerate(self._estimators, start=len(cutters)):
                tally.add_to(column, estimator.cost(chunk))
            for family, cutter in enumerate(cutters):
                if passage := cutter.add(chunk):
                    yield family, passage
        for family, cutter in enumerate(cutters):
            yield family, cutter.finish()

    def _finish(self, place: int) -> None:
        unfinished = self._unfinished.pop(place)
        tally = unfinished.tally
        # Blocks are measured as UTF-8 and the total as on disk, and a skipped file is done too.
        size = self._files[place].size or tally.bytes
        self._done += size - unfinished.bytes_done
        if tally.skipped:
            tally.costs = self._no_costs()
            tally.bytes = 0
        self._finished.append(tally)

    def _no_costs(self) -> list[Cost]:
        return [Cost(0, 0)] * len(self._starting_costs)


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
        if sizes[block.family] >= _BATCH_BYTES or len(waiting[block.family]) >= _BATCH_BLOCKS:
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
    return [_BlockCost(block.place, block.family, block.size, cost) for block, cost in zip(batch, costs)]
