"""Token counts of files of any size: read a block at a time, and counted on every core."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

from inspector.analysis.compare.costs import Cost, cost_of, ratio_to_best
from inspector.engine import cuts
from inspector.engine.spec import Spec, Specials
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError

_BLOCK = 16_384
_BATCH_BYTES = 1 << 19
# Workers take a moment to start, so a small job is done sooner without them.
_ALONE_UNTIL_BYTES = 2 << 20

_worker_tokenizers: list[Tokenizer] = []


@dataclass
class Tally:
    name: str
    costs: list[Cost]
    bytes: int = 0
    skipped: str = ""

    @property
    def tokens(self) -> list[int]:
        return [cost.tokens for cost in self.costs]

    @property
    def lost(self) -> list[int]:
        return [cost.lost for cost in self.costs]

    @property
    def bytes_per_token(self) -> list[float]:
        return [round(self.bytes / max(count, 1), 3) for count in self.tokens]

    @property
    def ratios(self) -> list[float | None]:
        return [ratio_to_best(cost, self.costs) for cost in self.costs]


def total_of(tallies: Iterable[Tally], families: int) -> Tally:
    total = Tally("total", [Cost(0, 0)] * families)
    for tally in tallies:
        if not tally.skipped:
            total.costs = list(map(Cost.plus, total.costs, tally.costs))
            total.bytes += tally.bytes
    return total


class Text(NamedTuple):
    """If it `may_be_binary`, a text that cannot be read is skipped rather than an error."""

    name: str
    chunks: Iterator[str]
    may_be_binary: bool = False


class _Block(NamedTuple):
    text: str
    continued: bool


def _leave_with_parent() -> None:
    """For a worker process: Ctrl+C is the parent's to handle, and no worker outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _start_worker(named_specs: list[tuple[str, Spec]]) -> None:
    _leave_with_parent()
    gc.disable()  # Encoding makes no cycles.
    _worker_tokenizers.extend(Tokenizer(spec, name) for name, spec in named_specs)


def _count(
    batch: list[_Block], specials: Specials, tokenizers: Sequence[Tokenizer] = _worker_tokenizers
) -> list[list[Cost]]:
    """For each tokenizer, the cost of each block."""

    def cost(tokenizer: Tokenizer, block: _Block) -> Cost:
        records = tokenizer.records(block.text, specials, continued=block.continued)
        return cost_of(tokenizer, block.text.encode(), records)

    return [[cost(tokenizer, block) for block in batch] for tokenizer in tokenizers]


def _without_nul(chunks: Iterable[str]) -> Iterator[str]:
    for chunk in chunks:
        if "\0" in chunk:
            raise TokviewError("binary")
        yield chunk


def _batches(
    texts: Iterable[Text], tallies: list[Tally], frames: list[Cost], is_cut: cuts.CutTest
) -> Iterator[tuple[list[Tally], list[_Block], int]]:
    """Blocks, the tally that each belongs to, and their size."""
    owners: list[Tally] = []
    batch: list[_Block] = []
    size = 0
    for name, chunks, may_be_binary in texts:
        tallies.append(tally := Tally(name, frames.copy()))
        try:
            for index, block in enumerate(
                cuts.blocks(is_cut, _without_nul(chunks) if may_be_binary else chunks, _BLOCK)
            ):
                tally.bytes += (length := len(block.encode()))
                owners.append(tally)
                batch.append(_Block(block, index > 0))
                if (size := size + length) >= _BATCH_BYTES:
                    yield owners, batch, size
                    owners, batch, size = [], [], 0
        except (TokviewError, OSError) as error:
            if not may_be_binary:
                raise
            tally.skipped = "unreadable" if isinstance(error, OSError) else "binary"
    yield owners, batch, size


def count_texts(
    tokenizers: Sequence[Tokenizer],
    texts: Iterable[Text],
    specials: Specials = "parse",
    add_special: bool = False,
    progress: Callable[[int], None] = lambda size: None,
    expected_bytes: int = 0,
) -> list[Tally]:
    tests = [tokenizer.cut_test(specials) for tokenizer in tokenizers]
    frames = [Cost(len(tokenizer.encode("", add_special=add_special)), 0) for tokenizer in tokenizers]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 60)
    tallies: list[Tally] = []
    running: deque[tuple[list[Tally], int, Future[list[list[Cost]]]]] = deque()
    pool, read = None, 0

    def add_up(owners: list[Tally], size: int, costs: list[list[Cost]]) -> None:
        for family, column in enumerate(costs):
            for tally, cost in zip(owners, column):
                tally.costs[family] = tally.costs[family].plus(cost)
        progress(size)

    def collect(leaving: int) -> None:
        while len(running) > leaving:
            owners, size, future = running.popleft()
            add_up(owners, size, future.result())

    with ExitStack() as stack:
        try:
            for owners, batch, size in _batches(texts, tallies, frames, lambda a, b: all(test(a, b) for test in tests)):
                read += size
                if pool is None and cores > 1 and max(read, expected_bytes) > _ALONE_UNTIL_BYTES:
                    specs = [(tokenizer.name, tokenizer.spec) for tokenizer in tokenizers]
                    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _start_worker, (specs,))
                    stack.callback(pool.shutdown, cancel_futures=True)
                if pool is None:
                    add_up(owners, size, _count(batch, specials, tokenizers))
                else:
                    running.append((owners, size, pool.submit(_count, batch, specials)))
                    collect(leaving=2 * cores)
            collect(leaving=0)
        except BrokenProcessPool:
            raise TokviewError("a worker process was killed, perhaps for want of memory") from None
    return tallies
