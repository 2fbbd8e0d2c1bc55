"""Token counts of files of any size: read a block at a time, and counted on every core."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from inspector import jobs
from inspector.analysis.compare.costs import Cost
from inspector.analysis.compare.lineup import Lineup, Passage
from inspector.analysis.data.claude import Estimator
from inspector.analysis.data.files import FoundFile, Listing
from inspector.analysis.data.tallies import Counts, Skipped, Tally, with_total
from inspector.engine import cuts
from inspector.errors import TokviewError
from inspector.progress import Progress, no_progress
from inspector.text.files import file_chunks, name_of

_BLOCK_CHARACTERS = 16_384
_BATCH_BYTES = 512 * 1024
# Workers take a moment to start, so a small count is done sooner without them.
_SMALL_BYTES = 2 * 1024 * 1024


class _FileBlock(NamedTuple):
    """A stretch of a file that can be encoded alone."""

    tally_index: int
    size: int
    passage: Passage


class _BlockCost(NamedTuple):
    tally_index: int
    size: int
    costs: list[Cost]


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
            reader.tallies[block.tally_index].add(block.costs)
            done += block.size
        if done > _SMALL_BYTES:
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
        for text in cuts.blocks(self._lineup.is_cut, self._chunks(file, tally), _BLOCK_CHARACTERS):
            passage = Passage(text, is_first=tally.bytes == 0, is_last=False)
            size = len(text.encode())
            tally.bytes += size
            yield _FileBlock(len(self.tallies) - 1, size, passage)

    def _chunks(self, file: FoundFile, tally: Tally) -> Iterator[str]:
        for chunk in file_chunks(file.path, self._encoding):
            if not file.is_named and "\0" in chunk:
                raise TokviewError(f"{file.path} is binary")
            for column, estimator in enumerate(self._estimators, start=len(self._frames)):
                tally.costs[column] = tally.costs[column].plus(estimator.cost(chunk))
            yield chunk


def _batches(blocks: Iterable[_FileBlock]) -> Iterator[list[_FileBlock]]:
    batch: list[_FileBlock] = []
    size = 0
    for block in blocks:
        batch.append(block)
        size += block.size
        if size >= _BATCH_BYTES:
            yield batch
            batch = []
            size = 0
    yield batch


def _counted(lineup: Lineup, batches: Iterator[list[_FileBlock]], expected_bytes: int) -> Iterator[list[_BlockCost]]:
    """Here for as long as the work looks small, and then on every core."""
    read = 0
    for batch in batches:
        read += sum(block.size for block in batch)
        if max(read, expected_bytes) > _SMALL_BYTES and jobs.core_count() > 1:
            yield from jobs.spread(partial(_in_a_worker, lineup), _count_batch, chain([batch], batches))
            return
        yield _count_batch(lineup, batch)


def _in_a_worker(lineup: Lineup) -> Lineup:
    gc.disable()  # Encoding makes no cycles.
    return lineup


def _count_batch(lineup: Lineup, batch: list[_FileBlock]) -> list[_BlockCost]:
    return [_BlockCost(block.tally_index, block.size, lineup.bare_costs(block.passage)) for block in batch]
