"""Pasted ids as text: in the families that were asked for, or in the one that fits them best."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from inspector.analysis.decode.ids import Decoded, decode_ids
from inspector.analysis.decode.plausibility import Guess, rank_families
from inspector.engine.tokenizer import Tokenizer
from inspector.errors import TokviewError
from inspector.text.pasted_ids import parse_ids


class DecodedRow(NamedTuple):
    family: str
    decoded: Decoded


class DecodedBatch(NamedTuple):
    # All the rows in the first family, then all in the second, and so on.
    rows: list[DecodedRow]
    # The most plausible family first. Empty if there was only one family.
    guesses: list[Guess]
    ids_given: int
    # Fewer than were given, if a limit left some out.
    ids_decoded: int


class FirstIds(NamedTuple):
    rows: list[list[int]]
    # With those that are left out.
    ids_given: int


def first_ids(data: bytes, limit: int) -> FirstIds:
    """Of a paste in UTF-8. A job does not send back the millions that there may be."""
    rows = parse_ids(data.decode())
    kept = []
    for row in rows:
        if limit <= 0:
            break
        kept.append(row[:limit])
        limit -= len(row)
    return FirstIds(kept, sum(map(len, rows)))


def decode_batch(
    rows: Sequence[Sequence[int]], tokenizers: Sequence[Tokenizer], *, guess_family: bool, limit: int | None = None
) -> DecodedBatch:
    """Decode each row with every tokenizer, or under `guess_family` with the most plausible one alone.

    With a `limit`, only that many ids of the first row are decoded. The ranking still draws on all the rows.
    """
    ids = list(chain.from_iterable(rows))
    if guess_family and not ids:
        raise TokviewError("no ids were given")

    guesses = []
    if len(tokenizers) > 1:
        guesses = rank_families(tokenizers, ids)
    if guess_family and guesses:
        tokenizers = [guesses[0].tokenizer]

    if limit is not None:
        rows = [rows[0][:limit]]
    decoded_rows = []
    for tokenizer in tokenizers:
        for row in rows:
            decoded_rows.append(DecodedRow(tokenizer.name, decode_ids(tokenizer, row)))
    return DecodedBatch(decoded_rows, guesses, ids_given=len(ids), ids_decoded=sum(map(len, rows)))
