"""The merges in a model's list that no text can set off."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from inspector.analysis.vocab.audit.statuses import STATUSES, Status
from inspector.engine.merge_table import MergeTable

_NEVER_IN_A_PIECE = (Status.SPLIT_BLOCKED, Status.NORMALIZED_AWAY, Status.INVALID_UTF8)


def merges_that_never_fire(table: MergeTable, statuses: Sequence[int]) -> list[int]:
    """Their ranks. Of `ab` + `c` and `a` + `bc`, only the one that ends the merging of `abc` itself can ever fire."""
    pairs = table.model.merges or []
    result_ids = list(map(table.entry_ids.get, table.listed_results()))
    ways_to_make = Counter(result_ids)

    merge_that_makes = cache(table.merge_that_makes)

    def is_idle(rank: int, id: int | None) -> bool:
        if id is None:
            # A merge that names a missing token is reported on its own; one that is empty repeats an earlier one.
            return not pairs[rank]
        if STATUSES[statuses[id]] in _NEVER_IN_A_PIECE:
            return True
        made = merge_that_makes(id)
        return made is None or made.rank != rank

    idle = []
    reachable = STATUSES.index(Status.REACHABLE)
    for rank, id in enumerate(result_ids):
        # The usual case, which needs no merging to tell.
        surely_fires = id is not None and statuses[id] == reachable and ways_to_make[id] == 1
        if not surely_fires and is_idle(rank, id):
            idle.append(rank)
    return idle
