"""Pasted ids as text: in the families that were asked for, or in the one that fits them best."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from inspector.analysis.decode.framing import unpadded
from inspector.analysis.decode.ids import Decoded, decode_ids
from inspector.analysis.decode.paste import IdRow, row_of
from inspector.analysis.decode.plausibility import Guess, rank_readings
from inspector.analysis.decode.problems import RowProblem, problems_in
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.pasted_ids.choice import Pasted, PastedRow, parse_paste
from inspector.text.pasted_ids.found import IGNORE_INDEX


class DecodedRow(NamedTuple):
    tokenizer: Tokenizer
    # From 1.
    number: int
    given: IdRow
    decoded: Decoded
    problems: list[RowProblem]

    @property
    def family(self) -> str:
        return self.tokenizer.name

    @property
    def trained(self) -> int | None:
        """How many of its ids are trained on, if it has labels."""
        if self.given.labels is None:
            return None
        return len(self.given.labels) - self.given.labels.count(IGNORE_INDEX)


class DecodedBatch(NamedTuple):
    # All the rows in the first family, then all in the second, and so on.
    rows: list[DecodedRow]
    # The most plausible family first. Empty if there was only one family.
    guesses: list[Guess]


class FirstIds(NamedTuple):
    pasted: Pasted
    # With those that are left out.
    ids_given: int
    is_last_row_cut: bool

    @property
    def ids_kept(self) -> int:
        return sum(row.length for row in self.pasted.rows)


def first_ids(data: bytes, wanted: str | None, limit: int) -> FirstIds:
    """Of a paste in UTF-8. A job does not send back the millions that there may be."""
    pasted = parse_paste(data.decode(), wanted)
    kept = []
    for row in pasted.rows:
        if limit <= 0:
            break
        kept.append(_start_of(row, limit))
        limit -= max(row.length, 1)
    ids_given = sum(row.length for row in pasted.rows)
    return FirstIds(pasted._replace(rows=kept), ids_given, is_last_row_cut=limit < 0)


def _start_of(row: PastedRow, length: int) -> PastedRow:
    lists: dict[str, Any] = {field: value[:length] for field, value in row._asdict().items() if isinstance(value, list)}
    return row._replace(**lists)


def decode_batch(
    rows: Sequence[PastedRow], tokenizers: Sequence[Tokenizer], *, guess_family: bool, is_last_row_cut: bool = False
) -> DecodedBatch:
    """Decode each row with every tokenizer, or under `guess_family` with the most plausible one alone.

    A row that is cut is not checked for problems, since the part that is missing could answer them.
    """
    if guess_family and not any(row.length for row in rows):
        raise TokviewError("no ids were given")
    readings = _readings(rows, tokenizers, must_all_fit=not guess_family)

    guesses = []
    if len(tokenizers) > 1:
        guesses = rank_readings(readings)
    if guess_family and guesses:
        best = guesses[0].tokenizer
        readings = {best: readings[best]}

    is_in_batch = len(rows) > 1 and len({row.length for row in rows}) == 1
    decoded_rows = []
    for tokenizer, reading in readings.items():
        for number, row in enumerate(reading, 1):
            content = unpadded(tokenizer, row, is_in_batch=is_in_batch)
            is_cut = is_last_row_cut and number == len(rows)
            problems = [] if is_cut else problems_in(tokenizer, row, content)
            decoded = decode_ids(tokenizer, row.ids, content)
            decoded_rows.append(DecodedRow(tokenizer, number, row, decoded, problems))
    return DecodedBatch(decoded_rows, guesses)


def _readings(
    rows: Sequence[PastedRow], tokenizers: Sequence[Tokenizer], *, must_all_fit: bool
) -> dict[Tokenizer, list[IdRow]]:
    """Pieces have other ids in each family, and none in a family that lacks one of them."""
    readings = {}
    refusals = []
    for tokenizer in tokenizers:
        try:
            readings[tokenizer] = [row_of(row, tokenizer) for row in rows]
        except TokviewError as refusal:
            if must_all_fit:
                raise
            refusals.append(refusal)
    if not readings:
        raise TokviewError(f"no installed family has all these tokens: {refusals[0]}")
    return readings
