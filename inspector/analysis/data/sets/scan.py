"""Goes through a data set once, on every core and in bounded memory."""

import gc
import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inspector import jobs
from inspector.analysis.chat.review import Entrant
from inspector.analysis.data.sets.examples import Example, examples_of
from inspector.analysis.data.sets.layouts import USUAL_KEYS, Shape
from inspector.analysis.data.sets.plan import Batch, Plan
from inspector.analysis.data.sets.results import Examined
from inspector.catalog.files import naming
from inspector.errors import TokviewError
from inspector.text.records.record import Record
from inspector.text.records.source import RecordSource

if TYPE_CHECKING:
    from inspector.analysis.data.sets.examiner import Examiner

_SAMPLE_ROWS = 100
_BATCH_CHARACTERS = 500_000
_MOST_ROWS_IN_A_BATCH = 2000
# A batch takes under a second for each family. Only a template that runs away takes this long.
_SECONDS_FOR_A_FAMILY = 30
# A batch keeps most of what it makes until it is done, so looking for cycles often finds little.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_WORKER_MEMORY_BYTES = 4 << 30


class DataSet:
    """Opening it reads only the first rows, from which the layout is told."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        with naming(path):
            self.source = RecordSource(path, encoding, USUAL_KEYS)
        self._records = iter(self.source)
        with naming(self.source.name):
            self._first_records = list(islice(self._records, _SAMPLE_ROWS))
            self.sample = _parsed(self._first_records)

    def records(self) -> Iterator[Record]:
        with naming(self.source.name):
            yield from chain(self._first_records, self._records)

    def examined(self, shape: Shape, entrants: Sequence[Entrant]) -> Iterator[Examined]:
        plan = Plan(shape, entrants)
        return jobs.spread(partial(_new_examiner, plan), _examine, self._batches(), partial(_limit, len(entrants)))

    def examples_in(self, row: int, shape: Shape) -> list[Example]:
        """It raises the row's error, if the row is broken."""
        record = next(islice(self.records(), row - 1, None), None)
        if record is None:
            raise TokviewError(f"{self.source.name} no longer has a row {row:,}")
        return examples_of(record.value(), shape).examples

    def _batches(self) -> Iterator[Batch]:
        first_row = 1
        records: list[Record] = []
        size = 0
        for record in self.records():
            records.append(record)
            size += len(str(record.content))
            if size >= _BATCH_CHARACTERS or len(records) >= _MOST_ROWS_IN_A_BATCH:
                yield Batch(first_row, records, size, self.source.bytes_read)
                first_row += len(records)
                records = []
                size = 0
        if records:
            yield Batch(first_row, records, size, self.source.bytes_read)


def _parsed(records: Sequence[Record]) -> list[Any]:
    if not records:
        raise TokviewError("it has no rows")
    rows = []
    errors = []
    for record in records:
        try:
            rows.append(record.value())
        except TokviewError as error:
            errors.append(f"line {record.line}: {error}")
    if not rows:
        raise TokviewError(f"none of its first rows can be read; {errors[0]}")
    return rows


def _limit(family_count: int, job: jobs.Job[Examined], batch: Batch) -> None:
    seconds = _SECONDS_FOR_A_FAMILY * family_count * max(batch.size / _BATCH_CHARACTERS, 1)
    rows = f"rows {batch.first_row:,} to {batch.first_row + len(batch.records) - 1:,}"
    job.limit(seconds, TokviewError(f"a chat template was stopped after running for {seconds:.0f} seconds on {rows}"))


def _new_examiner(plan: Plan) -> "Examiner":
    # Only the jobs' processes need Jinja.
    from inspector.analysis.chat.sandbox import limit_memory
    from inspector.analysis.data.sets.examiner import Examiner

    # NumPy would set address space aside for a thread on every core.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    limit_memory(_WORKER_MEMORY_BYTES)
    examiner = Examiner(plan)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    return examiner


def _examine(examiner: "Examiner", batch: Batch) -> Examined:
    return examiner.examine(batch)
