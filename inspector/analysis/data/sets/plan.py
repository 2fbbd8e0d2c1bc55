"""What the jobs that examine a data set are handed."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.chat.review import ChatOptions
from inspector.analysis.data.sets.layouts import Shape
from inspector.engine.tokenizer import Tokenizer
from inspector.text.records.record import Record


class Entrant(NamedTuple):
    tokenizer: Tokenizer
    options: ChatOptions


class Plan(NamedTuple):
    shape: Shape
    entrants: Sequence[Entrant]


class Batch(NamedTuple):
    first_row: int
    records: list[Record]
    # In characters.
    size: int
    bytes_read: int
