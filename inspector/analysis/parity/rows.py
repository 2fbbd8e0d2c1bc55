"""Which text each pasted row of ids is for."""

from collections.abc import Callable
from itertools import compress
from typing import NamedTuple

from inspector.analysis.decode.paste import IdRow, Paste
from inspector.formats.common import lines_of


class PairedRow(NamedTuple):
    name: str
    text: str
    ids: list[int]


class Pairing(NamedTuple):
    rows: list[PairedRow]
    # Each choice that was made in reading the paste, as a sentence.
    notes: list[str]


def pair_rows(text: str, paste: Paste, encode: Callable[[str], list[int]]) -> Pairing:
    """Several rows are a batch with a line of the text each, or else several tries at the whole text."""
    notes = [paste.note] if paste.note else []
    rows = [_attended(row) for row in paste.rows]
    if any(len(ids) < len(row.ids) for ids, row in zip(rows, paste.rows)):
        notes.append("Ids that the attention mask hides are left out.")
    if len(rows) == 1:
        return Pairing([PairedRow("text", text, rows[0])], notes)

    texts = [text] * len(rows)
    lines = [line for line in lines_of(text) if line]
    if len(lines) == len(rows) and _misfit(rows, list(map(encode, lines))) <= _misfit(rows, [encode(text)] * len(rows)):
        texts = lines
        notes.append(f"Each of the {len(rows):,} rows of ids is checked against its own line of the text.")
    else:
        notes.append(f"Each of the {len(rows):,} rows of ids is checked against the whole text.")
    paired = [PairedRow(f"row {at + 1}", texts[at], ids) for at, ids in enumerate(rows)]
    return Pairing(paired, notes)


def _attended(row: IdRow) -> list[int]:
    if row.mask is None:
        return row.ids
    return list(compress(row.ids, row.mask))


def _misfit(theirs: list[list[int]], ours: list[list[int]]) -> int:
    """How many ids are in a row on one side only."""
    return sum(len(set(their_ids) ^ set(our_ids)) for their_ids, our_ids in zip(theirs, ours))
