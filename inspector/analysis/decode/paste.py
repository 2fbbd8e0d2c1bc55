"""A paste as rows of one tokenizer's ids."""

from typing import NamedTuple

from inspector.engine.tokenizer import Tokenizer
from inspector.text.pasted_ids import parse_ids


class Row(NamedTuple):
    ids: list[int]
    # Each is as long as the ids, if the paste has it.
    labels: list[int] | None = None
    mask: list[int] | None = None


class Paste(NamedTuple):
    rows: list[Row]
    # Which list was taken, as a sentence. Empty if there was nothing to choose.
    note: str = ""


def read_paste(text: str, tokenizer: Tokenizer) -> Paste:
    """Every row of ids in a paste."""
    return Paste([Row(ids) for ids in parse_ids(text)])
