"""What the jobs that examine a data set are handed."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.chat.review import Entrant
from inspector.analysis.data.sets.layouts import Shape
from inspector.text.records.record import Record


class Plan(NamedTuple):
    shape: Shape
    entrants: Sequence[Entrant]


class Batch(NamedTuple):
    first_row: int
    records: list[Record]
    # In characters.
    size: int
    bytes_read: int
