"""Examines a batch of rows in every family. It runs in a job, since a chat template is a stranger's program."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, cast

from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.data.sets.examples import Example, Plain, examples_of
from inspector.analysis.data.sets.layouts import SIDES, Layout
from inspector.analysis.data.sets.measuring import ExampleResult, Measurer
from inspector.analysis.data.sets.plan import Batch, Plan
from inspector.analysis.data.sets.results import Examined, Flaw, FlawKind, RowResult, printable
from inspector.analysis.data.sets.row_checks import check_example, check_pair
from inspector.errors import TokviewError

_OPENING_CHARACTERS = 160


class _Entry(NamedTuple):
    """An example, and the row that it is of."""

    example: Example
    row: RowResult
    # What each of its problems starts with, which in a preference pair is its side.
    prefix: str

    def note_problems(self, flaws: Iterable[Flaw], family: int | None = None) -> None:
        self.row.problems += [Flaw(flaw.kind, printable(self.prefix + flaw.detail), family) for flaw in flaws]


class Examiner:
    def __init__(self, plan: Plan) -> None:
        self._shape = plan.shape
        self._measurers = []
        for tokenizer, options in plan.entrants:
            # A trainer adds a generation prompt only where it has the model write the reply.
            as_trained = options._replace(generation_prompt=plan.shape.is_prompts_alone)
            self._measurers.append(Measurer(tokenizer, as_trained))

    def examine(self, batch: Batch) -> Examined:
        examined = Examined([], batch.bytes_read, batch.size, Counter())
        entries = []
        for number, record in enumerate(batch.records, batch.first_row):
            row = RowResult(number, record.line, [[] for _ in self._measurers], [], [])
            examined.rows.append(row)
            try:
                examples, unused = examples_of(record.value(), self._shape)
            except TokviewError as error:
                place = f"line {record.line}: " if record.line else ""
                row.problems.append(Flaw(FlawKind.BROKEN, printable(f"{place}{error}")))
                row.opening = _opening(record.content if isinstance(record.content, str) else "")
                continue
            for key, value in unused.items():
                examined.unused_sizes[printable(key)] += len(str(value))
            row.opening = _opening(_first_text(examples[0]))
            entries += self._checked_entries(examples, row)
        for family in range(len(self._measurers)):
            self._measure(entries, family)
        return examined

    def _checked_entries(self, examples: Sequence[Example], row: RowResult) -> list[_Entry]:
        prefixes = [""]
        if self._shape.layout is Layout.PREFERENCE:
            prefixes = [f"{side}: " for side in SIDES]
            row.problems += check_pair(examples)
        entries = [_Entry(example, row, prefix) for example, prefix in zip(examples, prefixes)]
        if not self._shape.is_prompts_alone:
            for entry in entries:
                entry.note_problems(check_example(entry.example))
        return entries

    def _measure(self, entries: Sequence[_Entry], family: int) -> None:
        failed = []
        for entry, result in zip(entries, self._results(self._measurers[family], entries)):
            row = entry.row
            if result.measure:
                row.measures[family].append(result.measure)
            else:
                failed.append(row)
            if result.flaws:
                entry.note_problems(result.flaws, family)
            for note in result.notes:
                row.notes.append(Flaw(FlawKind.NOTE, printable(note), family))
        # One side does not tell how long a pair is.
        for row in failed:
            row.measures[family].clear()

    def _results(self, measurer: Measurer, entries: Sequence[_Entry]) -> Iterator[ExampleResult]:
        examples = [entry.example for entry in entries]
        if self._shape.is_chat:
            return measurer.conversations(cast(list[Conversation], examples))
        return measurer.plain_texts(cast(list[Plain], examples))


def _first_text(example: Example) -> str:
    """A system prompt is often the same in every row, so it is passed over."""
    if isinstance(example, Plain):
        return example.prompt or example.completion
    for message in example.messages:
        if message["role"] not in ("system", "developer"):
            return str(message.get("content") or "")
    return ""


def _opening(text: str) -> str:
    return printable(text[:_OPENING_CHARACTERS])
