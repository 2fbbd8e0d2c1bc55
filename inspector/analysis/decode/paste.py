"""A paste as rows of one tokenizer's ids."""

from collections.abc import Sequence
from typing import NamedTuple

from inspector.analysis.decode.pieces import ids_of_pieces
from inspector.engine.tokenizer import Tokenizer
from inspector.text.pasted_ids.choice import PastedRow, parse_paste
from inspector.text.pasted_ids.found import IGNORE_INDEX, LoggedPiece


class IdRow(NamedTuple):
    ids: list[int]
    # Each is as long as the ids, if the paste has it.
    labels: list[int] | None = None
    mask: list[int] | None = None
    pieces: Sequence[LoggedPiece] = ()
    # Of the list that it is from.
    name: str = ""


class Paste(NamedTuple):
    rows: list[IdRow]
    # Which list was taken, as a sentence. Empty if there was nothing to choose.
    note: str = ""
    # Of all the lists that could be asked for.
    names: Sequence[str] = ()


def read_paste(text: str, tokenizer: Tokenizer, wanted: str | None = None) -> Paste:
    """Every row of ids in a paste. `wanted` names the list to take, and without it an `UnclearPaste` may be raised."""
    pasted = parse_paste(text, wanted)
    return Paste([row_of(row, tokenizer) for row in pasted.rows], pasted.note, pasted.names)


def row_of(pasted: PastedRow, tokenizer: Tokenizer) -> IdRow:
    ids = pasted.ids or ids_of_pieces(tokenizer, pasted.pieces)
    labels = pasted.labels
    if labels is None and pasted.loss_mask is not None:
        labels = [id if is_trained else IGNORE_INDEX for id, is_trained in zip(ids, pasted.loss_mask)]
    return IdRow(ids, labels, pasted.mask, pasted.pieces, pasted.name)
