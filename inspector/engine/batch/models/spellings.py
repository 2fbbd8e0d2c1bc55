"""Merges every entry's own spelling, which shows all that a model's merges can ever do.

Wherever a merge is made, no merge has crossed the edges of its result, so it is also made in that result's spelling
alone. A merge that no spelling makes can be left out, and an entry that its spelling does not reach is never made.
"""

from collections.abc import Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np

from inspector.engine.batch.characters import CharacterTable, codes_of
from inspector.engine.batch.models.merging import MERGED_AWAY, NO_SYMBOL, Merger, Merges
from inspector.engine.batch.ragged import Array, Ragged, edges_of
from inspector.engine.numbering import packed_columns


class Spellings(NamedTuple):
    # The entries that did not come out as one token here. One with a character that has no entry may yet be reached.
    suspects: list[str]
    # The columns of only those merges that were made.
    columns: bytes


def merge_spellings(ids: Mapping[str, int], merges: Merges) -> Spellings:
    codes = codes_of("".join(ids))
    symbols = CharacterTable(lambda characters: [ids.get(char, NO_SYMBOL) for char in characters], np.int32)
    rows = Ragged(symbols[codes], edges_of(np.fromiter(map(len, ids), np.intp)))
    log: list[Array] = []
    merged = Merger(merges).merged(rows, log)
    token_counts = np.add.reduceat(merged != MERGED_AWAY, rows.starts, dtype=np.intp)
    was_made = np.zeros(len(merges.ranks), bool)
    for indexes in log:
        was_made[indexes] = True
    made = merges.only(was_made)
    suspects = compress(ids, (token_counts > 1).tolist())
    return Spellings(list(suspects), packed_columns([column.tolist() for column in made]))
