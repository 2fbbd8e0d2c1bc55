"""The two ways in which an untrained row shows, each scaled so that the median slot scores 1.

Direction. An output layer pushes the row of every token that is not next away from the text, so the rows of tokens that
never come next end up pointing the same way. A row scores 1 − its cosine to the mean of rows known to be untrained.

Length. An input row that is never looked up gets only weight decay, and shrinks. A row scores its length.

Not every model shows either. So a measure is sound only if the rows known to be untrained do score near 0 by it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inspector.analysis.vocab.training.duplicates import GROUP_SIZE, SKETCH_WIDTH, most_nearly_duplicate, unit_rows
from inspector.analysis.vocab.training.scores import THRESHOLD, Reference, RowMeasure
from inspector.errors import TokviewError
from inspector.formats.weights.rows import Floats, RowReader
from inspector.progress import Progress

Known = dict[Reference, list[int]]

# Fewer would be close to their own mean whatever they are.
_FEWEST_REFERENCE_ROWS = 4
_MOST_ROWS_AVERAGED = 256
# A few placeholders may have been put to use.
_SHARE_THAT_MUST_SCORE_LOW = 0.75
# Rows that were picked for being alike must be far more alike than trained ones get, such as those of two years.
_DUPLICATES_THRESHOLD = 0.03
# A median distance under this is only rounding.
_LEAST_SPREAD = 1e-4
_BATCHES_BETWEEN_REPORTS = 256


class MeasuredRows(NamedTuple):
    measure: RowMeasure
    reference: Reference
    reference_rows: list[int]
    scores: Floats

    @property
    def reference_score(self) -> float:
        """Most of the reference rows score no more than this."""
        in_order = np.sort(self.scores[self.reference_rows])
        return float(in_order[int(_SHARE_THAT_MUST_SCORE_LOW * len(in_order))])

    @property
    def is_sound(self) -> bool:
        if self.reference is Reference.DUPLICATES:
            return self.reference_score < _DUPLICATES_THRESHOLD
        return self.reference_score < THRESHOLD


class _Scan(NamedTuple):
    lengths: Floats
    sketches: Floats
    # Each row's product with each of the directions.
    products: Floats


class TensorMeasures:
    """Making one reads the tensor once, which serves both measures and every known reference."""

    def __init__(self, reader: RowReader, known: Known, slot_count: int, progress: Progress) -> None:
        self._reader = reader
        self._slot_count = slot_count
        self._progress = progress
        self._known = {reference: rows for reference, rows in known.items() if len(rows) >= _FEWEST_REFERENCE_ROWS}
        self._directions = {reference: self._mean_direction(rows) for reference, rows in self._known.items()}
        self._scan = self._scanned(list(self._directions.values()))

    def by(self, measure: RowMeasure) -> MeasuredRows | None:
        """With the first reference that is sound. Failing that, with the first that was tried, if there was one."""
        tried = []
        for reference in self._known:
            measured = self._against_known(measure, reference)
            if not measured:
                continue
            # Text never has invalid UTF-8. If even those rows do not stand out, it means nothing that others do.
            if measured.is_sound or reference is Reference.INVALID_UTF8:
                return measured
            tried.append(measured)
        found = self._against_shortest() if measure is RowMeasure.LENGTH else self._against_duplicates()
        if found and (found.is_sound or not tried):
            return found
        return tried[0] if tried else None

    def _against_known(self, measure: RowMeasure, reference: Reference) -> MeasuredRows | None:
        rows = self._known[reference]
        are_zeros = not self._directions[reference].any()
        if measure is RowMeasure.LENGTH:
            # Zeros that were put there after training say nothing of how it treated a row.
            if are_zeros and reference is Reference.PADDING:
                return None
            return self._scaled(measure, reference, rows, self._scan.lengths)
        if are_zeros:
            return None
        products = self._scan.products[list(self._directions).index(reference)]
        return self._scaled(measure, reference, rows, self._distances(products))

    def _against_shortest(self) -> MeasuredRows | None:
        lengths = self._scan.lengths
        rows = np.argsort(lengths[: self._slot_count], kind="stable")[:GROUP_SIZE].tolist()
        return self._scaled(RowMeasure.LENGTH, Reference.SHORTEST, rows, lengths)

    def _against_duplicates(self) -> MeasuredRows | None:
        # Padding has been tried, and rows of zeros have no direction.
        eligible = np.flatnonzero(self._scan.lengths[: self._slot_count])
        rows = most_nearly_duplicate(self._reader, self._scan.sketches, eligible)
        if not rows:
            return None
        direction = self._mean_direction(rows)
        products = np.empty_like(self._scan.lengths)
        for places, batch in self._batches():
            np.vecdot(batch, direction, out=products[places])
        return self._scaled(RowMeasure.DIRECTION, Reference.DUPLICATES, rows, self._distances(products))

    def _distances(self, products: Floats) -> Floats:
        """A row of zeros has learned nothing, and is at no distance."""
        lengths = self._scan.lengths
        cosines = np.divide(products, lengths, out=np.ones_like(products), where=lengths > 0)
        distances: Floats = np.maximum(1 - cosines, 0)
        return distances

    def _scaled(
        self, measure: RowMeasure, reference: Reference, rows: list[int], values: Floats
    ) -> MeasuredRows | None:
        median = np.median(values[: self._slot_count])
        if median < _LEAST_SPREAD:
            return None
        return MeasuredRows(measure, reference, rows, values / median)

    def _mean_direction(self, rows: list[int]) -> Floats:
        step = len(rows) // _MOST_ROWS_AVERAGED + 1
        mean = self._reader.pick(rows[::step]).mean(axis=0, keepdims=True)
        direction: Floats = unit_rows(mean)[0]
        return direction

    def _scanned(self, directions: list[Floats]) -> _Scan:
        tensor = self._reader.tensor
        sketch_width = min(SKETCH_WIDTH, tensor.width)
        squares = np.empty(tensor.row_count, np.float32)
        sketches = np.empty((tensor.row_count, sketch_width), np.float32)
        products = np.empty((len(directions), tensor.row_count), np.float32)
        for places, batch in self._batches():
            np.vecdot(batch, batch, out=squares[places])
            sketches[places] = batch[:, :sketch_width]
            for direction, its_products in zip(directions, products):
                np.vecdot(batch, direction, out=its_products[places])
        broken = np.flatnonzero(~np.isfinite(squares))
        if len(broken):
            raise TokviewError(f"row {broken[0]} of {tensor.name} holds values that are infinite or not numbers")
        return _Scan(np.sqrt(squares), sketches, products)

    def _batches(self) -> Iterator[tuple[slice, Floats]]:
        tensor = self._reader.tensor
        for number, (places, batch) in enumerate(self._reader.batches()):
            if number % _BATCHES_BETWEEN_REPORTS == 0:
                self._progress(f"reading {tensor.name}", places.start, tensor.row_count)
            yield places, batch
