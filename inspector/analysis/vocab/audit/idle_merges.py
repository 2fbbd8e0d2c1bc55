"""The merges in a model's list that no text can set off."""

from collections import Counter
from collections.abc import Sequence

from inspector.analysis.vocab.audit.statuses import STATUSES, Status
from inspector.engine.merge_table import MergeTable

_NEVER_IN_A_PIECE = (Status.SPLIT_BLOCKED, Status.NORMALIZED_AWAY, Status.INVALID_UTF8)


def merges_that_never_fire(table: MergeTable, statuses: Sequence[int]) -> list[int]:
    """Their ranks. Of `ab` + `c` and `a` + `bc`, only the one that ends the merging of `abc` itself can ever fire."""
    pairs = table.model.merges or []
    result_ids = list(map(table.entry_ids.get, table.listed_results()))
    ways_to_make = Counter(result_ids)

    def fires(rank: int, id: int) -> bool:
        status = STATUSES[statuses[id]]
        if status in _NEVER_IN_A_PIECE:
            return False
        # The usual case, which needs no merging to tell.
        if status is Status.REACHABLE and ways_to_make[id] == 1:
            return True
        made = table.merge_that_makes(id)
        return made is not None and made.rank == rank

    idle = []
    for rank, id in enumerate(result_ids):
        if id is None:
            # A merge that names a missing token is reported on its own; one that is empty repeats an earlier one.
            if not pairs[rank]:
                idle.append(rank)
        elif not fires(rank, id):
            idle.append(rank)
    return idle
