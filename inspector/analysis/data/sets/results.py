"""What is found out about one row."""

from enum import StrEnum

from msgspec import Struct

from inspector.analysis.chat.findings import ProblemKind


class FlawKind(StrEnum):
    """Those that a lone conversation cannot have."""

    BROKEN = "broken row"
    TEMPLATE_ERROR = "template error"
    NO_REPLY = "no reply"
    REPLY_CUT_OFF = "reply cut off"
    EMPTY_TEXT = "empty text"
    SAME_SIDES = "same sides"
    OTHER_PROMPT = "prompts differ"
    # A file of a folder.
    SKIPPED = "skipped"
    # Worth knowing, though it need not be wrong.
    NOTE = "note"


# The gravest first. A kind's place here is its bit in a set of kinds.
KINDS: tuple[str, ...] = (*FlawKind, *ProblemKind)


# Structs, since a million of them are made and sent from one process to another.
class Flaw(Struct, array_like=True, gc=False):
    kind: str
    detail: str
    # The family's index. None if the row has it in any family.
    family: int | None = None


class Measure(Struct, array_like=True, gc=False):
    """Of one example in one family."""

    tokens: int
    # None if it cannot be known which are trained on.
    trained: int | None
    # The bytes, whitespace aside, that are dropped or become the unknown token.
    lost: int


class RowResult(Struct, array_like=True, gc=False):
    # From 1. Blank lines are no rows, and broken ones are.
    row: int
    line: int | None
    # For each family, a measure of each example. There are none where the row is broken or its template fails.
    measures: list[list[Measure]]
    problems: list[Flaw]
    notes: list[Flaw]
    # How a record begins, or a file's name.
    opening: str = ""
    # A file's size, and its path as the system spells it.
    size: int = 0
    path: bytes = b""

    def longest(self, family: int) -> Measure | None:
        """A preference pair is as long as its longer side."""
        longest = None
        for measure in self.measures[family]:
            if longest is None or measure.tokens > longest.tokens:
                longest = measure
        return longest


class Examined(Struct):
    """A batch of rows, in order."""

    rows: list[RowResult]
    # How far into the file the batch reaches.
    bytes_read: int
    # In characters: of all its records, and of each field that is left out.
    size: int = 0
    unused_sizes: dict[str, int] = {}


def printable(text: str) -> str:
    """A lone surrogate can be neither sent nor shown."""
    if text.isascii():
        return text
    return text.encode(errors="backslashreplace").decode()
