"""Translations of one text, each measured against one of them."""

from typing import NamedTuple

from inspector.analysis.compare.costs import Cost
from inspector.analysis.data.tallies import Counts, Tally


class FamilyStanding(NamedTuple):
    """How one family does over all the files."""

    # In how many files it has the fewest tokens, and in how many it loses text.
    wins: int
    lossy_files: int
    # The file with the greatest multiple, among those that it keeps whole.
    dearest: Tally | None


def multiples(tally: Tally, baseline: Tally) -> list[float | None]:
    """For each column. None where text is lost, since that makes a file look cheap."""
    return [multiple(cost, base) for cost, base in zip(tally.costs, baseline.costs)]


def multiple(cost: Cost, base: Cost) -> float | None:
    if cost.lost or not base.tokens:
        return None
    return round(cost.tokens / base.tokens, 3)


def winners(tally: Tally) -> list[bool]:
    """For each column, whether it has the fewest tokens among those that lose nothing."""
    fewest = min((cost.tokens for cost in tally.costs if not cost.lost), default=None)
    return [not cost.lost and cost.tokens == fewest for cost in tally.costs]


def standing_of(column: int, counts: Counts) -> FamilyStanding:
    files = counts.counted
    whole = [tally for tally in files if not tally.costs[column].lost]
    won = [tally for tally in whole if winners(tally)[column]]
    dearest = max(whole, key=lambda tally: tally.costs[column].tokens, default=None)
    return FamilyStanding(len(won), len(files) - len(whole), dearest)
