"""Examines a batch of rows in every family. It runs in a job, since a chat template is a stranger's program."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from inspector.analysis.chat.conversation import Conversation
from inspector.analysis.chat.findings import ProblemKind
from inspector.analysis.data.sets.examples import Example, Plain, examples_of
from inspector.analysis.data.sets.layouts import SIDES, Layout
from inspector.analysis.data.sets.measuring import Fault, Measured, Measurer
from inspector.analysis.data.sets.messages import has_reply
from inspector.analysis.data.sets.plan import Batch, Plan
from inspector.analysis.data.sets.results import Examined, Flaw, FlawKind, RowResult, printable
from inspector.errors import TokviewError

_OPENING_CHARACTERS = 160


class _Entry(NamedTuple):
    example: Example
    result: RowResult
    # What each of its problems starts with, which in a preference pair is its side.
    prefix: str


class Examiner:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._measurers = []
        for tokenizer, options in plan.entrants:
            # A trainer adds a generation prompt only where it has the model write the reply.
            as_trained = options._replace(generation_prompt=not plan.has_replies)
            self._measurers.append(Measurer(tokenizer, as_trained))

    def examine(self, batch: Batch) -> Examined:
        examined = Examined([], set(), batch.bytes_read)
        entries = []
        for row, record in enumerate(batch.records, batch.first_row):
            result = RowResult(row, record.line, [[] for _ in self._measurers], [], [])
            examined.rows.append(result)
            try:
                examples, unused_keys = examples_of(record.value(), self._plan.shape)
            except TokviewError as error:
                place = f"line {record.line}: " if record.line else ""
                result.problems.append(Flaw(None, FlawKind.BROKEN, printable(f"{place}{error}")))
                result.opening = _opening(record.content if isinstance(record.content, str) else "")
            else:
                examined.unused_keys.update(map(printable, unused_keys))
                entries += self._entries(examples, result)
        for family, measurer in enumerate(self._measurers):
            failed = []
            for entry, outcome in zip(entries, self._outcomes(measurer, entries)):
                _add(entry, family, outcome)
                if outcome.measure is None:
                    failed.append(entry.result)
            # One side does not tell how long a pair is.
            for result in failed:
                result.measures[family].clear()
        return examined

    def _entries(self, examples: Sequence[Example], result: RowResult) -> list[_Entry]:
        """It also notes the problems that need no family to be seen."""
        result.opening = _opening(_first_text(examples[0]))
        prefixes = [""]
        if self._plan.shape.layout is Layout.PREFERENCE:
            prefixes = [f"{side}: " for side in SIDES]
            if examples[0] == examples[1]:
                detail = "both sides are the same, so there is no preference to learn"
                result.problems.append(Flaw(None, FlawKind.SAME_SIDES, detail))
        entries = [_Entry(example, result, prefix) for example, prefix in zip(examples, prefixes)]
        for entry in entries:
            if fault := self._lack_of(entry.example):
                result.problems.append(Flaw(None, fault.kind, entry.prefix + fault.detail))
        return entries

    def _lack_of(self, example: Example) -> Fault | None:
        if isinstance(example, Conversation):
            return _unanswered(example) if self._plan.has_replies else None
        if not example.as_text().strip():
            return Fault(FlawKind.EMPTY_TEXT, "it has no text")
        if not example.completion.strip():
            return Fault(ProblemKind.EMPTY_REPLY, "the completion has no text")
        return None

    def _outcomes(self, measurer: Measurer, entries: Sequence[_Entry]) -> Iterator[Measured]:
        examples = [entry.example for entry in entries]
        if self._plan.shape.is_chat:
            return measurer.conversations(cast(list[Conversation], examples))
        return measurer.plain_texts(cast(list[Plain], examples))


def _unanswered(conversation: Conversation) -> Fault | None:
    messages = conversation.messages
    if not has_reply(messages):
        return Fault(FlawKind.NO_REPLY, "no message is the assistant's, so nothing is trained on")
    if messages[-1]["role"] == "user":
        return Fault(FlawKind.NO_REPLY, f"message {len(messages)} (user) is the last, and has no reply")
    return None


def _add(entry: _Entry, family: int, outcome: Measured) -> None:
    result = entry.result
    if outcome.measure:
        result.measures[family].append(outcome.measure)
    for kind, detail in outcome.faults:
        result.problems.append(Flaw(family, kind, printable(entry.prefix + detail)))
    for remark in outcome.remarks:
        result.remarks.append(Flaw(family, "", printable(remark)))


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
