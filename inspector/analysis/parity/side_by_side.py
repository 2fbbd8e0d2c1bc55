"""One pasted row of ids beside ours, for the app: bounded in its work, and small enough to come back from a job."""

from functools import partial
from typing import NamedTuple

from inspector.analysis.decode.difference import first_difference
from inspector.analysis.decode.paste import read_paste
from inspector.analysis.parity.alignment import Column, aligned, spelled
from inspector.analysis.parity.diagnosis import Diagnoser, Diagnosis
from inspector.analysis.parity.other_families import UNSETTLED_IDS
from inspector.analysis.parity.reasons import Reason
from inspector.analysis.parity.rows import PairedRow, pair_rows
from inspector.catalog.loader import load_tokenizer
from inspector.engine.spec import Specials
from inspector.engine.tokenizer import Tokenizer

BYTES_CHECKED = 1_000_000
# A longer text is diagnosed around its first difference.
_CHARACTERS_DIAGNOSED_WHOLE = 20_000
# The tokens that are lined up, around the first that differs.
_TOKENS_BEFORE = 200
_TOKENS_AFTER = 400


class ParityQuestion(NamedTuple):
    tokenizer: Tokenizer
    text: str
    # Whether the text is only the head of a longer one.
    goes_on: bool
    specials: Specials
    add_special: bool
    # Which of the pasted rows. It wraps around.
    row: int
    # The name of the paste's list that the user chose.
    wanted: str | None = None


class SideBySide(NamedTuple):
    row: int
    row_count: int
    our_count: int
    their_count: int
    # The first index at which the ids differ.
    at: int | None
    reasons: list[Reason]
    notes: list[str]
    columns: list[Column]
    # The index of the first column's tokens, and whether there are tokens behind the last column.
    start: int
    has_more: bool
    # Of all the paste's lists.
    list_names: list[str]


def side_by_side(question: ParityQuestion, pasted: bytes) -> SideBySide:
    tokenizer = question.tokenizer
    encode = partial(tokenizer.encode, specials=question.specials, add_special=question.add_special)
    paste = read_paste(pasted.decode(), tokenizer, question.wanted)
    rows, notes = pair_rows(question.text, paste, encode)
    number = question.row % len(rows)
    row = rows[number]
    ours = encode(row.text)
    theirs = row.ids
    goes_on = question.goes_on and row.text == question.text
    if goes_on:
        ours = ours[:-UNSETTLED_IDS]
        theirs = theirs[: len(ours)]
        notes.append(f"Only the text's first {BYTES_CHECKED:,} bytes are checked; `tokview parity -f` takes all.")

    at = first_difference(ours, theirs)
    reasons: list[Reason] = []
    if at is not None:
        reasons, window = _diagnosis(question, row, goes_on=goes_on)
        if window:
            notes.append(f"The cause was sought only in bytes {window.start:,} to {window.end:,}.")

    their_tokenizer = tokenizer
    for reason in reasons:
        if reason.family:
            their_tokenizer = load_tokenizer(reason.family, may_download=False)
            notes.append(f"Their tokens are spelled as in {reason.family}.")
    start = max((at or 0) - _TOKENS_BEFORE, 0)
    end = (at or 0) + _TOKENS_AFTER
    our_tokens = spelled(tokenizer.vocabulary, ours[start:end])
    their_tokens = spelled(their_tokenizer.vocabulary, theirs[start:end])
    columns = aligned(our_tokens, their_tokens)
    has_more = end < max(len(ours), len(theirs))
    if end < min(len(ours), len(theirs)):
        columns = _without_ragged_end(columns)
    return SideBySide(
        number, len(rows), len(ours), len(theirs), at, reasons, notes, columns, start, has_more, list(paste.names)
    )


def _diagnosis(question: ParityQuestion, row: PairedRow, *, goes_on: bool) -> Diagnosis:
    diagnoser = Diagnoser(question.tokenizer, question.specials)
    if len(row.text) > _CHARACTERS_DIAGNOSED_WHOLE:
        return diagnoser.diagnose_in_part(row.text, row.ids, add_special=question.add_special, goes_on=goes_on)
    return Diagnosis(diagnoser.diagnose(row.text, row.ids, add_special=question.add_special))


def _without_ragged_end(columns: list[Column]) -> list[Column]:
    """Equally many tokens reach further on one side, and that excess is no difference."""
    last = columns[-1]
    if last.ours and last.theirs:
        return columns
    return columns[:-1]
